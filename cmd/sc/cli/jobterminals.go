package cli

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"simplecode/cmd/sc/internal/jobterm"
	"simplecode/internal/emulation"
	"simplecode/ipc"
	"simplecode/shellexec/jobcmd"
)

// jobTerminalCommands are the subcommands of `sc jobs`.
func (a *app) jobTerminalCommands() []*cobra.Command {
	screen := &cobra.Command{
		Use: "screen JOB", Short: "Print what a job's terminal shows", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeJobs,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.delegate(cmd.Context(), jobcmd.Run, slices.Concat([]string{"screen"}, flagsAsArgs(cmd, "json"), args)...)
		},
	}
	screen.Flags().Bool("json", false, "print an object")
	return []*cobra.Command{screen, {
		Use: "attach JOB", Short: "Type into a job's terminal; Ctrl+] leaves", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeJobs,
		RunE: a.attachToJob,
	}, {
		Use: emulation.Subcommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return jobterm.Draw(os.Stdin, os.Stdout) },
	}}
}

func (a *app) attachToJob(cmd *cobra.Command, args []string) error {
	id, err := strconv.Atoi(strings.TrimPrefix(args[0], "%"))
	switch {
	case err != nil:
		return ipc.Errorf(ipc.CodeUsage, "%q is not a job's number; `sc jobs` lists them", args[0])
	case ipc.InsideAgent():
		return ipc.Errorf(ipc.CodeDenied, "only the user can attach to a job, in their own terminal; use `job send %d TEXT` and `job screen %[1]d`", id)
	}
	return a.withWorker(cmd.Context(), func(worker ipc.Caller, folder string) error {
		farewell, err := jobterm.Attach(cmd.Context(), worker, folder, id)
		if err == nil {
			fmt.Println(farewell)
		}
		return err
	})
}
