package ipc

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"os"
	"sync/atomic"

	"github.com/sourcegraph/conc/panics"
	"github.com/sourcegraph/jsonrpc2"

	"simplecode/internal/phrase"
	"simplecode/internal/stack"
)

// Conn is one end of a link. Either end may send requests.
type Conn struct {
	rpc    *jsonrpc2.Conn
	ready  chan struct{} // closed once rpc is set
	mux    *Mux
	ctx    context.Context
	cancel context.CancelFunc

	unanswered pending // requests whose reply has not been written

	// admit is set on the serving end, which refuses every request until it has accepted a hello.
	admit func(HelloParams) error
	hello atomic.Pointer[HelloParams]
}

type connKey struct{}

// ConnOf returns the link on which a handler's message arrived.
func ConnOf(ctx context.Context) *Conn {
	conn, _ := ctx.Value(connKey{}).(*Conn)
	return conn
}

// NewPipeConn links a process to its own child over a private stream, with no handshake.
func NewPipeConn(stream io.ReadWriteCloser, mux *Mux) *Conn {
	return newConn(jsonrpc2.NewPlainObjectStream(stream), mux, nil)
}

func newConn(stream jsonrpc2.ObjectStream, mux *Mux, admit func(HelloParams) error) *Conn {
	c := &Conn{mux: mux, admit: admit, ready: make(chan struct{})}
	c.ctx, c.cancel = context.WithCancel(context.WithValue(context.Background(), connKey{}, c))
	c.rpc = jsonrpc2.NewConn(context.Background(), stream, receiver{c}, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	close(c.ready)
	go func() {
		<-c.rpc.DisconnectNotify()
		c.cancel()
	}()
	return c
}

// Call implements Caller.
func (c *Conn) Call(ctx context.Context, method string, params, result any) error {
	return c.begin(ctx, method, params)(result)
}

// begin sends a request, and returns the function that waits for its result.
func (c *Conn) begin(ctx context.Context, method string, params any) (await func(result any) error) {
	// The call gets a goroutine because a peer that does not read would block its write past the end of ctx.
	var raw json.RawMessage
	answered := make(chan error, 1)
	go func() {
		stack.Grow()
		answered <- c.rpc.Call(ctx, method, params, &raw)
	}()
	return func(result any) error {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case err := <-answered:
			if err != nil {
				return fromWire(err)
			}
			return json.Unmarshal(raw, result)
		}
	}
}

// Notify sends a notification by name.
func (c *Conn) Notify(method string, params any) error {
	return fromWire(c.rpc.Notify(c.ctx, method, params))
}

// Hello returns how the client introduced itself.
func (c *Conn) Hello() HelloParams {
	if hello := c.hello.Load(); hello != nil {
		return *hello
	}
	return HelloParams{}
}

// Answering reports whether a request has arrived whose answer has not been sent.
func (c *Conn) Answering() bool { return c.unanswered.any() }

// Done is closed when the link has ended.
func (c *Conn) Done() <-chan struct{} { return c.ctx.Done() }

// Close ends the link.
func (c *Conn) Close() {
	c.cancel()
	_ = c.rpc.Close() // fails only when already closed
}

type receiver struct{ *Conn }

func (r receiver) Handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) {
	<-r.ready
	if request.Notif {
		_, _ = r.serve(request) // a notification gets no reply, even for an error
		return
	}
	r.unanswered.add()
	if request.Method == Hello.Name {
		r.reply(request) // at once, so that the requests behind it find the link admitted
		return
	}
	go r.reply(request)
}

func (c *Conn) reply(request *jsonrpc2.Request) {
	defer c.unanswered.done()
	stack.Grow()
	result, err := c.serve(request)
	if err == nil {
		err = c.rpc.Reply(c.ctx, request.ID, result)
	}
	if err != nil {
		_ = c.rpc.ReplyWithError(c.ctx, request.ID, toWire(err)) // fails only if the link has ended
	}
}

func (c *Conn) serve(request *jsonrpc2.Request) (result any, err error) {
	params := json.RawMessage("{}")
	if request.Params != nil {
		params = *request.Params
	}
	if c.admit != nil && request.Method == Hello.Name {
		return c.answerHello(params)
	}
	if c.admit != nil && c.hello.Load() == nil {
		return nil, NewError(CodeUsage, phrase.New("helloFirst", "send %s first", Hello.Name))
	}
	if panicked := panics.Try(func() { result, err = c.mux.dispatch(c.ctx, request.Method, params) }); panicked != nil {
		log.Print(panicked)
		return nil, NewError(CodeFailed, phrase.New("bug", "%s hit a bug: %v", request.Method, panicked.Value))
	}
	return result, err
}

func (c *Conn) answerHello(params json.RawMessage) (any, error) {
	var hello HelloParams
	if err := json.Unmarshal(params, &hello); err != nil {
		return nil, NewError(jsonrpc2.CodeInvalidParams, phrase.New("badParameters", "bad parameters for %s: %v", Hello.Name, err))
	}
	if err := c.admit(hello); err != nil {
		return nil, err
	}
	if hello.Protocol < 1 || hello.Protocol > Protocol {
		return nil, NewError(CodeUsage, phrase.New("protocolMismatch", "the client speaks protocol %d and the daemon %d; run `sc stop --all` and try again", hello.Protocol, Protocol))
	}
	c.hello.Store(&hello)
	return HelloResult{Protocol: Protocol, Version: Version, PID: os.Getpid()}, nil
}
