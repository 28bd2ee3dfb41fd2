package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"simplecode/cmd/sc/internal/display"
	"simplecode/cmd/sc/internal/exit"
	"simplecode/cmd/sc/internal/loss"
	"simplecode/internal/places"
	"simplecode/ipc"
)

// withWorker calls work with a connection to the folder's worker.
func (a *app) withWorker(ctx context.Context, work func(worker ipc.Caller, folder string) error) error {
	folder, err := a.folder()
	if err != nil {
		return err
	}
	if ipc.InsideAgent() {
		conn, err := ipc.DialWorker(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		return work(conn, folder)
	}
	defer loss.Report(a.paths, folder)
	if _, err := os.Stat(places.Dir(folder)); errors.Is(err, fs.ErrNotExist) && !a.hasWorker(folder) {
		return work(noConversation(folder), folder)
	}
	session := ipc.NewSession(a.paths, ipc.SessionHandlers{})
	defer session.Close()
	session.WarnIfFrozen(folder, display.Warn)
	return work(session, folder)
}

// hasWorker is for a folder whose memory is gone: its worker and its jobs may well go on.
func (a *app) hasWorker(folder string) bool {
	record, err := ipc.ReadWorkerRecord(a.paths.WorkerLock(folder))
	return err == nil && record.Process.Alive()
}

// noConversation stands in for the worker of a folder that has no conversation, so that listing or searching does not create one.
type noConversation string

func (folder noConversation) Call(_ context.Context, _ string, _, result any) error {
	switch list := result.(type) {
	case *[]ipc.Job:
		*list = []ipc.Job{}
	case *[]ipc.Hit:
		*list = []ipc.Hit{}
	case *[]ipc.LogEntry:
		*list = []ipc.LogEntry{}
	default:
		return ipc.Errorf(ipc.CodeNotFound, "%s has no conversation yet; use -C for another folder", string(folder))
	}
	return nil
}

// delegate runs a subcommand with the code that serves the same command in the agent's bash.
func (a *app) delegate(ctx context.Context, run func(context.Context, ipc.Caller, string, []string, io.Writer, io.Writer) int, args ...string) error {
	return a.withWorker(ctx, func(worker ipc.Caller, folder string) error {
		return exit.Status(run(ctx, worker, folder, args, os.Stdout, os.Stderr))
	})
}
