package worker

import (
	"context"

	"simplecode/ipc"
	"simplecode/worker/internal/authority"
)

// permissionRoutes change the folder's choice of permission.
type permissionRoutes struct {
	resolver *authority.Resolver
	status   *statusPublisher
}

func (p permissionRoutes) choose(_ context.Context, choice ipc.PermissionChoice) (ipc.PermissionResult, error) {
	defer p.status.readSettings()
	s, err := p.resolver.Settings()
	if err == nil {
		err = p.resolver.ChoosePermission(s, choice)
	}
	if err != nil {
		return ipc.PermissionResult{}, err
	}
	chosen := p.resolver.Permission(s)
	warning := chosen.Fallback(p.resolver.Unenforced(chosen, s, choice.Env))
	return ipc.PermissionResult{Permission: chosen.Permission, BasePermission: chosen.Base, Warning: warning.Text, WarningPhrase: warning}, nil
}
