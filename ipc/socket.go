package ipc

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"sync"
	"time"

	"simplecode/internal/phrase"
	"simplecode/internal/stack"
)

const handshakeTimeout = 10 * time.Second

// Dial connects to a socket and says hello. mux, which may be nil, handles what the server sends.
func Dial(ctx context.Context, socket string, hello HelloParams, mux *Mux) (*Conn, error) {
	return dial(ctx, socket, hello, mux, func(*Conn) {})
}

// dial calls behindHello once the hello is sent. A request that it sends saves a round trip, and is refused if the hello is.
func dial(ctx context.Context, path string, hello HelloParams, mux *Mux, behindHello func(*Conn)) (_ *Conn, err error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	defer func() {
		if errors.Is(err, fs.ErrPermission) {
			err = NewError(CodeDenied, phrase.New("foreignSocket", "%s belongs to another user, or a sandbox hides it; use a %s of your own", path, EnvHome))
		}
	}()
	socket, err := dialSocket(ctx, path)
	if err != nil {
		return nil, err
	}
	conn := newConn(&frames{socket: socket}, mux, nil)
	hello.Protocol = Protocol
	greeting, err := conn.rpc.DispatchCall(ctx, Hello.Name, hello)
	if err == nil {
		behindHello(conn)
		err = greeting.Wait(ctx, nil)
	}
	if err == nil {
		return conn, nil
	}
	defer conn.Close()
	if refusal := socket.refusal.Load(); refusal != nil {
		return nil, *refusal
	}
	return nil, cmp.Or(context.Cause(ctx), fromWire(err))
}

// Server answers the links of one socket. It refuses other users.
type Server struct {
	Mux *Mux
	// Admit, if set, may refuse a client at its hello.
	Admit func(pid int, hello HelloParams) error
	// Opened, if set, runs for each link; it may wait for the link's end.
	Opened func(*Conn)

	links sync.Map // the open links, as *Conn keys
}

// Drain returns once every open link has written the replies that it owes, or with an error
// when ctx ends. Call it before ending Serve. Links stay open and go on taking requests.
func (s *Server) Drain(ctx context.Context) error {
	for link := s.answeringLink(); link != nil; link = s.answeringLink() {
		select {
		case <-link.unanswered.idle():
		case <-link.Done():
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// answeringLink returns an open link that owes a reply, or nil.
func (s *Server) answeringLink() *Conn {
	for key := range s.links.Range {
		if link, _ := key.(*Conn); link.Answering() && link.ctx.Err() == nil {
			return link
		}
	}
	return nil
}

// serveLink answers the process with that pid until the link or ctx ends.
func (s *Server) serveLink(ctx context.Context, socket webSocket, pid int) {
	tracked := make(chan struct{}) // a request must not start before Drain can see its link
	conn := newConn(&frames{socket: socket}, s.Mux, func(hello HelloParams) error {
		<-tracked
		if s.Admit == nil {
			return nil
		}
		return s.Admit(pid, hello)
	})
	s.links.Store(conn, nil)
	defer s.links.Delete(conn)
	close(tracked)
	defer context.AfterFunc(ctx, conn.Close)()
	if s.Opened != nil {
		s.Opened(conn)
	}
	<-conn.Done()
}

// webSocket is either end of a WebSocket. One read and one write may run at a time.
type webSocket interface {
	read() ([]byte, error)
	write(message []byte) error
	close()
}

// frames carries one JSON-RPC message in each WebSocket message.
type frames struct {
	socket webSocket
	closed sync.Once
}

func (f *frames) WriteObject(message any) error {
	var data bytes.Buffer
	if err := json.NewEncoder(&data).Encode(message); err != nil {
		return err
	}
	if data.Len() > MaxMessageBytes {
		return phrase.Errorf("frameTooLarge", "a message of %d MiB is over the limit of %d MiB; send or ask for less at a time", data.Len()>>20, MaxMessageBytes>>20)
	}
	if err := f.socket.write(data.Bytes()); err != nil {
		return ErrClosed
	}
	return nil
}

func (f *frames) ReadObject(message any) error {
	stack.Grow()
	data, err := f.socket.read()
	if err != nil {
		return ErrClosed
	}
	return json.Unmarshal(data, message)
}

func (f *frames) Close() error {
	f.closed.Do(f.socket.close)
	return nil
}
