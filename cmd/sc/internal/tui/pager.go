package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"simplecode/cmd/sc/internal/display"
	"simplecode/cmd/sc/internal/tui/internal/feed"
	"simplecode/ipc"
)

const pageItems = 60

// pager reads back through the conversation on the alternate screen, since nothing
// can be put above a terminal's scrollback. It loads earlier pages as they are reached.
type pager struct {
	look   feed.Look
	items  []ipc.Item
	rows   []string
	starts []int // the first row of each item
	top    int   // the first row in view
	before string
}

func (m *model) openPager(full bool) tea.Cmd {
	params := ipc.PageParams{Folder: m.folder, Limit: pageItems}
	return call(m, ipc.PageHistory, params, func(page ipc.Page) tea.Cmd {
		if len(page.Items) == 0 {
			m.say("Nothing has been said in this folder yet.")
			return nil
		}
		m.pager = &pager{look: m.feed.Look}
		m.pager.look.Full = full
		m.pager.prepend(page)
		return m.scroll(0)
	})
}

func (p *pager) prepend(page ipc.Page) {
	var rows []string
	var starts []int
	for _, item := range page.Items {
		starts = append(starts, len(rows))
		for _, row := range p.look.Items([]ipc.Item{item}) {
			rows = append(rows, strings.Split(ansi.Hardwrap(row, p.look.Width, true), "\n")...)
		}
	}
	for _, start := range p.starts {
		starts = append(starts, start+len(rows))
	}
	p.items, p.rows, p.starts = slices.Concat(page.Items, p.items), append(rows, p.rows...), starts
	p.top, p.before = p.top+len(rows), page.Before
}

// restyle lays all out anew, and keeps in view the item that was at the top.
func (p *pager) restyle(look feed.Look) {
	at, _ := slices.BinarySearch(p.starts, p.top+1)
	page := ipc.Page{Items: p.items, Before: p.before}
	*p = pager{look: look}
	p.prepend(page)
	p.top = p.starts[max(0, at-1)]
}

func (m *model) pagerKey(name string) tea.Cmd {
	p, page := m.pager, max(1, m.height-2)
	switch name {
	case "q", "esc", "ctrl+c", "enter":
		m.pager = nil
		return nil
	case "ctrl+o", "o":
		look := p.look
		look.Full = !look.Full
		p.restyle(look)
	}
	return m.scroll(map[string]int{
		"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -page, "b": -page, "pgdown": page, "space": page, "f": page,
		"home": -len(p.rows), "g": -len(p.rows), "end": len(p.rows), "G": len(p.rows),
	}[name])
}

func (m *model) scroll(rows int) tea.Cmd {
	p := m.pager
	p.top = max(0, min(p.top+rows, len(p.rows)-m.height+1))
	if p.top > m.height || p.before == "" {
		return nil
	}
	params := ipc.PageParams{Folder: m.folder, Before: p.before, Limit: pageItems}
	return call(m, ipc.PageHistory, params, func(page ipc.Page) tea.Cmd {
		if m.pager != p || p.before != params.Before {
			return nil
		}
		p.prepend(page)
		return m.scroll(0)
	})
}

func (m *model) pagerView() tea.View {
	p := m.pager
	rows := make([]string, max(1, m.height))
	copy(rows, p.rows[min(p.top, len(p.rows)):])
	footer, style := "q closes · ↑ ↓ PgUp PgDn · o shows all output", m.feed.Selected
	switch {
	case m.card() != nil:
		footer, style = "A card waits · q closes", style.And(m.feed.Warn)
	case p.look.Full:
		footer = "q closes · ↑ ↓ PgUp PgDn · o folds output"
	}
	if p.top == 0 && p.before == "" {
		rows[0] = m.feed.Dim.Paint("The conversation starts here.")
	}
	rows[len(rows)-1] = style.Paint(display.Truncate(footer, m.feed.Width-1))
	view := tea.NewView(strings.Join(rows, "\n"))
	view.AltScreen = true
	return view
}

// history opens the pager or, in plain lines, prints the page before the last one printed.
func (m *model) history(string) tea.Cmd {
	if !m.plain {
		return m.openPager(false)
	}
	if m.earlier == "" {
		m.say("There is nothing earlier.")
		return nil
	}
	return call(m, ipc.PageHistory, ipc.PageParams{Folder: m.folder, Before: m.earlier, Limit: pageItems}, func(page ipc.Page) tea.Cmd {
		m.earlier = page.Before
		m.say("Earlier:")
		m.feed.Say(m.feed.Items(page.Items)...)
		m.say("End of the earlier part.")
		return nil
	})
}
