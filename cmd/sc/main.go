// Command sc is SimpleCode's command line: a client of the supervisor.
// This package holds flags and wiring; each way of working has a package under internal.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"simplecode/cmd/sc/internal/check"
	"simplecode/cmd/sc/internal/display"
	"simplecode/cmd/sc/internal/oneshot"
	"simplecode/cmd/sc/internal/setup"
	"simplecode/cmd/sc/internal/worktree"
	"simplecode/internal/phrase"
	"simplecode/internal/stack"
	"simplecode/ipc"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitRefused     = 3
	exitInterrupted = 130
)

// exitStatus ends sc with this status and no message, because the command has printed its own.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// app holds what every subcommand needs.
type app struct {
	showVersion bool
	paths       ipc.Paths
	directory   string
}

func (a *app) folder() (string, error) { return worktree.ResolveFolder(a.directory) }

func main() {
	stack.Grow()
	runtime.GOMAXPROCS(1) // a client passes messages on, which is slower from thread to thread
	a := &app{}
	root := a.rootCommand()
	a.addCommands(root, os.Args[1:])
	// Cobra checks flags and arguments before this runs, so an error before it is a usage error.
	argsValid := false
	root.PersistentPreRunE = func(*cobra.Command, []string) (err error) {
		argsValid = true
		if !a.showVersion { // which works without a home
			a.paths, err = ipc.DefaultPaths()
		}
		return err
	}
	cmd, err := root.ExecuteContextC(context.Background())
	if err != nil && !argsValid {
		err = ipc.Errorf(ipc.CodeUsage, "%v; see `%s --help`", err, cmd.CommandPath())
	}
	os.Exit(report(err))
}

// addCommands adds the subcommands, in the groups and the order of sc --help.
func (a *app) addCommands(root *cobra.Command, args []string) {
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
		}
		root.AddCommand(commands...)
	}
	acp, usage := a.acpCommand(), a.usageCommand()
	group("Setting up:", setup.Command(), a.doctorCommand())
	group("Following the work:", a.attachCommand(), a.psCommand(), a.stopCommand(), a.jobsCommand(), a.logsCommand(), a.killCommand())
	group("Looking back:", a.diffCommand(), a.undoCommand(), a.memoryCommand(), usage)
	group("Approvals:", check.Command(), check.TrustCommand())
	group("For editors and other programs:", acp, a.socketCommand(), a.supervisorCommand())
	keepExact(root, args, acp, usage)
}

func report(err error) int {
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "sc:", display.Clean(err.Error()))
	if os.Getenv("SIMPLE_CODE_PHRASES") != "" { // set by a client that translates
		_ = json.NewEncoder(os.Stdout).Encode(phrase.Of(err))
	}
	switch code := ipc.CodeOf(err); {
	case errors.Is(err, oneshot.ErrInterrupted):
		return exitInterrupted
	case errors.Is(err, oneshot.ErrRefused):
		return exitRefused
	case code == ipc.CodeUsage, code == ipc.CodeSettings:
		return exitUsage
	}
	return exitFailed
}
