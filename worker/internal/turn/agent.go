package turn

import (
	"context"
	"errors"
	"log"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"simplecode/approval"
	"simplecode/ipc"
	"simplecode/memory"
	"simplecode/shellexec"
	"simplecode/worker/internal/changes"
	"simplecode/worker/internal/inbox"
	"simplecode/worker/internal/model"
	"simplecode/worker/internal/stream"
	"simplecode/worker/internal/transcript"
)

// Agent is one folder's agent and the parts that it works with. It runs one turn at a time.
type Agent struct {
	Folder string
	Paths  ipc.Paths
	BinDir string

	Store   *memory.Store
	Inbox   *inbox.Inbox
	Hub     *stream.Hub
	Client  *model.Client
	Shell   *shellexec.Shell
	Judge   *approval.Judge
	Desk    *approval.Desk
	Changes *changes.Tracker
	// Present fails once the folder has been deleted or moved.
	Present func() error

	latest    atomic.Pointer[turn]
	compact   atomic.Bool
	described map[string]string // what the vision model said of recent images, by name
}

// turn is one run of the loop. It outlives the run, to serve the jobs that it started.
type turn struct {
	*Agent
	*Terms
	number int
	answer string
	usage  memory.Usage

	mu       sync.Mutex // commands reach a turn from the tool socket too
	warnings []string
	running  *call
}

// Run gives a prompt its turn, or carries on the one that a crash cut.
func (a *Agent) Run(ctx context.Context, prompt *inbox.Entry, env []string) ipc.TurnResult {
	began := time.Now()
	terms, unusable := a.Terms(prompt.Prompt, env)
	t := &turn{Agent: a, Terms: terms}
	a.latest.Store(t)

	// Even a prompt that cannot be answered is stored: it was acknowledged.
	err := t.open(ctx, prompt)
	if err == nil {
		err = unusable
	}
	if err == nil {
		t.warn(slices.Concat(terms.warnings, t.ruleWarnings())...)
		a.Shell.Warm(t.shellSetup())
		err = t.steps(ctx)
	}
	return t.close(ctx, err, time.Since(began))
}

func (t *turn) open(ctx context.Context, prompt *inbox.Entry) (err error) {
	if prompt.Begun() {
		t.number = t.Store.LastTurn()
		return t.catchUp(ctx, nil)
	}
	if err := t.Store.Refresh(); err != nil {
		t.warn(err.Error())
	}
	if t.number, err = t.Store.BeginTurn(); err != nil {
		return err
	}
	if err := t.Changes.Forget(t.number); err != nil {
		t.warn("the change report of a deleted turn with this number remains: " + err.Error())
	}
	return t.catchUp(ctx, []*inbox.Entry{prompt})
}

// close records how the turn ended and what it changed.
func (t *turn) close(ctx context.Context, err error, took time.Duration) ipc.TurnResult {
	end := ipc.TurnEnd{Outcome: ipc.OutcomeDone, DurationMs: took.Milliseconds(), InputTokens: t.usage.Input, OutputTokens: t.usage.Output}
	if err == nil {
		err = t.Store.Sync()
	}
	if err != nil {
		var notice *memory.Message
		if ctx.Err() != nil {
			end.Outcome = ipc.OutcomeCancelled
			notice = transcript.NewNotice(end.Outcome, "The user interrupted this turn. Do not go on with it unless asked.")
		} else {
			end.Outcome, end.Error = ipc.OutcomeFailed, t.Redact(err.Error())
			notice = transcript.NewNotice(end.Outcome, transcript.FailedPrefix+end.Error)
			if fault, ok := errors.AsType[*ipc.Error](err); ok {
				end.Settings = fault.Settings
			}
		}
		if t.number > 0 {
			if err := errors.Join(t.record(notice), t.Store.Sync()); err != nil {
				log.Printf("turn %d: its end was not stored: %v", t.number, err)
			}
		}
	}
	if end.Changes, err = t.Changes.Finish(context.WithoutCancel(ctx), t.number); err != nil {
		t.warn("no change report: " + err.Error())
	}
	t.PublishContext()
	item := ipc.Item{ID: transcript.EndID(t.number), Turn: t.number, Kind: ipc.ItemEnd, Time: time.Now(), End: &end}
	if t.number > 0 {
		t.Hub.Stored(item)
	} else {
		t.Hub.Live(item)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return ipc.TurnResult{Turn: t.number, End: end, Answer: t.answer, Warnings: slices.Clone(t.warnings), Seq: t.Hub.Seq()}
}

// record journals a user's message or a notice, then shows it.
func (t *turn) record(m *memory.Message) error {
	_, err := t.journal(t.number, m)
	return err
}

// journal appends a message and shows all of it but its commands, which it returns.
func (a *Agent) journal(turn int, m *memory.Message) (commands []ipc.Item, err error) {
	line, err := a.Store.Append(m)
	if err != nil {
		return nil, err
	}
	for _, item := range transcript.Of(a.Folder, turn, line, m) {
		if item.Kind == ipc.ItemCommand {
			commands = append(commands, item)
		} else {
			a.Hub.Stored(item)
		}
	}
	return commands, nil
}

// Tell leaves the model a notice between turns.
func (a *Agent) Tell(subject ipc.NoticeKind, text string) error {
	_, err := a.journal(a.Store.LastTurn(), transcript.NewNotice(subject, text))
	return errors.Join(err, a.Store.Sync())
}

// Announce shows the user a notice that is not for the model.
func (a *Agent) Announce(subject ipc.NoticeKind, text string) {
	turn := a.Store.LastTurn()
	id := transcript.ID(turn, a.Store.NextLine(), -1) + "." + ipc.NewID()[:6]
	a.Hub.Live(ipc.Item{ID: id, Turn: turn, Kind: ipc.ItemNotice, Notice: subject, Time: time.Now(), Text: text})
}

// warn tells the user, once a turn, even where progress is silenced.
func (t *turn) warn(texts ...string) {
	const maxWarnings = 100
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, text := range texts {
		if text = t.Redact(text); text != "" && !slices.Contains(t.warnings, text) && len(t.warnings) < maxWarnings {
			t.warnings = append(t.warnings, text)
			t.Announce(ipc.NoticeWarning, text)
		}
	}
}

// Forget drops the last turn's environment, once no job can need it.
func (a *Agent) Forget() { a.latest.Store(nil) }
