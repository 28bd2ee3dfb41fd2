package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/kballard/go-shellquote"

	"simplecode/approval"
	"simplecode/ipc"
)

// commandRoutes is all that the agent's own commands may ask. Nothing here answers a card or starts a turn in this folder.
func (w *worker) commandRoutes() *ipc.Mux {
	mux := &ipc.Mux{}
	handle(w, mux, ipc.WriteDocument, w.writeDocument)
	handle(w, mux, ipc.AttachImage, w.attachImage)
	handle(w, mux, ipc.WebfetchSettings, w.webfetchSettings)
	handle(w, mux, ipc.WebSearch, w.webSearch)
	handle(w, mux, ipc.MCP, w.mcp)
	handle(w, mux, ipc.Symbols, w.symbols)
	handle(w, mux, ipc.RunSubAgent, w.runSubAgent)
	w.memoryRoutes(mux)
	w.jobRoutes(mux)
	return mux
}

// callOf names the bash call that a request comes from.
func callOf(ctx context.Context) string { return ipc.ConnOf(ctx).Hello().Call }

func (w *worker) attachImage(ctx context.Context, image ipc.Image) (string, error) {
	return w.AttachImage(ctx, callOf(ctx), image.Data)
}

func (w *worker) webfetchSettings(context.Context, ipc.None) (json.RawMessage, error) {
	terms, err := w.LatestTerms()
	if err != nil {
		return nil, err
	}
	return json.Marshal(terms.Settings.Webfetch)
}

func (w *worker) webSearch(ctx context.Context, query ipc.WebQuery) (string, error) {
	terms, err := w.LatestTerms()
	if err != nil {
		return "", err
	}
	return w.host.Search(ctx, terms.Env, terms.Settings, query)
}

func (w *worker) mcp(ctx context.Context, request ipc.MCPRequest) (ipc.MCPResult, error) {
	terms, err := w.LatestTerms()
	if err == nil && request.Tool != "" {
		command := shellquote.Join("mcp", request.Server, request.Tool, string(request.Arguments))
		err = w.Permit(ctx, callOf(ctx), command, func(j *approval.Judge) approval.Verdict { return j.MCPTool(request.Server, request.Tool) })
	}
	if err != nil {
		return ipc.MCPResult{}, err
	}
	return w.host.MCP(ctx, terms.Env, terms.Settings, request)
}

func (w *worker) symbols(ctx context.Context, query ipc.SymbolQuery) ([]ipc.Symbol, error) {
	control := w.supervisor()
	if control == nil {
		return nil, ipc.Errorf(ipc.CodeNotFound, "no editor is attached")
	}
	if query.Path != "" {
		// The editor reads with the user's rights, so it gets only paths that the command might read itself.
		command := fmt.Sprintf("symbols %s %s", query.Action, shellquote.Join(query.Path))
		if err := w.Permit(ctx, callOf(ctx), command, func(j *approval.Judge) approval.Verdict { return j.Read(query.Path, nil) }); err != nil {
			return nil, err
		}
	}
	symbols, err := ipc.Symbols.Call(ctx, control, query)
	if err != nil && ipc.CodeOf(err) == 0 {
		return nil, ipc.Errorf(ipc.CodeNotFound, "no editor can be reached: %v", err)
	}
	return symbols, err
}

func (w *worker) jobRoutes(mux *ipc.Mux) {
	handle(w, mux, ipc.ListJobs, func(context.Context, ipc.FolderParams) ([]ipc.Job, error) {
		return append([]ipc.Job{}, w.Shell.Jobs()...), nil
	})
	handle(w, mux, ipc.ReadJobLog, w.Shell.Log)
	handle(w, mux, ipc.KillJob, func(ctx context.Context, params ipc.JobParams) (ipc.Job, error) { return w.Shell.Kill(ctx, params.ID) })
	handle(w, mux, ipc.WaitJob, func(ctx context.Context, params ipc.JobParams) (ipc.Job, error) {
		if params.TimeoutMs > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, time.Duration(params.TimeoutMs)*time.Millisecond)
			defer cancel()
		}
		return w.Shell.Wait(ctx, params.ID)
	})
}
