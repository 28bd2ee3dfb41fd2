package main

import (
	"context"
	"net"
	"os"

	"simplecode/ipc"
	"simplecode/supervisor"
	"simplecode/worker/settings"
)

func supervise(paths ipc.Paths, listener net.Listener, lock *os.File) error {
	return supervisor.RunWithLimits(context.Background(), paths, listener, lock, func() supervisor.Limits {
		s, err := settings.Load(paths.Home)
		if err != nil {
			return supervisor.Limits{} // the worker reports the error
		}
		return supervisor.Limits{Permission: ipc.Permission(s.Approval.Permission), HasBudget: s.Budget != settings.Budget{}}
	})
}
