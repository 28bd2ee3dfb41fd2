package worker

import (
	"cmp"
	"context"

	"simplecode/ipc"
	"simplecode/worker/settings"
)

func (w *worker) listModels(_ context.Context, params ipc.EnvParams) (ipc.Models, error) {
	defer w.readSettings()
	s, err := settings.Load(w.Paths.Home)
	if err != nil {
		return ipc.Models{}, err
	}
	choice := w.shownChoice(s)
	return ipc.Models{Models: s.Models(params.Env), Efforts: settings.Efforts(), Model: choice.Model, Effort: choice.Effort}, nil
}

func (w *worker) chooseModel(_ context.Context, params ipc.ModelChoice) (ipc.None, error) {
	defer w.readSettings()
	s, err := settings.Load(w.Paths.Home)
	if err != nil {
		return ipc.None{}, err
	}
	return ipc.None{}, w.Choose(s, params)
}

func (w *worker) shownChoice(s *settings.Settings) settings.Choice {
	chosen, standard := w.Choice(s), s.Default()
	return settings.Choice{Model: cmp.Or(chosen.Model, standard.Model), Effort: cmp.Or(chosen.Effort, standard.Effort)}
}
