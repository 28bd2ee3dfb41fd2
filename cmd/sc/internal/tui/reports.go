package tui

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"simplecode/cmd/sc/internal/display"
	"simplecode/ipc"
)

const (
	memoryHits   = 8
	jobLogBytes  = 16 << 10
	jobLogRows   = 30
	maxDiffLines = 2000
)

func (m *model) showContext(string) tea.Cmd {
	return call(m, ipc.GetContext, m.envParams(), func(detail ipc.ContextDetail) tea.Cmd {
		u, tokens := detail.Usage, display.Tokens
		hot, cache := "no turns yet", "no request yet"
		if detail.LastTurn > 0 {
			hot = fmt.Sprintf("turns %d–%d, word for word", max(1, detail.FirstHotTurn), detail.LastTurn)
		}
		if u.LastInput > 0 {
			cache = fmt.Sprintf("%d%% hit: %s of the last request's %s", share(u.LastCached, u.LastInput), tokens(u.LastCached), tokens(u.LastInput))
		}
		m.feed.Say(m.columns([][2]string{
			{"Context", fmt.Sprintf("%s of %s tokens (%d%%)", tokens(u.Used), tokens(u.Window), share(u.Used, u.Window))},
			{"Hot", tokens(u.Hot) + " · " + hot},
			{"Warm", fmt.Sprintf("%s · summaries of older turns: %d", tokens(u.Warm), len(detail.Summaries))},
			{"Cold", tokens(u.Cold) + " · names of events, notes and lessons"},
			{"Fixed", tokens(u.Fixed) + " · instructions and tools"},
			{"Cache", cache},
		})...)
		return nil
	})
}

func (m *model) compact(string) tea.Cmd {
	return call(m, ipc.Compact, m.envParams(), func(ipc.None) tea.Cmd {
		if m.turnBegan.IsZero() {
			m.say("Compacted. Nothing is lost: /memory searches every turn.")
		} else {
			m.say("The context will be compacted at the turn's next step.")
		}
		return nil
	})
}

func (m *model) searchMemory(query string) tea.Cmd {
	if query == "" {
		m.fail(errors.New("say what to look for, as in /memory login timeout"))
		return nil
	}
	return call(m, ipc.SearchMemory, ipc.SearchParams{Folder: m.folder, Query: query, Limit: memoryHits}, func(hits []ipc.Hit) tea.Cmd {
		if len(hits) == 0 {
			m.say("Nothing in memory matches " + query + ".")
		}
		var rows []string
		for _, hit := range hits {
			place := display.Name(hit.Path)
			if hit.Kind == ipc.KindTurn {
				place = fmt.Sprintf("turn %d", hit.Turn)
			}
			heading := []display.Span{{Text: place, Style: m.feed.Accent}}
			if !hit.Time.IsZero() {
				heading = append(heading, display.Span{Text: " · " + hit.Time.Local().Format("2006-01-02 15:04"), Style: m.feed.Dim})
			}
			rows = slices.Concat(rows, display.Wrap(heading, m.feed.Width, "", ""), m.feed.Marked("", "  ", display.OneLine(hit.Snippet)))
		}
		m.feed.Say(rows...)
		return nil
	})
}

func (m *model) jobs(argument string) tea.Cmd {
	verb, number, _ := strings.Cut(argument, " ")
	switch id, err := strconv.Atoi(strings.TrimSpace(number)); {
	case argument == "":
		return call(m, ipc.ListJobs, ipc.FolderParams{Folder: m.folder}, m.listJobs)
	case err == nil && verb == "kill":
		return call(m, ipc.KillJob, ipc.JobParams{Folder: m.folder, ID: id}, func(job ipc.Job) tea.Cmd { return m.listJobs([]ipc.Job{job}) })
	case err == nil && verb == "logs":
		return call(m, ipc.ReadJobLog, ipc.JobLogParams{Folder: m.folder, ID: id, Offset: -jobLogBytes}, func(log ipc.JobLog) tea.Cmd {
			m.feed.Say(m.feed.Output(cmp.Or(log.Text, "(no output)"), jobLogRows)...)
			return nil
		})
	}
	m.fail(errors.New("use /jobs, /jobs logs N or /jobs kill N"))
	return nil
}

func (m *model) listJobs(jobs []ipc.Job) tea.Cmd {
	if len(jobs) == 0 {
		m.say("There are no jobs.")
	}
	var pairs [][2]string
	for _, job := range jobs {
		state := "ended"
		switch {
		case job.Running:
			state = "running " + time.Since(job.Started).Truncate(time.Second).String()
		case job.Killed:
			state = "killed"
		case job.ExitCode != nil:
			state = fmt.Sprintf("exit %d", *job.ExitCode)
		}
		pairs = append(pairs, [2]string{fmt.Sprintf("job %d · %s", job.ID, state), display.Truncate(display.OneLine(job.Command), m.feed.Width)})
	}
	m.feed.Say(m.columns(pairs)...)
	return nil
}

func (m *model) diff(argument string) tea.Cmd {
	turn, err := strconv.Atoi(cmp.Or(argument, "0"))
	if err != nil || turn < 0 {
		m.fail(errors.New("use /diff, or /diff with a turn's number"))
		return nil
	}
	return call(m, ipc.DiffTurn, ipc.TurnParams{Folder: m.folder, Turn: turn}, func(diff ipc.Diff) tea.Cmd {
		if len(diff.Changes) == 0 {
			m.say("No file was changed.")
			return nil
		}
		m.say(fmt.Sprintf("Turn %d changed %s.", diff.Turn, display.Count(len(diff.Changes), "file")))
		rows := m.feed.Diff(diff.Patch)
		if m.feed.Say(rows[:min(len(rows), maxDiffLines)]...); len(rows) > maxDiffLines {
			m.say(fmt.Sprintf("`sc diff %d` has the other %s.", diff.Turn, display.Count(len(rows)-maxDiffLines, "line")))
		}
		return nil
	})
}

func (m *model) undo(argument string) tea.Cmd {
	if argument != "" && argument != "redo" {
		m.fail(errors.New("use /undo, or /undo redo to take an undo back"))
		return nil
	}
	// The worker's notice says what was done, to every client.
	return call(m, ipc.Undo, ipc.UndoParams{Folder: m.folder, Redo: argument == "redo"}, func(undone ipc.Undone) tea.Cmd {
		if len(undone.Spared) > 0 {
			m.feed.Say(m.feed.Marked(m.feed.Warn, "! ", "Left as they are, since no copy is kept of .env files or of very large ones: "+strings.Join(undone.Spared, ", "))...)
		}
		if argument == "" {
			m.hint = "/undo redo takes that back"
		}
		return nil
	})
}
