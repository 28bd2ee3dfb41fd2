// Package wake deals with the jobs that end while no turn runs: it starts a turn for them, or only tells of them.
//
// It stores nothing. A job's record says whether its end has been told, the registry of authorities
// says whether it wakes, and a wake is a prompt in the queue whose id comes from the job.
// A new worker therefore finds each end that is owed a turn, and the queue refuses a second.
package wake

import (
	"errors"
	"fmt"
	"log"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"simplecode/internal/permission"
	"simplecode/internal/phrase"
	"simplecode/ipc"
	"simplecode/shellexec"
	"simplecode/worker/internal/agent"
	"simplecode/worker/internal/scheduler"
	"simplecode/worker/settings"
)

// gatherTime is how long an end waits for others, so that they make one turn.
const gatherTime = 500 * time.Millisecond

// Waker is one folder's. It has no timer unless a job's end is untold.
type Waker struct {
	Agent     *agent.Agent
	Scheduler *scheduler.Scheduler
	Settings  func() (*settings.Settings, error)
	// Told follows the telling of ends that started no turn.
	Told func()

	gathering atomic.Bool
	tried     sync.Map // the ids of the wakes sent, for as long as their jobs' ends are untold

	mu     sync.Mutex // held while it acts
	closed bool
}

// Check has it look, shortly, at the jobs that have ended. Call it when a job or a turn ends, or keys come back after a crash.
func (w *Waker) Check() {
	if len(w.Agent.Shell.JobEnds()) == 0 {
		w.tried.Clear()
	} else if w.gathering.CompareAndSwap(false, true) {
		time.AfterFunc(gatherTime, w.act)
	}
}

// Busy reports whether a wake is due that the worker could start now. It must then stay, since it holds the keys.
func (w *Waker) Busy() bool {
	for _, end := range w.Agent.Shell.JobEnds() {
		if prompt, wakes := w.wakeFor(end); wakes && prompt.Env != nil {
			return true
		}
	}
	return false
}

// Close ends its work. If the user has stopped the worker, the ends so far are told now, so that they do not wake the next.
func (w *Waker) Close(stopped bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	if stopped {
		w.tell(w.Agent.Shell.JobEnds(), phrase.Phrase{})
	}
}

// wakeFor returns the prompt for a job's end. A wake that has failed to tell of its job is not tried again.
func (w *Waker) wakeFor(end shellexec.JobEnd) (prompt ipc.Prompt, wakes bool) {
	prompt, wakes = w.Agent.WakeFor(end)
	prompt.Folder, prompt.Text = w.Agent.Folder, fmt.Sprintf("Job %d has ended.", end.ID)
	prompt.ID = fmt.Sprintf("%s%d.%d", scheduler.WakePrefix, end.ID, end.Started.UnixMilli())
	_, tried := w.tried.Load(prompt.ID)
	return prompt, wakes && !tried
}

func (w *Waker) act() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.gathering.Store(false)
	if w.closed || !w.Scheduler.Idle() {
		return
	}
	var waking, others []shellexec.JobEnd
	var prompts []ipc.Prompt
	for _, end := range w.Agent.Shell.JobEnds() {
		prompt, wakes := w.wakeFor(end)
		if !wakes {
			others = append(others, end)
			continue
		}
		waking = append(waking, end)
		if prompt.Env != nil { // otherwise both daemons have crashed, and it waits for a client's keys
			prompts = append(prompts, prompt)
		}
	}
	w.tell(others, phrase.Phrase{})
	switch {
	case len(waking) == 0:
	case w.switchedOff():
		w.tell(waking, phrase.Phrase{})
	case w.Scheduler.WakesInARow() >= agent.MaxWakes:
		w.tell(waking, phrase.New("tooManyWakes", "That started no turn, because jobs have already started %d in a row. The next message goes on from here.", agent.MaxWakes))
	case len(prompts) > 0:
		w.submit(strictest(prompts))
	}
}

// switchedOff is false for settings that cannot be read: the wake then fails, and so tells the user.
func (w *Waker) switchedOff() bool {
	s, err := w.Settings()
	return err == nil && !s.Jobs.Wake
}

func (w *Waker) submit(prompt ipc.Prompt) {
	if err := w.Scheduler.Submit(prompt); err != nil && ipc.CodeOf(err) != ipc.CodeLost {
		w.Agent.Feed.Announce(ipc.NoticeWarning, phrase.New("wakeFailed", "%s It started no turn: %v", prompt.Text, err))
	} else if err != nil {
		return // the next worker sends it
	}
	w.tried.Store(prompt.ID, true)
	w.Check()
}

func (w *Waker) tell(ends []shellexec.JobEnd, remark phrase.Phrase) {
	if len(ends) == 0 || w.Agent.Store.CheckFolder() != nil {
		return
	}
	err := w.Scheduler.BetweenTurns(func() error { return w.Agent.TellJobEnds(ends, remark) })
	if err == nil {
		w.Told()
	} else if !errors.Is(err, scheduler.ErrTurnRuns) {
		log.Printf("telling of a job's end: %v", err) // the next turn tries again
	}
}

// strictest picks one authority for ends that come together: the one that does least unasked and, of equals, the latest job's.
func strictest(prompts []ipc.Prompt) ipc.Prompt {
	order := []ipc.Permission{permission.Plan, permission.Ask, permission.Auto}
	slices.Reverse(prompts)
	return slices.MinFunc(prompts, func(a, b ipc.Prompt) int {
		return slices.Index(order, a.Permission) - slices.Index(order, b.Permission)
	})
}
