package tui

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"simplecode/cmd/sc/internal/display"
	"simplecode/cmd/sc/internal/tui/internal/editor"
)

const (
	prompt       = "› "
	promptWidth  = 2
	maxInputRows = 12
	maxQueueRows = 3
)

// frame is the live rows, and the cursor's place in them.
type frame struct {
	rows []string
	x, y int
}

func (m *model) field() editor.Field {
	height := min(maxInputRows, max(1, m.height/2))
	if m.card() != nil {
		height = 1
	}
	return editor.Field{Width: m.feed.Width - promptWidth, Height: height, Measure: m.measure, Folded: m.feed.Accent}
}

// View implements tea.Model.
func (m *model) View() tea.View {
	switch {
	case m.plain || m.hidden || !m.begun:
		m.frame = frame{}
		return tea.NewView("")
	case m.pager != nil:
		return m.pagerView()
	}
	m.frame = m.layout()
	view := tea.NewView(strings.Join(m.frame.rows, "\n"))
	view.Cursor = tea.NewCursor(m.frame.x, m.frame.y)
	return view
}

// layout stacks what happens, the input and what lies under it. The input has first claim on the rows.
func (m *model) layout() frame {
	f := m.inputFrame()
	f.rows, f.y = append([]string{""}, f.rows...), f.y+1
	f.rows = append(f.rows, m.footer(m.height-len(f.rows))...)

	var above []string
	if card := m.card(); card != nil {
		above = append(m.queueRows(), m.cardRows(card)...)
	} else {
		above = slices.Concat(m.activity(), m.queueRows())
		above = append(m.feed.Live(time.Now(), m.height-len(f.rows)-len(above)), above...)
	}
	f.rows, f.y = append(above, f.rows...), f.y+len(above)

	over := max(0, len(f.rows)-m.height)
	top := min(over, f.y)
	f.rows, f.y = f.rows[top:len(f.rows)-over+top], f.y-top
	for i, row := range f.rows {
		f.rows[i] = m.measure.Truncate(row, m.feed.Width, "…")
	}
	return f
}

func (m *model) inputFrame() frame {
	if p := m.picker; p != nil {
		row := m.feed.Bold.Paint(p.title+": ") + p.filter
		return frame{rows: []string{row}, x: min(m.measure.StringWidth(row), m.feed.Width-1)}
	}
	field, mark, placeholder := &m.input, m.feed.Accent.And(m.feed.Bold).Paint(prompt), ""
	switch {
	case m.answer != nil && m.answer.reason != nil:
		field, mark, placeholder = m.answer.reason, m.feed.Warn.Paint("✗ "), "Why not? (optional)"
	case m.card() != nil:
	case m.busy():
		placeholder = "Type to steer"
	}
	rows, x, y := field.View(m.field())
	if field.Empty() {
		rows[0] = m.feed.Dim.Paint(placeholder)
	}
	for i := range rows {
		rows[i], mark = mark+rows[i], strings.Repeat(" ", promptWidth)
	}
	return frame{rows: rows, x: x + promptWidth, y: y}
}

func (m *model) footer(room int) []string {
	switch {
	case m.picker != nil && len(m.picker.options) == 0:
		return []string{m.feed.Dim.Paint("  No match · Esc closes")}
	case m.picker != nil:
		return m.picker.rows(m.feed.Theme, m.feed.Width, room)
	case len(m.menu.options) > 0 && m.card() == nil:
		return m.menu.rows(m.feed.Theme, m.feed.Width, room)
	case len(m.menu.options) > 0:
		return m.menu.rows(m.feed.Theme, m.feed.Width, 1)
	case m.hint != "":
		return []string{"  " + m.feed.Warn.Paint(m.hint)}
	}
	return []string{"  " + m.statusLine(m.feed.Width-3)}
}

func (m *model) queueRows() []string {
	var rows []string
	for _, queued := range slices.Concat(m.queue, m.sending) {
		start := queued.Text[:min(len(queued.Text), 4*m.feed.Width)]
		rows = append(rows, m.feed.Dim.Paint("  ↳ "+display.OneLine(start)))
	}
	if over := len(rows) - maxQueueRows; over > 0 {
		rows = append([]string{m.feed.Dim.Paint("  ↳ " + display.Count(over+1, "earlier message"))}, rows[over+1:]...)
	}
	return rows
}

func (m *model) resize(width, height int) {
	if m.plain {
		width, height = terminalSize() // without a renderer, Bubble Tea reports none
	} else if width < m.feed.Width && m.pager == nil {
		// The terminal has just wrapped the live rows anew, so they start further above the
		// cursor than the renderer believes. It is paused until the next view: make up the difference.
		if extra := m.frame.rowsGained(m.measure, width); extra > 0 && reflows() {
			fmt.Fprint(m.screen, ansi.CursorUp(extra))
		}
	}
	m.setSize(width, height)
	if p := m.pager; p != nil && p.look.Width != m.feed.Width {
		look := p.look
		look.Width = m.feed.Width
		p.restyle(look)
	}
}

// rowsGained counts the rows that wrapping at a smaller width adds above the cursor.
func (f frame) rowsGained(measure ansi.Method, width int) int {
	if len(f.rows) == 0 || width < 2 {
		return 0
	}
	gained := f.x / width
	for _, row := range f.rows[:f.y] {
		gained += strings.Count(measure.Hardwrap(strings.TrimRight(ansi.Strip(row), " "), width, true), "\n")
	}
	return gained
}

// reflows is false for the terminals that cut their rows off when they get narrower.
func reflows() bool {
	return os.Getenv("TMUX") != "" || os.Getenv("XTERM_VERSION") == "" && os.Getenv("TERM") != "linux"
}
