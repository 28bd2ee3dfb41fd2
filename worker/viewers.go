package worker

import (
	"cmp"
	"context"

	"simplecode/ipc"
)

const defaultPageItems = 100

// viewer is a link that gets the stream.
type viewer struct{ stop context.CancelFunc }

func (w *worker) show(ctx context.Context, params ipc.ShowParams) (ipc.None, error) {
	conn := ipc.ConnOf(ctx)
	ctx, stop := context.WithCancel(ctx)
	self := &viewer{stop: stop}
	w.mu.Lock()
	if earlier := w.viewers[conn]; earlier != nil {
		earlier.stop()
	}
	w.viewers[conn] = self
	w.mu.Unlock()

	send := func(event ipc.Event) error {
		defer w.sent.Add(1)
		return ipc.FolderEvent.Send(conn, event)
	}
	joined := make(chan struct{})
	go func() {
		w.Hub.Follow(ctx, params, send, func() { close(joined) })
		stop()
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.viewers[conn] == self {
			delete(w.viewers, conn)
		}
		w.nudge()
	}()
	<-joined
	w.lendEnv("", params.Env)
	if params.History > 1 {
		w.readSettings()
		go w.fillMeter(params.Env)
	}
	return ipc.None{}, nil
}

func (w *worker) hide(ctx context.Context, _ ipc.FolderParams) (ipc.None, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if viewer := w.viewers[ipc.ConnOf(ctx)]; viewer != nil {
		viewer.stop()
	}
	return ipc.None{}, nil
}

func (w *worker) page(_ context.Context, params ipc.PageParams) (ipc.Page, error) {
	return w.pages.Before(cmp.Or(params.Before, w.pages.End()), cmp.Or(params.Limit, defaultPageItems)), nil
}
