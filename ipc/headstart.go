package ipc

import (
	"context"
	"os"
	"time"

	"simplecode/internal/descriptors"
)

// headStartLimit bounds how long a slow worker keeps the supervisor from starting.
const headStartLimit = 200 * time.Millisecond

// Expect says that the first request will need this folder's worker. If no supervisor runs, the worker starts now, and
// the two load side by side. folder is as ResolveFolder returns it.
func (s *Session) Expect(folder string) { s.startWorker(folder, nil) }

// startWorker starts a worker for the next supervisor to adopt, unless either runs. If it cannot, the supervisor tries, and says why.
func (s *Session) startWorker(folder string, starter *os.File) (started bool) {
	if s.paths.MakeRun() != nil {
		return false
	}
	lock, err := TryLock(s.paths.SupervisorLock())
	if err != nil {
		return false
	}
	defer lock.Close()
	if s.paths.RefuseAgents(os.Getpid()) != nil {
		return false
	}
	worker, err := Installed().startWorker(s.paths, folder, starter)
	if err == nil {
		go worker.Wait() //nolint:errcheck // only so that it leaves no zombie
	}
	return err == nil
}

// HeadStart is Expect for a short-lived client that has come to send a prompt. It also hands a worker that it has started
// the prompt, so that the turn need not wait for the supervisor to load. It reports whether the worker may have the prompt.
//
// Submit the prompt in any case: a worker takes an id only once, and Submit reports what went wrong here. A caller
// that will Show the folder passes the history that it wants, and then misses no event of the turn. Any other passes 0.
func (s *Session) HeadStart(ctx context.Context, prompt Prompt, history int) (sent bool) {
	s.inHaste = true
	if len(prompt.Images) > 0 { // they would be scaled twice
		s.Expect(prompt.Folder)
		return false
	}
	ours, theirs, err := descriptors.SocketPair()
	if err != nil {
		return false
	}
	defer ours.Close()
	started := s.startWorker(prompt.Folder, theirs)
	theirs.Close()
	if !started {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, headStartLimit)
	defer cancel()
	var mux Mux
	first := make(chan Event, 1)
	FolderEvent.Handle(&mux, func(_ context.Context, event Event) {
		if event.Type == EventSnapshot && len(first) == 0 {
			first <- event
		}
	})
	conn := NewPipeConn(ours, &mux)
	defer conn.Close()
	if history > 0 {
		if _, err := ShowFolder.Call(ctx, conn, s.showParams(prompt.Folder, history)); err != nil {
			return false
		}
		select {
		case snapshot := <-first:
			s.headSnapshot = &snapshot
		case <-ctx.Done():
			return false
		}
	}
	_, err = Submit.Call(ctx, conn, prompt)
	return CodeOf(err) == 0
}
