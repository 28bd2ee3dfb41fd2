package e2e

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"simplecode/cmd/internal/harness"
	"simplecode/ipc"
)

// stored returns the items of one kind that the folder's history holds.
func (c *client) stored(kind ipc.ItemKind) []ipc.Item {
	page, err := ipc.PageHistory.Call(c.t.Context(), c, ipc.PageParams{Folder: c.folder})
	c.w.Must(err)
	return slices.DeleteFunc(page.Items, func(item ipc.Item) bool { return item.Kind != kind })
}

func TestAMessageDuringAOneShotTurnGetsATurnOfItsOwn(t *testing.T) {
	w := world(t)
	c := show(t, w, w.Folder)
	wait := w.Start(w.Command("-q", "run: "+gate+"\nsay: for the file"))
	awaitFile(w, "started")
	id := c.send("run: echo hidden > .hidden; cat .hidden")
	w.Write("open", "")
	if result := wait(); result.Code != 0 || result.Stdout != "for the file\n" || result.Stderr != "" {
		t.Errorf("%+v", result)
	}
	c.answer(ipc.AnswerOnce, "")
	if result := c.result(id); result.Turn != 2 || result.Answer != "hidden\n" {
		t.Errorf("%+v", result)
	}
}

func TestAJobKeepsTheAuthorityOfItsOwnTurn(t *testing.T) {
	for _, crash := range []string{"no crash", "a crash"} {
		t.Run(crash, func(t *testing.T) {
			w := world(t)
			w.Write("sub/keep", "")
			w.Write("job.sh", gate+`; sc -q -C sub 'run: echo WHO=$WHO' > who; echo text | note write plans 2> refusal; touch finished`)
			first := w.Command("--effort", "low", "run: bash job.sh &")
			first.Env = append(first.Env, "WHO=first")
			expect(t, w.Start(first)(), 0)
			if crash == "a crash" {
				worker := w.Status(w.Folder).PID
				w.Signal(worker, syscall.SIGKILL)
				w.AwaitNewWorker(worker)
			}
			// An attended turn runs while the job asks.
			w.Env = append(w.Env, "WHO=second")
			c := show(t, w, w.Folder)
			c.result(c.send("run: touch open; until [ -e finished ]; do sleep 0.02; done"))
			contains(t, w.Read("who"), "WHO=first")
			contains(t, w.Read("refusal"), "nobody is here")
			for _, request := range w.Model.Requests() {
				if strings.Contains(request.System, w.Folder+"/sub") && request.Effort != "low" {
					t.Errorf("the sub-agent's effort is %q", request.Effort)
				}
			}
		})
	}
}

func TestAJobOfAnAttendedTurnRaisesACardAfterAOneShot(t *testing.T) {
	w := world(t)
	w.Write("job.sh", gate+"; echo text | note write plans; touch finished")
	c := show(t, w, w.Folder)
	c.result(c.send("run: bash job.sh &"))
	expect(t, w.Run("hi"), 0)
	w.Write("open", "")
	contains(t, c.answer(ipc.AnswerOnce, "").Command, "note write plans")
	awaitFile(w, "finished")
	contains(t, w.Read(".simple-code/notes/plans.md"), "text")
}

func TestACallIsShownAsItsCommandAlone(t *testing.T) {
	w := world(t)
	c := show(t, w, w.Folder)
	c.result(c.send(`call: bash {"command":"echo hello","path":"/some/dir"}` + "\n" + `call: view_image {"path":"a.png","command":"x"}`))
	if calls := c.stored(ipc.ItemCommand); calls[0].Command.Script != "echo hello" || calls[1].Command.Script != "a.png" {
		t.Errorf("%+v, %+v", calls[0].Command, calls[1].Command)
	}
}

func TestTokensAndTimeCoverAWholeTurnThatCrashed(t *testing.T) {
	w := world(t)
	c := show(t, w, w.Folder)
	id := c.send("run: true\nrun: " + gate + "\nrun: touch open")
	awaitFile(w, "started")
	before := time.Since(journal(t, w.Folder)[0][0].Time)
	w.Signal(w.Status(w.Folder).PID, syscall.SIGKILL)
	end, input, output := c.result(id).End, 0, 0
	messages := journal(t, w.Folder)[0]
	for _, m := range messages {
		if m.Usage != nil {
			input, output = input+m.Usage.Input, output+m.Usage.Output
		}
	}
	whole := max(before, messages[len(messages)-1].Time.Sub(messages[0].Time))
	if end.Outcome != ipc.OutcomeDone || end.InputTokens != input || end.OutputTokens != output || end.DurationMs < whole.Milliseconds() {
		t.Errorf("%+v; the journal has %d in, %d out, %v", end, input, output, whole)
	}
}

func TestATimeoutIsStoredAsOne(t *testing.T) {
	harness.Long(t)
	w := world(t)
	c := show(t, w, w.Folder)
	w.Write("child/keep", "")
	expect(t, w.Run("-t", "4", "run: sc -q -C child 'run: sleep 300'"), 1, "timed out")
	if end := c.stored(ipc.ItemEnd)[0].End; end.Outcome != ipc.OutcomeCancelled || !end.TimedOut {
		t.Errorf("%+v", end)
	}
	w.Write("sub/keep", "")
	expect(t, w.Run("run: sc -q -C sub -t 2 'run: sleep 300'"), 0, "timed out")
	awaitState(w, w.Folder, ipc.StateIdle)
	for folder, limit := range map[string]string{".": "4s", "child": "4s", "sub": "2s"} {
		stored := func() string { return w.Read(folder + "/.simple-code/memory/turns/000/turn-000001.jsonl") }
		w.Eventually("the turn's end", func() bool { return strings.Contains(stored(), `"notice"`) })
		// The inner sc may print "sc: interrupted", if its SIGTERM comes before its worker's answer.
		if text := stored(); !strings.Contains(text, "This turn timed out after "+limit) || strings.Contains(text, "user interrupted") {
			t.Errorf("%s: %s", folder, text)
		}
	}
}

func TestACallWhoseCardWasNeverAnsweredIsNotRun(t *testing.T) {
	for name, end := range map[string]func(*harness.World, *client){
		"stop": func(w *harness.World, c *client) {
			_, err := ipc.CancelTurn.Call(c.t.Context(), c, ipc.PromptParams{Folder: w.Folder})
			w.Must(err)
		},
		"crash": func(w *harness.World, _ *client) { w.Signal(w.Status(w.Folder).PID, syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			c := show(t, w, w.Folder)
			id := c.send("run: touch .hidden")
			c.card()
			end(w, c)
			c.result(id)
			if call := c.stored(ipc.ItemCommand)[0]; !call.Command.NotRun || !strings.HasPrefix(call.Text, "Not run: ") {
				t.Errorf("%+v: %s", call.Command, call.Text)
			}
		})
	}
}

func TestAnApprovedCallThatRanAtACrashIsNotCalledNotRun(t *testing.T) {
	w := world(t)
	c := show(t, w, w.Folder)
	id := c.send("run: touch .hidden; " + gate + "\nrun: touch open")
	c.answer(ipc.AnswerOnce, "")
	awaitFile(w, "started")
	w.Signal(w.Status(w.Folder).PID, syscall.SIGKILL)
	c.result(id)
	if call := c.stored(ipc.ItemCommand)[0]; call.Command.NotRun || call.Command.Job != 1 {
		t.Errorf("%+v: %s", call.Command, call.Text)
	}
}
