package shellexec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"simplecode/internal/phrase"
	"simplecode/shellexec/internal/joblog"
	"simplecode/shellexec/internal/keeper"
	"simplecode/shellexec/sandbox"
)

const (
	maxScriptBytes = 16 << 20
	// maxShownScript bounds the copy of a command that lists of jobs carry.
	maxShownScript = 2000
	tailInterval   = 100 * time.Millisecond
	tailBytes      = 4 << 10
	// jobSetupTime is enough for the first part of `cp .env.example .env && npm start`.
	jobSetupTime = time.Second
)

// Command is one bash call.
type Command struct {
	// Call is the id of the tool call. The command sends it with its requests to the worker, and Orphan finds its job by it after a crash.
	Call   string
	Script string
	// Timeout is how long the command may run before it becomes a job; 0 means no limit.
	Timeout                 time.Duration
	Background, Unsandboxed bool
	// Terminal starts it as a job on a pseudo-terminal.
	Terminal bool
	// Detach, when it is closed, turns the running command into a job.
	Detach <-chan struct{}
	// KillLeftovers ends what the shell leaves running, which would otherwise become a job.
	KillLeftovers bool
	// Granted is what an approval opens for this command alone.
	Granted sandbox.Access
	// ByCard says that the approval was a card's. What rules open, they open for any command.
	ByCard bool
	// Effects, from the command's verdict, says what it searches with and how it writes the granted paths. Without it, a
	// granted directory is opened but cannot itself be removed, and any other path can be made, replaced or removed.
	Effects sandbox.Effects
	// SpillPath, relative to the folder, is where output too long to show is saved.
	SpillPath string
	// Tail, if set, gets the latest output now and then; each call replaces the last.
	Tail func(text string)
}

func (c Command) widensSandbox() bool {
	return len(c.Granted.Read)+len(c.Granted.Write) > 0 || c.Effects.ChangesGit || c.Effects.StoresGitSettings
}

// Result is what became of a command.
type Result struct {
	// Output is for the model, with remarks on where the rest is, on jobs and on the sandbox.
	Output string
	// ExitCode is nil if the shell still runs, or if its exit status was lost.
	ExitCode *int
	Duration time.Duration
	// Job is the id of the job that the command became or left running, or 0.
	Job int
	// Warning is for the user. Warnings are its lines, for a client to translate.
	Warning  string
	Warnings []phrase.Phrase
}

// warn puts warnings before those that the result has.
func (r *Result) warn(warnings ...phrase.Phrase) {
	r.Warnings = slices.DeleteFunc(slices.Concat(warnings, r.Warnings), phrase.Phrase{}.Equal)
	r.Warning = phrase.List(r.Warnings, "\n").Text
}

// Run runs a command until it ends, becomes a job, or is ended by ctx. An error means that it did not start.
func (s *Shell) Run(ctx context.Context, setup Setup, command Command) (Result, error) {
	request, err := s.request(setup, command)
	if err != nil {
		return Result{}, err
	}
	k, err := s.keepers.take(ctx, setup, command)
	if err != nil {
		return Result{}, err
	}
	request.Plan = k.plan.ForCommand()
	var result Result
	online, err := s.keepers.network.begin(ctx, k, setup, command, &request)
	if err != nil {
		s.keepers.discard(k)
		return Result{}, err
	}
	defer func() { s.endNetworkCall(online, result.Job) }()
	if err := s.runs.Begin(k.Tree.Keeper, k.plan.Reach(s.config.Folder)); err != nil {
		s.keepers.discard(k)
		return Result{}, phrase.Errorf("startNotRecorded", "cannot record the command's start: %w", err)
	}
	defer func() {
		if result.Job == 0 { // a job's run ends with the job
			s.runs.End(k.Tree.Keeper, time.Now())
		}
	}()
	endGitWatch, began := sync.OnceValue(s.git.begin(k.plan.GitDirs(), command.Effects.ChangesGit)), time.Now()
	defer endGitWatch()
	record := keeper.Record{Call: command.Call, Command: firstChars(command.Script, maxShownScript), Started: began, KillGrace: setup.KillGrace}
	if !command.Effects.ChangesGit {
		record.GitDirs = k.plan.GitDirs()
	}
	if err := s.send(k, setup, command, record, request); err != nil {
		s.keepers.discard(k)
		return Result{}, phrase.Errorf("commandNotHanded", "cannot hand the command to its keeper: %w", err)
	}

	how, report := follow(ctx, k.Keeper, command)
	if how == lingering && command.KillLeftovers {
		how = cancelled
	}
	switch how {
	case notStarted:
		s.keepers.discard(k)
		return Result{}, errors.New(report.Problem)
	case cancelled:
		k.Dismiss()
		k.Tree.End(setup.KillGrace, k.Gone)
		report.Exit = k.Dir.Read().ShellExit
	case keeperKilled:
		k.Tree.Sweep()
	}
	result = Result{ExitCode: report.Exit, Duration: time.Since(began)}
	result.warn(s.keepers.warning(k.plan))
	s.keepers.adoptEnvFiles(ctx, setup, command, k.plan)
	var remarks []string
	if how != detached {
		result.Output, remarks = s.excerpt(k.Log, setup, command.SpillPath)
	}
	if how != cancelled {
		remarks = append(remarks, s.hints(k.plan, command, result)...)
		remarks = append(remarks, s.keepers.network.hints(ctx, online, result)...)
	}
	for _, remark := range remarks {
		result.remark("%s", remark)
	}
	if report.Problem != "" {
		result.remark("some output was lost: %s", report.Problem)
	}
	s.releaseOrStartJob(k, how, command, &result)
	result.warn(endGitWatch()...)
	if result.Job != 0 && (command.Effects.WritesEnvFile || k.plan.SharesOwnEnv()) {
		result.warn(phrase.New("jobSharesEnv", "job %d can read a .env, and so any key that you add to that file; end the job before you add one", result.Job))
	}
	if how == detached { // it had yet to do anything
		time.AfterFunc(jobSetupTime, func() { s.keepers.adoptEnvFiles(context.Background(), setup, command, k.plan) })
	}
	if command.Terminal && result.Job != 0 {
		s.describeStart(ctx, setup, command, &result)
	}
	return result, nil
}

func (s *Shell) send(k *lease, setup Setup, command Command, record keeper.Record, request keeper.Request) error {
	if command.Terminal {
		if err := s.addTerminal(k, setup, command, &record, &request); err != nil {
			return err
		}
	}
	return k.Send(record, request)
}

func (s *Shell) request(setup Setup, command Command) (keeper.Request, error) {
	switch {
	case len(command.Script) > maxScriptBytes:
		return keeper.Request{}, phrase.Errorf("commandTooLong", "the command is longer than %d MiB; send it in pieces", maxScriptBytes>>20)
	case strings.Contains(command.Script, "\x00"):
		return keeper.Request{}, phrase.Errorf("commandHoldsNul", `the command holds a NUL byte, which bash cannot read; write one with printf '\0'`)
	}
	path, err := s.config.searchPath(setup.Env, command.Effects.Searches)
	policy, env := s.config.policy(setup, command), setup.Env
	if !command.Unsandboxed {
		env = policy.Variables()
	}
	return keeper.Request{
		Bash: cmp.Or(policy.Program("bash"), "/bin/bash"), Script: command.Script, Dir: s.config.Folder,
		Env: s.config.environment(env, command.Call, path), Secrets: setup.Secrets, Background: command.Background,
	}, err
}

// outcome is why a call is over.
type outcome int

const (
	finished  outcome = iota
	lingering         // the shell has exited, but some of its children still run
	detached          // it was asked to run in the background
	timedOut
	movedByUser // to the background
	cancelled
	notStarted
	keeperKilled
)

// follow waits for the call's end, and meanwhile passes on the latest output.
func follow(ctx context.Context, k *keeper.Keeper, command Command) (outcome, keeper.Report) {
	var timeout <-chan time.Time
	var detach <-chan struct{} // like the timeout, it counts only once the command has started
	tick := time.NewTicker(tailInterval)
	defer tick.Stop()
	for shown := int64(0); ; {
		select {
		case report, alive := <-k.Reports:
			switch {
			case !alive:
				return keeperKilled, report
			case report.Lingering:
				return lingering, report
			case report.Exit != nil:
				return finished, report
			case report.PID == 0:
				return notStarted, report
			case command.Background || command.Terminal:
				return detached, report
			case command.Timeout > 0:
				timeout = time.After(command.Timeout)
			}
			detach = command.Detach
		case <-detach:
			return movedByUser, keeper.Report{}
		case <-timeout:
			return timedOut, keeper.Report{}
		case <-ctx.Done():
			return cancelled, keeper.Report{}
		case <-tick.C:
			if length := joblog.Length(k.Log); length != shown && command.Tail != nil {
				command.Tail(joblog.Read(k.Log, -tailBytes, tailBytes, false).Text)
				shown = length
			}
		}
	}
}

// releaseOrStartJob frees the keeper, or leaves it with the job that its command has become.
func (s *Shell) releaseOrStartJob(k *lease, how outcome, command Command, result *Result) {
	switch how {
	case finished:
		s.keepers.giveBack(k)
		return
	case keeperKilled:
		result.remark("the command's parent process was killed, so the command was ended and its exit status is unknown")
		fallthrough
	case cancelled:
		s.keepers.discard(k)
		return
	}
	id, err := s.startJob(k.Keeper, how == lingering)
	if err != nil {
		k.Tree.End(0, k.Gone)
		s.keepers.discard(k)
		result.remark("it was killed, because it could not be kept as a job: %v", err)
		return
	}
	k.mounts.Close() // a job's keeper is never used again
	result.Job = id
	if command.Terminal {
		return
	}
	became := map[outcome]string{
		lingering: "what it left running is", detached: "started as",
		timedOut:    fmt.Sprintf("still running after %v, so it goes on as", command.Timeout),
		movedByUser: "the user did not want to wait for it, so it goes on as",
	}[how]
	result.remark("%s job %d: `job logs %[2]d`, `job wait %[2]d`, `job kill %[2]d`", became, id)
}

// remark adds a line of our own to the output.
func (r *Result) remark(format string, args ...any) {
	if r.Output != "" && !strings.HasSuffix(r.Output, "\n") {
		r.Output += "\n"
	}
	r.Output += "[" + fmt.Sprintf(format, args...) + "]\n"
}
