package tui

import (
	tea "charm.land/bubbletea/v2"

	"simplecode/cmd/sc/internal/tui/internal/editor"
	"simplecode/ipc"
)

// recallPage is how many items are read at a time in search of earlier messages.
const recallPage = 300

// recall is the input's history. It is the conversation's own, so it needs no file and holds no key.
type recall struct {
	editor.History
	opened bool
	before string // the cursor for older messages; empty when there are none
}

func (r *recall) open(snapshot *ipc.Snapshot) {
	if !r.opened {
		r.opened = true
		r.add(ipc.Page{Items: snapshot.Items, Before: snapshot.Before})
	}
}

func (r *recall) add(page ipc.Page) {
	var texts []string
	for _, item := range page.Items {
		if item.Kind == ipc.ItemUser && item.Text != "" {
			texts = append(texts, item.Text)
		}
	}
	r.AddOlder(texts)
	r.before = page.Before
}

func (m *model) recallOlder() tea.Cmd {
	if m.recall.Step(&m.input, -1) || m.recall.before == "" {
		return nil
	}
	params, draft := ipc.PageParams{Folder: m.folder, Before: m.recall.before, Limit: recallPage}, m.input.Draft().String()
	return call(m, ipc.PageHistory, params, func(page ipc.Page) tea.Cmd {
		if params.Folder != m.folder || params.Before != m.recall.before {
			return nil
		}
		if m.recall.add(page); m.input.Draft().String() != draft {
			return nil // the user has moved on
		}
		return m.recallOlder()
	})
}
