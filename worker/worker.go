// Package worker is one folder's agent process. It owns the folder's .simple-code
// directory, runs its turns one after another, and answers two sockets: the
// supervisor's, for clients, and a narrow one for the agent's own commands.
//
// This package wires the parts together and holds the routes. The scheduler decides
// what runs, the agent runs it under a turn's authority, and the feed shows it.
package worker

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/oklog/run"

	"simplecode/approval"
	"simplecode/internal/phrase"
	"simplecode/internal/stack"
	"simplecode/ipc"
	"simplecode/memory"
	"simplecode/shellexec"
	"simplecode/worker/internal/agent"
	"simplecode/worker/internal/authority"
	"simplecode/worker/internal/changes"
	"simplecode/worker/internal/egress"
	"simplecode/worker/internal/feed"
	"simplecode/worker/internal/footprint"
	"simplecode/worker/internal/model"
	"simplecode/worker/internal/notify"
	"simplecode/worker/internal/outside"
	"simplecode/worker/internal/scheduler"
	"simplecode/worker/internal/wake"
)

// drainPatience is how long an ending worker waits for a client that does not read.
const drainPatience = 2 * time.Second

// worker holds the parts of the process. Each part owns its own state; no field changes after open.
type worker struct {
	agent      *agent.Agent
	scheduler  *scheduler.Scheduler
	asides     *scheduler.Asides
	slots      scheduler.Slots
	resolver   *authority.Resolver
	viewers    *feed.Viewers
	status     *statusPublisher
	supervisor *supervisorLink
	host       *outside.Host
	waker      *wake.Waker
}

// Run serves a folder until it is stopped, has been idle for long, or is outdated.
// listener and lock come from ipc.Inherit; how the worker ended is left in lock.
func Run(ctx context.Context, paths ipc.Paths, folder string, listener net.Listener, lock *os.File) error {
	starter := ipc.InheritStarter()
	self, err := ipc.FindProcess(os.Getpid())
	if err != nil {
		return err
	}
	footprint.AddThreadsWhenBusy()
	installed := ipc.Installed()
	record := ipc.WorkerRecord{Folder: folder, Process: self, Dir: installed.Dir}
	if err := record.Write(lock); err != nil {
		return err
	}
	w, err := open(ctx, paths, folder, installed)
	if err == nil {
		err = w.serve(ctx, listener, starter)
	}
	record.Stopped = errors.Is(err, run.ErrSignal)
	record.HandedOver = err == nil && w.scheduler.HandsOver()
	record.Finished = err == nil && !record.HandedOver || record.Stopped
	if record.Finished || record.HandedOver {
		return record.Write(lock)
	}
	record.Failure, record.FailurePhrase, record.Contended = err.Error(), phrase.Of(err).OrNil(), errors.Is(err, memory.ErrLocked)
	return errors.Join(err, record.Write(lock))
}

func open(ctx context.Context, paths ipc.Paths, folder string, installed ipc.Installation) (_ *worker, err error) {
	state := paths.State(folder)
	a := &agent.Agent{Folder: folder, Paths: paths, BinDir: installed.Dir, Client: model.NewClient(), Changes: changes.New(folder, paths)}
	w := &worker{agent: a, host: outside.New(a.BinDir, paths, folder), status: &statusPublisher{agent: a, started: time.Now()}}

	a.Desk = approval.NewDesk(w.status.publish)
	if a.Shell, err = shellexec.Open(shellexec.Config{Paths: paths, Folder: folder, BinDir: a.BinDir, OnJobs: w.status.jobsChanged}); err != nil {
		return nil, err
	}
	if w.resolver, err = authority.NewResolver(paths, folder, a.Shell.TempDir()); err != nil {
		return nil, err
	}
	w.resolver.CannotEnforce = a.Shell.CannotEnforce
	a.Store, err = memory.Open(folder, memory.Options{
		Notify: a.Compacted,
		Idle:   w.status.summariesWritten,

		StateDir: state, LossChanged: w.status.publish, HistoryReturned: w.status.resendHistory, UntrustedChanged: w.status.publish,
		JobsRan: func() bool { return len(a.Shell.RunningCalls())+len(a.Shell.Unreported()) > 0 },
	})
	if err != nil {
		return nil, err
	}
	a.Changes.IsLost = a.Store.IsLost
	if a.Store.LastTurn() == 0 && a.Store.LastLostTurn() == 0 {
		if err := a.Changes.Reset(); err != nil {
			return nil, err
		}
	}
	if w.scheduler, err = scheduler.Open(filepath.Join(state, "inbox"), w.schedulerHooks()); err != nil {
		return nil, err
	}
	a.Steering, a.WakesInARow = w.scheduler.TakeSteering, w.scheduler.WakesInARow
	a.Authorities = authority.OpenRegistry(filepath.Join(state, "authority.json"), w.resolver.Resolve, a.Shell.OpenCalls)
	a.Feed = feed.New(folder, a.Store, a.Changes.AddReport)
	w.viewers = feed.NewViewers(a.Feed.Hub)
	a.Notifier = &notify.Notifier{Dir: paths.Home, Warn: func(warning phrase.Phrase) { a.Feed.Announce(ipc.NoticeWarning, warning) }}
	w.waker = &wake.Waker{Agent: a, Scheduler: w.scheduler, Settings: w.resolver.Settings, Told: w.status.publish}
	w.status.changed = w.waker.Check
	if w.asides, err = scheduler.OpenAsides(w.scheduler, filepath.Join(state, "asides"), &w.slots, a.RunAside); err != nil {
		return nil, err
	}
	for _, prompt := range w.asides.Unfinished() {
		a.Authorities.Expect(prompt)
	}
	environments := environments{w.scheduler, a.Authorities, w.waker.Check}
	w.supervisor = &supervisorLink{installed: installed, scheduler: w.scheduler, environments: environments, status: w.status.current}
	a.HasEditor = w.supervisor.hasEditor
	w.host.Environments = environments.escrow
	if err := a.Recover(ctx, w.scheduler); err != nil {
		return nil, phrase.Errorf("cannotRecover", "cannot recover the turn that was running at a crash: %w", err)
	}
	a.Shell.SetFirewall(egress.New(a, a.Shell, a.Authorities))
	w.status.start(w.scheduler, w.resolver, w.supervisor.reportSoon)
	return w, nil
}

func (w *worker) schedulerHooks() scheduler.Hooks {
	a := w.agent
	return scheduler.Hooks{
		RunTurn: func(ctx context.Context, prompt ipc.Prompt, resumed bool, stored func() error) ipc.TurnResult {
			go w.status.readSettings() // only clients need it, so the turn does not wait
			w.host.EndRemovedServers()
			result := a.Run(ctx, prompt, resumed, stored)
			usageRoutes{a.Paths, a.Folder}.turnEnded(result.Turn)
			return result
		},
		Busy:    func() bool { return len(a.Shell.RunningCalls()) > 0 || w.waker.Busy() || a.Store.Busy() },
		Gone:    func() bool { return a.Store.CheckFolder() != nil },
		Changed: w.status.publish,
		Trim:    footprint.Shrink,
		Release: func() {
			a.Client.Release()
			a.Store.Release()
			a.Shell.Release()
			a.Feed.Hub.Release()
			a.Changes.Release()
			footprint.Shrink()
		},
	}
}

// serve runs the worker's actors. The sockets close last, so that clients hear how their turns ended.
// starter is nil unless a client has started the worker for a prompt.
func (w *worker) serve(ctx context.Context, listener net.Listener, starter *os.File) error {
	paths := w.agent.Paths
	tools, err := ipc.Listen(paths.ToolSocket(w.agent.Folder))
	if err != nil {
		return err
	}
	working, stopWork := context.WithCancel(ctx)
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	interrupt := func(error) { stopWork() }
	clients := &ipc.Server{Mux: w.clientRoutes(), Admit: func(pid int, _ ipc.HelloParams) error { return paths.RefuseAgents(pid) }}
	commands := &ipc.Server{Mux: w.commandRoutes()}
	if starter != nil {
		ipc.NewPipeConn(starter, clients.Mux) // the client ends it
	}

	var actors run.Group
	actors.Add(run.SignalHandler(ctx, syscall.SIGTERM, syscall.SIGINT))
	actors.Add(func() error { return clients.Serve(serving, listener) }, interrupt)
	actors.Add(func() error { return commands.Serve(serving, tools) }, interrupt)
	actors.Add(func() error {
		defer stopServing()
		stack.Grow()
		w.scheduler.Run(working)
		w.asides.Close(working.Err() != nil)
		w.waker.Close(working.Err() != nil)
		return w.close(working.Err() == nil && w.scheduler.HandsOver(), clients, commands)
	}, interrupt)
	return actors.Run()
}

// close ends the folder's processes, then stays until clients have the rest of the stream and their answers.
func (w *worker) close(keepJobs bool, servers ...*ipc.Server) error {
	w.host.Close()
	w.agent.Notifier.Close()
	if keepJobs {
		w.agent.Shell.LeaveJobs()
	}
	err := errors.Join(w.agent.Shell.Close(), w.agent.Store.Close())
	if w.viewers.Drain(drainPatience) {
		ctx, cancel := context.WithTimeout(context.Background(), drainPatience)
		defer cancel()
		for _, server := range servers {
			_ = server.Drain(ctx) // a client that does not read asks the next worker
		}
	}
	return err
}
