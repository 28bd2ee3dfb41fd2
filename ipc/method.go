package ipc

import (
	"context"
	"encoding/json"

	"github.com/sourcegraph/jsonrpc2"

	"simplecode/internal/phrase"
)

// Caller sends requests: a Conn, or a Session that reconnects.
type Caller interface {
	Call(ctx context.Context, method string, params, result any) error
}

// Method is a request with parameters P and result R.
type Method[P, R any] struct{ Name string }

// Call sends the request and waits for its result.
func (m Method[P, R]) Call(ctx context.Context, to Caller, params P) (R, error) {
	var result R
	err := to.Call(ctx, m.Name, params, &result)
	return result, err
}

// Handle answers the method on mux. Each request runs in a goroutine of its own,
// with a context that ends with the link. ConnOf gets the link from that context.
func (m Method[P, R]) Handle(mux *Mux, answer func(context.Context, P) (R, error)) {
	mux.add(m.Name, func(ctx context.Context, raw json.RawMessage) (any, error) {
		var params P
		if err := json.Unmarshal(raw, &params); err != nil {
			return nil, NewError(jsonrpc2.CodeInvalidParams, phrase.New("badParameters", "bad parameters for %s: %v", m.Name, err))
		}
		return answer(ctx, params)
	})
}

// Notification is a one-way message with parameters P.
type Notification[P any] struct{ Name string }

// Send writes the notification. It blocks while the other end does not read.
func (n Notification[P]) Send(to *Conn, params P) error { return to.Notify(n.Name, params) }

// Handle receives the notification on mux. Notifications arrive in order, on the
// goroutine that reads the link: receive must not wait for a request on that link.
func (n Notification[P]) Handle(mux *Mux, receive func(context.Context, P)) {
	Method[P, None](n).Handle(mux, func(ctx context.Context, params P) (None, error) {
		receive(ctx, params)
		return None{}, nil
	})
}

type handler func(context.Context, json.RawMessage) (any, error)

// Mux holds the handlers of one end of a link. Its zero value is ready.
type Mux struct {
	// Other, if set, gets the messages that have no handler.
	Other    func(ctx context.Context, method string, params json.RawMessage) (any, error)
	handlers map[string]handler
}

func (m *Mux) add(name string, h handler) {
	if m.handlers == nil {
		m.handlers = map[string]handler{}
	}
	m.handlers[name] = h
}

func (m *Mux) dispatch(ctx context.Context, method string, params json.RawMessage) (any, error) {
	if m != nil {
		if h := m.handlers[method]; h != nil {
			return h(ctx, params)
		}
		if m.Other != nil {
			return m.Other(ctx, method, params)
		}
	}
	return nil, NewError(jsonrpc2.CodeMethodNotFound, phrase.New("noMethod", "this socket has no method %q", method))
}
