package ipc

import (
	"context"
	"encoding/base32"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"simplecode/internal/phrase"
)

// NewID returns an id for a prompt. It is unique, but no secret.
func NewID() string {
	random := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, rand.Uint64()), rand.Uint64())
	return base32.StdEncoding.EncodeToString(random)[:16]
}

// SupervisorLock is the supervisor's lock file.
func (p Paths) SupervisorLock() string { return filepath.Join(p.Run, "supervisor.lock") }

// Connect dials the supervisor, and starts it if none runs or the one that runs is outdated.
func Connect(ctx context.Context, paths Paths, mux *Mux) (*Conn, error) {
	return connect(ctx, paths, mux, func(*Conn) {})
}

// connect may dial several times, and calls behindHello each time.
func connect(ctx context.Context, paths Paths, mux *Mux, behindHello func(*Conn)) (*Conn, error) {
	if err := paths.MakeRun(); err != nil {
		return nil, err
	}
	const maxStarts, lockPause = 5, 2 * time.Millisecond
	installed := Installed()
	deadline := time.Now().Add(handshakeTimeout)
	for starts := 0; ; {
		conn, err := dial(ctx, paths.SupervisorSocket(), HelloParams{Build: installed.Build}, mux, behindHello)
		if code := CodeOf(err); err == nil || code != 0 && code != CodeOutdated {
			return conn, err
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if starts == maxStarts || time.Now().After(deadline) {
			return nil, NewError(CodeFailed, phrase.New("supervisorSilent", "the supervisor does not answer (%v); see %s, and run `sc stop --all` to end it", err, paths.SupervisorLog()))
		}
		switch err := startSupervisor(paths, installed); {
		case err == nil:
			starts++
		case errors.Is(err, ErrRunning):
			time.Sleep(lockPause) // another client is starting one, or one is ending
		default:
			return nil, phrase.Errorf("supervisorNotStarted", "cannot start the supervisor: %w", err)
		}
	}
}

func startSupervisor(paths Paths, installed Installation) error {
	if err := paths.RefuseAgents(os.Getpid()); err != nil {
		return err
	}
	lock, err := TryLock(paths.SupervisorLock())
	if err != nil {
		return err
	}
	defer lock.Close()
	daemon, err := installed.supervisor(paths)
	if err != nil {
		return err
	}
	daemon.Lock = lock
	cmd, err := daemon.Start(paths)
	if err == nil {
		go cmd.Wait() //nolint:errcheck // only so that it leaves no zombie under a long-lived client
	}
	return err
}
