package worker

import (
	"cmp"
	"context"
	"strings"

	"simplecode/ipc"
	"simplecode/worker/internal/images"
	"simplecode/worker/internal/inbox"
	"simplecode/worker/internal/transcript"
	"simplecode/worker/internal/turn"
)

// lendEnv lets prompts go on whose environment died with both daemons.
// A one-shot prompt waits for its own client, while that lives.
func (w *worker) lendEnv(id string, env []string) {
	if env == nil {
		return
	}
	w.Inbox.Restore(func(e *inbox.Entry) []string {
		if e.ID != id && e.Client.Alive() {
			return nil
		}
		return env
	})
}

func (w *worker) submit(ctx context.Context, prompt ipc.Prompt) (ipc.None, error) {
	prompt.Mode = cmp.Or(prompt.Mode, ipc.ModeInteractive)
	if err := checkPrompt(prompt); err != nil {
		return ipc.None{}, err
	}
	terms, err := w.Terms(prompt, prompt.Env)
	if err != nil {
		return ipc.None{}, err
	}
	prompt.Text = terms.Redact(prompt.Text)
	for i, image := range prompt.Images {
		prepared, err := images.Prepare(ctx, w.BinDir, image.Data)
		if err != nil {
			return ipc.None{}, ipc.Errorf(ipc.CodeUsage, "%s: %v", cmp.Or(image.Name, "the image"), err)
		}
		prompt.Images[i].Data = prepared
	}
	w.lendEnv(prompt.ID, prompt.Env)
	if err := w.Inbox.Add(prompt); err != nil {
		return ipc.None{}, err
	}
	w.report() // the supervisor has the environment before the client has its acknowledgement
	return ipc.None{}, nil
}

func checkPrompt(prompt ipc.Prompt) error {
	const idCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	imageBytes := 0
	for _, image := range prompt.Images {
		imageBytes += len(image.Data)
	}
	switch {
	case prompt.ID == "" || len(prompt.ID) > 64 || strings.Trim(prompt.ID, idCharacters) != "":
		return ipc.Errorf(ipc.CodeUsage, "a prompt's id is 1 to 64 letters, digits, - or _")
	case prompt.Mode != ipc.ModeInteractive && prompt.Mode != ipc.ModeDetached && prompt.Mode != ipc.ModeOneShot:
		return ipc.Errorf(ipc.CodeUsage, "%q is no mode; use interactive, detached or oneshot", prompt.Mode)
	case strings.TrimSpace(prompt.Text) == "" && len(prompt.Images) == 0:
		return ipc.Errorf(ipc.CodeUsage, "the message is empty; say what you want done")
	case len(prompt.Text) > ipc.MaxPromptBytes:
		return ipc.Errorf(ipc.CodeUsage, "the message is over the limit of %d MiB; put it in a file in the folder and name that", ipc.MaxPromptBytes>>20)
	case len(prompt.Images) > turn.MaxImages || imageBytes > ipc.MaxImageBytes:
		return ipc.Errorf(ipc.CodeUsage, "a message holds at most %d images and %d MiB of them; send fewer at a time", turn.MaxImages, ipc.MaxImageBytes>>20)
	}
	return nil
}

func (w *worker) await(ctx context.Context, params ipc.AwaitParams) (ipc.TurnResult, error) {
	w.lendEnv(params.ID, params.Env)
	entry, number, known := w.Inbox.Find(params.ID)
	switch {
	case entry != nil:
		select {
		case <-entry.Done():
			return entry.Result(), nil
		case <-ctx.Done():
			return ipc.TurnResult{}, ctx.Err()
		}
	case !known:
		return ipc.TurnResult{}, ipc.Errorf(ipc.CodeNotFound, "this folder has no prompt %q; send it again", params.ID)
	case number == 0:
		return ipc.TurnResult{End: ipc.TurnEnd{Outcome: ipc.OutcomeCancelled}}, nil
	}
	messages, err := w.Store.ReadTurn(number)
	end, answer, line := transcript.Ending(messages)
	if line < 0 {
		end.Outcome, end.Error = ipc.OutcomeFailed, "its end was not stored; see "+w.Paths.WorkerLog(w.Folder)
	}
	end.Changes = w.Changes.Report(number)
	return ipc.TurnResult{Turn: number, End: end, Answer: answer}, err
}

func (w *worker) cancel(_ context.Context, params ipc.PromptParams) (ipc.None, error) {
	if _, queued := w.Inbox.Withdraw(params.ID); !queued {
		w.Inbox.Cancel(params.ID)
	}
	return ipc.None{}, nil
}

func (w *worker) withdraw(_ context.Context, params ipc.PromptParams) (ipc.Queued, error) {
	withdrawn, ok := w.Inbox.Withdraw(params.ID)
	if !ok {
		return withdrawn, ipc.Errorf(ipc.CodeNotFound, "the model has already seen that message")
	}
	return withdrawn, nil
}
