package scheduler

import (
	"slices"

	"simplecode/internal/permission"
	"simplecode/ipc"
)

// entry is one unfinished prompt. Its exported fields are what its file holds.
type entry struct {
	ipc.Prompt // without its Env
	// Client is the process that waits for a one-shot prompt or an aside.
	Client ipc.Process `json:"client,omitzero"`

	file  string
	env   []string // nil after a crash, until it is restored
	state entryState
	// cancelCause is set if the prompt was cancelled between a crash and the resuming of its turn.
	cancelCause error

	awaited chan struct{} // gets a value when someone waits for the sync
	synced  chan struct{} // closed once syncErr is set
	syncErr error
	done    chan struct{} // closed once result is set
	result  ipc.TurnResult
}

type entryState int

const (
	waiting entryState = iota
	syncing            // written, but a power cut could still lose it
	crashed            // its turn was running when the last worker crashed
	taken              // by the running turn
	ended
)

func newEntry(prompt ipc.Prompt) *entry {
	return &entry{Prompt: prompt, awaited: make(chan struct{}, 1), synced: make(chan struct{}), done: make(chan struct{})}
}

// newSubmitted returns the entry of a prompt that has just come. It takes the environment out of what is stored.
func newSubmitted(prompt ipc.Prompt) *entry {
	e := newEntry(prompt)
	e.env, e.Env = append([]string{}, prompt.Env...), nil
	if (prompt.Mode == ipc.ModeOneShot || prompt.Mode == ipc.ModeAside) && prompt.ClientPID > 0 {
		e.Client, _ = ipc.FindProcess(prompt.ClientPID) // a client that has gone waits for nothing
	}
	return e
}

// awaitSync returns once the prompt is stored, or could not be. The caller must not hold the Scheduler's lock.
func (e *entry) awaitSync() error {
	select {
	case e.awaited <- struct{}{}:
	default:
	}
	<-e.synced
	return e.syncErr
}

// abandoned reports whether the prompt had a client that waited for it, and that client has gone.
func (e *entry) abandoned() bool { return e.Client.PID != 0 && !e.Client.Alive() }

// inTurn reports whether a turn has the prompt, so that it is out of the queue.
func (e *entry) inTurn() bool { return e.state == taken || e.state == crashed }

// steers reports whether the prompt joins a running turn instead of waiting for its own.
func (e *entry) steers() bool { return e.Mode == ipc.ModeInteractive }

// fits reports whether the prompt could be answered by the running turn's permission. A plan that joined
// another turn could change files, and any other prompt that joined a plan could not.
func (e *entry) fits(running *entry) bool {
	lacksRule := slices.ContainsFunc(e.Allow, func(rule string) bool { return !slices.Contains(running.Allow, rule) })
	return (e.Permission == permission.Plan) == (running.Permission == permission.Plan) && !lacksRule
}

// needsOwnTurn reports whether the prompt can neither join the running turn nor be overtaken.
func (e *entry) needsOwnTurn(running *entry) bool {
	return e.Shell || e.steers() && (e.Until != "" || !e.fits(running))
}

// acceptsSteering is false for a one-shot prompt: its answer goes to one client's stdout, and nobody answers its cards.
func (e *entry) acceptsSteering() bool { return e.Mode != ipc.ModeOneShot }

func (e *entry) withEnv() ipc.Prompt {
	prompt := e.Prompt
	prompt.Env = e.env
	return prompt
}

// Queued is how clients list a prompt.
func Queued(prompt ipc.Prompt) ipc.Queued {
	return ipc.Queued{ID: prompt.ID, Text: prompt.Text, Mode: prompt.Mode, Images: len(prompt.Images)}
}

// Unsent is what a client gets back of a prompt.
func Unsent(prompt ipc.Prompt) ipc.Unsent {
	return ipc.Unsent{ID: prompt.ID, Text: prompt.Text, Images: prompt.Images}
}
