package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"simplecode/cmd/internal/harness"
	"simplecode/ipc"
	"simplecode/supervisor"
)

func supervisorOf(w *harness.World) ipc.Process {
	process, _ := supervisor.Running(w.Paths)
	return process
}

func TestAKilledWorkersTurnAndJobsGoOn(t *testing.T) {
	w := world(t)
	other := w.NewFolder("other")
	expect(t, w.In(other, "hi"), 0)
	bystander := w.Status(other)
	c := show(t, w, w.Folder)
	wait := w.Start(w.Command("run: echo once >> count; " + gate + "; echo survived; exit 7\nrun: touch open; job wait 1; job logs 1; cat count"))
	awaitFile(w, "started")
	w.Signal(w.Status(w.Folder).PID, syscall.SIGKILL)

	expect(t, wait(), 0, "survived\nonce\n")
	contains(t, string(lastRequest(w).Body), "do not repeat it", "The worker crashed during this turn")
	c.await("the client to catch up", ended)
	if jobs := jobsOf(w); w.Read("count") != "once\n" || len(jobs) != 1 || jobs[0].ExitCode == nil || *jobs[0].ExitCode != 7 {
		t.Errorf("count %q, jobs %+v", w.Read("count"), jobs)
	}
	if w.Status(w.Folder).Restarts != 1 || w.Status(other).PID != bystander.PID {
		t.Error(w.Run("ps").Stdout)
	}
}

func TestAKilledSupervisorsWorkersAreAdopted(t *testing.T) {
	w := world(t)
	expect(t, w.Run("-d", "run: "+gate+"\nrun: touch finished"), 0, "sc attach")
	awaitFile(w, "started")
	worker, first := w.Status(w.Folder).PID, supervisorOf(w)
	w.Signal(first.PID, syscall.SIGKILL)
	w.Write("open", "")
	awaitFile(w, "finished")
	if w.Status(w.Folder).PID != worker {
		t.Error("sc ps lost the worker")
	}
	expect(t, w.Run("hi"), 0)
	if w.Status(w.Folder).PID != worker || supervisorOf(w) == first {
		t.Error(w.Run("ps").Stdout)
	}
}

func TestASubAgentStartsASupervisorIfThereIsNone(t *testing.T) {
	w := world(t)
	w.Write("sub/keep", "")
	expect(t, w.Run("-d", "run: "+gate+"\nrun: sc -C sub 'say: from below' > result; touch finished"), 0)
	awaitFile(w, "started")
	w.Signal(supervisorOf(w).PID, syscall.SIGKILL)
	w.Write("open", "")
	awaitFile(w, "finished")
	contains(t, w.Read("result"), "from below")
	expect(t, w.Run("hi"), 0)
}

func TestAfterBothDaemonsCrashPromptsResumeWithTheNextClientsKeys(t *testing.T) {
	w := world(t)
	expect(t, w.Run("-d", "run: "+gate+"\nrun: touch open finished"), 0)
	awaitFile(w, "started")
	worker := w.Status(w.Folder).PID
	w.Signal(supervisorOf(w).PID, syscall.SIGKILL)
	w.Signal(worker, syscall.SIGKILL)
	expect(t, w.Run("run: ls"), 0, "finished")
}

func TestAFrozenWorkerHoldsUpNobodyElse(t *testing.T) {
	w := world(t)
	expect(t, w.Run("hi"), 0)
	w.Signal(w.Status(w.Folder).PID, syscall.SIGSTOP)
	awaitState(w, w.Folder, ipc.StateUnresponsive)
	expect(t, w.In(w.NewFolder("other"), "say: unaffected"), 0, "unaffected")
	expect(t, w.Run("doctor"), 1, "unresponsive")
	expect(t, w.Run("stop"), 0)
	expect(t, w.Run("hi"), 0)
}

// install gives a world programs of its own, to break or to upgrade.
func install(w *harness.World) {
	own := filepath.Join(w.Root, "bin")
	w.Must(exec.Command("cp", "-R", w.Bin, own).Run())
	w.Bin = own
}

func TestACrashLoopEndsInAFailedState(t *testing.T) {
	w := harness.New(t, nil) // not parallel: a fork in another test could keep the new program open for writing, and then it cannot be run
	install(w)
	worker := filepath.Join(w.Bin, "sc-worker")
	w.Must(os.Rename(worker, worker+".sound"))
	script := fmt.Sprintf("#!/bin/sh\n[ $1 = supervisor ] && exec %s.sound supervisor\necho 'fatal error: out of luck' >&2\nexit 2\n", worker)
	w.Must(os.WriteFile(worker, []byte(script), 0o755))
	expect(t, w.Run("hi"), 1, "died 6 times", "out of luck")
	expect(t, w.Run("ps"), 0, "failed", "out of luck")
}

func TestATurnThatKeepsKillingItsWorkerIsGivenUp(t *testing.T) {
	w := world(t)
	w.Set("notify.afterMs", 0)
	w.Set("notify.command", "cat > "+filepath.Join(w.Root, "event"))
	wait := w.Start(w.Command("-q", strings.Repeat("run: echo . >> steps; sleep 300\n", 10)))
	for step := 1; step <= 4; step++ {
		w.Eventually("the next step", func() bool { return strings.Count(w.Read("steps"), ".") == step })
		w.Signal(awaitState(w, w.Folder, ipc.StateRunning).PID, syscall.SIGKILL)
	}
	expect(t, wait(), 1, "died 4 times")
	w.Eventually("the user to be told", func() bool { return strings.Contains(w.Read(filepath.Join(w.Root, "event")), "died 4 times") })
}

func TestAnUpgradeReplacesIdleDaemonsAndWaitsForBusyOnes(t *testing.T) {
	w := world(t)
	install(w)
	idle := w.NewFolder("idle")
	expect(t, w.In(idle, "hi"), 0)
	wait := w.Start(w.Command("run: " + gate + "\nsay: undisturbed"))
	awaitFile(w, "started")
	oldIdle, oldBusy, oldSupervisor := w.Status(idle).PID, w.Status(w.Folder).PID, supervisorOf(w)

	later := time.Now().Add(time.Second)
	w.Must(os.Chtimes(filepath.Join(w.Bin, "sc-worker"), later, later))
	expect(t, w.In(idle, "hi"), 0)
	if w.Status(idle).PID == oldIdle || supervisorOf(w) == oldSupervisor || w.Status(w.Folder).PID != oldBusy {
		t.Error(w.Run("ps").Stdout)
	}
	w.Write("open", "")
	expect(t, wait(), 0, "undisturbed")
	w.Eventually("the busy worker to retire", func() bool { return w.Status(w.Folder).PID != oldBusy })
}

func TestAnUpgradeEndsAnIdleWorkerThatNobodyAsks(t *testing.T) {
	harness.Long(t)
	w := world(t)
	install(w)
	expect(t, w.Run("hi"), 0)
	old, err := ipc.FindProcess(w.Status(w.Folder).PID)
	w.Must(err)

	later := time.Now().Add(time.Second)
	w.Must(os.Chtimes(filepath.Join(w.Bin, "sc-worker"), later, later))
	expect(t, w.Run("socket"), 0)
	// Not through sc ps, whose ping would prompt the worker to look whether it should end.
	w.Eventually("the old worker to end", func() bool { return !old.Alive() })
}

func TestStopEndsTheTurnAndItsJobsAndKeepsTheQueue(t *testing.T) {
	w := world(t)
	wait := w.Start(w.Command("run: setsid sleep 300 &\nrun: " + gate))
	awaitFile(w, "started")
	expect(t, w.Run("-d", "queued behind it"), 0)
	expect(t, w.Run("stop", "--all"), 0)
	expect(t, wait(), 130)
	if left := w.Survivors(); len(left) > 0 {
		t.Errorf("still running: %q", left)
	}
	expect(t, w.Run("memory", "log"), 0, "queued behind it")
}

func TestStaleSocketsAndLocksAreHarmless(t *testing.T) {
	w := world(t)
	w.Must(w.Paths.MakeRun())
	for _, name := range []string{w.Paths.SupervisorSocket(), w.Paths.SupervisorLock(), w.Paths.WorkerSocket(w.Folder), w.Paths.WorkerLock(w.Folder), w.Paths.ToolSocket(w.Folder)} {
		w.Write(name, "left over")
	}
	expect(t, w.Run("run: job list; echo fine"), 0, "fine")
}
