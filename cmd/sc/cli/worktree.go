package cli

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"simplecode/cmd/sc/internal/oneshot"
	"simplecode/cmd/sc/internal/worktree"
	"simplecode/ipc"
)

const worktreeFlag = "worktree"

func (a *app) addWorktreeFlag(root *cobra.Command) {
	root.Flags().String(worktreeFlag, "", "work in a git worktree on the branch `NAME`, which is made if need be")
	_ = root.RegisterFlagCompletionFunc(worktreeFlag, func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) { // the flag exists
		return worktree.Branches(a.directory, typed), cobra.ShellCompDirectiveNoFileComp
	})
}

// enterWorktree moves a task to the worktree that --worktree names, if it is given.
func enterWorktree(cmd *cobra.Command, task *oneshot.Task) (err error) {
	flag := cmd.Flag(worktreeFlag)
	if !flag.Changed {
		return nil
	}
	if ipc.InsideAgent() {
		return ipc.Errorf(ipc.CodeDenied, "an agent's own commands may not use --worktree, since a sub-agent stays inside its parent's folder; "+
			`use a subfolder: git worktree add NAME && cd NAME && sc "task"`)
	}
	progress := io.Writer(os.Stderr)
	if task.Quiet {
		progress = io.Discard
	}
	task.Folder, err = worktree.Open(task.Folder, flag.Value.String(), progress)
	return err
}
