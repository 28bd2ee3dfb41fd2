// Package worker is one folder's agent process. It owns the folder's .simple-code
// directory, runs its turns one after another, and answers two sockets: the
// supervisor's, for clients, and a narrow one for the agent's own commands.
package worker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/oklog/run"

	"simplecode/approval"
	"simplecode/ipc"
	"simplecode/memory"
	"simplecode/shellexec"
	"simplecode/worker/internal/changes"
	"simplecode/worker/internal/inbox"
	"simplecode/worker/internal/model"
	"simplecode/worker/internal/outside"
	"simplecode/worker/internal/stream"
	"simplecode/worker/internal/transcript"
	"simplecode/worker/internal/turn"
)

type worker struct {
	*turn.Agent
	pages     transcript.Pages
	host      *outside.Host
	installed ipc.Installation
	started   time.Time
	// wake has the scheduler look at the queue and at whether to end.
	wake chan struct{}
	// exclusive is held by a turn, and by a chore that must not overlap one.
	exclusive, chores sync.Mutex
	// publishing keeps the statuses and lists that clients see in the order that they were read.
	publishing sync.Mutex
	reporting  sync.Mutex
	reportDue  atomic.Bool
	subAgents  chan struct{}
	// sent counts the events that clients have taken, to tell a slow one from one that does not read.
	sent atomic.Int64

	mu          sync.Mutex
	ready       bool
	closing     bool
	outdated    bool
	admitting   int // requests under way
	control     *ipc.Conn
	links       map[*ipc.Conn]bool // the supervisor's
	viewers     map[*ipc.Conn]*viewer
	model       string
	effort      string
	idleExit    time.Duration
	lastOutcome ipc.Outcome
}

// Run serves a folder until it is stopped, has been idle for long, or is outdated.
// listener and lock come from ipc.Inherit; how the worker ended is left in lock.
func Run(ctx context.Context, paths ipc.Paths, folder string, listener net.Listener, lock *os.File) error {
	self, err := ipc.FindProcess(os.Getpid())
	if err != nil {
		return err
	}
	record := ipc.WorkerRecord{Folder: folder, Process: self}
	if err := record.Write(lock); err != nil {
		return err
	}
	w, err := open(ctx, paths, folder)
	if err == nil {
		err = w.serve(ctx, listener)
	}
	record.Stopped = errors.Is(err, run.ErrSignal)
	if record.Finished = err == nil || record.Stopped; record.Finished {
		return record.Write(lock)
	}
	record.Failure, record.Contended = err.Error(), errors.Is(err, memory.ErrLocked)
	return errors.Join(err, record.Write(lock))
}

func open(ctx context.Context, paths ipc.Paths, folder string) (_ *worker, err error) {
	w := &worker{
		installed: ipc.Installed(), started: time.Now(), wake: make(chan struct{}, 1),
		subAgents: make(chan struct{}, maxSubAgents), links: map[*ipc.Conn]bool{}, viewers: map[*ipc.Conn]*viewer{},
	}
	state := paths.State(folder)
	a := &turn.Agent{Folder: folder, Paths: paths, BinDir: w.installed.Dir, Client: model.NewClient(), Changes: changes.New(folder, paths)}
	w.Agent, w.host = a, outside.New(a.BinDir, paths, folder)
	a.Desk = approval.NewDesk(w.publishState)
	if a.Shell, err = shellexec.Open(shellexec.Config{Paths: paths, Folder: folder, BinDir: a.BinDir, OnJobs: w.publishJobs}); err != nil {
		return nil, err
	}
	a.Judge = approval.NewJudge(turn.Place(paths, folder, a.Shell.TempDir()))
	if err := a.Judge.Adopt(); err != nil {
		return nil, err
	}
	if a.Store, err = memory.Open(folder, memory.Options{Notify: func(text string) { a.Announce(ipc.NoticeOffload, text) }}); err != nil {
		return nil, err
	}
	if a.Store.LastTurn() == 0 {
		if err := a.Changes.Reset(); err != nil {
			return nil, err
		}
	}
	if a.Present, err = watchPresence(folder); err != nil {
		return nil, err
	}
	if a.Inbox, err = inbox.Open(filepath.Join(state, "inbox"), w.publishState); err != nil {
		return nil, err
	}
	w.pages = transcript.Pages{Folder: folder, Store: a.Store, Changes: a.Changes.Report}
	a.Hub = stream.New(folder, w.pages.Through, w.pages.End())
	if err := a.Recover(ctx); err != nil {
		return nil, fmt.Errorf("cannot settle the turn that a crash cut: %w", err)
	}
	w.mu.Lock()
	w.ready = true
	w.mu.Unlock()
	w.readSettings()
	w.publishJobs()
	return w, nil
}

// watchPresence returns a check that the folder and its memory are still the ones that we opened.
func watchPresence(folder string) (func() error, error) {
	memoryDir := filepath.Join(folder, ".simple-code")
	folderInfo, folderErr := os.Stat(folder)
	memoryInfo, memoryErr := os.Stat(memoryDir)
	same := func(path string, opened os.FileInfo) bool {
		now, err := os.Stat(path)
		return err == nil && os.SameFile(now, opened)
	}
	return func() error {
		if !same(folder, folderInfo) || !same(memoryDir, memoryInfo) {
			return fmt.Errorf("%s was deleted or moved; run sc again where the folder is now", memoryDir)
		}
		return nil
	}, errors.Join(folderErr, memoryErr)
}

// serve runs the worker's actors. The sockets close last, so that clients hear how their turns ended.
func (w *worker) serve(ctx context.Context, listener net.Listener) error {
	tools, err := ipc.Listen(w.Paths.ToolSocket(w.Folder))
	if err != nil {
		return err
	}
	working, stopWork := context.WithCancel(ctx)
	serving, stopServing := context.WithCancel(ctx)
	interrupt := func(error) { stopWork() }
	clients := ipc.Server{Mux: w.clientRoutes(), Opened: w.attend, Admit: func(pid int, _ ipc.HelloParams) error { return w.Paths.RefuseAgents(pid) }}
	commands := ipc.Server{Mux: w.commandRoutes()}

	var actors run.Group
	actors.Add(run.SignalHandler(ctx, syscall.SIGTERM, syscall.SIGINT))
	actors.Add(func() error { return clients.Serve(serving, listener) }, interrupt)
	actors.Add(func() error { return commands.Serve(serving, tools) }, interrupt)
	actors.Add(func() error {
		defer stopServing()
		w.schedule(working)
		return w.close()
	}, interrupt)
	return actors.Run()
}

func (w *worker) attend(link *ipc.Conn) {
	w.mu.Lock()
	w.links[link] = true
	w.mu.Unlock()
	<-link.Done()
	w.mu.Lock()
	delete(w.links, link)
	w.mu.Unlock()
}

// close ends the folder's processes, then stays until clients have their answers and the rest of the stream.
func (w *worker) close() error {
	const patience = 2 * time.Second // with a client that does not read
	w.host.Close()
	err := errors.Join(w.Shell.Close(), w.Store.Close())
	w.Hub.End()
	for sent, lastSent := w.sent.Load(), time.Now(); w.owesWords() && time.Since(lastSent) < patience; time.Sleep(time.Millisecond) {
		if now := w.sent.Load(); now != sent {
			sent, lastSent = now, time.Now()
		}
	}
	return err
}

func (w *worker) owesWords() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for link := range w.links {
		if link.Answering() {
			return true
		}
	}
	return w.admitting > 0 || len(w.viewers) > 0
}
