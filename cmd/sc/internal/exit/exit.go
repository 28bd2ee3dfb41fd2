// Package exit turns a command's error into its last message and its exit status.
package exit

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"simplecode/cmd/sc/internal/display"
	"simplecode/cmd/sc/internal/oneshot"
	"simplecode/internal/phrase"
	"simplecode/ipc"
)

// Status is an exit status. As an error, it ends sc with no message, because the command has printed its own.
type Status int

// The statuses that sc --help lists.
const (
	Failed      Status = 1
	Usage       Status = 2
	Refused     Status = 3
	Interrupted Status = 130
)

func (s Status) Error() string { return fmt.Sprint("exit status ", int(s)) }

// Report prints err, if there is one, and returns the status to exit with.
func Report(err error) int {
	status, isStatus := errors.AsType[Status](err)
	if isStatus || err == nil {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "sc:", display.Clean(err.Error()))
	if os.Getenv("SIMPLE_CODE_PHRASES") != "" { // set by a client that translates
		_ = json.NewEncoder(os.Stdout).Encode(phrase.Of(err))
	}
	return int(statusOf(err))
}

func statusOf(err error) Status {
	switch code := ipc.CodeOf(err); {
	case errors.Is(err, oneshot.ErrInterrupted):
		return Interrupted
	case errors.Is(err, oneshot.ErrRefused):
		return Refused
	case code == ipc.CodeUsage, code == ipc.CodeSettings:
		return Usage
	}
	return Failed
}
