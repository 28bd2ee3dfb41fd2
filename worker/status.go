package worker

import (
	"cmp"
	"context"
	"os"
	"time"

	"simplecode/ipc"
	"simplecode/worker/internal/inbox"
	"simplecode/worker/settings"
)

// defaultIdleExit holds while there are no settings to read.
const defaultIdleExit = time.Minute

// readSettings refreshes what the worker itself takes from them, and tells clients.
func (w *worker) readSettings() {
	shown, idleExit := settings.Choice{}, defaultIdleExit
	if s, err := settings.Load(w.Paths.Home); err == nil {
		shown, idleExit = w.shownChoice(s), time.Duration(s.Daemon.IdleExitMs)*time.Millisecond
	}
	w.mu.Lock()
	w.model, w.effort, w.idleExit = shown.Model, shown.Effort, idleExit
	w.mu.Unlock()
	w.publishState()
}

func (w *worker) runningJobs() (count int) {
	for _, job := range w.Shell.Jobs() {
		if job.Running {
			count++
		}
	}
	return count
}

func (w *worker) status() ipc.FolderStatus {
	status := ipc.FolderStatus{
		Folder: w.Folder, PID: os.Getpid(), State: ipc.StateIdle, Started: w.started.Round(0),
		PendingApprovals: len(w.Desk.Cards()), Jobs: w.runningJobs(), Queued: len(w.Inbox.Waiting()),
	}
	switch {
	case status.PendingApprovals > 0:
		status.State = ipc.StateWaiting
	case w.Inbox.Runnable():
		status.State = ipc.StateRunning
	}
	running := w.Inbox.Running()
	w.mu.Lock()
	defer w.mu.Unlock()
	status.Model, status.Effort, status.LastOutcome = cmp.Or(running.Model, w.model), cmp.Or(running.Effort, w.effort), w.lastOutcome
	return status
}

func (w *worker) isReady() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.ready
}

// publishState follows each change of the queue, the cards or the jobs.
func (w *worker) publishState() {
	if !w.isReady() {
		return
	}
	w.nudge()
	w.publishing.Lock()
	defer w.publishing.Unlock()
	var cards []ipc.Card
	for _, card := range w.Desk.Cards() {
		cards = append(cards, ipc.Card(card))
	}
	status := w.status()
	w.Hub.Publish(ipc.Event{Type: ipc.EventQueue, Queue: w.Inbox.Waiting()})
	w.Hub.Publish(ipc.Event{Type: ipc.EventCards, Cards: cards})
	w.Hub.Publish(ipc.Event{Type: ipc.EventStatus, Status: &status})
	if w.reportDue.CompareAndSwap(false, true) {
		go w.report() // a frozen supervisor must not hold up a turn
	}
}

func (w *worker) publishJobs() {
	if !w.isReady() {
		return
	}
	w.publishing.Lock()
	w.Hub.Publish(ipc.Event{Type: ipc.EventJobs, Jobs: w.Shell.Jobs()})
	w.publishing.Unlock()
	w.publishState()
}

// report sends the supervisor the present status and escrow.
func (w *worker) report() {
	w.reporting.Lock()
	defer w.reporting.Unlock()
	w.reportDue.Store(false)
	if control := w.supervisor(); control != nil {
		_ = ipc.WorkerReport.Send(control, ipc.Report{Status: w.status(), Escrow: w.Inbox.Escrow()}) // the next supervisor asks afresh
	}
}

func (w *worker) supervisor() *ipc.Conn {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.control
}

func (w *worker) supervise(ctx context.Context, params ipc.Supervision) (ipc.None, error) {
	w.mu.Lock()
	w.control, w.outdated = ipc.ConnOf(ctx), params.Build != w.installed.Build
	outdated := w.outdated
	w.mu.Unlock()
	w.Inbox.Restore(func(e *inbox.Entry) []string { return params.Escrow[e.ID] })
	if outdated {
		w.untilExit(time.Now()) // decides before the first request, so that an idle worker takes no new work
		w.nudge()
	}
	w.report()
	return ipc.None{}, nil
}

func (w *worker) ping(context.Context, ipc.None) (ipc.FolderStatus, error) {
	w.nudge()
	return w.status(), nil
}
