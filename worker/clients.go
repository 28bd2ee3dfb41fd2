package worker

import (
	"context"

	"simplecode/approval"
	"simplecode/ipc"
)

// clientRoutes is what the supervisor, and clients through it, may ask.
func (w *worker) clientRoutes() *ipc.Mux {
	mux := &ipc.Mux{}
	ipc.Supervise.Handle(mux, w.supervise)
	ipc.Ping.Handle(mux, w.ping)
	ipc.MemoryChanged.Handle(mux, w.memoryChanged)

	handle(w, mux, ipc.ShowFolder, w.show)
	handle(w, mux, ipc.HideFolder, w.hide)
	handle(w, mux, ipc.PageHistory, w.page)
	handle(w, mux, ipc.Submit, w.submit)
	handle(w, mux, ipc.CancelTurn, w.cancel)
	handle(w, mux, ipc.Withdraw, w.withdraw)
	handle(w, mux, ipc.AnswerCard, w.answerCard)
	handle(w, mux, ipc.ListModels, w.listModels)
	handle(w, mux, ipc.ChooseModel, w.chooseModel)
	handle(w, mux, ipc.GetContext, w.getContext)
	handle(w, mux, ipc.Compact, w.compact)
	handle(w, mux, ipc.DiffTurn, w.diff)
	handle(w, mux, ipc.ChangedFile, w.changedFile)
	handle(w, mux, ipc.Undo, w.undo)
	handle(w, mux, ipc.GetUndoStack, w.undoStack)
	ipc.AwaitTurn.Handle(mux, w.await) // answered even by a worker that is ending
	w.memoryRoutes(mux)
	w.jobRoutes(mux)
	return mux
}

// handle routes a request that the worker will not end in the middle of.
func handle[P, R any](w *worker, mux *ipc.Mux, method ipc.Method[P, R], answer func(context.Context, P) (R, error)) {
	method.Handle(mux, func(ctx context.Context, params P) (result R, err error) {
		done, err := w.admit()
		if err != nil {
			return result, err
		}
		defer done()
		return answer(ctx, params)
	})
}

func (w *worker) answerCard(_ context.Context, params ipc.CardAnswer) (ipc.None, error) {
	decision := approval.Decision{Allow: params.Answer != ipc.AnswerDeny, Always: params.Answer == ipc.AnswerAlways, Message: params.Message}
	switch {
	case params.Answer != ipc.AnswerOnce && params.Answer != ipc.AnswerAlways && params.Answer != ipc.AnswerDeny:
		return ipc.None{}, ipc.Errorf(ipc.CodeUsage, "%q is no answer; use once, always or deny", params.Answer)
	case !w.Desk.Answer(params.ID, decision):
		return ipc.None{}, ipc.Errorf(ipc.CodeNotFound, "that card has already been answered, or has run out")
	}
	return ipc.None{}, nil
}
