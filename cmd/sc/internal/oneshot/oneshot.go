// Package oneshot is `sc "task"`: it sends one prompt, shows its progress, and prints the answer.
package oneshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"simplecode/cmd/sc/internal/display"
	"simplecode/cmd/sc/internal/loss"
	"simplecode/internal/places"
	"simplecode/ipc"
)

// ErrInterrupted means that the turn was cancelled, here or from another client.
var ErrInterrupted = errors.New("interrupted")

// ErrRefused means that a turn run with --fail-on-refusal was refused something.
var ErrRefused = errors.New("the turn was refused")

// timeoutError means that the time given with -t ran out.
type timeoutError struct{ limit time.Duration }

func (e timeoutError) Error() string {
	return fmt.Sprintf("timed out after %v, and the turn was cancelled; give -t more, or use -d", e.limit)
}

// cancelGrace is how long sc waits for a cancelled turn to end.
const cancelGrace = 5 * time.Second

// Task is the command line.
type Task struct {
	Folder, Text        string
	Model, Effort       string
	Timeout             time.Duration  // 0 is none
	MaxCost             float64        // in dollars; 0 is the settings' budget.turn
	Permission          ipc.Permission // empty is the folder's
	Allow               []string       // rules for this run, each as LIST=ENTRY
	Quiet, JSON, Detach bool
	Aside               bool
	FailOnRefusal       bool
	Wake                bool
	Until               string // a command that must pass
	Rounds              int    // 0 is the default
}

// Run runs the task with the process's own stdin, stdout and stderr.
func Run(ctx context.Context, paths ipc.Paths, task Task) error {
	defer loss.Report(paths, task.Folder)
	started := time.Now()
	ctx, stop := interruptible(ctx, task.Timeout)
	defer stop()
	prompt := ipc.Prompt{Folder: task.Folder, ID: ipc.NewID(), Mode: ipc.ModeOneShot, Model: task.Model, Effort: task.Effort, Env: os.Environ(), ClientPID: os.Getpid()}
	prompt.MaxCost, prompt.Permission, prompt.Allow = task.MaxCost, task.Permission, task.Allow
	prompt.Wake, prompt.Until, prompt.Rounds = task.Wake, task.Until, task.Rounds
	if err := fillPrompt(ctx, &prompt, task.Text); err != nil {
		return err
	}
	if task.Aside {
		prompt.Mode = ipc.ModeAside
	}
	out := newOutput(task, prompt.ID)
	var result ipc.TurnResult
	var err error
	switch {
	case ipc.InsideAgent():
		result, err = runSubAgent(ctx, prompt, task, started)
	case task.Detach:
		return detach(ctx, paths, prompt, out)
	default:
		result, err = submitAndWait(ctx, paths, prompt, out)
	}
	out.finish(result)
	switch end := result.End; {
	case end.Outcome == ipc.OutcomeDone && task.Until != "" && end.Checks == 0:
		return errors.New("the folder's worker is from an older version, and has not run the command of --until; run `sc stop` and try again")
	case end.Outcome == ipc.OutcomeDone:
		return cmp.Or(printAnswer(result.Answer, task.JSON), task.checkRefusals(result.Refusals))
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return err
	case end.Outcome == ipc.OutcomeCancelled:
		return fmt.Errorf("%w by another client, or by `sc stop`", ErrInterrupted)
	case end.Settings != nil:
		return ipc.Errorf(ipc.CodeSettings, "%s", end.Error)
	default:
		return errors.New(end.Error)
	}
}

func (t Task) checkRefusals(refusals []ipc.Refusal) error {
	if !t.FailOnRefusal || len(refusals) == 0 {
		return nil
	}
	return fmt.Errorf("%w %s, and --fail-on-refusal is set", ErrRefused, display.Count(len(refusals), "command"))
}

// interruptible returns a context that ends at the timeout or at the first signal.
// A second signal ends the process. SIGHUP is not caught, so closing the terminal does not cancel the turn.
func interruptible(ctx context.Context, timeout time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	var expired <-chan time.Time
	if timeout > 0 {
		expired = time.After(timeout)
	}
	go func() {
		defer signal.Stop(signals)
		select {
		case <-signals:
			cancel(ErrInterrupted)
		case <-expired:
			cancel(timeoutError{timeout})
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

func submitAndWait(ctx context.Context, paths ipc.Paths, prompt ipc.Prompt, out *output) (ipc.TurnResult, error) {
	session := ipc.NewSession(paths, ipc.SessionHandlers{Event: out.event, Link: out.link})
	defer session.Close()
	session.WarnIfFrozen(prompt.Folder, display.Warn)
	history := 0
	if out.needsEvents() {
		history = 1
	}
	session.HeadStart(prompt, history)
	if history > 0 {
		if err := session.Show(ctx, prompt.Folder, history); err != nil {
			return ipc.TurnResult{}, err
		}
	}
	// An interrupt cancels the turn but not these requests, so that sc exits only after the turn's command has ended.
	requests, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(cancelGrace, giveUp) })()
	if _, err := ipc.Submit.Call(requests, session, prompt); err != nil {
		return ipc.TurnResult{}, err
	}
	defer context.AfterFunc(ctx, func() {
		_, _ = ipc.CancelTurn.Call(requests, session, cancelParams(prompt, context.Cause(ctx))) // if this fails, so does AwaitTurn
	})()
	result, err := ipc.AwaitTurn.Call(requests, session, ipc.AwaitParams{Folder: prompt.Folder, ID: prompt.ID, Env: prompt.Env})
	out.drain(requests, result.Seq)
	return result, err
}

// cancelParams tells the worker when the cause is a timeout, so that the turn is not stored as interrupted by the user.
func cancelParams(prompt ipc.Prompt, cause error) ipc.PromptParams {
	params := ipc.PromptParams{Folder: prompt.Folder, ID: prompt.ID}
	if timeout, ok := errors.AsType[timeoutError](cause); ok {
		params.TimeoutMs = max(1, timeout.limit.Milliseconds())
	}
	return params
}

func detach(ctx context.Context, paths ipc.Paths, prompt ipc.Prompt, out *output) error {
	session := ipc.NewSession(paths, ipc.SessionHandlers{})
	defer session.Close()
	session.WarnIfFrozen(prompt.Folder, display.Warn)
	if prompt.Mode == ipc.ModeAside {
		prompt.ClientPID = 0 // so that other clients show it
	} else {
		prompt.Mode = ipc.ModeDetached
	}
	session.HeadStart(prompt, 0)
	if _, err := ipc.Submit.Call(ctx, session, prompt); err != nil {
		return err
	}
	out.detached(prompt)
	return nil
}

// runSubAgent serves sc in an agent's bash. The agent's own worker forwards the prompt to the subfolder.
func runSubAgent(ctx context.Context, prompt ipc.Prompt, options Task, started time.Time) (result ipc.TurnResult, err error) {
	const redialFor, redialPause = 10 * time.Second, 100 * time.Millisecond
	if options.Detach || len(prompt.Images) > 0 {
		return result, ipc.Errorf(ipc.CodeUsage, `a sub-agent takes one task, as text; to go on meanwhile, use: sc "task" > result.md &`)
	}
	if len(prompt.Allow) > 0 {
		return result, ipc.Errorf(ipc.CodeDenied, "an agent's own commands may not use --allow; a sub-agent has its parent's rules, so tell the user what it needs")
	}
	task := ipc.SubAgentTask{ID: prompt.ID, Folder: prompt.Folder, Text: prompt.Text, Model: prompt.Model, Effort: prompt.Effort, MaxCost: prompt.MaxCost, Permission: prompt.Permission}
	task.Until, task.Rounds = prompt.Until, prompt.Rounds
	if own := os.Getenv(ipc.EnvFolder); options.Aside && places.Contains(own, task.Folder) {
		task.Folder = own // a worker of an older release then refuses the task, instead of letting it write
	}
	task.Aside = options.Aside
	if options.Timeout > 0 {
		task.Deadline, task.TimeoutMs = started.Add(options.Timeout), max(1, options.Timeout.Milliseconds())
	}
	for lostAt := time.Now(); ; time.Sleep(redialPause) {
		var conn *ipc.Conn
		conn, err = ipc.DialWorker(ctx)
		if err == nil {
			result, err = ipc.RunSubAgent.Call(ctx, conn, task)
			conn.Close()
			lostAt = time.Now()
		}
		// The sub-agent survives a crash of its parent's worker. The new worker finds it by the task's id.
		if code := ipc.CodeOf(err); err == nil || code != 0 && code != ipc.CodeLost || ctx.Err() != nil || time.Since(lostAt) > redialFor {
			return result, err
		}
	}
}

func printAnswer(answer string, alreadyInJSON bool) error {
	if display.IsTerminal(os.Stdout) {
		answer = display.Clean(answer)
	}
	if alreadyInJSON || answer == "" {
		return nil
	}
	_, err := fmt.Println(strings.TrimSuffix(answer, "\n"))
	return err
}
