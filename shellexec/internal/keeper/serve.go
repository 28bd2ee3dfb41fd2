package keeper

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"simplecode/internal/descriptors"
)

const (
	// maxArgumentBytes is safely below the 128 KiB that Linux allows one argument.
	maxArgumentBytes = 100 << 10
	// settleTime lets the likes of `> >(tee log)` finish without becoming a job.
	settleTime = 50 * time.Millisecond
)

type server struct {
	link        linkReader
	reports     *json.Encoder
	log, record *os.File
	nothing     *os.File // the commands' stdin
	buffer      []byte
}

// Serve is the keeper process. It returns when the worker has let go and no command is left.
func Serve() error {
	if _, err := syscall.Getsockname(linkFD); err != nil {
		return errors.New("a keeper is started by its worker; run `sc`")
	}
	if err := becomeKeeper(); err != nil {
		return err
	}
	debug.SetGCPercent(25) // the live heap is tiny, and every job has a keeper
	// Caught rather than ignored, because commands would inherit the ignoring.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM)
	if err := descriptors.CloseOnExec(); err != nil {
		return err
	}

	link := os.NewFile(linkFD, "link")
	s := &server{
		reports: json.NewEncoder(link), log: os.NewFile(logFD, "the log"), record: os.NewFile(recordFD, "the record"),
		nothing: os.Stdin, buffer: make([]byte, 128<<10),
	}
	defer link.Close()
	s.report(Report{PID: os.Getpid()})
	s.serve(json.NewDecoder(&s.link))
	return nil
}

func (s *server) serve(requests *json.Decoder) {
	var last Request
	var waiting *standby
	for {
		var request Request
		if requests.Decode(&request) != nil {
			waiting.end()
			return
		}
		if request.Standby {
			if waiting == nil && last.Bash != "" && suitsStandby(last) {
				waiting = s.startStandby(last)
			}
			continue
		}
		if waiting.take(request) {
			s.follow(waiting.pid, newPump(waiting.output, s.log, request.Secrets, s.buffer))
		} else if err := s.run(request); err != nil {
			s.report(Report{Problem: err.Error()})
		}
		last, waiting = request, nil
		last.Script, last.Secrets = "", nil
	}
}

// report fails when the worker has died or let go, and the record is for just that case.
func (s *server) report(report Report) { _ = s.reports.Encode(report) }

// note fails on a full disk; the job then ends with its status unknown.
func (s *server) note(fields Record) { _ = note(s.record, fields) }

// run returns when the command's last process has ended.
func (s *server) run(request Request) error {
	if request.Terminal != nil {
		return s.runOnTerminal(request)
	}
	output, outputEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	// Stdout and stderr are one pipe, which keeps their order and, unlike a file or a socket, can be opened again as /dev/stderr.
	pid, err := spawn(request, s.nothing, outputEnd, &syscall.SysProcAttr{Setpgid: true})
	outputEnd.Close()
	if err != nil {
		return errors.Join(err, output.Close())
	}
	s.follow(pid, newPump(output, s.log, request.Secrets, s.buffer))
	return nil
}

func (s *server) runOnTerminal(request Request) error {
	t, err := s.openTerminal(*request.Terminal)
	if err != nil {
		return fmt.Errorf("cannot open a terminal: %w", err)
	}
	defer t.close()
	output, err := newTerminalPump(t, s.log, request.Secrets, s.buffer)
	if err != nil {
		return err
	}
	request.Plan.Terminal = t.slave.Name()
	pid, err := spawn(request, t.slave, t.slave, &syscall.SysProcAttr{Setsid: true, Setctty: true})
	if err != nil {
		return errors.Join(err, output.close())
	}
	s.follow(pid, output)
	endSessionOf(pid)
	return nil
}

// follow logs a command's output and records its end.
func (s *server) follow(pid int, output *pump) {
	s.note(Record{PID: pid})
	s.report(Report{PID: pid})
	go output.run()

	exit := awaitChild(pid)
	end := Record{ShellExit: &exit}
	lingering := false
	if othersRemain() {
		last := make(chan *int, 1)
		go func() { last <- awaitOthers() }()
		select {
		case <-last:
		case <-time.After(settleTime):
			lingering = true
			s.report(Report{Exit: &exit, Lingering: true, Problem: describe(output.catchUp())})
			end.LastExit = <-last
		}
	}
	lost := output.close()
	end.Ended = time.Now()
	s.note(end)
	if !lingering {
		s.report(Report{Exit: &exit, Problem: describe(lost)})
	}
}

func describe(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// spawn starts bash with the request's script.
func spawn(request Request, input, output *os.File, group *syscall.SysProcAttr) (pid int, err error) {
	if len(request.Script) <= maxArgumentBytes {
		return startBash(request, request.Script, group, input, output, output)
	}
	source, pipe, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer source.Close()
	go feed(pipe, request.Script)
	return startBash(request, evalScript, group, input, output, output, source)
}

// startBash gives bash the files as its descriptors, from 0 on.
func startBash(request Request, script string, group *syscall.SysProcAttr, files ...*os.File) (pid int, err error) {
	attributes := &syscall.ProcAttr{Dir: request.Dir, Env: request.Env, Sys: group}
	for _, file := range files {
		attributes.Files = append(attributes.Files, file.Fd())
	}
	// Without --norc, some builds of bash read ~/.bashrc whenever SSH_CLIENT is set.
	if pid, err = request.Plan.Spawn([]string{request.Bash, "--norc", "-c", script, "bash"}, attributes); err != nil {
		return 0, fmt.Errorf("cannot start %s in %s: %w", request.Bash, request.Dir, err)
	}
	return pid, nil
}

// reap collects one child that has ended. Its pid is 0 if none has yet, and -1 if there are none.
func reap(options int) (pid, exit int) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, options, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case status.Signaled():
			return pid, 128 + int(status.Signal())
		default:
			return pid, status.ExitStatus()
		}
	}
}

func awaitChild(pid int) int {
	for {
		if ended, exit := reap(0); ended == pid || ended < 0 {
			return exit
		}
	}
}
