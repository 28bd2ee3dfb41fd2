package scheduler

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"simplecode/ipc"
)

const idleExit = 10 * time.Minute

// bench is a scheduler whose turns last until the test ends them.
type bench struct {
	*Scheduler
	t               *testing.T
	turns           chan started
	endTurn         chan struct{}
	stop            context.CancelFunc
	exited          chan struct{}
	busy, gone      atomic.Bool
	trims, releases atomic.Int32
}

type started struct {
	ctx     context.Context
	prompt  ipc.Prompt
	resumed bool
}

func openBench(t *testing.T, dir string) *bench {
	b := &bench{t: t, turns: make(chan started, maxPrompts), endTurn: make(chan struct{}), exited: make(chan struct{})}
	number := 0
	var err error
	b.Scheduler, err = Open(dir, Hooks{
		RunTurn: func(ctx context.Context, prompt ipc.Prompt, resumed bool, stored func() error) ipc.TurnResult {
			if stored() != nil {
				return ipc.TurnResult{}
			}
			number++
			b.turns <- started{ctx, prompt, resumed}
			select {
			case <-b.endTurn:
				return ipc.TurnResult{Turn: number, End: ipc.TurnEnd{Outcome: ipc.OutcomeDone}}
			case <-ctx.Done():
				return ipc.TurnResult{Turn: number, End: ipc.TurnEnd{Outcome: ipc.OutcomeCancelled}}
			}
		},
		Busy: b.busy.Load, Gone: b.gone.Load, Changed: func() {},
		Trim: func() { b.trims.Add(1) }, Release: func() { b.releases.Add(1) },
	})
	if err != nil {
		t.Fatal(err)
	}
	b.SetIdleExit(idleExit)
	return b
}

func (b *bench) start() *bench {
	var ctx context.Context
	ctx, b.stop = context.WithCancel(b.t.Context())
	go func() {
		defer close(b.exited)
		b.Run(ctx)
	}()
	b.t.Cleanup(func() { <-b.exited })
	return b
}

func run(t *testing.T, test func(t *testing.T, b *bench)) {
	synctest.Test(t, func(t *testing.T) { test(t, openBench(t, t.TempDir()).start()) })
}

func prompt(id string, mode ipc.Mode) ipc.Prompt {
	return ipc.Prompt{ID: id, Text: "do " + id, Mode: mode, Env: []string{"KEY=secret-of-" + id}}
}

func (b *bench) submit(id string, mode ipc.Mode) {
	b.t.Helper()
	if err := b.Submit(prompt(id, mode)); err != nil {
		b.t.Fatal(err)
	}
	synctest.Wait()
}

// expectTurn checks which turn has started since the last check; "" is none.
func (b *bench) expectTurn(id string) (turn started) {
	b.t.Helper()
	synctest.Wait()
	if len(b.turns) > 0 {
		turn = <-b.turns
	}
	if turn.prompt.ID != id {
		b.t.Fatalf("the turn of %q started, want %q", turn.prompt.ID, id)
	}
	return turn
}

func (b *bench) expectExited(want bool) {
	b.t.Helper()
	synctest.Wait()
	exited := false
	select {
	case <-b.exited:
		exited = true
	default:
	}
	if exited != want {
		b.t.Fatalf("exited: %v", exited)
	}
}

func (b *bench) expectResult(id string, turn int, outcome ipc.Outcome) {
	b.t.Helper()
	if result, _, err := b.Await(b.t.Context(), id); err != nil || result.Turn != turn || result.End.Outcome != outcome {
		b.t.Errorf("%s: %+v, %v", id, result, err)
	}
}

func ids(prompts []ipc.Prompt) (ids []string) {
	for _, p := range prompts {
		ids = append(ids, p.ID)
	}
	return ids
}

func TestAMessageSteersAnyTurnButAOneShot(t *testing.T) {
	for mode, steered := range map[ipc.Mode][]string{ipc.ModeInteractive: {"typed"}, ipc.ModeDetached: {"typed"}, ipc.ModeOneShot: nil} {
		run(t, func(t *testing.T, b *bench) {
			b.submit("first", mode)
			b.submit("detached", ipc.ModeDetached)
			b.submit("typed", ipc.ModeInteractive)
			b.expectTurn("first")
			if got := ids(b.TakeSteering()); !slices.Equal(got, steered) {
				t.Errorf("%s took %q", mode, got)
			}
			b.endTurn <- struct{}{}
			b.expectTurn("detached")
			b.endTurn <- struct{}{}
			if steered != nil {
				b.expectTurn("")
				b.expectResult("typed", 1, ipc.OutcomeDone)
			} else if turn := b.expectTurn("typed"); turn.prompt.Env[0] != "KEY=secret-of-typed" {
				t.Error(turn.prompt.Env)
			}
		})
	}
}

func TestAPromptIsNeitherStoredNorAcknowledgedBeforeItsSync(t *testing.T) {
	for _, fault := range []error{nil, errors.New("input/output error")} {
		run(t, func(t *testing.T, b *bench) {
			outcome := make(chan struct{})
			b.queue.disk.sync = func(*os.File) error { <-outcome; return fault }
			acknowledged := make(chan error, 2)
			for range 2 { // a client sends it again after a lost link
				go func() { acknowledged <- b.Submit(prompt("a", ipc.ModeInteractive)) }()
				b.expectTurn("")
			}
			if len(acknowledged) > 0 {
				t.Fatal("acknowledged early")
			}
			close(outcome)
			for range 2 {
				if err := <-acknowledged; !errors.Is(err, fault) {
					t.Fatal(err)
				}
			}
			if fault != nil {
				b.expectTurn("")
				if files, _ := filepath.Glob(filepath.Join(b.queue.disk.dir, "*.json")); len(files) > 0 {
					t.Errorf("a refused prompt would run after a restart: %q", files)
				}
				b.queue.disk.sync = (*os.File).Sync
				b.submit("a", ipc.ModeInteractive)
			}
			b.expectTurn("a")
			b.endTurn <- struct{}{}
			b.expectTurn("")
		})
	}
}

func TestPromptsOutliveAWorkerOnceAndWithoutTheirKeys(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, copied := t.TempDir(), t.TempDir()
		old := openBench(t, dir).start()
		old.submit("done", ipc.ModeDetached)
		old.endTurn <- struct{}{}
		for _, id := range []string{"running", "waiting", "waiting"} {
			old.submit(id, ipc.ModeDetached)
		}
		old.submit("steered", ipc.ModeInteractive)
		old.TakeSteering()
		torn := os.WriteFile(filepath.Join(copied, "0000000009.json"), []byte(`{"id":"to`), 0o600)
		if err := errors.Join(torn, os.CopyFS(copied, os.DirFS(dir))); err != nil { // as a crash leaves it
			t.Fatal(err)
		}
		files, _ := filepath.Glob(filepath.Join(copied, "*"))
		for _, file := range files {
			if text, _ := os.ReadFile(file); strings.Contains(string(text), "secret") {
				t.Errorf("%s holds the environment", file)
			}
		}

		b := openBench(t, copied)
		if crashed := b.FindCrashed(func(id string) bool { return id == "running" || id == "steered" }); crashed.Prompt.ID != "running" {
			t.Fatalf("%+v", crashed)
		}
		b.start().submit("done", ipc.ModeDetached)
		b.expectTurn("")
		if result, whole, _ := b.Await(t.Context(), "done"); result.Turn != 1 || whole || len(b.State().Waiting) != 1 {
			t.Fatalf("%+v; %+v", result, b.State())
		}
		b.Restore(func(id string, _ bool) []string { return old.Escrow()[id] })
		if turn := b.expectTurn("running"); !turn.resumed || turn.prompt.Env[0] != "KEY=secret-of-running" {
			t.Errorf("%+v", turn)
		}
		b.endTurn <- struct{}{}
		b.expectResult("steered", 1, ipc.OutcomeDone)
		if b.expectTurn("waiting").resumed {
			t.Error("it had not begun")
		}
	})
}

func TestTheQueueHasALimit(t *testing.T) {
	b := openBench(t, t.TempDir())
	b.queue.disk.sync = func(*os.File) error { return nil }
	for i := range maxPrompts + 1 {
		if err := b.Submit(prompt(fmt.Sprint(i), ipc.ModeDetached)); (ipc.CodeOf(err) == ipc.CodeBusy) != (i == maxPrompts) {
			t.Fatal(i, err)
		}
	}
}

func TestCancelReachesOnlyItsOwnTurnAndGivesTheCause(t *testing.T) {
	run(t, func(t *testing.T, b *bench) {
		b.submit("a", ipc.ModeOneShot)
		b.submit("b", ipc.ModeOneShot)
		turn, cause := b.expectTurn("a"), errors.New("timed out")
		b.Cancel("b", cause)
		b.Cancel("unknown", cause)
		if _, ok := b.Withdraw("a", ipc.TurnEnd{}); ok || turn.ctx.Err() != nil {
			t.Fatal("the running turn was hit")
		}
		b.Withdraw("b", ipc.TurnEnd{Outcome: ipc.OutcomeCancelled})
		b.Cancel("a", cause)
		b.expectResult("a", 1, ipc.OutcomeCancelled)
		b.expectResult("b", 0, ipc.OutcomeCancelled)
		b.expectTurn("")
		if !errors.Is(context.Cause(turn.ctx), cause) {
			t.Error(context.Cause(turn.ctx))
		}
	})
}

func TestAStopRecordsTheQueueAsCancelled(t *testing.T) {
	run(t, func(t *testing.T, b *bench) {
		b.submit("a", ipc.ModeDetached)
		b.submit("b", ipc.ModeDetached)
		b.stop()
		b.expectExited(true)
		b.expectResult("b", 2, ipc.OutcomeCancelled)
		if _, err := b.Admit(); ipc.CodeOf(err) != ipc.CodeLost {
			t.Error(err)
		}
	})
}

func TestAnIdleWorkerTrimsThenReleasesThenEnds(t *testing.T) {
	run(t, func(t *testing.T, b *bench) {
		time.Sleep(idleExit - time.Millisecond)
		b.expectExited(false)
		if b.trims.Load() != 1 || b.releases.Load() != 1 {
			t.Error(b.trims.Load(), b.releases.Load())
		}
		time.Sleep(time.Millisecond)
		b.expectExited(true)
		if _, err := b.Admit(); ipc.CodeOf(err) != ipc.CodeLost {
			t.Error("a worker that has ended took a request")
		}
	})
}

func TestWhatKeepsAWorkerAlive(t *testing.T) {
	holds := map[string]func(*bench) (done func()){
		"request": func(b *bench) func() { done, _ := b.Admit(); return done },
		"viewer":  func(b *bench) func() { return b.AddViewer() },
		"job": func(b *bench) func() {
			b.busy.Store(true)
			return func() { b.busy.Store(false); b.Recheck() }
		},
	}
	events := map[string]struct {
		happen  func(*bench)
		keptBy  []string
		endsNow bool
	}{
		"time passes": {func(*bench) { time.Sleep(24 * time.Hour) }, []string{"request", "viewer", "job"}, false},
		"an upgrade":  {func(b *bench) { time.Sleep(2 * releaseAfter); b.SetOutdated(true) }, []string{"request", "job"}, true},
		"folder gone": {func(b *bench) { b.gone.Store(true); b.Recheck() }, []string{"request"}, true},
	}
	for holder, hold := range holds {
		for name, event := range events {
			t.Run(holder+", "+name, func(t *testing.T) {
				run(t, func(_ *testing.T, b *bench) {
					done := hold(b)
					event.happen(b)
					b.expectExited(!slices.Contains(event.keptBy, holder))
					done()
					b.expectExited(event.endsNow)
					time.Sleep(idleExit)
					b.expectExited(true)
				})
			})
		}
	}
}

func TestASubAgentsWorkerEndsSoon(t *testing.T) {
	run(t, func(t *testing.T, b *bench) {
		if err := b.Submit(ipc.Prompt{ID: "a", Parents: []string{"/parent"}}); err != nil {
			t.Fatal(err)
		}
		b.endTurn <- struct{}{}
		time.Sleep(subAgentIdleExit)
		b.expectExited(true)
	})
}

func TestWorkBetweenTurnsNeverOverlapsOne(t *testing.T) {
	run(t, func(t *testing.T, b *bench) {
		finish := make(chan struct{})
		go func() { _ = b.BetweenTurns(func() error { <-finish; return nil }) }()
		synctest.Wait()
		b.submit("a", ipc.ModeInteractive)
		b.expectTurn("")
		close(finish)
		b.expectTurn("a")
		if err := b.BetweenTurns(func() error { return nil }); !errors.Is(err, ErrTurnRuns) {
			t.Error(err)
		}
		b.endTurn <- struct{}{}
		b.expectResult("a", 1, ipc.OutcomeDone)
		if err := b.BetweenTurns(func() error { return nil }); err != nil {
			t.Error("a client that has heard of the turn's end was told:", err)
		}
	})
}

func TestAStopLeavesNoPromptForTheNextWorker(t *testing.T) {
	run(t, func(t *testing.T, b *bench) {
		synced := make(chan struct{})
		b.queue.disk.sync = func(*os.File) error { <-synced; return nil }
		acknowledged := make(chan error, 1)
		go func() { acknowledged <- b.Submit(prompt("syncing", ipc.ModeDetached)) }()
		synctest.Wait()
		b.stop()
		synctest.Wait()
		close(synced)
		if err := <-acknowledged; err != nil {
			t.Fatal(err)
		}
		b.expectTurn("syncing")
		b.expectResult("syncing", 1, ipc.OutcomeCancelled)
		b.expectExited(true)
		if err := b.Submit(prompt("late", ipc.ModeDetached)); ipc.CodeOf(err) != ipc.CodeLost {
			t.Errorf("a stopped worker answered a prompt with %v", err)
		}
	})
}

func TestATurnWhosePromptFailsToSyncCanStillBeStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, fault := openBench(t, t.TempDir()), errors.New("input/output error")
		b.queue.disk.sync = func(*os.File) error { return fault }
		b.hooks.RunTurn = func(ctx context.Context, _ ipc.Prompt, _ bool, _ func() error) ipc.TurnResult {
			<-ctx.Done() // the model is still answering
			return ipc.TurnResult{Turn: 1}
		}
		b.start()
		if err := b.Submit(prompt("a", ipc.ModeOneShot)); !errors.Is(err, fault) || !b.State().Active {
			t.Fatalf("%v, %+v", err, b.State())
		}
		b.Cancel("a", nil)
		synctest.Wait()
		if _, _, err := b.Await(t.Context(), "a"); b.State().Active || ipc.CodeOf(err) != ipc.CodeNotFound {
			t.Errorf("%v, %+v", err, b.State())
		}
	})
}
