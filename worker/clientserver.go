package worker

import (
	"context"
	"net"

	"simplecode/ipc"
)

// clientServer answers the supervisor's socket. It shakes hands while the folder is still being opened.
type clientServer struct {
	ipc.Server
	ready   chan struct{} // requests wait until it is closed
	serving context.Context
	stop    context.CancelFunc
	ended   chan error
}

// acceptClients serves until stop is called, even after ctx has ended.
func acceptClients(ctx context.Context, paths ipc.Paths, listener net.Listener) *clientServer {
	s := &clientServer{ready: make(chan struct{}), ended: make(chan error, 1)}
	s.Mux = &ipc.Mux{Ready: s.ready}
	s.Admit = func(pid int, _ ipc.HelloParams) error { return paths.RefuseAgents(pid) }
	s.serving, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	go func() { s.ended <- s.Serve(s.serving, listener) }()
	return s
}
