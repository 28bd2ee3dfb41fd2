package inbox

import (
	"context"

	"simplecode/ipc"
)

// Entry is one unfinished prompt. Only the Inbox changes it.
type Entry struct {
	ipc.Prompt // without its Env
	// Client is the process that waits for a one-shot prompt.
	Client ipc.Process `json:"client,omitzero"`

	file      string
	begun     bool     // a turn that a crash cut holds it
	env       []string // nil after a crash, until it is handed back
	taken     bool
	done      chan struct{}
	result    ipc.TurnResult
	cancelled context.Context
	cancel    context.CancelFunc
}

func newEntry(prompt ipc.Prompt) *Entry {
	entry := &Entry{Prompt: prompt, done: make(chan struct{})}
	entry.cancelled, entry.cancel = context.WithCancel(context.Background())
	return entry
}

// Cancelled ends when the user cancels the turn that this prompt started.
func (e *Entry) Cancelled() context.Context { return e.cancelled }

// Done is closed when the prompt's turn has ended.
func (e *Entry) Done() <-chan struct{} { return e.done }

// Result is valid once Done is closed.
func (e *Entry) Result() ipc.TurnResult { return e.result }

// Abandoned reports whether the prompt is a one-shot whose client has gone.
func (e *Entry) Abandoned() bool { return e.Client.PID != 0 && !e.Client.Alive() }

// Begun reports whether the prompt's turn was cut by a crash, and is to be carried on.
func (e *Entry) Begun() bool { return e.begun }

// waits reports whether no turn holds the prompt yet.
func (e *Entry) waits() bool { return !e.taken && !e.begun }

func (e *Entry) queued() ipc.Queued {
	return ipc.Queued{ID: e.ID, Text: e.Text, Mode: e.Mode, Images: len(e.Images)}
}
