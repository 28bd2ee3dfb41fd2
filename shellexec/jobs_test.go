package shellexec_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"simplecode/ipc"
	"simplecode/shellexec"
	"simplecode/shellexec/internal/joblog"
)

func TestThreeWaysToBecomeAJob(t *testing.T) {
	everywhere(t, func(t *testing.T, m *machine) {
		const script = "echo before; " + gate + "; echo after; exit 5"
		for i, c := range []struct {
			command shellexec.Command
			remark  string
			exit    int
		}{
			{shellexec.Command{Script: script, Background: true}, "started as job 1", -1},
			{shellexec.Command{Script: script, Timeout: time.Millisecond}, "goes on as job 2", -1},
			{shellexec.Command{Script: "(" + script + ") &"}, "left running is job 3", 0},
		} {
			result := m.call(c.command)
			contains(t, result.Output, c.remark)
			equal(t, result.Job, i+1)
			equal(t, status(result.ExitCode), c.exit)
		}
		equal(t, m.ok("echo meanwhile"), "meanwhile\n")
		for _, job := range m.Jobs() {
			if _, err := ipc.FindProcess(job.PID); !job.Running || job.ExitCode != nil || !strings.Contains(job.Command, script) || job.ID < 3 && err != nil {
				t.Errorf("%+v: %v", job, err)
			}
		}
		equal(t, len(m.Unreported()), 0)
		m.write("open", "")
		for id := 1; id <= 3; id++ {
			equal(t, status(m.wait(id).ExitCode), 5)
			equal(t, m.log(id), "before\nafter\n")
		}
		m.MarkReported(2)
		if left := m.Unreported(); len(left) != 2 || left[0].ID != 1 || left[1].ID != 3 {
			t.Errorf("unreported: %+v", left)
		}
	})
}

func TestAKillTakesTheWholeTreeOfOneJob(t *testing.T) {
	everywhere(t, func(t *testing.T, m *machine) {
		m.setup.KillGrace /= 20
		other := m.run("sleep 600 &").Job
		id := m.call(shellexec.Command{Script: family, Background: true}).Job
		processes := m.processes(familySize)
		job, err := m.Kill(t.Context(), id)
		m.must(err)
		equal(t, job.Killed && !job.Running, true)
		allGone(t, processes)
		equal(t, m.Jobs()[other-1].Running, true)
		_, err = m.Kill(t.Context(), 99)
		equal(t, ipc.CodeOf(err), ipc.CodeNotFound)
	})
}

func TestClosingEndsEveryJob(t *testing.T) {
	everywhere(t, func(t *testing.T, m *machine) {
		m.run("sleep 600 & echo $! >> pids; echo $PPID >> pids")
		m.ok("echo $PPID >> pids")
		processes := m.processes(3)
		m.must(m.Close())
		m.eventually("the keeper's end", func() bool { return !processes[1].Alive() })
		allGone(t, processes)
		_, err := m.Run(t.Context(), m.setup, shellexec.Command{Script: "true"})
		contains(t, fmt.Sprint(err), "ending")
	})
}

func TestWaitingAndFollowing(t *testing.T) {
	at(t, func(t *testing.T, m *machine) {
		id := m.call(shellexec.Command{Script: `printf 'one\344\275'; ` + gate + `; printf '\240'`, Background: true}).Job
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		job, err := m.Wait(ctx, id)
		m.must(err)
		equal(t, job.Running, true)
		var text string
		for piece := (ipc.JobLog{}); !piece.Done; text += piece.Text {
			if text == "one" {
				m.write("open", "")
			}
			piece, err = m.Log(t.Context(), ipc.JobLogParams{ID: id, Offset: piece.Next, Follow: true})
			m.must(err)
		}
		equal(t, text, "one你")
	}, none)
}

func TestARunningJobsLogIsCappedAndCurrent(t *testing.T) {
	at(t, func(t *testing.T, m *machine) {
		id := m.call(shellexec.Command{Script: "yes | head -c 100000000; echo latest; " + gate, Background: true}).Job
		m.eventually("the latest line", func() bool {
			piece, err := m.Log(t.Context(), ipc.JobLogParams{ID: id, Offset: -9})
			return err == nil && piece.Text == "y\nlatest\n"
		})
		if size := len(m.read(m.Jobs()[0].Log)); size > joblog.MaxBytes {
			t.Errorf("the log has %d bytes", size)
		}
	}, none)
}

func TestOldJobsAreForgottenButNoNumberIsUsedAgain(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs many jobs")
	}
	at(t, func(t *testing.T, m *machine) {
		var first ipc.Job
		for i := range 23 {
			job := m.wait(m.call(shellexec.Command{Script: "true", Background: true}).Job)
			if m.MarkReported(job.ID); i == 0 {
				first = job
			}
		}
		m.must(m.Close())
		m.open()
		equal(t, len(m.Jobs()), 20)
		equal(t, len(m.Unreported()), 0)
		equal(t, m.exists(first.Log), false)
		equal(t, m.call(shellexec.Command{Script: "true", Background: true}).Job, 24)
	}, none)
}

// beWorker starts three jobs, and then a call that never returns.
func beWorker(root, level string) error {
	m := machineAt(root, level)
	shell, err := shellexec.Open(m.config())
	for _, command := range []shellexec.Command{
		{Script: "echo one; echo $$ >> pids; " + gate + "; echo two; exit 3", Background: true},
		{Script: "echo $$ >> pids; until [ -e early ]; do sleep 0.01; done; echo unseen; exit 4", Background: true},
		{Script: "sleep 600 & echo $! >> pids"},
		{Script: "echo $$ >> pids; " + gate + "; echo orphan; exit 6", Call: "the-call"},
	} {
		if err == nil {
			_, err = shell.Run(context.Background(), m.setup, command)
		}
	}
	return err
}

// crash starts a worker, and kills it once so many processes have given their pids.
func (m *machine) crash(t *testing.T, count int) []ipc.Process {
	worker := exec.Command(m.root+"/bin/helper", "worker", m.root, filepath.Base(t.Name()))
	worker.Stderr = os.Stderr
	m.must(worker.Start())
	defer func() {
		m.must(worker.Process.Kill())
		_ = worker.Wait()
	}()
	return m.processes(count)
}

func TestAKilledWorkersJobsAreAdopted(t *testing.T) {
	everywhere(t, func(t *testing.T, m *machine) {
		processes := m.crash(t, 4)
		byPID := func(process ipc.Process) int {
			for _, job := range m.Jobs() {
				if job.PID == process.PID {
					return job.ID
				}
			}
			return 0
		}
		m.write("early", "")
		m.eventually("an end with no worker", func() bool { return !processes[1].Alive() })
		m.open()
		equal(t, status(m.wait(2).ExitCode), 4)
		equal(t, m.log(2), "unseen\n")

		m.write("open", "")
		equal(t, status(m.wait(1).ExitCode), 3)
		equal(t, m.log(1), "one\ntwo\n")
		orphan, found := m.Orphan("the-call")
		equal(t, found, true)
		equal(t, status(m.wait(orphan.ID).ExitCode), 6)
		equal(t, m.log(orphan.ID), "orphan\n")
		equal(t, len(m.Unreported()), 3)

		_, err := m.Kill(t.Context(), byPID(processes[2]))
		m.must(err)
		allGone(t, processes)
	})
}

func TestReapingEndsTheJobsOfAWorkerThatIsGone(t *testing.T) {
	everywhere(t, func(t *testing.T, m *machine) {
		processes := m.crash(t, 4)
		shellexec.Reap(m.paths, m.folder)
		allGone(t, processes)
	})
}

func TestAStrangerWithAJobsOldPidIsLeftAlone(t *testing.T) {
	at(t, func(t *testing.T, m *machine) {
		stranger := exec.Command("sleep", "600")
		stranger.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		m.must(stranger.Start())
		defer func() { _, _ = stranger.Process.Kill(), stranger.Wait() }()
		now, err := ipc.FindProcess(stranger.Process.Pid)
		m.must(err)
		before, err := json.Marshal(ipc.Process{PID: now.PID, Start: now.Start - 1})
		m.must(err)
		m.write(m.paths.State(m.folder)+"/jobs/7/record.jsonl", fmt.Sprintf(`{"tree":{"leader":%s,"keeper":%[1]s},"pid":%d}`+"\n"+`{"shellEx`, before, now.PID))

		m.open()
		job, err := m.Kill(t.Context(), 7)
		m.must(err)
		equal(t, job.Running || job.Killed || job.ExitCode != nil, false)
		m.must(m.Close())
		equal(t, now.Alive(), true)
	}, none)
}

func TestAJobThatWasHalfPrunedAtACrashIsNotReportedAgain(t *testing.T) {
	at(t, func(t *testing.T, m *machine) {
		job := m.wait(m.call(shellexec.Command{Script: "true", Background: true}).Job)
		m.MarkReported(job.ID)
		m.must(os.Remove(filepath.Join(filepath.Dir(job.Log), "record.jsonl")))
		m.open()
		equal(t, len(m.Unreported()), 0)
		equal(t, m.call(shellexec.Command{Script: "true", Background: true}).Job, job.ID+1)
	}, none)
}
