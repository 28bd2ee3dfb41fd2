package agent

import (
	"context"
	"strings"
	"sync"

	"simplecode/internal/phrase"
	"simplecode/memory"
	"simplecode/memory/ledger"
	"simplecode/worker/internal/authority"
	"simplecode/worker/internal/model"
	"simplecode/worker/internal/prompt"
	"simplecode/worker/settings"
)

// Measure loads the context between turns, so that a client can show its size.
func (a *Agent) Measure(auth *authority.Authority) error {
	defer a.Feed.PublishContext()
	system, _ := a.systemPrompt(auth) // the next turn gives the warnings
	_, err := a.Store.Context(contextBudget(auth, system))
	return err
}

// Compact compacts the context between turns.
func (a *Agent) Compact(auth *authority.Authority) error {
	defer a.Feed.PublishContext()
	system, _ := a.systemPrompt(auth) // the next turn gives the warnings
	return a.Store.Compact(contextBudget(auth, system))
}

// CompactAtNextStep has the running turn compact the context.
func (a *Agent) CompactAtNextStep() { a.compactNext.Store(true) }

func (a *Agent) systemPrompt(auth *authority.Authority) (text string, warnings []phrase.Phrase) {
	text, warnings = prompt.System(prompt.Sources{
		Scope: a.Scope(auth), Model: auth.Model().Name, Window: auth.Model().ContextWindow,
		MCPServers: auth.MCPServers, Symbols: a.symbols.Update(a.Folder, auth.CommandEnv, a.HasEditor()),
	})
	return auth.Redact(text), warnings
}

var toolsText = sync.OnceValue(func() (text string) {
	for _, tool := range prompt.Tools() {
		text += tool.Name + tool.Description + string(tool.Schema)
	}
	return text
})

// contextBudget tells memory how much room the conversation has, and how to get a summary.
func contextBudget(auth *authority.Authority, system string) memory.Budget {
	return memory.Budget{
		Window: auth.Model().ContextWindow, Output: auth.Model().MaxTokens, Fixed: system + toolsText(), Model: auth.Model().ID(),
		HighWater: auth.Settings.Memory.HighWater, LowWater: auth.Settings.Memory.LowWater,
		Limit:         auth.Settings.Memory.MaxContextTokens,
		Pointers:      auth.Settings.Memory.Pointers,
		SummaryWindow: auth.SummaryModel().ContextWindow,
		Summarize: func(ctx context.Context, instructions, text string) (string, error) {
			return summarize(ctx, auth, auth.SummaryModel(), instructions, text)
		},
	}
}

func summarize(ctx context.Context, auth *authority.Authority, summarizer settings.Model, instructions, text string) (string, error) {
	client := model.NewClient()
	defer client.Release()
	reply, err := client.Stream(ctx, summarizer, auth.Settings.Loop, auth.Env, model.Request{
		System: instructions, Messages: []*memory.Message{memory.NewText(memory.User, text)},
		InputTokens: memory.EstimateTokens(instructions) + memory.EstimateTokens(text), Meter: auth.Meter.For(ledger.Summary),
	}, model.Progress{})
	switch {
	case err != nil:
		return "", err
	case reply.Stop == model.StopRefusal:
		return "", phrase.Errorf("summaryDeclined", "the provider declined to write it")
	case reply.Stop == model.StopLength && strings.TrimSpace(reply.Message.Text()) == "":
		return "", phrase.Errorf("summaryOnlyThinking", "the model spent its whole output cap on thinking")
	case reply.Stop == model.StopLength:
		return reply.Message.Text() + "\n[The summary was cut off here.]", nil
	}
	return reply.Message.Text(), nil
}
