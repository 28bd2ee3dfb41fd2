package turn

import (
	"context"
	"errors"

	"simplecode/ipc"
	"simplecode/memory"
	"simplecode/worker/internal/model"
	"simplecode/worker/internal/prompt"
)

// ContextDetail reports what the next request would hold.
func (a *Agent) ContextDetail() ipc.ContextDetail {
	usage := a.Store.Usage()
	return ipc.ContextDetail{Usage: ipc.ContextUsage(usage.Usage), FirstHotTurn: usage.FirstHotTurn, LastTurn: usage.LastTurn, Summaries: usage.Summaries}
}

// PublishContext tells clients how full the context is.
func (a *Agent) PublishContext() {
	usage := a.ContextDetail().Usage
	a.Hub.Publish(ipc.Event{Type: ipc.EventContext, Context: &usage})
}

// Measure loads the context between turns, so that a client can show its size.
func (a *Agent) Measure(terms *Terms) error {
	defer a.PublishContext()
	_, err := a.Store.Context(terms.budget())
	return err
}

// Compact cuts the context between turns.
func (a *Agent) Compact(terms *Terms) error {
	defer a.PublishContext()
	return a.Store.Compact(terms.budget())
}

// CompactAtNextStep has the running turn cut the context.
func (a *Agent) CompactAtNextStep() { a.compact.Store(true) }

func (t *Terms) budget() memory.Budget {
	fixed := t.system
	for _, tool := range prompt.Tools() {
		fixed += tool.Name + tool.Description + string(tool.Schema)
	}
	return memory.Budget{
		Window: t.Model.ContextWindow, Output: t.Model.MaxTokens, Fixed: fixed, Model: t.Model.ID(),
		HighWater: t.Settings.Memory.HighWater, LowWater: t.Settings.Memory.LowWater,
		Summarize: t.summarize, SummaryWindow: t.summarizer.ContextWindow,
	}
}

func (t *Terms) summarize(ctx context.Context, instructions, text string) (string, error) {
	client := model.NewClient()
	defer client.Release()
	reply, err := client.Stream(ctx, t.summarizer, t.Settings.Loop, t.Env, model.Request{
		System: instructions, Messages: []*memory.Message{memory.NewText(memory.User, text)},
		InputTokens: memory.EstimateTokens(instructions) + memory.EstimateTokens(text),
	}, model.Progress{})
	switch {
	case err != nil:
		return "", err
	case reply.Stop == model.StopRefusal:
		return "", errors.New("the provider declined to write it")
	case reply.Stop == model.StopLength:
		return reply.Message.Text() + "\n[The summary was cut off here.]", nil
	}
	return reply.Message.Text(), nil
}
