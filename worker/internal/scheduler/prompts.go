package scheduler

import (
	"cmp"
	"context"
	"time"

	"simplecode/internal/phrase"
	"simplecode/ipc"
)

// syncDelay lets a one-shot's turn send its first request before its prompt is synced. The sync then runs
// while the model thinks. That client waits for the whole turn anyway, and others are acknowledged sooner.
const syncDelay = 10 * time.Millisecond

// Submit queues a prompt, unless its id is known, and returns once it would survive a power cut. No command runs for it before then.
func (s *Scheduler) Submit(prompt ipc.Prompt) error {
	e := newSubmitted(prompt)
	s.mu.Lock()
	if earlier := s.queue.find(prompt.ID); earlier != nil {
		s.mu.Unlock()
		return earlier.awaitSync()
	}
	if _, finished := s.queue.disk.turnOf(prompt.ID); finished {
		s.mu.Unlock()
		return nil
	}
	if s.lifecycle.closing { // the user stopped the worker after it had admitted this request
		s.mu.Unlock()
		return errEnding()
	}
	sync, err := s.queue.add(e)
	startsTurn := s.running == nil && s.queue.next() == e
	s.mu.Unlock()
	if err != nil {
		return err
	}
	s.Recheck()
	if startsTurn && prompt.Mode == ipc.ModeOneShot {
		select {
		case <-e.awaited:
		case <-time.After(syncDelay):
		}
	}
	err = sync()
	s.update(func() { s.queue.settle(e, err) })
	return err
}

// Await waits for the end of a prompt's turn. Of a turn that ended long ago only the number is
// known: whole is then false, and the journal has the rest.
func (s *Scheduler) Await(ctx context.Context, id string) (result ipc.TurnResult, whole bool, err error) {
	e := s.findSynced(id)
	if e != nil {
		select {
		case <-e.done:
			return e.result, true, nil
		case <-ctx.Done():
			return result, false, ctx.Err()
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	turn, finished := s.queue.disk.turnOf(id)
	switch {
	case !finished:
		return result, false, ipc.NewError(ipc.CodeNotFound, phrase.New("noPrompt", "this folder has no prompt %q; send it again", id))
	case turn == 0: // withdrawn
		return ipc.TurnResult{End: ipc.TurnEnd{Outcome: ipc.OutcomeCancelled}}, true, nil
	}
	return ipc.TurnResult{Turn: turn}, false, nil
}

// findSynced returns a prompt once it is stored, or nil.
func (s *Scheduler) findSynced(id string) *entry {
	s.mu.Lock()
	e := s.queue.find(id)
	s.mu.Unlock()
	if e == nil || e.awaitSync() != nil {
		return nil
	}
	return e
}

// Withdraw removes a prompt that no turn has taken. Whoever awaits it gets end.
func (s *Scheduler) Withdraw(id string, end ipc.TurnEnd) (withdrawn ipc.Prompt, ok bool) {
	e := s.findSynced(id)
	s.update(func() {
		if e != nil && e.state == waiting {
			withdrawn, ok = e.Prompt, true
			s.queue.end(e, ipc.TurnResult{End: end})
		}
	})
	return withdrawn, ok
}

// Cancel ends the running turn if it holds the prompt, or in any case if id is empty. The turn's context gets the cause.
func (s *Scheduler) Cancel(id string, cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.queue.find(id); id != "" && (e == nil || !e.inTurn()) {
		return
	}
	s.cancel(cause)
}

// cancel ends the turn that runs, or is about to resume. The caller holds s.mu.
func (s *Scheduler) cancel(cause error) {
	if s.running != nil {
		s.cancelTurn(cause)
	} else if next := s.queue.next(); next != nil && next.state == crashed {
		next.cancelCause = cmp.Or(cause, context.Canceled) // it has not resumed yet
	}
}

// Crashed is the turn that was running when the last worker crashed.
type Crashed struct {
	// Prompt started it.
	Prompt ipc.Prompt
	// Abandoned is set for a one-shot prompt whose client has gone too.
	Abandoned bool
	// Steered is set if a person's message had joined the turn.
	Steered bool
}

// FindCrashed marks the stored prompts that the journal's last turn already holds. Unless
// FinishTurn is called for them, that turn is the next to run. It returns nil if there are none.
func (s *Scheduler) FindCrashed(inLastTurn func(id string) bool) (turn *Crashed) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.queue.entries {
		if !inLastTurn(e.ID) {
			continue
		}
		e.state = crashed
		if turn == nil {
			turn = &Crashed{Prompt: e.Prompt, Abandoned: e.abandoned()}
		} else {
			turn.Steered = true
		}
	}
	return turn
}

// Escrow returns the environments of all unfinished prompts and asides, for the supervisor to keep.
func (s *Scheduler) Escrow() ipc.Escrow {
	s.mu.Lock()
	defer s.mu.Unlock()
	escrow := ipc.Escrow{}
	for _, e := range s.unfinished() {
		if e.env != nil {
			escrow[e.ID] = e.env
		}
	}
	return escrow
}

// Restore gives an environment to each prompt or aside that lost its own in a crash. envOf may return nil;
// it is told whether the prompt is a one-shot's whose own client still waits.
func (s *Scheduler) Restore(envOf func(id string, clientWaits bool) []string) {
	restored := false
	s.mu.Lock()
	for _, e := range s.unfinished() {
		if e.env == nil {
			e.env = envOf(e.ID, e.Client.Alive())
			restored = restored || e.env != nil
		}
	}
	started := s.asides.startDue()
	s.mu.Unlock()
	if restored || started {
		s.Recheck()
		s.hooks.Changed()
	}
}

// Renumber follows a restore that has moved the turns from one on up by some amount, so that Await still finds each prompt's turn.
func (s *Scheduler) Renumber(from, by int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue.recent = nil // their results have the old numbers
	s.queue.disk.renumber(from, by)
}
