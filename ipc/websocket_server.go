//go:build !ipcomitserver

package ipc

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"

	"github.com/coder/websocket"

	"simplecode/internal/stack"
)

type peerKey struct{}

// Serve accepts links until ctx ends, then closes them and the listener.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		ReadHeaderTimeout: handshakeTimeout,
		Handler:           http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.accept(ctx, w, r) }),
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, peerKey{}, conn)
		},
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Server) accept(ctx context.Context, w http.ResponseWriter, r *http.Request) {
	stack.Grow()
	socket, _ := r.Context().Value(peerKey{}).(*net.UnixConn)
	pid, uid, err := peerOf(socket)
	if err != nil || uid != os.Geteuid() {
		http.Error(w, "this socket belongs to another user", http.StatusForbidden)
		return
	}
	ws, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has told the client
	}
	ws.SetReadLimit(MaxMessageBytes)
	go s.serveLink(ctx, serverSocket{ws}, pid) // so that the HTTP request, with its goroutine and buffers, can go
}

// serverSocket is the accepting end of a WebSocket.
type serverSocket struct{ ws *websocket.Conn }

func (s serverSocket) write(message []byte) error {
	return s.ws.Write(context.Background(), websocket.MessageText, message)
}

func (s serverSocket) read() ([]byte, error) {
	_, message, err := s.ws.Read(context.Background())
	return message, err
}

// close skips the closing handshake, for which a frozen peer would make us wait.
func (s serverSocket) close() { _ = s.ws.CloseNow() }
