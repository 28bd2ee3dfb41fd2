package tui

import (
	"cmp"
	"context"
	"os"
	"strings"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"simplecode/cmd/sc/internal/display"
	"simplecode/cmd/sc/internal/tui/internal/editor"
	"simplecode/cmd/sc/internal/tui/internal/feed"
	"simplecode/ipc"
)

const (
	// minWidth is the narrowest that anything is laid out for.
	minWidth = 12
	// frameTime paces the spinner and the clocks. An idle terminal has no timer.
	frameTime = 125 * time.Millisecond
	// themeWait is how long the first rows wait for the terminal to name its background.
	themeWait = 80 * time.Millisecond
)

// step is a message that says itself what to do. Update runs it, so it may touch the model.
type step func() tea.Cmd

// model is the whole interface. Only Update and View touch it.
type model struct {
	ctx      context.Context
	options  Options
	plain    bool // lines in and out, with no escape sequences
	session  *ipc.Session
	arrivals chan func()
	// callOffShow ends the last request for a stream, and waits for it.
	callOffShow func()

	shown
	others  map[string]ipc.FolderStatus // every folder that has a worker
	waiting map[string][]tea.Cmd        // by folder, the calls that go out in order; the first is under way
	feed    feed.Feed

	input   editor.Editor
	menu    menu    // completions for the input
	picker  *picker // these three take the keys while they are open
	pager   *pager
	answer  *answer
	lastKey time.Time
	hint    string // in place of the status line, until the next key

	screen    *screen
	height    int
	measure   ansi.Method
	frame     frame // as last drawn
	begun     bool  // the theme is settled and events flow
	printing  bool
	ticking   bool
	leaving   bool        // once all is sent and printed
	hidden    bool        // the live rows are erased, for the shell to take over
	composing atomic.Bool // $EDITOR has the terminal
}

// shown is what belongs to the folder on the screen.
type shown struct {
	folder      string
	status      ipc.FolderStatus
	context     ipc.ContextUsage
	queue       []ipc.Queued
	link        error // why the stream is down
	turnBegan   time.Time
	interrupted bool         // by Ctrl+C, and the turn has yet to end
	sending     []ipc.Queued // not acknowledged yet
	cards       cards
	recall      recall
	earlier     string   // the cursor for /history in plain lines
	index       []string // paths to complete
	indexed     time.Time
}

func newModel(ctx context.Context, paths ipc.Paths, options Options) *model {
	m := &model{
		ctx: ctx, options: options, plain: needsPlainLines(), arrivals: make(chan func(), backlog),
		screen: newScreen(), others: map[string]ipc.FolderStatus{}, waiting: map[string][]tea.Cmd{},
	}
	m.feed.Announce = m.plain
	m.setSize(terminalSize())
	m.session = ipc.NewSession(paths, m.handlers())
	return m
}

func (m *model) setSize(width, height int) {
	m.feed.Width, m.height = max(width, minWidth), max(height, 1)
}

// Init implements tea.Model.
func (m *model) Init() tea.Cmd {
	begin := step(func() tea.Cmd { return m.begin(true) })
	if m.plain || os.Getenv(display.EnvTheme) != "" || os.Getenv("NO_COLOR") != "" {
		return after(0, begin)
	}
	return tea.Batch(tea.RequestBackgroundColor, after(themeWait, begin))
}

func (m *model) begin(darkBackground bool) tea.Cmd {
	if m.begun {
		return nil
	}
	if m.begun = true; !m.plain {
		m.feed.Theme = display.NewTheme(darkBackground)
	}
	return tea.Batch(m.greet(), m.listen)
}

// Update implements tea.Model.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case step:
		cmd = msg()
	case tea.KeyPressMsg:
		cmd = m.press(msg)
	case tea.PasteMsg:
		m.paste(msg.Content)
	case tea.WindowSizeMsg:
		m.resize(msg.Width, msg.Height)
	case tea.ResumeMsg:
		m.hidden, m.lastKey = false, time.Now()
	case tea.BackgroundColorMsg:
		m.feed.Theme = display.NewTheme(msg.IsDark())
		cmd = m.begin(msg.IsDark())
	case tea.ModeReportMsg:
		if msg.Mode == ansi.ModeUnicodeCore && !msg.Value.IsNotRecognized() && !msg.Value.IsPermanentlyReset() {
			m.measure = ansi.GraphemeWidth // as the renderer does
		}
	}
	m.printTallCard()
	cmd = tea.Batch(cmd, m.print(), m.tick())
	if m.leaving && len(m.waiting) == 0 && !m.printing {
		cmd = m.leaveNow()
	}
	if m.hidden || m.composing.Load() {
		m.screen.release() // another program is about to have the terminal
	}
	return m, cmd
}

func after(wait time.Duration, next step) tea.Cmd {
	return tea.Tick(wait, func(time.Time) tea.Msg { return next })
}

// print sends settled rows to the scrollback, one batch at a time so that they keep their order.
func (m *model) print() tea.Cmd {
	if m.printing || m.pager != nil {
		return nil
	}
	rows := m.feed.Take()
	switch {
	case len(rows) == 0:
		return nil
	case m.plain:
		os.Stdout.WriteString(strings.Join(rows, "\n") + "\n")
		return nil
	}
	for i, row := range rows {
		// The renderer counts the rows of a long line by division, which holds for narrow characters only.
		if len(row) > m.feed.Width && !narrow(row) {
			rows[i] = m.measure.Hardwrap(row, m.feed.Width, true)
		}
	}
	m.printing = true
	m.screen.hold()
	printed := step(func() tea.Cmd {
		m.printing, m.cards.shownAt = false, time.Now() // on a slow terminal, a card shows only now
		m.screen.release()
		return nil
	})
	// A lone blank row needs a space, or it counts as nothing to print.
	return tea.Sequence(tea.Println(cmp.Or(strings.Join(rows, "\n"), " ")), func() tea.Msg { return printed })
}

func narrow(row string) bool {
	const firstWide = 0x1100
	return !strings.ContainsFunc(row, func(r rune) bool { return r >= firstWide })
}

func (m *model) tick() tea.Cmd {
	if m.ticking || m.plain || !m.busy() {
		return nil
	}
	m.ticking = true
	return after(frameTime, func() tea.Cmd { m.ticking = false; return nil })
}

// busy reports whether a turn runs, or is about to.
func (m *model) busy() bool { return !m.turnBegan.IsZero() || len(m.sending) > 0 }

// leave ends the program once every message has been acknowledged.
func (m *model) leave() tea.Cmd {
	m.leaving, m.hint = true, "Still sending; Ctrl+C leaves now"
	return nil
}

func (m *model) leaveNow() tea.Cmd {
	m.hidden = true
	return tea.Quit
}

func (m *model) say(text string) { m.feed.Say(m.feed.Marked(m.feed.Dim, "· ", text)...) }

func (m *model) fail(err error) { m.feed.Say(m.feed.Marked(m.feed.Bad, "✗ ", err.Error())...) }
