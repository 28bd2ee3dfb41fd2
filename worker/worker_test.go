package worker

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"simplecode/ipc"
	"simplecode/memory"
	"simplecode/worker/scripted"
	"simplecode/worker/settings"
)

// inProcess is a worker in the test's own process, and a link to it such as the supervisor has.
type inProcess struct {
	*ipc.Conn
	worker  *worker
	folder  string
	reports chan ipc.Report
	ended   chan error
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startInProcess(t *testing.T, respond func(scripted.Request) scripted.Reply) *inProcess {
	model := scripted.Start(respond)
	t.Cleanup(model.Close)
	paths, file := ipc.PathsOf(t.TempDir()), model.Settings(settings.OpenAIChat)
	t.Cleanup(func() { _ = os.RemoveAll(paths.Run) })
	file["bash"] = map[string]any{"sandbox": "none"}
	data, err := json.Marshal(file)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(paths.Home, settings.FileName), data, 0o600))
	folder, err := ipc.ResolveFolder(t.TempDir())
	must(t, err)

	ctx := t.Context()
	p := &inProcess{folder: folder, reports: make(chan ipc.Report, 100), ended: make(chan error, 1)}
	programs := t.TempDir()
	for _, name := range []string{"sc", "sc-worker"} {
		must(t, os.WriteFile(filepath.Join(programs, name), nil, 0o600))
	}
	w, err := open(ctx, paths, folder, ipc.Installation{Dir: programs, Build: 1})
	must(t, err)
	p.worker = w
	listener, err := ipc.Listen(paths.WorkerSocket(folder))
	must(t, err)
	go func() {
		p.ended <- w.serve(ctx, listener, nil)
		close(p.ended)
	}()
	t.Cleanup(func() { <-p.ended })
	var mux ipc.Mux
	ipc.WorkerReport.Handle(&mux, func(_ context.Context, report ipc.Report) { p.reports <- report })
	p.Conn, err = ipc.Dial(ctx, paths.WorkerSocket(folder), ipc.HelloParams{}, &mux)
	must(t, err)
	t.Cleanup(p.Close)
	_, err = ipc.Supervise.Call(ctx, p, ipc.Supervision{Build: 1})
	must(t, err)
	return p
}

func (p *inProcess) submit(t *testing.T, id string) {
	_, err := ipc.Submit.Call(t.Context(), p, ipc.Prompt{Folder: p.folder, ID: id, Text: "hi", Env: []string{"SCRIPTED_KEY=" + scripted.Key}})
	must(t, err)
}

func TestTheSupervisorHoldsAnEnvironmentOnlyWhileItsTurnRuns(t *testing.T) {
	answer := make(chan struct{})
	p := startInProcess(t, func(scripted.Request) scripted.Reply { <-answer; return scripted.Say("hello") })
	p.submit(t, "a")
	var last ipc.Report
	for len(p.reports) > 0 { // all that came before the acknowledgement
		last = <-p.reports
	}
	close(answer)
	if last.Escrow["a"] == nil || last.Status.State != ipc.StateRunning {
		t.Fatalf("%+v", last)
	}
	for last.Status.State != ipc.StateIdle {
		last = <-p.reports
	}
	if len(last.Escrow) > 0 || last.Status.LastOutcome != ipc.OutcomeDone {
		t.Errorf("%+v", last)
	}
}

func TestAnOutdatedWorkerFinishesItsTurnAndThenEnds(t *testing.T) {
	answer := make(chan struct{})
	p := startInProcess(t, func(scripted.Request) scripted.Reply { <-answer; return scripted.Say("hello") })
	p.submit(t, "a")
	_, err := ipc.Supervise.Call(t.Context(), p, ipc.Supervision{Build: 2})
	close(answer)
	must(t, err)
	must(t, <-p.ended)
	stored, _ := os.ReadFile(filepath.Join(p.folder, ".simple-code/memory/turns/000/turn-000001.jsonl"))
	if !bytes.Contains(stored, []byte(`"text":"hello"`)) {
		t.Errorf("the turn holds %s", stored)
	}
}

func TestNothingRunsForAPromptThatCouldNotBeSynced(t *testing.T) {
	p := startInProcess(t, scripted.Obey)
	for i, text := range []string{"run: touch ran", "!touch ran"} {
		prompt := ipc.Prompt{Folder: p.folder, ID: fmt.Sprint("p", i), Text: text, Shell: text[0] == '!', Env: []string{"SCRIPTED_KEY=" + scripted.Key}}
		result := p.worker.agent.Run(t.Context(), prompt, false, func() error { return errors.New("input/output error") })
		messages, err := p.worker.agent.Store.ReadTurn(result.Turn)
		must(t, err)
		if result.End.Error != "input/output error" || slices.ContainsFunc(messages, func(m *memory.Message) bool { return len(m.Calls()) > 0 }) {
			t.Errorf("%s: %+v", text, result)
		}
	}
}
