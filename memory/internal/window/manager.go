// Package window decides what the model is shown of the conversation.
//
// The window (window.go) follows from the turn files, the summaries and context.json (state.go),
// so every worker builds the same request from the same files. It has three tiers: hot messages
// word for word, warm summaries, and a cold catalog of names. When it outgrows its budget
// (budget.go), a compaction (compaction.go) replaces the oldest messages with summaries
// (summaries.go) and moves the oldest summaries into events (events.go).
//
// Start reading at Manager.Context.
package window

import (
	"cmp"
	"slices"
	"sync"

	"simplecode/internal/phrase"
	"simplecode/memory/internal/disk"
	"simplecode/memory/internal/journal"
	"simplecode/memory/internal/message"
)

// Host is what a Manager needs from its owner.
type Host struct {
	// Lock guards the Manager and the journal. The owner holds it for every call but Wait,
	// and the Manager takes it to store a summary that was written in the background.
	Lock sync.Locker
	// Notify tells the user about a compaction, and Warn about a fault that was worked around.
	Notify func(text string)
	Warn   func(phrase.Phrase)
	// Idle is called when the summariser has stopped.
	Idle func()
	// Wrote is called with each summary or event that the Manager has written.
	Wrote func(file string)
}

// Manager owns the window and context.json.
type Manager struct {
	dir     disk.Dir
	journal *journal.Writer
	host    Host

	state      *state  // nil until needed
	window     *window // nil until needed, and whenever its files have changed
	meter      meter
	retry      retry
	summarizer *summarizer
}

// NewManager reads nothing until it is asked for a context.
func NewManager(dir disk.Dir, writer *journal.Writer, host Host) *Manager {
	return &Manager{dir: dir, journal: writer, host: host, summarizer: newSummarizer()}
}

// History is the conversation for one request.
type History struct {
	// Messages must not be changed. Until the next compaction, they keep their addresses and their order.
	Messages []*message.Message
	// Tokens includes the budget's fixed text.
	Tokens int
}

// Context returns what the model is to be shown, and compacts it if it has grown too large.
func (m *Manager) Context(b Budget) (History, error) {
	w := m.retry.window
	if w == nil {
		if err := m.fit(b, false); err != nil {
			return History{}, err
		}
		w = m.window
	}
	return History{Messages: slices.Clip(w.messages), Tokens: m.meter.scaled(m.meter.fixed + w.size)}, nil
}

// Compact compacts the context now, however small it is.
func (m *Manager) Compact(b Budget) error {
	m.retry.reset()
	return m.fit(b, true)
}

// fit leaves m.window built and within the budget. force compacts it even if it fits.
func (m *Manager) fit(b Budget, force bool) error {
	m.meter.setBudget(b)
	if m.meter.fixed+minRoom > b.inputTokens() {
		return phrase.Errorf("systemPromptTooLarge", "the system prompt takes %d tokens, and leaves no room in a window of %d; shorten AGENTS.md, or choose a model with a larger contextWindow", m.meter.fixed, b.Window)
	}
	if m.meter.ceiling > 0 && cmp.Or(b.SummaryWindow, b.Window) == b.Window {
		b.SummaryWindow = m.meter.ceiling // the settings probably overstate the summariser's window too
	}
	if m.loadState().Window == 0 {
		if err := m.startFirstContext(b, m.meter.thresholds(b)); err != nil {
			return err
		}
	}
	if m.window == nil {
		m.window = m.build(m.state, b)
	}
	m.meter.calibrate(m.window)
	if err := m.compactIfDue(b, m.meter.thresholds(b), force); err != nil {
		return err
	}
	m.startSummaries(b)
	m.meter.measure(m.window)
	return nil
}

// Contents says what the next request would hold.
type Contents struct {
	// Usage is zero until Context has been called.
	Usage                  Tiers
	FirstHotTurn, LastTurn int
	// Summaries are the paths of those in the context, relative to the folder.
	Summaries []string
}

// Usage reports the context as it stands. It compacts nothing.
func (m *Manager) Usage() Contents {
	if m.window != nil {
		m.meter.measure(m.window)
	}
	st := m.loadState()
	contents := Contents{Usage: m.meter.tiers, FirstHotTurn: min(st.Start.Turn, m.journal.Turn()), LastTurn: m.journal.Turn()}
	for _, covered := range st.Warm {
		contents.Summaries = append(contents.Summaries, disk.FolderPath(covered.file()))
	}
	return contents
}

// LastTurnUsed returns the latest turn that context.json refers to, even if its file was deleted.
func (m *Manager) LastTurnUsed() int { return m.loadState().lastTurn() }

// Release frees the window. The next Context builds it again.
func (m *Manager) Release() {
	m.window = nil
	m.retry.reset()
}

// Reload drops all that was read from the files, after many of them have gone or come.
func (m *Manager) Reload() {
	m.Release()
	m.state = readState(m.dir)
}

func (m *Manager) build(st *state, b Budget) *window {
	return buildWindow(m.dir, st, m.journal.Turn(), b.Window)
}

// end returns the position after the last message.
func (m *Manager) end() position { return position{m.journal.Turn(), m.journal.Records()} }

func (m *Manager) loadState() *state {
	if m.state == nil {
		m.state = readState(m.dir)
	}
	return m.state
}

// saveState stores the changes made to the state. If it cannot, they are undone.
func (m *Manager) saveState() error {
	if err := m.state.write(m.dir); err != nil {
		return m.revert(err)
	}
	return nil
}

// revert goes back to the stored state after a failed write, and returns the error to report.
func (m *Manager) revert(err error) error {
	m.state, m.window = nil, nil
	return m.dir.WriteError(err)
}

// invalidateWindow records that the context has changed somewhere before its end.
func (m *Manager) invalidateWindow() {
	m.window = nil
	if end := m.end(); m.state.Rewritten.before(end) {
		m.state.Rewritten = end
	}
}

// saveAndRebuild stores a change to the state and builds the window from it.
func (m *Manager) saveAndRebuild(b Budget) error {
	m.invalidateWindow()
	if err := m.saveState(); err != nil {
		return err
	}
	m.window = m.build(m.state, b)
	m.meter.calibrate(m.window)
	return nil
}

// writeDocument stores a summary or an event with write, so that it is not taken for a hand edit.
func (m *Manager) writeDocument(file string, data []byte, write func(string, []byte) error) error {
	if err := m.state.IgnoreWrite(m.dir, file, func() error { return write(file, data) }); err != nil {
		return err
	}
	m.host.Wrote(file)
	return nil
}
