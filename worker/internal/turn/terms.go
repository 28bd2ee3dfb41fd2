package turn

import (
	"cmp"
	"slices"
	"strings"

	"simplecode/approval"
	"simplecode/ipc"
	"simplecode/shellexec/mcpconfig"
	"simplecode/worker/internal/prompt"
	"simplecode/worker/internal/secret"
	"simplecode/worker/settings"
)

// Terms are what one turn runs under: the settings as they stand at its start,
// its model, and its client's environment.
type Terms struct {
	Settings *settings.Settings
	Model    settings.Model
	// Env is the client's, keys included. Commands get commandEnv.
	Env     []string
	Mode    ipc.Mode
	Parents []string

	commandEnv []string
	secrets    secret.Set
	vision     *settings.Model
	summarizer settings.Model
	judge      *approval.Judge
	system     string
	warnings   []string
}

// Terms reads the settings for a prompt. On an error they are good only for Redact.
func (a *Agent) Terms(p ipc.Prompt, env []string) (*Terms, error) {
	t := &Terms{Env: env, Mode: p.Mode, Parents: p.Parents, judge: a.Judge}
	s, err := settings.Load(a.Paths.Home)
	if err != nil {
		return t, err
	}
	t.Settings, t.warnings = s, slices.Clone(s.Warnings)
	mcp, err := mcpconfig.Load(a.Paths.Home)
	if err != nil {
		t.warnings = append(t.warnings, err.Error())
	}
	hidden := slices.Concat(s.KeyVariables(), mcp.Variables())
	t.secrets = secret.NewSet(s.Secrets(env), mcp.Secrets(env))
	t.commandEnv = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return slices.Contains(hidden, name) || slices.Contains(t.secrets, value)
	})

	chosen := a.Choice(s)
	if t.Model, err = s.Resolve(settings.Choice{Model: cmp.Or(p.Model, chosen.Model), Effort: cmp.Or(p.Effort, chosen.Effort)}, env); err != nil {
		return t, err
	}
	if !t.Model.Images {
		if t.vision, err = s.VisionModel(env); err != nil {
			return t, err
		}
	}
	summarizer, err := s.SummaryModel(env)
	if err != nil {
		return t, err
	}
	t.summarizer = *cmp.Or(summarizer, &t.Model)

	if len(p.Parents) > 0 {
		place := Place(a.Paths, a.Folder, a.Shell.TempDir())
		place.RulesFolder, place.RulesStateDir = p.Parents[0], a.Paths.State(p.Parents[0])
		t.judge = approval.NewJudge(place)
	}
	system, warnings := prompt.System(prompt.Sources{Folder: a.Folder, Home: a.Paths.Home, MCPServers: mcp.Names(), Window: t.Model.ContextWindow})
	t.system, t.warnings = system, append(t.warnings, warnings...)
	return t, nil
}

// Place tells the judge of a folder's commands where things are.
func Place(paths ipc.Paths, folder, tempDir string) approval.Place {
	return approval.Place{Folder: folder, Home: paths.Home, StateDir: paths.State(folder), TempDir: tempDir}
}

// Redact hides the user's keys in text that is about to be stored or shown.
func (t *Terms) Redact(text string) string { return t.secrets.Redact(text) }
