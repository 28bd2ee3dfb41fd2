package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"simplecode/approval"
	"simplecode/cmd/sc/internal/display"
	"simplecode/cmd/sc/internal/oneshot"
	"simplecode/cmd/sc/internal/permflags"
	"simplecode/cmd/sc/internal/setup"
	"simplecode/cmd/sc/internal/tui"
	"simplecode/internal/catalog"
	"simplecode/internal/permission"
	"simplecode/ipc"
	"simplecode/shellexec/sandbox"
	"simplecode/worker/settings"
)

func (a *app) rootCommand() *cobra.Command {
	var task oneshot.Task
	var models bool
	root := &cobra.Command{
		Use:   `sc [flags] ["task"]`,
		Short: "A light coding agent, with one endless conversation per folder",
		Long: `SimpleCode is a light coding agent, with one endless conversation per folder.

With no task, sc opens the folder's conversation. With one, it runs one turn and prints
the answer. Piped input is added to the task, or is the task.

Exit status: 0 done, 1 failed or timed out, 2 usage or settings, 3 refused something
(only with --fail-on-refusal), 130 interrupted.`,
		Example: `  sc
  sc "why does the build fail?"
  go test ./... 2>&1 | sc "fix this"
  sc --until 'go test ./...' "make the parser accept comments"
  git show | sc --aside "write a commit message"
  sc -d --worktree fix-login "fix the login timeout"
  sc -d -C ../api "update the dependencies"`,
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		SilenceErrors:     true,
		SilenceUsage:      true,
		RunE: func(cmd *cobra.Command, words []string) (err error) {
			if a.showVersion {
				fmt.Println("sc", ipc.Version)
				return nil
			}
			if models {
				return a.listModels()
			}
			if err := checkUnattendedFlags(task); err != nil {
				return err
			}
			task.Folder, err = a.folder()
			if err != nil {
				return err
			}
			if err := a.requireSettings(); err != nil {
				return err
			}
			if task.Aside && task.Permission != "" && task.Permission != permission.Plan {
				return ipc.Errorf(ipc.CodeUsage, "an aside always has the permission plan; leave out --aside or --permission")
			}
			if err := enterWorktree(cmd, &task); err != nil {
				return err
			}
			if len(words) == 0 && display.IsTerminal(os.Stdin) && !task.Aside && !task.Detach && !task.JSON && !task.FailOnRefusal && task.Until == "" {
				return a.openTerminal(cmd.Context(), offerToJoin(task.Folder), tui.Options{Model: task.Model, Effort: task.Effort, MaxCost: task.MaxCost, Permission: task.Permission, Allow: task.Allow})
			}
			task.Text = strings.Join(words, " ")
			a.warnIfWritesAsk(task)
			return oneshot.Run(cmd.Context(), a.paths, task)
		},
	}
	oneshot.AddDirectoryFlag(root.PersistentFlags(), &a.directory)
	flags := root.Flags()
	oneshot.AddPlainFlags(flags, &task)
	flags.Lookup("effort").Usage += ": " + strings.Join(settings.Efforts(), ", ")
	flags.FuncP("timeout", "t", "cancel the turn after `SECONDS`", func(text string) error {
		const longest = 365 * 24 * time.Hour
		seconds, err := strconv.ParseFloat(text, 64)
		if err != nil || !(seconds > 0) {
			return errors.New("give a number of seconds above 0, as in -t 90")
		}
		task.Timeout = time.Duration(min(seconds, longest.Seconds()) * float64(time.Second))
		return nil
	})
	flags.Func("max-cost", "stop the turn once it has cost `DOLLARS`", func(text string) (err error) {
		task.MaxCost, err = parseDollars(text)
		return err
	})
	permflags.Permission(root, &task.Permission, "use this `PERMISSION` for this run")
	permflags.Allow(root, &task.Allow)
	flags.BoolVar(&task.FailOnRefusal, "fail-on-refusal", false, "exit with status 3 if the turn was refused something")
	addUnattendedFlags(flags, &task)
	flags.BoolVar(&task.Aside, "aside", false, "run at once, read-only and from a fresh context, and stay out of the conversation")
	a.addWorktreeFlag(root)
	flags.BoolVar(&models, "models", false, "list the configured models")
	// Cobra's own flag needs a template for this wording, and text/template makes the linker keep every exported method.
	flags.BoolVarP(&a.showVersion, "version", "v", false, "version for sc")
	root.MarkFlagsMutuallyExclusive("aside", "until")
	root.MarkFlagsMutuallyExclusive("aside", "wake")
	root.MarkFlagsMutuallyExclusive("detach", "timeout")
	root.MarkFlagsMutuallyExclusive("detach", "fail-on-refusal")
	// These fail only for a flag that does not exist.
	_ = root.MarkPersistentFlagDirname("directory")
	_ = root.RegisterFlagCompletionFunc("effort", a.completeEfforts)
	_ = root.RegisterFlagCompletionFunc("model", a.completeModels)
	return root
}

// warnIfWritesAsk speaks before the turn, and also under -q, since a one-shot's cards are all denied.
func (a *app) warnIfWritesAsk(task oneshot.Task) {
	place := approval.Place{Folder: task.Folder, Home: a.paths.Home, StateDir: a.paths.State(task.Folder), History: sandbox.History{Paths: a.paths}}
	if !task.Aside && approval.NewJudge(place).WritesAsk() {
		fmt.Fprintln(os.Stderr, "sc:", display.WritesAsk)
	}
}

// requireSettings fails before any daemon starts. At a terminal it offers to write a first file.
func (a *app) requireSettings() error {
	if ipc.InsideAgent() {
		return nil // the worker reads them for us
	}
	_, err := settings.Load(a.paths.Home)
	if failure, ok := errors.AsType[*ipc.Error](err); ok && failure.Settings != nil && failure.Settings.Missing && display.IsTerminal(os.Stdin) && display.IsTerminal(os.Stderr) {
		fmt.Fprintln(os.Stderr, "SimpleCode has no model yet. These questions are `sc init`; Ctrl-C leaves.")
		return setup.Ask(a.paths.Home, os.Stdin, os.Stderr)
	}
	return err
}

func (a *app) openTerminal(ctx context.Context, folder string, options tui.Options) error {
	if ipc.InsideAgent() {
		return ipc.Errorf(ipc.CodeUsage, `a sub-agent is one-shot: give it a task, as in sc "task"`)
	}
	if choice := (settings.Choice{Model: options.Model, Effort: options.Effort}); choice != (settings.Choice{}) { // without flags the terminal opens anyway, so that /model can fix a bad choice
		s, err := settings.Load(a.paths.Home)
		if err == nil {
			_, err = s.Resolve(choice, os.Environ())
		}
		if err != nil {
			return err
		}
	}
	return tui.Run(ctx, a.paths, folder, options)
}

func (a *app) listModels() error {
	s, err := settings.Load(a.paths.Home)
	if err != nil {
		return err
	}
	var names []string
	for _, model := range s.Models(os.Environ()) {
		if _, err := s.Resolve(settings.Choice{Model: model.Name}, os.Environ()); err != nil {
			return err
		}
		names = append(names, display.OneLine(model.Name))
	}
	for _, warning := range s.Warnings {
		fmt.Fprintln(os.Stderr, "sc:", display.Clean(warning))
	}
	fmt.Println(strings.Join(names, "\n"))
	return nil
}

// completeEfforts offers those of the model that -m names, or else of the settings' own.
func (a *app) completeEfforts(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	var model settings.Model
	if s, err := settings.Load(a.paths.Home); err == nil {
		model, _ = s.Resolve(settings.Choice{Model: cmd.Flag("model").Value.String()}, nil) // a model comes back even without its keys
	}
	return catalog.Lookup(model.BaseURL, model.Name).Offered(), cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeModels(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	if s, err := settings.Load(a.paths.Home); err == nil {
		for _, model := range s.Models(nil) {
			names = append(names, model.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
