package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"simplecode/cmd/sc/internal/diffargs"
	"simplecode/cmd/sc/internal/display"
	"simplecode/ipc"
)

func (a *app) diffCommand() *cobra.Command {
	var stat, asJSON bool
	cmd := &cobra.Command{
		Use: "diff [TURN] [PATH...]", Short: "Show what a turn changed; by default the last that changed something", PreRunE: refuseInsideAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withWorker(cmd.Context(), func(worker ipc.Caller, folder string) error {
				params, err := diffargs.Read(folder, args, cmd.ArgsLenAtDash())
				if err != nil {
					return err
				}
				// A patch that goes to a file or a program stays whole, so that it can be applied.
				params.Stat, params.FoldLockFiles = stat, !asJSON && display.IsTerminal(os.Stdout)
				diff, err := fetchDiff(cmd.Context(), worker, params)
				switch {
				case ipc.CodeOf(err) == ipc.CodeNotFound: // like git diff, this succeeds when nothing has changed
					fmt.Fprintln(os.Stderr, "sc:", display.Clean(err.Error()))
					diff = ipc.Diff{Turn: params.Turn, Changes: []ipc.FileChange{}}
				case err != nil:
					return err
				case stat && !asJSON:
					fmt.Println(display.Report(diff.Changes, diff.Git) + display.Totals(diff))
				case !asJSON:
					display.Diff(os.Stdout, diff.Patch)
					for _, line := range append(display.History(diff.Git), display.Flags(diff.Changes, diff.Git)...) {
						fmt.Fprintln(os.Stderr, line)
					}
				}
				if asJSON {
					return json.NewEncoder(os.Stdout).Encode(diff)
				}
				return nil
			})
		},
	}
	cmd.Flags().BoolVar(&stat, "stat", false, "list the files and commits, without the patch")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

// fetchDiff asks for a whole diff in the way that a worker of an earlier release, kept busy by a job, knows too.
func fetchDiff(ctx context.Context, worker ipc.Caller, params ipc.DiffParams) (ipc.Diff, error) {
	if len(params.Paths) == 0 && !params.Stat && !params.FoldLockFiles {
		return ipc.DiffTurn.Call(ctx, worker, ipc.TurnParams{Folder: params.Folder, Turn: params.Turn})
	}
	return ipc.DiffPart.Call(ctx, worker, params)
}

func (a *app) undoCommand() *cobra.Command {
	var redo, dryRun, asJSON bool
	cmd := &cobra.Command{
		Use: "undo", Short: "Take back the last turn that changed files or git's history", Args: cobra.NoArgs, PreRunE: refuseInsideAgent,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withWorker(cmd.Context(), func(worker ipc.Caller, folder string) error {
				method := ipc.Undo
				if dryRun {
					method = ipc.PreviewUndo
				}
				undone, err := method.Call(cmd.Context(), worker, ipc.UndoParams{Folder: folder, Redo: redo})
				switch {
				case err != nil:
					return err
				case asJSON:
					return json.NewEncoder(os.Stdout).Encode(undone)
				case dryRun:
					fmt.Println(display.PreviewHeading(undone.Turn, redo))
				case redo:
					fmt.Printf("Restored the changes of turn %d.\n", undone.Turn)
				default:
					fmt.Printf("Undid turn %d; `sc undo --redo` takes that back.\n", undone.Turn)
				}
				fmt.Print(display.Report(undone.Changes, undone.Git))
				for _, remark := range display.UndoRemarks(undone) {
					fmt.Println(remark)
				}
				return nil
			})
		},
	}
	cmd.Flags().BoolVar(&redo, "redo", false, "take back the last undo")
	cmd.Flags().BoolVarP(&dryRun, "dry-run", "n", false, "list what would change, and change nothing")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}
