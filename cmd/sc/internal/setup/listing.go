package setup

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"simplecode/cmd/sc/internal/display"
	"simplecode/cmd/sc/internal/provider"
	"simplecode/internal/catalog"
	"simplecode/internal/phrase"
	"simplecode/internal/probe"
	"simplecode/worker/settings"
)

// errNeedsKey is a server's refusal to list its models.
var errNeedsKey = errors.New("the server lists its models only with a key that it accepts; give one, or name the model yourself")

// lister returns the models that a plan's server lists.
type lister func(p plan) ([]catalog.Model, error)

func newLister(ctx context.Context, ask provider.Asker) lister {
	return func(p plan) ([]catalog.Model, error) {
		key := p.apiKey
		if name, isVariable := strings.CutPrefix(key, "${"); isVariable {
			key = strings.TrimSpace(os.Getenv(strings.TrimSuffix(name, "}")))
		}
		if key == "" {
			key = noKey
		}
		switch answer := ask(ctx, probe.ListModels, settings.Model{Protocol: p.Protocol, BaseURL: p.BaseURL, APIKey: key}); {
		case answer.Status == http.StatusUnauthorized, answer.Status == http.StatusForbidden:
			return nil, errNeedsKey
		case answer.Failure != "":
			return nil, phrase.Errorf("modelsNotListed", "the server's models cannot be listed: %s", phrase.Saved(answer.Failure, answer.FailurePhrase).Map(display.OneLine))
		default:
			return answer.Models, nil
		}
	}
}

// presetJSON is an entry of `sc init --presets`.
type presetJSON struct {
	preset
	Models []modelJSON `json:"models"`
}

// modelJSON is a model of `sc init --presets` or `--list-models`. A window of 0 is unknown.
type modelJSON struct {
	Name          string `json:"name"`
	ContextWindow int    `json:"contextWindow"`
	Images        bool   `json:"images"`
	// Price is the rates of input and output.
	Price string `json:"price,omitempty"`
}

func presetsJSON() []presetJSON {
	var all []presetJSON
	for _, p := range presets() {
		all = append(all, presetJSON{p, modelsJSON(p.suggestions())})
	}
	return all
}

func modelsJSON(models []catalog.Model) []modelJSON {
	all := []modelJSON{}
	for _, m := range models {
		all = append(all, modelJSON{m.Name, m.ContextWindow, m.Images, describePrice(m.Price)})
	}
	return all
}

// offered returns the server's models, each with all that is known of it.
func (p preset) offered(served []catalog.Model) []catalog.Model {
	models := make([]catalog.Model, len(served))
	for i := range served {
		models[i] = p.model(served[i].Name, served[i:i+1])
	}
	return models
}

func describePrice(price *catalog.Price) string {
	if price == nil {
		return ""
	}
	return fmt.Sprintf("$%.3g / $%.3g", price.Input, price.Output)
}

// describeModels returns a line for each model, in columns.
func describeModels(models []catalog.Model) []string {
	width := 0
	for _, m := range models {
		width = max(width, display.Width(m.Name))
	}
	var lines []string
	for _, m := range models {
		window, sight := "", ""
		if m.ContextWindow > 0 {
			window = display.Tokens(m.ContextWindow) + " tokens"
		}
		if m.Images {
			sight = "images"
		}
		padding := strings.Repeat(" ", width-display.Width(m.Name))
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s%s  %13s  %-6s  %s", m.Name, padding, window, sight, describePrice(m.Price))))
	}
	return lines
}

// someNames is the end of an error that asks for a model. Names that hold what was typed are the likeliest to be meant.
func someNames(models []catalog.Model, typed string) string {
	const shown = 8
	unlike := func(m catalog.Model) bool { return !strings.Contains(strings.ToLower(m.Name), strings.ToLower(typed)) }
	if alike := slices.DeleteFunc(slices.Clone(models), unlike); len(alike) > 0 {
		models = alike
	}
	var names []string
	for _, m := range models[:min(len(models), shown)] {
		names = append(names, m.Name)
	}
	if len(names) == 0 {
		return ""
	}
	return " (known models include " + strings.Join(names, ", ") + ")"
}
