//go:build ipcomitserver

package ipc

import (
	"context"
	"errors"
	"net"
)

// Serve is left out of a program that only dials, as sc does. Importing net/http costs time and memory even if nothing calls it.
func (*Server) Serve(context.Context, net.Listener) error { return errors.ErrUnsupported }
