// Package agent runs turns: it takes a prompt, then asks the model and runs what it
// asks for until there is an answer. Every message goes to the journal before it is
// acted on, and clients learn of it through the feed. Start reading at steps, in loop.go.
package agent

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"simplecode/approval"
	"simplecode/ipc"
	"simplecode/memory"
	"simplecode/shellexec"
	"simplecode/worker/internal/authority"
	"simplecode/worker/internal/changes"
	"simplecode/worker/internal/feed"
	"simplecode/worker/internal/model"
	"simplecode/worker/internal/notify"
	"simplecode/worker/internal/prompt"
	"simplecode/worker/internal/scheduler"
)

// Agent is one folder's agent and the parts that it works with. It runs one turn at a time, and asides beside it.
type Agent struct {
	Folder string
	Paths  ipc.Paths
	BinDir string

	Store       *memory.Store
	Feed        *feed.Feed
	Client      *model.Client
	Shell       *shellexec.Shell
	Desk        *approval.Desk
	Changes     *changes.Tracker
	Authorities *authority.Registry
	Notifier    *notify.Notifier
	// Steering returns the messages that the user has sent to the running turn since it was last called.
	Steering func() []ipc.Prompt
	// WakesInARow counts the turns that jobs have started since the user's last message.
	WakesInARow func() int
	// HasEditor reports whether an editor is there to answer the symbols command.
	HasEditor func() bool

	running            atomic.Pointer[turn] // nil between turns
	userCommand        atomic.Pointer[turn] // takes the place of running for a "!command"
	asides             sync.Map             // the *turn of each that runs, by its prompt's id
	openTurn           atomic.Int64         // see OpenTurn
	compactNext        atomic.Bool
	jobsForgotten      atomic.Bool // set by a compaction, until the next request
	symbols            prompt.SymbolSupport
	announcedUntrusted int // the count of untrusted memory that a turn last warned of
	descriptions       descriptions
}

// Run gives a prompt its turn. With resumed, that is the journal's last turn, which was running at a crash.
// stored waits until the prompt would survive a power cut. If it fails, the client was refused, so no command may run.
func (a *Agent) Run(ctx context.Context, prompt ipc.Prompt, resumed bool, stored func() error) ipc.TurnResult {
	if scheduler.IsWake(prompt.ID) && !resumed && !a.hasEndThatWakes() { // a turn has told of the job since, or it was forgotten
		return ipc.TurnResult{End: ipc.TurnEnd{Outcome: ipc.OutcomeDone}}
	}
	auth, unusable := a.Authorities.Begin(prompt)
	defer a.Authorities.End(prompt.ID)
	defer context.AfterFunc(ctx, func() { auth.Interrupt(context.Cause(ctx)) })()
	t := newTurn(a, auth)
	t.stored = stored

	// Even a prompt that cannot be answered is stored: it was acknowledged.
	var err error
	if resumed {
		a.openTurn.Store(int64(a.Store.LastTurn()))
		err = t.resume(ctx)
	} else {
		err = t.begin(ctx, prompt)
	}
	err = cmp.Or(err, unusable)
	if err == nil && prompt.Until != "" {
		err = t.beginChecks(ctx, prompt)
	}
	if err == nil && prompt.Shell {
		err = stored()
	}
	if err == nil && prompt.Shell {
		err = t.runUserCommand(ctx, prompt.Text, resumed)
	} else if err == nil {
		a.running.Store(t)
		defer a.running.Store(nil)
		t.prepare()
		err = t.steps(ctx)
	}
	a.openTurn.Store(0)
	return t.end(ctx, err)
}

// OpenTurn returns the number of the turn that is being written to the journal, or 0 between turns.
func (a *Agent) OpenTurn() int { return int(a.openTurn.Load()) }

// turnOf returns the running turn or aside that has this authority. For the job of an earlier turn it returns nil.
func (a *Agent) turnOf(auth *authority.Authority) *turn { return a.turnOfPrompt(auth.PromptID) }

func (a *Agent) turnOfPrompt(id string) *turn {
	if t := a.running.Load(); t != nil && t.auth.PromptID == id {
		return t
	}
	if aside, runs := a.asides.Load(id); runs {
		return aside.(*turn)
	}
	return nil
}
