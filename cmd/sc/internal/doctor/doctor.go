// Package doctor is `sc doctor`: it checks an installation and gives each fault its remedy. It starts no daemon.
package doctor

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"simplecode/approval"
	"simplecode/cmd/sc/internal/display"
	"simplecode/ipc"
	"simplecode/shellexec/mcpconfig"
	"simplecode/shellexec/sandbox"
	"simplecode/supervisor"
	"simplecode/worker/settings"
)

type grade string

const (
	fine    grade = "ok"
	warning grade = "warn"
	fault   grade = "FAIL"
)

type examination struct {
	out     io.Writer
	paths   ipc.Paths
	healthy bool
}

func (e *examination) note(grade grade, subject, format string, args ...any) {
	e.healthy = e.healthy && grade != fault
	fmt.Fprintf(e.out, "%-4s  %-8s  %s\n", grade, subject, display.Clean(fmt.Sprintf(format, args...)))
}

// Examine prints a line for each finding, and reports whether none is a fault.
func Examine(ctx context.Context, paths ipc.Paths, folder string, out io.Writer) bool {
	e := &examination{out: out, paths: paths, healthy: true}
	e.programs()
	mode := "auto"
	if s := e.settings(); s != nil {
		e.keys(s)
		mode = s.Bash.Sandbox
	}
	e.mcp()
	e.rules(folder)
	e.sandbox(ctx, mode)
	e.daemons(ctx)
	return e.healthy
}

func (e *examination) programs() {
	dir := ipc.Installed().Dir
	for _, program := range []string{filepath.Join(dir, "sc-worker"), filepath.Join(dir, "sc-tool"), "bash"} {
		if _, err := exec.LookPath(program); err != nil {
			e.note(fault, "programs", "%s is missing; sc needs sc-worker and sc-tool beside it, and bash on the PATH", program)
			return
		}
	}
	e.note(fine, "programs", "sc %s in %s", ipc.Version, dir)
}

func (e *examination) settings() *settings.Settings {
	s, err := settings.Load(e.paths.Home)
	if err != nil {
		e.note(fault, "settings", "%v", err)
		return nil
	}
	e.note(fine, "settings", "%s, with %s", s.File, s.Default().Model)
	for _, text := range s.Warnings {
		e.note(warning, "settings", "%s", text)
	}
	return s
}

func (e *examination) keys(s *settings.Settings) {
	for _, model := range s.Models(os.Environ()) {
		switch {
		case model.Problem == "":
			e.note(fine, "keys", "%s has its key (not tried against the provider)", model.Name)
		case model.Name == s.Default().Model:
			e.note(fault, "keys", "%s", model.Problem)
		default:
			e.note(warning, "keys", "%s: %s", model.Name, model.Problem)
		}
	}
	chosen, err := s.Resolve(settings.Choice{}, os.Environ())
	if err != nil {
		return // it is among the above
	}
	if _, err := s.VisionModel(os.Environ()); err != nil && !chosen.Images {
		e.note(fault, "keys", "no turn starts without the key of visionModel: %v", err)
	}
	if _, err := s.SummaryModel(os.Environ()); err != nil {
		e.note(fault, "keys", "no turn starts without the key of memory.summaryModel: %v", err)
	}
}

func (e *examination) mcp() {
	config, err := mcpconfig.Load(e.paths.Home)
	if err != nil {
		e.note(fault, "mcp", "%v", err)
		return
	}
	for _, name := range config.Names() {
		if _, err := config.Resolve(name, os.Environ()); err != nil {
			e.note(fault, "mcp", "%v", err)
		} else {
			e.note(fine, "mcp", "%s is set up (not started)", name)
		}
	}
}

func (e *examination) rules(folder string) {
	judge := approval.NewJudge(approval.Place{Folder: folder, Home: e.paths.Home, StateDir: e.paths.State(folder)})
	for _, problem := range judge.Problems() {
		e.note(fault, "rules", "%s", problem)
	}
	if rules := judge.Unaccepted(); len(rules) > 0 {
		e.note(warning, "rules", "%d came with this folder and do not apply; `sc trust` shows and accepts them", len(rules))
	}
}

func (e *examination) sandbox(ctx context.Context, mode string) {
	if mode == "none" {
		e.note(warning, "sandbox", `none, as bash.sandbox says: only cards guard you; set it to "auto"`)
		return
	}
	switch found := sandbox.Probe(ctx); {
	case found.Problem == "":
		e.note(fine, "sandbox", "%s", found.Level)
	case mode == "required":
		e.note(fault, "sandbox", `bash.sandbox is "required", so no command will run: %s; %s`, found.Problem, found.Remedy)
	default:
		e.note(warning, "sandbox", "%s, because %s; %s", found.Level, found.Problem, found.Remedy)
	}
}

func (e *examination) daemons(ctx context.Context) {
	statuses, err := supervisor.Survey(ctx, e.paths)
	process, running := supervisor.Running(e.paths)
	switch {
	case err != nil:
		e.note(fault, "daemons", "%v", err)
	case !running:
		e.note(fine, "daemons", "no supervisor runs, and the next sc starts one; workers: %d", len(statuses))
	case !supervisor.Answers(ctx, e.paths):
		e.note(fault, "daemons", "the supervisor (pid %d) does not answer; see %s, and run `sc stop --all`", process.PID, e.paths.SupervisorLog())
	default:
		e.note(fine, "daemons", "the supervisor (pid %d) answers; workers: %d", process.PID, len(statuses))
	}
	for _, status := range statuses {
		switch status.State {
		case ipc.StateFailed:
			e.note(fault, "daemons", "%s: %s", status.Folder, status.Reason)
		case ipc.StateUnresponsive:
			e.note(fault, "daemons", "the worker of %s (pid %d) is unresponsive; `sc stop` ends it", status.Folder, status.PID)
		}
	}
}
