package agent

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"sync"
	"time"

	"simplecode/internal/phrase"
	"simplecode/ipc"
	"simplecode/memory"
	"simplecode/worker/internal/authority"
	"simplecode/worker/internal/feed"
	"simplecode/worker/internal/model"
	"simplecode/worker/internal/scheduler"
	"simplecode/worker/internal/slips"
	"simplecode/worker/internal/transcript"
)

// turn is one run of the loop.
type turn struct {
	agent *Agent
	auth  *authority.Authority
	// feed, history and client are the folder's, unless the turn is an aside.
	feed    *feed.Feed
	history history
	client  *model.Client
	aside   *memory.Aside
	stored  func() error // see Agent.Run

	number  int // 0 for an aside
	started time.Time
	system  string // the system prompt
	answer  string
	planned bool // its last message is a plan
	spent   transcript.Spending

	hourCache       bool   // whether its requests ask for the one-hour cache
	cachePlannedFor string // the model for which that was decided

	repeats    slips.Repeats
	nonAnswers slips.NonAnswers
	check      check

	mu       sync.Mutex // commands reach a turn from the tool socket too
	warnings []string
	call     *runningCall
}

// history is where a turn keeps its messages and files.
type history interface {
	Append(*memory.Message) (line int, err error)
	NextLine() int
	Sync() error
	SetFact(topic, text string) error
	FilesPath(turn int, name string) string
	SaveFile(turn int, name string, data []byte) (path string, err error)
}

func newTurn(a *Agent, auth *authority.Authority) *turn {
	return &turn{agent: a, auth: auth, feed: a.Feed, history: a.Store, client: a.Client, stored: func() error { return nil }, started: time.Now()}
}

// begin starts a new turn file with the user's message.
func (t *turn) begin(ctx context.Context, prompt ipc.Prompt) (err error) {
	if err := t.agent.Store.Refresh(); err != nil {
		t.warn(phrase.Of(err))
	}
	if t.number, err = t.agent.Store.BeginTurn(); err != nil {
		return err
	}
	t.agent.openTurn.Store(int64(t.number))
	if err := t.agent.Changes.Forget(t.number); err != nil {
		t.warn(phrase.New("reportRemains", "the change report of a deleted turn with this number remains: %v", err))
	}
	t.tellQuickFacts(ctx)
	if scheduler.IsWake(prompt.ID) {
		return t.beginWake()
	}
	return t.catchUp(ctx, []ipc.Prompt{prompt})
}

// resume takes up the journal's last turn.
func (t *turn) resume(ctx context.Context) error {
	t.number = t.agent.Store.LastTurn()
	messages, err := t.agent.Store.ReadTurn(t.number)
	if err != nil {
		return err
	}
	t.countEarlier(messages)
	return t.catchUp(ctx, nil)
}

// countEarlier adds the time and tokens that the turn used before a crash.
func (t *turn) countEarlier(messages []*memory.Message) {
	if len(messages) > 0 && !messages[0].Time.IsZero() {
		t.started = messages[0].Time
	}
	t.auth.Meter.Resume(t.started)
	t.auth.AddRefusals(transcript.Refusals(t.agent.Folder, messages)...)
	for _, m := range messages {
		t.count(m)
	}
}

// count adds a message of the turn to its usage and its answer.
func (t *turn) count(m *memory.Message) {
	t.spent.Add(m)
	t.check.count(m)
	t.answer, t.planned = transcript.ExtendAnswer(t.answer, m), m.Plan
}

// prepare writes the system prompt, and starts the sandbox while the model thinks.
func (t *turn) prepare() {
	t.warn(slices.Concat(t.auth.Warnings, ruleWarnings(t.auth.Judge), t.memoryWarnings())...)
	t.mentionOffers()
	t.writeSystemPrompt()
	t.agent.Shell.Warm(t.shellSetup())
}

// writeSystemPrompt is called again when the model changes, since the prompt depends on it.
func (t *turn) writeSystemPrompt() {
	system, warnings := t.agent.systemPrompt(t.auth)
	t.system = system
	t.warn(warnings...)
}

// end records how the turn ended and what it changed. err is nil if the model has answered.
func (t *turn) end(ctx context.Context, err error) ipc.TurnResult {
	end := t.recordEnd(ctx, err)
	t.agent.Store.EndTurn()
	t.warn(t.agent.Store.TakeWarningPhrases()...)
	report, err := t.agent.Changes.Finish(context.WithoutCancel(ctx), t.number)
	if err != nil {
		t.warn(phrase.Of(err))
	}
	report.AddTo(&end)
	end.Checks = t.check.runs
	end.Notify = t.agent.notifyOfEnd(t.auth, ipc.TurnResult{Turn: t.number, End: end, Answer: t.answer})
	t.feed.PublishContext()
	t.feed.EndTurn(t.number, end)
	return t.result(end)
}

// recordEnd stores why a turn has no answer, if it has none, and syncs its file.
func (t *turn) recordEnd(ctx context.Context, err error) ipc.TurnEnd {
	end := ipc.TurnEnd{Outcome: ipc.OutcomeDone, DurationMs: time.Since(t.started).Milliseconds()}
	if err == nil {
		err = t.history.Sync()
	}
	if err != nil {
		if ctx.Err() != nil {
			t.stopWaking()
		}
		notice := t.explain(ctx, err, &end)
		notice.OtherRequests = t.auth.Meter.Others()
		t.spent.Add(notice)
		if t.number > 0 || t.aside != nil {
			if err := errors.Join(t.record(notice), t.history.Sync()); err != nil {
				log.Printf("turn %d: its end was not stored: %v", t.number, err)
			}
		}
	}
	t.spent.Fill(&end)
	end.Plan = t.planned && err == nil
	return end
}

func (t *turn) result(end ipc.TurnEnd) ipc.TurnResult {
	t.mu.Lock()
	defer t.mu.Unlock()
	return ipc.TurnResult{Turn: t.number, End: end, Answer: t.answer, Warnings: slices.Clone(t.warnings), Refusals: t.auth.Refusals(), Seq: t.feed.Hub.Seq()}
}

// explain fills in the end of a turn that has no answer, and returns the notice that tells the model why.
func (t *turn) explain(ctx context.Context, err error, end *ipc.TurnEnd) *memory.Message {
	if timeout, ok := errors.AsType[Timeout](context.Cause(ctx)); ok {
		end.Outcome, end.TimedOut = ipc.OutcomeCancelled, true
		return transcript.NewNotice(transcript.NoticeTimeout, fmt.Sprintf("This turn timed out after %v, before it was finished. Do not go on with it unless asked.", timeout.After))
	}
	if ctx.Err() != nil {
		end.Outcome = ipc.OutcomeCancelled
		return transcript.NewNotice(end.Outcome, "The user interrupted this turn. Do not go on with it unless asked.")
	}
	said := phrase.Of(err).Map(t.auth.Redact)
	end.Outcome, end.Error = ipc.OutcomeFailed, said.Text
	if fault, ok := errors.AsType[*ipc.Error](err); ok {
		end.Settings = fault.Settings
	}
	notice := transcript.NewNotice(end.Outcome, transcript.FailedPrefix+end.Error)
	if said.Kind != "" {
		end.ErrorPhrase, notice.Phrase = said, &said
	}
	return notice
}

// Timeout is the cause with which a turn's context ends when its client's time limit has run out.
type Timeout struct{ After time.Duration }

func (Timeout) Error() string { return "the turn timed out" }

// whyStopped tells the model why a turn's context has ended.
func whyStopped(ctx context.Context) error {
	if timeout, ok := errors.AsType[Timeout](context.Cause(ctx)); ok {
		return timeout
	}
	return phrase.Errorf("interrupted", "the user interrupted the turn")
}

// record journals a user's message or a notice, then shows it.
func (t *turn) record(m *memory.Message) error {
	_, err := t.feed.Record(t.number, m)
	t.count(m)
	return err
}
