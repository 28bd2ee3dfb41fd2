package worker

import (
	"context"

	"simplecode/ipc"
	"simplecode/memory"
	"simplecode/worker/internal/forget"
	"simplecode/worker/internal/scheduler"
)

// clientRoutes is what the supervisor, and clients through it, may ask.
func (w *worker) clientRoutes() *ipc.Mux {
	r := router{&ipc.Mux{}, w.scheduler, w.agent.Store}
	environments := w.supervisor.environments
	ipc.Supervise.Handle(r.mux, w.supervisor.supervise)
	ipc.Ping.Handle(r.mux, w.supervisor.ping)

	prompts := promptRoutes{w.agent, w.scheduler, w.asides, w.resolver, environments, w.supervisor}
	handle(r, ipc.Submit, prompts.submit)
	handle(r, ipc.CancelTurn, prompts.cancel)
	handle(r, ipc.Withdraw, prompts.withdraw)
	handle(r, ipc.TakeBack, prompts.takeBack)
	handle(r, ipc.Halt, prompts.halt)
	handle(r, ipc.DismissAside, prompts.dismissAside)
	handle(r, ipc.AnswerCard, prompts.answerCard)
	ipc.AwaitTurn.Handle(r.mux, prompts.await) // answered even by a worker that is ending

	contexts := contextRoutes{w.agent, w.scheduler, w.resolver}
	handle(r, ipc.GetContext, contexts.get)
	handle(r, ipc.Compact, contexts.compact)

	guides := guidanceRoutes{w.agent, w.resolver}
	handle(r, ipc.GetGuidance, guides.get)
	handle(r, ipc.ListSkills, guides.listSkills)

	views := viewRoutes{w.viewers, w.agent.Feed.Pages, w.scheduler, environments, w.status, contexts}
	handle(r, ipc.ShowFolder, views.show)
	handle(r, ipc.HideFolder, views.hide)
	handle(r, ipc.PageHistory, views.page)

	models := modelRoutes{w.resolver, w.status}
	handle(r, ipc.ListModels, models.list)
	handle(r, ipc.ChooseModel, models.choose)
	handle(r, ipc.ChoosePermission, permissionRoutes{w.resolver, w.status}.choose)

	changes := changeRoutes{w.agent, w.scheduler}
	handle(r, ipc.DiffTurn, changes.diff)
	handle(r, ipc.DiffPart, changes.diffPart)
	handle(r, ipc.PreviewUndo, changes.preview)
	handle(r, ipc.ChangedFile, changes.file)
	handle(r, ipc.Undo, changes.undo)
	handle(r, ipc.GetUndoStack, changes.undoStack)

	restores := restoreRoutes{w.agent, w.scheduler}
	handle(r, ipc.RestoreMemory, restores.restore)
	handle(r, ipc.DismissLoss, restores.dismiss)

	handle(r, ipc.GetUsage, usageRoutes{w.agent.Paths, w.agent.Folder}.get)

	forgetter := &forget.Forgetter{Agent: w.agent, Scheduler: w.scheduler, Asides: w.asides, SortRules: w.resolver.SortRules}
	handle(r, ipc.Forget, forgetter.Forget)
	trust := trustRoutes{w.agent.Store}
	handle(r, ipc.ListUntrusted, trust.list)
	handle(r, ipc.TrustMemory, trust.accept)

	memories := newMemoryRoutes(w.agent)
	ipc.MemoryChanged.Handle(r.mux, memories.changed)
	memories.addTo(r)
	addJobRoutes(r, w.agent.Shell)
	terminalRoutes{w.agent}.addForClients(r)
	return r.mux
}

// commandRoutes is all that the agent's own commands may ask. Nothing here answers a card or starts a turn in this folder.
func (w *worker) commandRoutes() *ipc.Mux {
	r := router{&ipc.Mux{}, w.scheduler, w.agent.Store}
	commands := commandRoutes{w.agent, w.host, w.supervisor}
	handle(r, ipc.AttachImage, commands.attachImage)
	handleCall(r, w.agent.Authorities, ipc.WriteDocument, commands.writeDocument)
	handleCall(r, w.agent.Authorities, ipc.WebfetchSettings, commands.webfetchSettings)
	handleCall(r, w.agent.Authorities, ipc.WebSearch, commands.webSearch)
	handleCall(r, w.agent.Authorities, ipc.MCP, commands.mcp)
	handleCall(r, w.agent.Authorities, ipc.Symbols, commands.symbols)
	handleCall(r, w.agent.Authorities, ipc.ListSkills, guidanceRoutes{w.agent, w.resolver}.listSkillsOf)
	handle(r, ipc.GetUsage, usageRoutes{w.agent.Paths, w.agent.Folder}.getOwn)
	handle(r, ipc.RunSubAgent, subAgents{w.agent, &w.slots}.run)

	newMemoryRoutes(w.agent).addTo(r)
	addJobRoutes(r, w.agent.Shell)
	terminalRoutes{w.agent}.addForCommands(r)
	return r.mux
}

// router holds the routes of one socket.
type router struct {
	mux       *ipc.Mux
	scheduler *scheduler.Scheduler
	store     *memory.Store
}

// handle routes a request that the worker will not end in the middle of.
func handle[P, R any](r router, method ipc.Method[P, R], answer func(context.Context, P) (R, error)) {
	method.Handle(r.mux, func(ctx context.Context, params P) (result R, err error) {
		done, err := r.scheduler.Admit()
		if err != nil {
			return result, err
		}
		defer done()
		_ = r.store.Reattach() // a request that needs the memory meets the error again
		return answer(ctx, params)
	})
}
