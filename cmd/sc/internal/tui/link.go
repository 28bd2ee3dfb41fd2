package tui

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"simplecode/cmd/sc/internal/display"
	"simplecode/ipc"
)

// handlers hand what the session hears to Update.
func (m *model) handlers() ipc.SessionHandlers {
	post := func(apply func()) {
		select {
		case m.arrivals <- apply:
		case <-m.ctx.Done():
		}
	}
	return ipc.SessionHandlers{
		Event:  func(event ipc.Event) { post(func() { m.apply(event) }) },
		Status: func(status ipc.FolderStatus) { post(func() { m.noteFolder(status) }) },
		Link:   func(_ bool, err error) { post(func() { m.noteLink(err) }) },
	}
}

// listen waits for arrivals, and takes all that there are in one update.
func (m *model) listen() tea.Msg {
	select {
	case <-m.ctx.Done():
		return nil
	case first := <-m.arrivals:
		return step(func() tea.Cmd {
			first()
			for range len(m.arrivals) {
				(<-m.arrivals)()
			}
			return tea.Batch(m.ring(), m.rejoinIfRestarted(), m.listen)
		})
	}
}

func (m *model) apply(event ipc.Event) {
	if event.Folder != m.folder {
		return
	}
	m.feed.Apply(event)
	switch event.Type {
	case ipc.EventSnapshot:
		snapshot := event.Snapshot
		m.context, m.queue, m.earlier = snapshot.Context, snapshot.Queue, snapshot.Before
		m.setStatus(snapshot.Status, startOfLastTurn(snapshot.Items))
		m.setCards(snapshot.Cards)
		m.recall.open(snapshot)
	case ipc.EventItem:
		m.sent(event.Item.PromptID)
		if event.Item.Kind == ipc.ItemEnd && !m.turnBegan.IsZero() {
			m.turnBegan, m.interrupted = time.Now(), false // for a turn that follows at once
		}
	case ipc.EventStatus:
		m.setStatus(*event.Status, time.Now())
	case ipc.EventCards:
		m.setCards(event.Cards)
	case ipc.EventQueue:
		m.queue = event.Queue
		for _, queued := range m.queue {
			m.sent(queued.ID)
		}
	case ipc.EventContext:
		m.context = *event.Context
	}
}

func startOfLastTurn(items []ipc.Item) time.Time {
	began := time.Now()
	for _, item := range slices.Backward(items) {
		if item.Kind == ipc.ItemEnd {
			break
		}
		began = cmp.Or(item.Time, began)
	}
	return began
}

func (m *model) setStatus(status ipc.FolderStatus, began time.Time) {
	m.status = status
	if status.State == ipc.StateRunning || status.State == ipc.StateWaiting {
		m.turnBegan = cmp.Or(m.turnBegan, began)
	} else {
		m.turnBegan, m.interrupted = time.Time{}, false
	}
}

func (m *model) noteFolder(status ipc.FolderStatus) {
	if m.others[status.Folder] = status; status.State == ipc.StateStopped {
		delete(m.others, status.Folder)
	}
}

func (m *model) noteLink(err error) {
	if m.link = err; !m.down() {
		return
	}
	m.setStatus(ipc.FolderStatus{PID: m.status.PID, Model: m.status.Model, Effort: m.status.Effort}, time.Time{})
	m.setCards(nil)
	m.queue = nil
	m.feed.Apply(ipc.Event{Type: ipc.EventSnapshot, Snapshot: &ipc.Snapshot{}}) // nothing runs any more
	if ipc.CodeOf(err) == ipc.CodeStopped {
		m.say("The folder's worker was stopped. Your next message starts it again.")
	} else {
		m.fail(err)
	}
}

// down reports whether the stream has ended, and will not come back unasked.
func (m *model) down() bool { return m.link != nil && !errors.Is(m.link, ipc.ErrClosed) }

// rejoin asks again for a stream that is down, which starts the folder's worker.
// A call that is under way has seen to that already.
func (m *model) rejoin() tea.Cmd {
	if !m.down() || len(m.waiting[m.folder]) > 0 {
		return nil
	}
	m.link = ipc.ErrClosed
	return m.inOrder(m.show())
}

// rejoinIfRestarted follows a worker that another client has started in place of the stopped one.
func (m *model) rejoinIfRestarted() tea.Cmd {
	status := m.others[m.folder]
	if ipc.CodeOf(m.link) != ipc.CodeStopped || status.PID == 0 || status.PID == m.status.PID {
		return nil
	}
	return m.rejoin()
}

// enter makes a folder the shown one. The caller asks the session for its stream.
func (m *model) enter(folder string) {
	m.shown = shown{folder: folder}
	m.feed.Reset()
}

// show asks for the shown folder's stream. The session takes one such request at a time,
// so a newer one first calls off the older, which a frozen worker may be holding up.
func (m *model) show() tea.Cmd {
	ctx, cancel := context.WithCancel(m.ctx)
	folder, callOff, done := m.folder, m.callOffShow, make(chan struct{})
	m.callOffShow = func() { cancel(); <-done }
	return func() tea.Msg {
		defer close(done)
		if callOff != nil {
			callOff()
		}
		_ = m.session.Show(ctx, folder, openingItems) // a failure goes to noteLink
		return step(func() tea.Cmd { return nil })
	}
}

// greet heads a folder's rows, and reports at once settings that would fail the first message.
func (m *model) greet() tea.Cmd {
	m.feed.Say(display.Wrap([]display.Span{
		{Text: "SimpleCode ", Style: m.feed.Bold.And(m.feed.Accent)},
		{Text: display.Name(abbreviate(m.folder)), Style: m.feed.Bold},
		{Text: " · /help", Style: m.feed.Dim},
	}, m.feed.Width, "", "")...)
	return call(m, ipc.ListModels, m.envParams(), func(models ipc.Models) tea.Cmd {
		for _, info := range models.Models {
			if info.Name == cmp.Or(m.options.Model, models.Model) && info.Problem != "" {
				m.feed.Say(m.feed.Marked(m.feed.Warn, "! ", info.Name+": "+info.Problem)...)
			}
		}
		return nil
	})
}

func (m *model) envParams() ipc.EnvParams { return ipc.EnvParams{Folder: m.folder, Env: os.Environ()} }

// call sends a request aside. Update then hands its result to then, or shows its error.
func call[P, R any](m *model, method ipc.Method[P, R], params P, then func(R) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		result, err := method.Call(m.ctx, m.session, params)
		return step(func() tea.Cmd {
			if err != nil {
				m.fail(err)
				return nil
			}
			return then(result)
		})
	}
}

// inOrder runs a call, which yields a step, after the folder's earlier ones:
// "/model x" and the message behind it must arrive as they were typed.
func (m *model) inOrder(call tea.Cmd) tea.Cmd {
	if call == nil {
		return nil
	}
	if m.waiting[m.folder] = append(m.waiting[m.folder], call); len(m.waiting[m.folder]) > 1 {
		return nil
	}
	return m.nextCall(m.folder)
}

func (m *model) nextCall(folder string) tea.Cmd {
	if len(m.waiting[folder]) == 0 {
		delete(m.waiting, folder)
		return nil
	}
	call := m.waiting[folder][0]
	return func() tea.Msg {
		finish := call().(step)
		return step(func() tea.Cmd {
			cmd := finish()
			m.waiting[folder] = m.waiting[folder][1:]
			return tea.Batch(cmd, m.nextCall(folder))
		})
	}
}
