package agent

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"simplecode/ipc"
	"simplecode/memory"
	"simplecode/worker/internal/slips"
	"simplecode/worker/internal/transcript"
)

// ask sends the context to the model and journals its reply. It returns an item for each call.
func (t *turn) ask(ctx context.Context) (*memory.Message, []ipc.Item, error) {
	if err := errors.Join(ctx.Err(), t.agent.Store.CheckFolder()); err != nil {
		return nil, nil, err
	}
	draft := &draft{turn: t, line: t.history.NextLine()}
	defer draft.discard()
	reply, err := t.request(ctx, draft)
	err = cmp.Or(t.stored(), err)
	if t.aside == nil {
		t.warn(t.agent.Store.TakeWarningPhrases()...)
	}
	t.warn(t.auth.Meter.TakeWarnings()...)
	// What the user saw of an answer before interrupting it is kept too.
	interruptedText := ctx.Err() != nil && reply.Message != nil && strings.TrimSpace(reply.Message.Text()) != ""
	if err != nil && !interruptedText {
		return nil, nil, err
	}
	incomplete := transcript.Interrupted
	if err == nil {
		incomplete = slips.Classify(reply, t.answer)
	}
	reply.Message.Incomplete, reply.Message.OtherRequests = string(incomplete), t.auth.Meter.Others()
	reply.Message.Plan = t.isPlan(reply.Message)
	calls, unstored := t.feed.Record(t.number, reply.Message)
	if unstored != nil {
		return nil, nil, unstored
	}
	t.count(reply.Message)
	t.mentionLargeContext(reply.Message.Usage)
	t.feed.PublishContext()
	return reply.Message, calls, err
}
