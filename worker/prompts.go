package worker

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"simplecode/approval"
	"simplecode/internal/phrase"
	"simplecode/internal/until"
	"simplecode/ipc"
	"simplecode/worker/internal/agent"
	"simplecode/worker/internal/authority"
	"simplecode/worker/internal/images"
	"simplecode/worker/internal/scheduler"
)

// promptRoutes take the user's prompts and answers to cards.
type promptRoutes struct {
	agent        *agent.Agent
	scheduler    *scheduler.Scheduler
	asides       *scheduler.Asides
	resolver     *authority.Resolver
	environments environments
	supervisor   *supervisorLink
}

func (p promptRoutes) submit(ctx context.Context, prompt ipc.Prompt) (ipc.None, error) {
	prompt.Mode = cmp.Or(prompt.Mode, ipc.ModeInteractive)
	if err := readUntil(&prompt); err != nil {
		return ipc.None{}, err
	}
	if err := checkPrompt(prompt); err != nil {
		return ipc.None{}, err
	}
	if programsAreGone(p.agent.BinDir) && !p.scheduler.HandsOver() {
		return ipc.None{}, ipc.NewError(ipc.CodeFailed, phrase.New("programsMoved", "SimpleCode's programs are no longer in %s; start sc again from where they are now, or reload the editor's window", p.agent.BinDir))
	}
	auth, err := p.resolver.Resolve(prompt) // wrong settings are reported now, while the user still has the text
	if err != nil {
		return ipc.None{}, err
	}
	if prompt.Until != "" && auth.Terms.ReadOnly() {
		return ipc.None{}, ipc.NewError(ipc.CodeUsage, phrase.New("untilUnderPlan", "under plan the agent changes nothing, so it cannot make a command pass; choose ask or auto, or leave out until"))
	}
	// A later choice must not change what a waiting prompt may do, nor a turn that resumes after a crash.
	prompt.Permission, prompt.BasePermission = auth.Terms.Permission, auth.Terms.Base
	redacted := auth.Redact(prompt.Text)
	if prompt.Shell && redacted != prompt.Text || auth.Redact(prompt.Until) != prompt.Until {
		return ipc.None{}, ipc.NewError(ipc.CodeUsage, phrase.New("commandHoldsKey", "the command holds one of your keys, which SimpleCode never stores; run it in another terminal"))
	}
	prompt.Text = redacted
	for i, image := range prompt.Images {
		prepared, err := images.Prepare(ctx, p.agent.BinDir, image.Data)
		if err != nil {
			return ipc.None{}, ipc.NewError(ipc.CodeUsage, phrase.New("at", "%s: %v", nameOf(image), err))
		}
		prompt.Images[i].Data = prepared
	}
	if err := p.agent.Store.Repair(); err != nil { // now, so that a client that does not wait learns of a loss too
		return ipc.None{}, err
	}
	p.environments.borrow(prompt.Env, prompt.ID)
	p.supervisor.askAboutEditor()
	start := p.scheduler.Submit
	if prompt.Mode == ipc.ModeAside {
		start = p.asides.Submit
	}
	if err := start(prompt); err != nil {
		return ipc.None{}, err
	}
	p.supervisor.report() // the supervisor has the environment before the client has its acknowledgement
	return ipc.None{}, nil
}

// readUntil reads /until for every client. Only a person's message counts: piped text must not choose a command that needs no card.
func readUntil(prompt *ipc.Prompt) (err error) {
	if prompt.Mode == ipc.ModeInteractive && prompt.Until == "" {
		prompt.Until, prompt.Rounds, err = until.Parse(prompt.Text)
	}
	if err == nil {
		err = until.Validate(prompt.Until, prompt.Rounds)
	}
	if err == nil && prompt.Shell && prompt.Until != "" {
		err = phrase.Errorf("untilWithCommand", "a command of your own asks no model, so it takes no until")
	}
	if err != nil {
		return ipc.NewError(ipc.CodeUsage, phrase.Of(err))
	}
	return nil
}

func checkPrompt(prompt ipc.Prompt) error {
	const idCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	imageBytes := 0
	for _, image := range prompt.Images {
		imageBytes += len(image.Data)
	}
	switch {
	case prompt.ID == "" || len(prompt.ID) > 64 || strings.Trim(prompt.ID, idCharacters) != "":
		return ipc.NewError(ipc.CodeUsage, phrase.New("badPromptId", "a prompt's id is 1 to 64 letters, digits, - or _"))
	case !slices.Contains([]ipc.Mode{ipc.ModeInteractive, ipc.ModeDetached, ipc.ModeOneShot, ipc.ModeAside}, prompt.Mode):
		return ipc.NewError(ipc.CodeUsage, phrase.New("badMode", "%q is no mode; use interactive, detached, oneshot or aside", prompt.Mode))
	case prompt.Mode == ipc.ModeAside && (prompt.Shell || prompt.Until != ""):
		return ipc.NewError(ipc.CodeUsage, phrase.New("asideOnlyReads", "an aside changes nothing, so it takes neither until nor a command of your own"))
	case strings.TrimSpace(prompt.Text) == "" && len(prompt.Images) == 0:
		return ipc.NewError(ipc.CodeUsage, phrase.New("emptyMessage", "the message is empty; say what you want done"))
	case prompt.Shell && (!strings.HasPrefix(prompt.Text, "!") || len(prompt.Images) > 0):
		return ipc.NewError(ipc.CodeUsage, phrase.New("badOwnCommand", `a command of your own is "!" and the command, with no image`))
	case prompt.MaxCost < 0:
		return ipc.NewError(ipc.CodeUsage, phrase.New("badMaxCost", "maxCost is a number of dollars above 0; leave it out for no limit"))
	case len(prompt.Text) > ipc.MaxPromptBytes:
		return ipc.NewError(ipc.CodeUsage, phrase.New("messageTooLarge", "the message is over the limit of %d MiB; put it in a file in the folder and name that", ipc.MaxPromptBytes>>20))
	case len(prompt.Images) > agent.MaxImages || imageBytes > ipc.MaxImageBytes:
		return ipc.NewError(ipc.CodeUsage, phrase.New("tooManyImages", "a message holds at most %d images and %d MiB of them; send fewer at a time", agent.MaxImages, ipc.MaxImageBytes>>20))
	}
	return nil
}

func (p promptRoutes) await(ctx context.Context, params ipc.AwaitParams) (ipc.TurnResult, error) {
	p.environments.borrow(params.Env, params.ID)
	result, whole, err := p.scheduler.Await(ctx, params.ID)
	if ipc.CodeOf(err) == ipc.CodeNotFound {
		return p.awaitAside(ctx, params.ID)
	}
	if whole || err != nil {
		return result, err
	}
	return p.agent.StoredResult(result.Turn)
}

func (p promptRoutes) cancel(_ context.Context, params ipc.PromptParams) (ipc.None, error) {
	var cause error
	if params.TimeoutMs > 0 {
		cause = agent.Timeout{After: time.Duration(params.TimeoutMs) * time.Millisecond}
	}
	if p.asides.Cancel(params.ID, cause) {
		return ipc.None{}, nil
	}
	if _, queued := p.scheduler.Withdraw(params.ID, ipc.TurnEnd{Outcome: ipc.OutcomeCancelled, TimedOut: cause != nil}); !queued {
		p.scheduler.Cancel(params.ID, cause)
	}
	return ipc.None{}, nil
}

var errSeen = ipc.NewError(ipc.CodeNotFound, phrase.New("alreadySeen", "the model has already seen that message"))

func (p promptRoutes) withdraw(_ context.Context, params ipc.PromptParams) (ipc.Queued, error) {
	prompt, ok := p.scheduler.Withdraw(params.ID, ipc.TurnEnd{Outcome: ipc.OutcomeCancelled})
	if !ok {
		return ipc.Queued{}, errSeen
	}
	return scheduler.Queued(prompt), nil
}

func (p promptRoutes) takeBack(_ context.Context, params ipc.PromptParams) (ipc.Unsent, error) {
	prompt, ok := p.scheduler.Withdraw(params.ID, ipc.TurnEnd{Outcome: ipc.OutcomeCancelled})
	if !ok {
		return ipc.Unsent{}, errSeen
	}
	return scheduler.Unsent(prompt), nil
}

func (p promptRoutes) halt(context.Context, ipc.FolderParams) (ipc.Halted, error) {
	return p.scheduler.Halt(), nil
}

func (p promptRoutes) answerCard(_ context.Context, params ipc.CardAnswer) (ipc.None, error) {
	decision := approval.Decision{Allow: params.Answer != ipc.AnswerDeny, Always: params.Answer == ipc.AnswerAlways, Message: params.Message}
	if params.Answer == ipc.AnswerEverywhere {
		decision.Always, decision.Everywhere = true, true
	}
	switch {
	case params.Answer != ipc.AnswerOnce && params.Answer != ipc.AnswerDeny && !decision.Always:
		return ipc.None{}, ipc.NewError(ipc.CodeUsage, phrase.New("badAnswer", "%q is no answer; use once, always or deny, or everywhere for a host", params.Answer))
	case !p.agent.Desk.Answer(params.ID, decision):
		return ipc.None{}, ipc.NewError(ipc.CodeNotFound, phrase.New("cardGone", "that card has already been answered, or has run out"))
	}
	return ipc.None{}, nil
}

func nameOf(image ipc.Image) phrase.Phrase {
	if image.Name == "" {
		return phrase.New("theImage", "the image")
	}
	return phrase.Plain(image.Name)
}
