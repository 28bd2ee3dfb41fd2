// Package confine turns what a folder's commands may touch into rules that the kernel enforces.
//
// A Policy becomes a list of rules, worked out afresh for each command. Bubblewrap
// enforces them around a keeper, which serves for as long as they stay the same.
// Landlock and Seatbelt are applied by the keeper to each command.
package confine

import (
	"context"
	"slices"
	"syscall"

	"simplecode/internal/permission"
	"simplecode/internal/phrase"
)

// Level is a way to confine commands.
type Level string

// The levels.
const (
	Bubblewrap Level = "bubblewrap"
	Seatbelt   Level = "seatbelt"
	Landlock   Level = "landlock"
	None       Level = "none"
)

// Support is the best level that works here.
type Support struct {
	Level Level
	// Problem and Remedy are set when that is not the system's best.
	Problem, Remedy phrase.Phrase `json:"-"`
	program         string
}

// Shortfall is the Problem with its Remedy.
func (s Support) Shortfall() phrase.Phrase {
	return phrase.New("remedy", "%s; %s", s.Problem, s.Remedy)
}

// Plan is how one command is confined. With its zero value, the command is not confined.
type Plan struct {
	Support `json:",omitzero"`
	Rules   []Rule  `json:",omitempty"`
	Network Network `json:",omitzero"`
	// Terminal is the device of a pseudo-terminal that the keeper has opened for the command.
	Terminal string `json:"-"`
	// Terms are the permission that the rules enforce.
	Terms permission.Terms `json:"-"`

	// Project is set where all around it is hidden.
	Project string `json:",omitempty"`
	// Gap tells the user what the plan may have failed to guard.
	Gap phrase.Phrase `json:"-"`

	placeholders []placeholder
	ownDirs      []string // the .simple-code directories that were found
	gitDirs      []string
	envAtStart
	// surroundings are the trees that plan or auto hides as a whole.
	surroundings []string
	// env is the client's, secrets included. With allowedVariables it explains a command's trouble.
	env              Env
	allowedVariables []string
}

// Sandbox plans and starts one folder's confinement. Its zero value is ready; it is not safe for concurrent use.
type Sandbox struct {
	scanner     scanner
	disk        dirCache
	memo        surroundingsMemo
	signalScope signalScope
	// probed is the result of the last Probe. Until a start fails, bubblewrap is assumed to work if it is there.
	probed *Support
	// closesNetwork is set once NetworkProblem has found none.
	closesNetwork bool
}

// Plan works out a command's confinement at the best level. If required, it accepts no fallback.
func (s *Sandbox) Plan(ctx context.Context, p Policy, required bool) (Plan, error) {
	support := s.support(ctx, p)
	if required && support.Problem.Text != "" {
		s.probed = nil // the user may mend it
		return Plan{}, phrase.Errorf("sandboxRequired", `bash.sandbox is "required", but %s; %s`, support.Problem, support.Remedy)
	}
	if p.Terms.NeedsKernel() && support.Problem.Text != "" { // the command was judged on the promise of a sandbox
		return Plan{}, phrase.Errorf("permissionNeedsSandbox", "the permission %s needs the sandbox, but %s; %s", p.Terms.Permission, support.Problem, support.Remedy)
	}
	if support.Level == None {
		return Plan{Support: support}, nil
	}
	found, err := s.scanner.scan(ctx, p)
	if err != nil {
		return Plan{}, err
	}
	p.disk = &s.disk
	p.disk.recheck()
	return p.build(support, found, &s.memo)
}

// Probe tries the sandbox with sample rules, and returns the level that Plan uses from now on.
// It does not use the folder's, so that a command cannot force a weaker level by changing the folder.
func (s *Sandbox) Probe(ctx context.Context, p Policy) Support {
	support := s.probe(ctx, p)
	if ctx.Err() == nil {
		s.probed = &support
	}
	return support
}

// Tested returns the level that Plan uses, and probes unless that has been done.
func (s *Sandbox) Tested(ctx context.Context, p Policy) Support {
	if s.probed == nil {
		return s.Probe(ctx, p)
	}
	return s.support(ctx, p)
}

// Release drops the caches.
func (s *Sandbox) Release() {
	s.scanner.forget()
	s.disk, s.memo = dirCache{}, surroundingsMemo{}
	s.probed = nil
}

// Close ends the sandbox's watches and its thread.
func (s *Sandbox) Close() {
	s.scanner.forget()
	s.signalScope.close()
}

// SharesKeeper reports whether a keeper that was started for one plan can serve the other.
func (p Plan) SharesKeeper(other Plan) bool {
	return p.Level == other.Level && (p.Level != Bubblewrap || slices.Equal(p.Rules, other.Rules) && p.Network.Holder == other.Network.Holder)
}

// ForCommand returns the part of the plan that the keeper applies.
func (p Plan) ForCommand() Plan {
	if p.Level == Bubblewrap {
		return Plan{}
	}
	return p
}

// ConfinesCommand reports whether Spawn has rules to apply.
func (p Plan) ConfinesCommand() bool { return p.Level == Landlock || p.Level == Seatbelt }

// Spawn starts a command under a plan from ForCommand.
func (p Plan) Spawn(argv []string, attributes *syscall.ProcAttr) (pid int, err error) {
	switch p.Level {
	case Landlock:
		return spawnLandlocked(p.Rules, argv, attributes)
	case Seatbelt:
		argv = append(p.seatbeltCommand(), argv...)
	}
	return syscall.ForkExec(argv[0], argv, attributes)
}
