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

// headStart is a prompt that went straight to its worker, and that the supervisor has yet to acknowledge.
type headStart struct {
	link   *Conn
	prompt PromptParams
	// snapshot is the folder as it was before the prompt, if it was asked for. Show resumes the stream after it.
	snapshot *Event
}

// HeadStart is Expect for a short-lived client that has come to send a prompt. It also hands the prompt to a worker
// that it has started, so that the turn need not wait for the supervisor to load. Call it before any other method.
//
// Submit the prompt in any case: a worker takes an id only once, and Submit reports what went wrong here. If no Submit has
// succeeded, Close cancels the turn. A caller that will Show the folder passes the history that it wants, and any other passes 0.
func (s *Session) HeadStart(prompt Prompt, history int) {
	s.inHaste = true
	if len(prompt.Images) > 0 { // they would be scaled twice
		s.Expect(prompt.Folder)
		return
	}
	ours, theirs, err := descriptors.SocketPair()
	if err != nil {
		return
	}
	started := s.startWorker(prompt.Folder, theirs)
	theirs.Close()
	if !started {
		ours.Close()
		return
	}

	var mux Mux
	first := make(chan Event, 1)
	FolderEvent.Handle(&mux, func(_ context.Context, event Event) {
		if event.Type == EventSnapshot && len(first) == 0 {
			first <- event
		}
	})
	head := &headStart{link: NewPipeConn(ours, &mux), prompt: PromptParams{Folder: prompt.Folder, ID: prompt.ID}}
	s.head.Store(head)
	ctx, cancel := context.WithTimeout(s.ctx, headStartLimit)
	defer cancel()
	if history > 0 {
		if _, err := ShowFolder.Call(ctx, head.link, s.showParams(prompt.Folder, history)); err != nil {
			return
		}
		select {
		case snapshot := <-first:
			head.snapshot = &snapshot
		case <-ctx.Done():
			return
		}
	}
	_, _ = Submit.Call(ctx, head.link, prompt)
}

// endHeadStart closes the private link, if there is one. Unless the prompt was acknowledged, the client is about to report a failure, so it must not run.
func (s *Session) endHeadStart(acknowledged bool) {
	head := s.head.Swap(nil)
	if head == nil {
		return
	}
	defer head.link.Close()
	if !acknowledged {
		ctx, cancel := context.WithTimeout(context.Background(), FrozenAfter)
		defer cancel()
		_, _ = CancelTurn.Call(ctx, head.link, head.prompt) // a worker that has gone runs nothing either
	}
}
