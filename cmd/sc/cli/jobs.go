package cli

import (
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"simplecode/cmd/sc/internal/display"
	"simplecode/ipc"
	"simplecode/shellexec/jobcmd"
)

// flagsAsArgs returns those of the named flags that the user set, as arguments to pass on.
func flagsAsArgs(cmd *cobra.Command, names ...string) (args []string) {
	for _, name := range names {
		if flag := cmd.Flag(name); flag.Changed {
			args = append(args, "--"+name+"="+flag.Value.String())
		}
	}
	return args
}

func (a *app) jobsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "jobs", Short: "List the folder's jobs", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.delegate(cmd.Context(), jobcmd.Run, slices.Concat([]string{"list"}, flagsAsArgs(cmd, "json"))...)
		},
	}
	cmd.Flags().Bool("json", false, "print an array of objects")
	cmd.AddCommand(a.jobTerminalCommands()...)
	return cmd
}

// completeJobs starts no worker, so a folder without one offers nothing.
func (a *app) completeJobs(cmd *cobra.Command, args []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
	folder, _ := a.folder()
	if len(args) == 0 && slices.ContainsFunc(a.paths.WorkerRecords(), func(record ipc.WorkerRecord) bool { return record.Folder == folder }) {
		session := ipc.NewSession(a.paths, ipc.SessionHandlers{})
		defer session.Close()
		jobs, _ := ipc.ListJobs.Call(cmd.Context(), session, ipc.FolderParams{Folder: folder}) // completion cannot show an error
		for _, job := range jobs {
			ids = append(ids, cobra.CompletionWithDesc(strconv.Itoa(job.ID), display.OneLine(job.Command)))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) logsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "logs [-f] JOB", Short: "Print a job's output", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeJobs,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.delegate(cmd.Context(), jobcmd.Run, slices.Concat([]string{"logs"}, flagsAsArgs(cmd, "follow"), args)...)
		},
	}
	cmd.Flags().BoolP("follow", "f", false, "go on until the job ends")
	return cmd
}

func (a *app) killCommand() *cobra.Command {
	return &cobra.Command{
		Use: "kill JOB", Short: "End a job and all that it started", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeJobs,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.delegate(cmd.Context(), jobcmd.Run, "kill", args[0])
		},
	}
}
