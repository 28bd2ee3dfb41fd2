package worker

import (
	"context"

	"simplecode/internal/catalog"
	"simplecode/ipc"
	"simplecode/worker/internal/authority"
	"simplecode/worker/settings"
)

// modelRoutes list the models and change the folder's choice.
type modelRoutes struct {
	resolver *authority.Resolver
	status   *statusPublisher
}

func (m modelRoutes) list(_ context.Context, params ipc.EnvParams) (ipc.Models, error) {
	defer m.status.readSettings()
	s, err := m.resolver.Settings()
	if err != nil {
		return ipc.Models{}, err
	}
	choice := m.resolver.EffectiveChoice(s)
	list := ipc.Models{Models: s.Models(params.Env), EffortsByModel: map[string][]string{}, Model: choice.Model, Effort: choice.Effort}
	list.Missing = m.resolver.MissingModel(s)
	for _, info := range list.Models {
		model, _ := s.Resolve(settings.Choice{Model: info.Name}, nil) // a model comes back even without its keys
		list.EffortsByModel[info.Name] = catalog.Lookup(model.BaseURL, model.Name).Offered()
	}
	list.Efforts = list.EffortsByModel[choice.Model]
	return list, nil
}

func (m modelRoutes) choose(_ context.Context, params ipc.ModelChoice) (ipc.None, error) {
	defer m.status.readSettings()
	s, err := m.resolver.Settings()
	if err != nil {
		return ipc.None{}, err
	}
	return ipc.None{}, m.resolver.Choose(s, params)
}
