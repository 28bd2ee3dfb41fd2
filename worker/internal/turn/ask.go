package turn

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"simplecode/ipc"
	"simplecode/worker/internal/model"
	"simplecode/worker/internal/prompt"
)

// ask sends the context to the model and journals its reply. It returns an item for each call.
func (t *turn) ask(ctx context.Context) (reply model.Reply, commands []ipc.Item, err error) {
	if err := errors.Join(ctx.Err(), t.Present()); err != nil {
		return reply, nil, err
	}
	draft := &draft{turn: t, line: t.Store.NextLine()}
	defer draft.discard()
	reply, err = t.request(ctx, draft)
	t.warn(t.Store.TakeWarnings()...)
	if err != nil && (ctx.Err() == nil || reply.Message == nil || strings.TrimSpace(reply.Message.Text()) == "") {
		return reply, nil, err
	}
	// What the user saw of an answer before interrupting it is kept too.
	commands, unstored := t.journal(t.number, reply.Message)
	if unstored != nil {
		return reply, nil, unstored
	}
	if usage := reply.Message.Usage; usage != nil {
		t.usage.Input += usage.Input
		t.usage.Output += usage.Output
	}
	t.PublishContext()
	return reply, commands, err
}

// request gets one reply. The conversation cannot be reset, so when the provider
// refuses the context, memory cuts it or sets the suspects aside, and we try again.
func (t *turn) request(ctx context.Context, draft *draft) (model.Reply, error) {
	budget := t.budget()
	if t.compact.Swap(false) {
		if err := t.Store.Compact(budget); err != nil {
			return model.Reply{}, err
		}
	}
	for {
		history, err := t.Store.Context(budget)
		if err != nil {
			return model.Reply{}, err
		}
		reply, err := t.Client.Stream(ctx, t.Model, t.Settings.Loop, t.Env, model.Request{
			System: t.system, Tools: prompt.Tools(), Messages: history.Messages, InputTokens: history.Tokens,
			CacheKey: filepath.Base(t.Paths.State(t.Folder)), ReadImage: t.Store.ReadFile,
		}, draft.progress())
		if err == nil {
			t.Store.Accepted()
			return reply, nil
		}
		refusal, ok := errors.AsType[*model.Error](err)
		mended := ok && (refusal.Kind == model.Overflow && t.Store.Overflowed(budget) || refusal.Kind == model.Rejected && t.Store.Rejected(budget))
		if !mended {
			return reply, err
		}
		draft.discard()
	}
}
