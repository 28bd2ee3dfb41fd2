package tui

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"simplecode/cmd/sc/internal/display"
	"simplecode/ipc"
)

// activity says that a turn runs, or why nothing moves.
func (m *model) activity() []string {
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	mark := string(spinner[time.Now().UnixMilli()/frameTime.Milliseconds()%int64(len(spinner))])
	var row string
	switch _, queued := m.lastQueued(); {
	case errors.Is(m.link, ipc.ErrClosed):
		row = m.feed.Warn.Paint("! Reconnecting…")
	case !m.busy():
		return nil
	default:
		row = m.feed.Accent.Paint(mark) + " Working"
		hints := []string{" " + time.Since(cmp.Or(m.turnBegan, time.Now())).Truncate(time.Second).String(), " · Esc interrupts"}
		if queued && m.input.Empty() {
			hints = append(hints, " · ↑ withdraws")
		}
		for _, hint := range hints {
			if display.Width(row+hint) >= m.feed.Width {
				break
			}
			row += m.feed.Dim.Paint(hint)
		}
	}
	return []string{"", row}
}

// fact is one part of the status line.
type fact struct {
	long, short string
	style       display.Style
	rank        int // the lowest goes first when there is no room
}

func (m *model) facts() []fact {
	folder := display.Name(path.Base(m.folder))
	model := display.OneLine(cmp.Or(m.options.Model, m.status.Model))
	effort := display.OneLine(cmp.Or(m.options.Effort, m.status.Effort))
	facts := []fact{{folder, display.Truncate(folder, 16), m.feed.Dim, 4}}
	if model != "" {
		facts = append(facts, fact{model, path.Base(model), m.feed.Dim, 2})
	}
	if effort != "" {
		facts = append(facts, fact{effort, effort, m.feed.Dim, 0})
	}
	if usage := m.context; usage.Window > 0 {
		percent := fmt.Sprintf("%d%%", share(usage.Used, usage.Window))
		facts = append(facts, fact{percent + " context", percent, m.feed.Dim, 1})
	}
	if jobs := display.Count(m.status.Jobs, "job"); m.status.Jobs > 0 {
		facts = append(facts, fact{jobs, jobs, m.feed.Accent, 3})
	}
	elsewhere := 0
	for folder, status := range m.others {
		if folder != m.folder {
			elsewhere += status.PendingApprovals
		}
	}
	if cards := display.Count(elsewhere, "card"); elsewhere > 0 {
		facts = append(facts, fact{cards + " elsewhere", cards, m.feed.Warn, 5})
	}
	return facts
}

func share(part, whole int) int { return (200*part + whole) / max(1, 2*whole) }

// statusLine first shortens its facts to fit, then leaves out the least needed.
func (m *model) statusLine(width int) string {
	facts := m.facts()
	for short := false; ; short = true {
		var parts []string
		for _, f := range facts {
			if short {
				f.long = f.short
			}
			parts = append(parts, f.style.Paint(f.long))
		}
		line := strings.Join(parts, m.feed.Dim.Paint(" · "))
		if display.Width(line) <= width || short && len(facts) == 1 {
			return line
		}
		if short {
			least := slices.MinFunc(facts, func(a, b fact) int { return a.rank - b.rank })
			facts = slices.DeleteFunc(facts, func(f fact) bool { return f == least })
		}
	}
}
