// Package cli is the whole command line of sc, which runs in sc-tool. It holds flags and wiring;
// each way of working has a package under ../internal.
package cli

import (
	"context"
	"runtime"

	"github.com/spf13/cobra"

	"simplecode/cmd/sc/internal/check"
	"simplecode/cmd/sc/internal/exit"
	"simplecode/cmd/sc/internal/setup"
	"simplecode/cmd/sc/internal/worktree"
	"simplecode/ipc"
)

// app holds what every subcommand needs.
type app struct {
	showVersion bool
	paths       ipc.Paths
	directory   string
}

func (a *app) folder() (string, error) { return worktree.ResolveFolder(a.directory) }

// Main runs a command line, and returns its exit status.
func Main(args []string) int {
	runtime.GOMAXPROCS(1) // a client passes messages on, which is slower from thread to thread
	a := &app{}
	root := a.rootCommand()
	root.SetArgs(args)
	a.addCommands(root, args)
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
	return exit.Report(err)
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
