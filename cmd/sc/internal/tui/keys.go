package tui

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"simplecode/cmd/sc/internal/tui/internal/editor"
)

const exitHint = "Ctrl+C again leaves"

// press hands a key to whatever has the keyboard.
func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	defer func() { m.lastKey = time.Now() }()
	warned := m.hint == exitHint
	m.hint = ""
	switch name := key.String(); {
	case name == "ctrl+z":
		return m.suspend()
	case name == "ctrl+c" && (warned || m.leaving):
		return m.leaveNow()
	case m.pager != nil:
		return m.pagerKey(name)
	case m.picker != nil:
		return m.pickerKey(key)
	case m.answer != nil:
		return m.answerKey(key)
	case m.opensAnswer(key):
		return m.beginAnswer(key.Text)
	}
	return m.inputKey(key)
}

func (m *model) inputKey(key tea.KeyPressMsg) tea.Cmd {
	name := key.String()
	if cmd, taken := m.menuKey(name); taken {
		return cmd
	}
	switch {
	case name == "enter" && strings.HasSuffix(m.input.Before(), `\`):
		m.input.Replace(`\`, "\n")
	case name == "enter":
		return m.submitInput()
	case name == "ctrl+c" && !m.input.Empty():
		m.input.Clear()
		m.hint = "Cleared; Ctrl+Y brings it back"
	case name == "esc", name == "alt+esc":
		return m.interrupt()
	case name == "ctrl+c" && m.busy():
		if m.interrupted { // and yet it runs: the worker may be frozen
			m.hint = exitHint
		}
		m.interrupted = true
		return m.interrupt()
	case name == "ctrl+c":
		m.hint = exitHint
	case name == "ctrl+d" && m.input.Empty():
		return m.leave()
	case name == "up" || name == "ctrl+p":
		return m.up()
	case name == "down" || name == "ctrl+n":
		if !m.input.Move(m.field(), 1) {
			m.recall.Step(&m.input, 1)
		}
		return nil
	case name == "ctrl+g":
		return m.compose()
	case name == "pgup" || name == "ctrl+o":
		return m.openPager(name == "ctrl+o")
	case name == "ctrl+l":
		return tea.ClearScreen
	default:
		edit(&m.input, key)
	}
	return m.suggest()
}

func edit(field *editor.Editor, key tea.KeyPressMsg) {
	if key.Text != "" {
		field.Type(key.Text)
	} else {
		field.Key(key.String())
	}
}

func (m *model) paste(text string) {
	m.lastKey, m.hint = time.Now(), ""
	switch {
	case m.pager != nil:
	case m.picker != nil:
		m.picker.narrow(m.picker.filter + strings.TrimSpace(text))
	case m.answer != nil && m.answer.reason != nil:
		m.answer.reason.Paste(text)
	default:
		m.unanswer()
		m.input.Paste(text)
		m.menu = menu{}
	}
}

// up moves within the draft, takes back a queued message, or recalls an earlier one.
func (m *model) up() tea.Cmd {
	if m.input.Move(m.field(), -1) {
		return nil
	}
	if _, queued := m.lastQueued(); queued && m.input.Empty() {
		return m.inOrder(m.withdraw(""))
	}
	return m.recallOlder()
}

// suspend stops the program with nothing of the live rows left on the screen.
func (m *model) suspend() tea.Cmd {
	m.hidden = true
	return tea.Suspend
}
