package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"simplecode/cmd/internal/harness"
	"simplecode/ipc"
	"simplecode/supervisor"
)

func TestAFirstTaskShowsTheSameEventsAsALaterOneAndRunsOnce(t *testing.T) {
	w := world(t)
	var runs [2][]string
	for i := range runs {
		result := w.Run("--json", "run: echo . >> ran\nsay: done")
		expect(t, result, 0, `"answer":"done"`)
		for line := range strings.Lines(result.Stdout) {
			var event ipc.Event
			if w.Must(json.Unmarshal([]byte(line), &event)); event.Item != nil && event.Item.Kind != ipc.ItemNotice {
				runs[i] = append(runs[i], fmt.Sprint(event.Item.Kind, event.Item.Open))
			}
		}
	}
	if !slices.Equal(runs[0], runs[1]) || w.Read("ran") != ".\n.\n" || len(journal(t, w.Folder)) != 2 {
		t.Errorf("events %q; the command wrote %q", runs, w.Read("ran"))
	}
	expect(t, w.Run("stop", "--all"), 0)
	if result := w.Run("say: again"); result.Code != 0 || strings.Contains(result.Stderr, "turn ahead") {
		t.Errorf("%+v", result)
	}
}

func TestAFirstDetachedTaskLeavesASupervisorWithItsKeys(t *testing.T) {
	w := world(t)
	expect(t, w.Run("-d", "run: touch started; until [ -e open ]; do sleep 0.01; done\nrun: touch finished"), 0)
	awaitFile(w, "started")
	w.Signal(w.Status(w.Folder).PID, os.Kill)
	w.Write("open", "")
	awaitFile(w, "finished")
}

func TestWrongSettingsFailAPlainTaskAsAnyOther(t *testing.T) {
	w := world(t)
	w.Write(filepath.Join(w.Home, "settings.json"), `{"provider": 3`)
	plain, other := w.Run("say: hi"), w.Run("-t", "60", "say: hi")
	if expect(t, plain, 2, "settings.json"); plain != other {
		t.Errorf("%+v, but %+v", plain, other)
	}
}

func TestKillingTheWorkersByNameSparesTheSupervisor(t *testing.T) {
	needsProc(t)
	w := world(t)
	expect(t, w.Run("say: hi"), 0)
	process, _ := supervisor.Running(w.Paths)
	if name := w.Read(fmt.Sprintf("/proc/%d/comm", process.PID)); name != "sc\n" || w.Processes()[process.PID] != w.Bin+"/sc supervisor" {
		t.Errorf("it is %q, among %v", name, w.Processes())
	}
}

func TestAnOlderClientStartsTheSupervisorThroughSc(t *testing.T) {
	w := world(t)
	expect(t, w.Run("supervisor"), 2, "started for you")
	w.Must(w.Paths.MakeRun())
	lock, err := ipc.TryLock(w.Paths.SupervisorLock())
	w.Must(err)
	started, err := ipc.Daemon{Program: w.Bin + "/sc", Args: []string{"supervisor"}, Socket: w.Paths.SupervisorSocket(), Lock: lock, Log: w.Paths.SupervisorLog()}.Start(w.Paths)
	w.Must(err)
	w.Must(lock.Close())
	go started.Wait() //nolint:errcheck // the world stops it
	expect(t, w.Run("say: hi"), 0, "hi")
	if process, _ := supervisor.Running(w.Paths); process.PID != started.Process.Pid {
		t.Errorf("the supervisor is %d, not %d", process.PID, started.Process.Pid)
	}
}

func TestScNamesAProgramThatIsMissing(t *testing.T) {
	harness.Long(t)
	for program, args := range map[string][]string{"sc-tool": {"ps"}, "sc-worker": {"say: hi"}} {
		w := harness.New(t, nil)
		install(w)
		path := filepath.Join(w.Bin, program)
		w.Must(os.Rename(path, path+".away"))
		expect(t, w.Run(args...), 1, path, "side by side")
		w.Must(os.Rename(path+".away", path))
	}
}

func TestAFirstTaskIsCancelledIfTheSupervisorCannotStart(t *testing.T) {
	w := world(t)
	w.Must(os.Mkdir(w.Paths.SupervisorLog(), 0o700))
	expect(t, w.Run("-q", "run: sleep 300"), 1, "cannot start the supervisor")
	w.Must(os.Remove(w.Paths.SupervisorLog()))
	expect(t, w.Run("say: the folder is free"), 0, "the folder is free")
}
