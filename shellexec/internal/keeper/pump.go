package keeper

import (
	"errors"
	"os"
	"sync"
	"syscall"
	"time"

	"simplecode/shellexec/internal/joblog"
)

const (
	usualPipeBytes = 64 << 10
	maxPipeBytes   = 1 << 20
	// flushDelay is how far a full log may lag behind the output.
	flushDelay = 100 * time.Millisecond
)

type redactor interface {
	Add(piece []byte)
	End()
}

// pump moves a command's output from its pipe, or its terminal, to its log.
type pump struct {
	pipe *os.File
	raw  syscall.RawConn
	// logged, if set, is given each piece of output once that is in the log.
	logged func(output []byte)

	mu       sync.Mutex
	buffer   []byte
	redactor redactor
	log      *joblog.Writer
	widened  bool
	flushDue bool
	closed   bool
}

func newPump(pipe, log *os.File, secrets []string, buffer []byte) *pump {
	p := &pump{pipe: pipe, buffer: buffer, log: joblog.NewWriter(log)}
	p.redactor = joblog.NewRedactor(secrets, p.log.Add)
	p.raw, _ = pipe.SyscallConn() // it fails only for a nil file
	return p
}

func newTerminalPump(t *terminal, log *os.File, secrets []string, buffer []byte) (p *pump, err error) {
	p = &pump{pipe: t.master, logged: t.sawOutput, buffer: buffer, log: joblog.NewWriter(log), widened: true}
	p.redactor = joblog.NewTerminalRedactor(secrets, p.log.Add)
	p.raw, err = t.master.SyscallConn()
	return p, err
}

// run returns when the pipe has no writer left, or the pump is closed.
func (p *pump) run() {
	_ = p.raw.Read(func(fd uintptr) (done bool) { // its only error is that of a closed pump
		for {
			if n, err := p.move(fd); n <= 0 {
				return !errors.Is(err, syscall.EAGAIN)
			}
		}
	})
}

// move logs what one read finds, without waiting.
func (p *pump) move(fd uintptr) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return 0, nil
	}
	n, err := syscall.Read(int(fd), p.buffer)
	if n <= 0 {
		return 0, err
	}
	if n >= usualPipeBytes && !p.widened {
		p.widened = true
		widen(fd)
	}
	p.redactor.Add(p.buffer[:n])
	if p.logged != nil {
		p.logged(p.buffer[:n])
	}
	if p.log.Behind() && !p.flushDue {
		p.flushDue = true
		time.AfterFunc(flushDelay, func() { _ = p.flush() }) // the last flush reports the error
	}
	return n, nil
}

func (p *pump) flush() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.flushDue = false
	if p.logged != nil {
		defer p.logged(nil)
	}
	return p.log.Flush()
}

// catchUp logs all that was written so far. It does not wait for the pipe's end,
// which a process that lives on may hold for ever.
func (p *pump) catchUp() error {
	err := p.raw.Control(func(fd uintptr) {
		for moved, n := 0, 1; n > 0 && moved < maxPipeBytes; moved += n {
			n, _ = p.move(fd)
		}
	})
	return errors.Join(err, p.flush())
}

func (p *pump) close() error {
	_ = p.catchUp() // the flush below repeats its error
	p.mu.Lock()
	p.closed = true
	p.redactor.End()
	p.mu.Unlock()
	return errors.Join(p.flush(), p.pipe.Close())
}
