package ipc

import (
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"simplecode/internal/phrase"
)

const (
	reconnectPause = 25 * time.Millisecond
	// maxResends bounds the resends of a request whose link keeps breaking within quickFailure.
	maxResends   = 20
	quickFailure = time.Second
)

// SessionHandlers receive a Session's notifications. Any may be nil; none may wait for a call.
type SessionHandlers struct {
	// Event gets the shown folder's stream, with no gap or duplicate. A snapshot may come at any time.
	Event func(Event)
	// Status gets every folder's state and counts.
	Status func(FolderStatus)
	// Link says that the stream was lost, or is back. After an Error (CodeStopped, or
	// a worker that has failed) it stays down until the next Show or Submit.
	Link func(up bool, err error)
}

// Session is a client that outlives its links: it starts the supervisor when
// there is none, repeats requests that a crash left unanswered, and resumes its stream.
type Session struct {
	// ExtraEnv is added to the process's environment in ShowParams. Set it before Show.
	ExtraEnv []string

	paths    Paths
	handlers SessionHandlers
	mux      Mux
	ctx      context.Context
	cancel   context.CancelFunc
	lost     chan Lost
	head     atomic.Pointer[headStart]

	dialling sync.Mutex
	conn     *Conn
	// inHaste sends the next request without waiting for the answer to hello. Only a client that exits if that never comes may:
	// a frozen supervisor would otherwise take the request later, after it was reported as failed.
	inHaste bool

	mu       sync.Mutex
	shown    ShowParams
	down     bool   // the stream has ended, and stays so until the next Show or Submit
	unfollow func() // ends the goroutine that follows the shown folder, and waits for it
}

// NewSession returns a session that connects on first use.
func NewSession(paths Paths, handlers SessionHandlers) *Session {
	s := &Session{paths: paths, handlers: handlers, lost: make(chan Lost, 1), unfollow: func() {}}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	if s.handlers.Link == nil {
		s.handlers.Link = func(bool, error) {}
	}
	FolderEvent.Handle(&s.mux, s.receive)
	StatusChanged.Handle(&s.mux, func(_ context.Context, status FolderStatus) { handlers.Status(status) })
	FolderLost.Handle(&s.mux, func(_ context.Context, lost Lost) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if lost.Folder != s.shown.Folder {
			return
		}
		select {
		case s.lost <- lost:
		default:
		}
	})
	return s
}

// Close ends the session. The folder's work goes on.
func (s *Session) Close() {
	s.endHeadStart(false)
	s.cancel()
	s.dialling.Lock()
	defer s.dialling.Unlock()
	if s.conn != nil {
		s.conn.Close()
	}
}

// Call implements Caller.
func (s *Session) Call(ctx context.Context, method string, params, result any) error {
	_, err := s.call(ctx, method, func() any { return params }, result)
	if err != nil || method != Submit.Name {
		return err
	}
	s.endHeadStart(true)
	s.mu.Lock()
	reopen := s.down
	s.mu.Unlock()
	if reopen {
		_ = s.follow(ctx) // the prompt is stored, and the Link handler gets any error
	}
	return nil
}

func (s *Session) call(ctx context.Context, method string, params func() any, result any) (*Conn, error) {
	for resends := 0; ; resends++ {
		var await func(result any) error
		send := func(conn *Conn) { await = conn.begin(ctx, method, params()) }
		conn, err := s.link(ctx, send)
		sent := time.Now()
		if err == nil {
			if await == nil {
				send(conn)
			}
			err = await(result)
		}
		if time.Since(sent) > quickFailure {
			resends = 0 // a request such as turn.await may last through any number of restarts
		}
		linkLost := errors.Is(err, ErrClosed) || CodeOf(err) == CodeLost
		// Undo is the one request that would do more if it were sent twice.
		if !linkLost || method == Undo.Name || resends == maxResends {
			return conn, err
		}
		time.Sleep(reconnectPause * time.Duration(resends))
	}
}

// link returns the link, and dials if there is none. It may call send on a new one.
func (s *Session) link(ctx context.Context, send func(*Conn)) (*Conn, error) {
	s.dialling.Lock()
	defer s.dialling.Unlock()
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	if s.conn != nil && s.conn.ctx.Err() == nil {
		return s.conn, nil
	}
	if !s.inHaste {
		send = func(*Conn) {}
	}
	s.inHaste = false
	conn, err := connect(ctx, s.paths, &s.mux, send)
	if err != nil {
		return nil, err
	}
	s.conn = conn
	if s.handlers.Status != nil {
		_, err = WatchFolders.Call(ctx, conn, None{})
	}
	return conn, err
}

// Show replaces the shown folder. Its stream opens with a snapshot of about history items.
func (s *Session) Show(ctx context.Context, folder string, history int) error {
	s.mu.Lock()
	previous, unfollow := s.shown.Folder, s.unfollow
	s.mu.Unlock()
	unfollow()
	if previous != "" {
		_, _ = HideFolder.Call(ctx, s, FolderParams{Folder: previous}) // a broken link hides it too
	}
	s.mu.Lock()
	s.shown = s.showParams(folder, history)
	s.mu.Unlock()
	if head := s.head.Load(); head != nil && head.snapshot != nil {
		s.receive(ctx, *head.snapshot)
	}
	return s.follow(ctx)
}

func (s *Session) showParams(folder string, history int) ShowParams {
	return ShowParams{Folder: folder, History: history, Env: append(os.Environ(), s.ExtraEnv...)}
}

func (s *Session) receive(_ context.Context, event Event) {
	s.mu.Lock()
	inOrder := event.Type == EventSnapshot || event.Epoch == s.shown.Epoch && event.Seq == s.shown.Seq+1
	inOrder = inOrder && event.Folder == s.shown.Folder
	if inOrder {
		s.shown.Epoch, s.shown.Seq = event.Epoch, event.Seq
	}
	s.mu.Unlock()
	if inOrder && s.handlers.Event != nil {
		s.handlers.Event(event)
	}
}

// follow opens the stream and keeps it open.
func (s *Session) follow(ctx context.Context) error {
	conn, err := s.open(ctx)
	if err != nil {
		return err
	}
	following, cancel := context.WithCancel(s.ctx)
	ended := make(chan struct{})
	s.mu.Lock()
	s.unfollow = func() { cancel(); <-ended }
	s.mu.Unlock()
	go func() {
		defer close(ended)
		defer cancel()
		for conn != nil {
			conn = s.reopenWhenLost(following, conn)
		}
	}()
	return nil
}

func (s *Session) reopenWhenLost(ctx context.Context, conn *Conn) *Conn {
	var lost Lost
	select {
	case <-ctx.Done():
		return nil
	case lost = <-s.lost:
	case <-conn.Done():
		select {
		case lost = <-s.lost: // sent just before the link closed
		default:
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	if lost.Stopped {
		s.setLink(NewError(CodeStopped, phrase.New("workerStopped", "the folder's worker was stopped")))
		return nil
	}
	s.setLink(ErrClosed)
	time.Sleep(reconnectPause) // so that after an upgrade the newer client starts the next supervisor
	conn, _ = s.open(ctx)      // the Link handler gets any error
	return conn
}

func (s *Session) open(ctx context.Context) (*Conn, error) {
	select {
	case <-s.lost: // left over from an earlier stream
	default:
	}
	conn, err := s.call(ctx, ShowFolder.Name, func() any {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.shown
	}, new(None))
	if ctx.Err() == nil {
		s.setLink(err)
	}
	if err != nil {
		return nil, err
	}
	return conn, nil
}

func (s *Session) setLink(err error) {
	s.mu.Lock()
	s.down = err != nil && err != ErrClosed //nolint:errorlint // the bare value marks a reconnection under way
	s.mu.Unlock()
	s.handlers.Link(err == nil, err)
}
