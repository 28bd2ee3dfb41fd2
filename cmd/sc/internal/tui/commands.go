package tui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"simplecode/cmd/sc/internal/display"
	"simplecode/cmd/sc/internal/tui/internal/editor"
	"simplecode/ipc"
)

const lowerCase = "abcdefghijklmnopqrstuvwxyz"

// command is a slash command. One without help is not listed.
type command struct {
	name, argument, help string
	// run returns a call, or nil when it has done all that it had to.
	run func(m *model, argument string) tea.Cmd
}

func commands() []command {
	exit := func(m *model, _ string) tea.Cmd { return m.leave() }
	return []command{
		{"help", "", "commands and keys", (*model).help},
		{"model", "[NAME]", "choose the folder's model", (*model).chooseModel},
		{"effort", "[LEVEL]", "choose how hard it thinks", (*model).chooseEffort},
		{"context", "", "what the model has in view", (*model).showContext},
		{"compact", "", "move older turns to memory now", (*model).compact},
		{"memory", "QUERY", "search all that was said and noted", (*model).searchMemory},
		{"history", "", "read further back", (*model).history},
		{"jobs", "[logs|kill N]", "commands in the background", (*model).jobs},
		{"diff", "[TURN]", "what the last turn changed", (*model).diff},
		{"undo", "[redo]", "take those changes back", (*model).undo},
		{"withdraw", "", "take back a queued message", (*model).withdraw},
		{"stop", "", "interrupt the turn", (*model).stop},
		{"folder", "[NAME]", "switch to another folder", (*model).switchFolder},
		{"exit", "", "leave; the work goes on", exit},
		{"quit", "", "", exit},
		{"new", "", "", (*model).explainEndlessness},
		{"clear", "", "", (*model).explainEndlessness},
	}
}

// parseCommand tells "/diff 3" from a message that starts with a path.
func parseCommand(text string) (name, argument string, ok bool) {
	rest, ok := strings.CutPrefix(text, "/")
	if !ok {
		return "", "", false
	}
	argument = strings.TrimLeft(rest, lowerCase)
	name = rest[:len(rest)-len(argument)]
	if name == "" || argument != "" && argument == strings.TrimLeftFunc(argument, unicode.IsSpace) {
		return "", "", false
	}
	return name, strings.TrimSpace(argument), true
}

func (m *model) runCommand(draft editor.Draft, name, argument string) tea.Cmd {
	for _, c := range commands() {
		switch {
		case c.name != name:
			continue
		case c.argument == "" && c.help != "" && argument != "":
			m.giveBack(draft, fmt.Errorf("/%s takes nothing after it; to send this as a message, start with a space", name))
			return nil
		case name == "folder": // it is the way out of a folder whose worker hangs
			return c.run(m, argument)
		}
		if call := c.run(m, argument); call != nil {
			return tea.Batch(m.rejoin(), m.inOrder(call))
		}
		return nil
	}
	m.giveBack(draft, fmt.Errorf("there is no /%s; /help lists the commands, and a space in front sends this as a message", name))
	return nil
}

func (m *model) help(string) tea.Cmd {
	var pairs [][2]string
	for _, c := range commands() {
		if c.help != "" {
			pairs = append(pairs, [2]string{strings.TrimSpace("/" + c.name + " " + c.argument), c.help})
		}
	}
	if !m.plain {
		pairs = append(pairs, [][2]string{
			{"Enter", "send; during a turn, steer it"},
			{"Ctrl+J", `new line (or Shift+Enter, or \ Enter)`},
			{"Esc", "interrupt the turn"},
			{"↑ ↓", "earlier messages"},
			{"@", "complete a path; naming an image attaches it"},
			{"Ctrl+G", "write in $EDITOR"},
			{"PgUp, Ctrl+O", "read back, folded or with all output"},
		}...)
	}
	m.feed.Say(m.columns(pairs)...)
	return nil
}

// columns lays out names and what they mean, side by side where there is room.
func (m *model) columns(pairs [][2]string) []string {
	const minMeaning = 16
	names := 0
	for _, pair := range pairs {
		names = max(names, display.Width(pair[0])+2)
	}
	var rows []string
	for _, pair := range pairs {
		name, meaning := display.OneLine(pair[0]), pair[1]
		if names+minMeaning > m.feed.Width {
			rows = append(rows, display.Wrap([]display.Span{{Text: name, Style: m.feed.Accent}, {Text: " " + display.OneLine(meaning)}}, m.feed.Width-2, "", "  ")...)
			continue
		}
		first := m.feed.Accent.Paint(name) + strings.Repeat(" ", names-display.Width(name))
		rows = append(rows, display.WrapText(meaning, "", m.feed.Width, first, strings.Repeat(" ", names))...)
	}
	return rows
}

func (m *model) explainEndlessness(string) tea.Cmd {
	m.say("There is no new chat: a folder has one conversation, for ever. Older turns shrink to summaries by themselves and " +
		"stay searchable, so just start on the next thing. /compact makes room now; another folder is another conversation.")
	return nil
}

func (m *model) stop(string) tea.Cmd {
	if !m.busy() {
		m.say("No turn is running.")
		return nil
	}
	return m.cancelTurn()
}

func (m *model) chooseModel(name string) tea.Cmd {
	if name != "" {
		return m.choose(ipc.ModelChoice{Model: orSettings(name)}, &m.options.Model, "Model: "+name)
	}
	return call(m, ipc.ListModels, m.envParams(), func(models ipc.Models) tea.Cmd {
		var options []option
		for _, info := range models.Models {
			note := display.Tokens(info.ContextWindow) + " tokens"
			if info.Images {
				note += " · images"
			}
			options = append(options, option{info.Name, display.OneLine(info.Name), cmp.Or(info.Problem, note)})
		}
		m.pick("model", "Model", cmp.Or(m.options.Model, models.Model), options)
		return nil
	})
}

func (m *model) chooseEffort(level string) tea.Cmd {
	if level != "" {
		return m.choose(ipc.ModelChoice{Effort: orSettings(level)}, &m.options.Effort, "Effort: "+level)
	}
	return call(m, ipc.ListModels, m.envParams(), func(models ipc.Models) tea.Cmd {
		options := []option{{asInSettings, asInSettings, "as in the settings"}}
		for _, effort := range models.Efforts {
			options = append(options, option{value: effort, label: effort})
		}
		m.pick("effort", "Effort", cmp.Or(m.options.Effort, models.Effort, asInSettings), options)
		return nil
	})
}

// asInSettings is the name under which the user gives up a choice.
const asInSettings = "default"

func orSettings(choice string) *string {
	if choice == asInSettings {
		choice = ""
	}
	return &choice
}

// choose stores a choice for the folder. It replaces the flag that this terminal was started with.
func (m *model) choose(choice ipc.ModelChoice, flag *string, said string) tea.Cmd {
	choice.Folder = m.folder
	return call(m, ipc.ChooseModel, choice, func(ipc.None) tea.Cmd {
		if *flag = ""; m.turnBegan.IsZero() {
			m.say(said + ", for this folder.")
		} else {
			m.say(said + ", for this folder, from the next turn.")
		}
		return nil
	})
}

func (m *model) switchFolder(name string) tea.Cmd {
	if name == "" {
		var options []option
		for _, folder := range slices.Sorted(maps.Keys(m.others)) {
			note := string(m.others[folder].State)
			if cards := m.others[folder].PendingApprovals; cards > 0 {
				note = display.Count(cards, "card") + " waiting"
			}
			options = append(options, option{folder, display.Name(abbreviate(folder)), note})
		}
		m.pick("folder", "Folder", m.folder, options)
		return nil
	}
	// Here and now, so that a message typed behind the command cannot go to the wrong folder.
	folder, err := findFolder(m.folder, name, func() ([]string, error) { return slices.Collect(maps.Keys(m.others)), nil })
	if err != nil {
		m.fail(err)
	}
	if err != nil || folder == m.folder && m.link == nil {
		return nil
	}
	m.enter(folder)
	return tea.Batch(m.show(), m.greet())
}
