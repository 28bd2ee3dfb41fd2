package ipc

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"io/fs"
	"math"
	"net"
	"strings"
	"sync/atomic"
)

// clientSocket is the dialling end of a WebSocket (RFC 6455), with only what our own servers need.
// A library's client would link net/http and TLS into sc, which adds 3 MB and slows every start.
type clientSocket struct {
	conn   net.Conn
	reader *bufio.Reader
	// The first message does not wait for the upgrade, which saves a round trip. The first read takes the server's answer.
	upgraded bool
	refusal  atomic.Pointer[error] // why it was not upgraded
}

// The key and the masks of a client guard against proxies that cache. A Unix socket has none, so both are zeros.
const openingRequest = "GET / HTTP/1.1\r\nHost: simple-code\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
	"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"

// The first two bytes of a frame.
const (
	wholeText  = 0x81
	masked     = 0x80
	lengthIn16 = 126
	lengthIn64 = 127
)

func dialSocket(ctx context.Context, path string) (*clientSocket, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if err != nil {
		return nil, err
	}
	if _, err := io.WriteString(conn, openingRequest); err != nil {
		conn.Close()
		return nil, err
	}
	return &clientSocket{conn: conn, reader: bufio.NewReader(conn)}, nil
}

func (s *clientSocket) readUpgrade() error {
	status, err := s.reader.ReadString('\n')
	for header := status; err == nil && header != "\r\n"; {
		header, err = s.reader.ReadString('\n')
	}
	switch {
	case err != nil, strings.HasPrefix(status, "HTTP/1.1 101 "):
		return err
	case strings.HasPrefix(status, "HTTP/1.1 403 "):
		return fs.ErrPermission
	}
	return ErrClosed // whatever listens there is not ours
}

func (s *clientSocket) write(message []byte) error {
	header := []byte{wholeText}
	switch length := len(message); {
	case length < lengthIn16:
		header = append(header, masked|byte(length))
	case length <= math.MaxUint16:
		header = binary.BigEndian.AppendUint16(append(header, masked|lengthIn16), uint16(length))
	default:
		header = binary.BigEndian.AppendUint64(append(header, masked|lengthIn64), uint64(length))
	}
	_, err := (&net.Buffers{append(header, 0, 0, 0, 0), message}).WriteTo(s.conn)
	return err
}

// read takes any frame but a whole text message for the end. Our servers send no other until they close.
func (s *clientSocket) read() ([]byte, error) {
	if !s.upgraded {
		if err := s.readUpgrade(); err != nil {
			s.refusal.Store(&err)
			return nil, err
		}
		s.upgraded = true
	}
	var header [2]byte
	_, err := io.ReadFull(s.reader, header[:])
	length := uint64(header[1])
	if extra := map[uint64]int{lengthIn16: 2, lengthIn64: 8}[length]; err == nil && extra > 0 {
		var bigEndian [8]byte
		_, err = io.ReadFull(s.reader, bigEndian[8-extra:])
		length = binary.BigEndian.Uint64(bigEndian[:])
	}
	if err != nil || header[0] != wholeText || header[1]&masked != 0 || length > MaxMessageBytes {
		return nil, ErrClosed
	}
	message := make([]byte, length)
	_, err = io.ReadFull(s.reader, message)
	return message, err
}

func (s *clientSocket) close() { s.conn.Close() }
