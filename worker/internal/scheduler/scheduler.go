// Package scheduler owns a folder's queue and its worker's lifecycle: which turn runs next, and when
// the worker ends. One lock guards both, so a prompt is never accepted by a worker that has decided to end.
//
// A prompt stays in a file of its own until its turn has ended, so a crash neither loses nor repeats it.
// Start reading at Scheduler.Run.
package scheduler

import (
	"context"
	"slices"
	"sync"
	"time"

	"simplecode/internal/phrase"
	"simplecode/ipc"
)

// An idle worker first returns spare memory, later drops its caches, and at last ends.
const (
	trimAfter    = time.Second
	releaseAfter = time.Minute
	// subAgentIdleExit replaces the user's setting in a sub-agent's folder, which is seldom used twice.
	subAgentIdleExit = time.Second
)

// Hooks are the rest of the worker. The scheduler calls them with no lock held.
type Hooks struct {
	// RunTurn runs one turn to its end. If ctx has already ended, it only records the turn as cancelled.
	// It is called while the prompt is being synced, and must wait for stored before it runs a command.
	RunTurn func(ctx context.Context, prompt ipc.Prompt, resumed bool, stored func() error) ipc.TurnResult
	// Busy reports whether jobs or summaries need the worker. Call Recheck when that may have changed.
	Busy func() bool
	// Gone reports whether the folder has been deleted or moved.
	Gone func() bool
	// Trim returns spare memory to the system, and may overlap a turn's start. Release drops caches too.
	Trim, Release func()
	// Changed follows each change of State or Escrow.
	Changed func()
}

// Scheduler runs one folder's turns, one at a time. It is safe for concurrent use.
type Scheduler struct {
	hooks   Hooks
	recheck chan struct{}

	mu          sync.Mutex
	queue       *queue
	asides      *Asides // nil until OpenAsides
	lifecycle   lifecycle
	running     *entry // the prompt that started the running turn
	cancelTurn  context.CancelCauseFunc
	chore       chan struct{} // while work between turns runs; closed at its end
	paused      int           // while above 0, no turn starts; see Interrupt
	lastOutcome ipc.Outcome
}

// Open loads the prompts that an earlier worker left in dir.
func Open(dir string, hooks Hooks) (*Scheduler, error) {
	queue, err := openQueue(dir)
	return &Scheduler{hooks: hooks, recheck: make(chan struct{}, 1), queue: queue}, err
}

// Run runs turns until ctx ends or the worker is no longer needed.
func (s *Scheduler) Run(ctx context.Context) {
	for s.awaitTurn(ctx) {
		s.runTurn(ctx)
	}
	// The user has stopped the worker. The prompts that are left were acknowledged, so they go into the journal as cancelled turns.
	for ctx.Err() != nil && s.closeQueue() {
		s.runTurn(ctx)
	}
}

// awaitTurn waits until a turn can start, and returns false if the worker should end instead.
// An idle worker uses no processor: only an event or one of three timers wakes it.
func (s *Scheduler) awaitTurn(ctx context.Context) bool {
	defer time.AfterFunc(trimAfter, s.hooks.Trim).Stop() // outside the loop, whose next round would take memory again
	release := time.After(releaseAfter)
	for idleSince := time.Now(); ctx.Err() == nil && !s.State().Active; {
		wait, needed := s.decideExit(idleSince)
		var exit <-chan time.Time
		if !needed {
			if wait <= 0 {
				return false
			}
			exit = time.After(wait)
		}
		select {
		case <-ctx.Done():
		case <-s.recheck:
		case <-exit:
		case <-release:
			s.hooks.Release()
		}
		if needed {
			idleSince = time.Now()
		}
	}
	return ctx.Err() == nil
}

// decideExit returns how long an unneeded worker should yet wait. Once that is over, no request is admitted.
func (s *Scheduler) decideExit(idleSince time.Time) (wait time.Duration, needed bool) {
	gone, busy := s.hooks.Gone(), s.hooks.Busy()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.active() {
		return 0, true
	}
	if s.lifecycle.handOver && s.chore == nil && s.lifecycle.asides == 0 { // a request, such as a wait for a job, is sent again to the next worker
		s.lifecycle.closing = true
		return 0, false
	}
	return s.lifecycle.decideExit(gone, busy, time.Since(idleSince))
}

// active reports whether a turn runs or can start.
func (s *Scheduler) active() bool {
	next := s.queue.next()
	return s.running != nil || next != nil && next.env != nil && s.paused == 0 && !s.lifecycle.handOver
}

// closeQueue refuses further requests, and reports whether any prompt is left.
// It waits for those that are being stored, which would otherwise run in the next worker.
func (s *Scheduler) closeQueue() bool {
	s.mu.Lock()
	s.lifecycle.closing = true
	entries := slices.Clone(s.queue.entries)
	s.mu.Unlock()
	for _, e := range entries {
		<-e.synced
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.queue.next() != nil
}

func (s *Scheduler) runTurn(ctx context.Context) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s.mu.Lock()
	first := s.queue.next()
	if first == nil || (first.env == nil || s.paused > 0) && ctx.Err() == nil {
		s.mu.Unlock()
		return // it was withdrawn, or the queue was paused, just now
	}
	prompt, resumed, chore := first.withEnv(), first.state == crashed, s.chore
	s.queue.take(first)
	s.running, s.cancelTurn = first, cancel
	if first.cancelCause != nil {
		cancel(first.cancelCause)
	}
	s.mu.Unlock()
	s.hooks.Changed()
	if chore != nil {
		<-chore
	}
	result := s.hooks.RunTurn(ctx, prompt, resumed, first.awaitSync)
	_ = first.awaitSync() // its file must not be removed while it is being synced
	s.FinishTurn(result)
}

// FinishTurn gives a turn's result to its prompts. From outside, it is for the turn of a crash that does not resume.
func (s *Scheduler) FinishTurn(result ipc.TurnResult) {
	s.update(func() {
		if s.running != nil {
			s.lastOutcome = result.End.Outcome
			s.lifecycle.subAgent = len(s.running.Parents) > 0
		}
		s.running, s.cancelTurn = nil, nil
		s.queue.finishTurn(result)
	})
}

// TakeSteering returns the messages that have come for the running turn, which now holds them.
func (s *Scheduler) TakeSteering() (prompts []ipc.Prompt) {
	s.mu.Lock()
	if s.running != nil && s.running.acceptsSteering() {
		prompts = s.queue.takeSteering(s.running)
	}
	s.mu.Unlock()
	if len(prompts) > 0 {
		s.hooks.Changed()
	}
	return prompts
}

// ErrTurnRuns is BetweenTurns' refusal.
var ErrTurnRuns = phrase.Errorf("turnRuns", "a turn is running")

// BetweenTurns runs work unless a turn runs, and keeps the next turn waiting meanwhile.
func (s *Scheduler) BetweenTurns(work func() error) error {
	s.mu.Lock()
	for s.chore != nil {
		earlier := s.chore
		s.mu.Unlock()
		<-earlier
		s.mu.Lock()
	}
	if s.running != nil {
		s.mu.Unlock()
		return ErrTurnRuns
	}
	s.chore = make(chan struct{})
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		close(s.chore)
		s.chore = nil
	}()
	return work()
}

// State is what clients see of the scheduler.
type State struct {
	// Active is set while a turn runs or can start.
	Active bool
	// Model and Effort are set if the running turn's prompt named them.
	Model, Effort string
	Waiting       []ipc.Queued
	Asides        int // that run
	LastOutcome   ipc.Outcome
	// NeedsEnv is set while a prompt has no environment; see Restore.
	NeedsEnv bool
}

// State returns the present state.
func (s *Scheduler) State() State {
	s.mu.Lock()
	defer s.mu.Unlock()
	state := State{Active: s.active(), Asides: s.lifecycle.asides, Waiting: s.queue.waiting(s.running), LastOutcome: s.lastOutcome}
	state.NeedsEnv = slices.ContainsFunc(s.unfinished(), func(e *entry) bool { return e.env == nil })
	if s.running != nil {
		state.Model, state.Effort = s.running.Model, s.running.Effort
	}
	return state
}

// unfinished returns the queue's prompts and the asides. The caller holds the lock.
func (s *Scheduler) unfinished() []*entry { return slices.Concat(s.queue.entries, s.asides.entries()) }

// Recheck has the scheduler look again at whether the worker is needed.
func (s *Scheduler) Recheck() {
	select {
	case s.recheck <- struct{}{}:
	default:
	}
}

// update makes a change under the lock, and announces it.
func (s *Scheduler) update(change func()) {
	s.mu.Lock()
	change()
	s.mu.Unlock()
	s.Recheck()
	s.hooks.Changed()
}
