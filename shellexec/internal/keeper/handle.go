package keeper

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"simplecode/internal/descriptors"
	"simplecode/internal/phrase"
	"simplecode/ipc"
	"simplecode/shellexec/internal/joblog"
	"simplecode/shellexec/internal/proctree"
)

const startTimeout = 20 * time.Second

// Keeper is a worker's handle on a keeper process.
type Keeper struct {
	Dir  Dir
	Tree proctree.Tree
	// Log is open on Dir.Log until Close.
	Log *os.File
	// Reports is closed when the keeper has died, or after Close.
	Reports <-chan Report
	// Gone is closed when the keeper has exited.
	Gone <-chan struct{}

	link, record *os.File
	passed       atomic.Pointer[net.UnixListener]
}

// Start runs `program keeper` with its files in dir, and waits until it is ready.
// launch starts the process, perhaps inside a sandbox.
func Start(ctx context.Context, program string, dir Dir, launch func(*exec.Cmd) error) (_ *Keeper, err error) {
	reports, gone := make(chan Report, 2), make(chan struct{}) // a command has two reports, which nobody need read
	k := &Keeper{Dir: dir, Reports: reports, Gone: gone}
	defer func() {
		if err != nil {
			k.Close()
		}
	}()
	cmd, err := k.launch(program, launch)
	if err != nil {
		return nil, err
	}
	k.Tree.Leader, _ = ipc.FindProcess(cmd.Process.Pid) // if it has died, no report comes
	go func() {
		defer close(gone)
		_ = cmd.Wait() // the record says how the command ended
	}()
	go func() {
		defer close(reports)
		for decoder := json.NewDecoder(k.link); ; {
			var report Report
			if decoder.Decode(&report) != nil {
				return
			}
			k.closePassed()
			reports <- report
		}
	}()

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	select {
	case ready, ok := <-reports:
		if !ok {
			<-gone
			complaint := joblog.Read(k.Log, 0, 1<<10, true).Text
			return nil, phrase.Errorf("withDetail", "%s (%s)", strings.TrimSpace(complaint), cmd.ProcessState)
		}
		k.Tree.Keeper, err = ipc.FindProcess(ready.PID)
		return k, errors.Join(err, k.Log.Truncate(0))
	case <-ctx.Done():
		_ = cmd.Process.Kill() // it may have ended meanwhile
		k.Tree.Sweep()
		return nil, ctx.Err()
	}
}

func (k *Keeper) launch(program string, launch func(*exec.Cmd) error) (cmd *exec.Cmd, err error) {
	const appending = os.O_RDWR | os.O_CREATE | os.O_APPEND
	if k.Log, err = os.OpenFile(k.Dir.Log(), appending, 0o600); err != nil {
		return nil, err
	}
	if k.record, err = os.OpenFile(k.Dir.record(), appending, 0o600); err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(k.record.Fd()), syscall.LOCK_EX); err != nil {
		return nil, err
	}
	var theirs *os.File
	if k.link, theirs, err = descriptors.SocketPair(); err != nil {
		return nil, err
	}
	defer theirs.Close()

	cmd = exec.Command(program, "keeper")
	cmd.Dir, cmd.Env, cmd.Stderr = "/", []string{}, k.Log
	cmd.ExtraFiles = []*os.File{theirs, k.Log, k.record}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd, launch(cmd)
}

// Send records a command and then has it run.
func (k *Keeper) Send(record Record, request Request) error {
	record.Tree = k.Tree
	if err := note(k.record, record); err != nil {
		return err
	}
	return json.NewEncoder(k.link).Encode(request)
}

// Reset forgets a command that has ended, and has the keeper get ready for the next.
func (k *Keeper) Reset() error {
	return errors.Join(json.NewEncoder(k.link).Encode(Request{Standby: true}), k.record.Truncate(0), k.Log.Truncate(0))
}

// Dismiss tells the keeper to exit once its command, if any, has ended.
func (k *Keeper) Dismiss() { k.link.Close() }

// Close dismisses the keeper and closes the handle's files.
func (k *Keeper) Close() {
	k.Dismiss()
	k.closePassed()
	k.Log.Close()
	k.record.Close()
}

// Await returns when the directory's keeper has exited, whichever worker started it.
// A handle on that keeper must be closed first.
func (d Dir) Await() {
	record, err := os.Open(d.record())
	if err != nil {
		return
	}
	defer record.Close()
	for again := true; again; {
		again = errors.Is(syscall.Flock(int(record.Fd()), syscall.LOCK_SH), syscall.EINTR)
	}
}
