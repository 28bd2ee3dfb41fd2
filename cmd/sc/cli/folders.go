package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"simplecode/cmd/sc/internal/display"
	"simplecode/cmd/sc/internal/tui"
	"simplecode/cmd/sc/internal/worktree"
	"simplecode/ipc"
	"simplecode/supervisor"
)

// folderFromArgs returns the folder that an optional argument names, by path or by a name from sc ps.
func (a *app) folderFromArgs(ctx context.Context, args []string) (string, error) {
	if len(args) == 0 {
		return a.folder()
	}
	return tui.FindFolder(ctx, a.paths, args[0])
}

// completeFolders offers the running folders: by name where that is unique, unless the user has started to type a path.
func (a *app) completeFolders(cmd *cobra.Command, args []string, typed string) (folders []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		statuses, _ := supervisor.Survey(cmd.Context(), a.paths) // the shell then offers paths
		for _, status := range statuses {
			name := cmp.Or(worktree.NameOf(status.Folder), filepath.Base(status.Folder))
			shared := slices.ContainsFunc(statuses, func(other ipc.FolderStatus) bool {
				return other.Folder != status.Folder && filepath.Base(other.Folder) == name
			})
			if shared || filepath.IsAbs(typed) {
				name = status.Folder
			}
			if strings.HasPrefix(name, typed) && name == display.Name(name) {
				folders = append(folders, name)
			}
		}
	}
	return folders, cobra.ShellCompDirectiveDefault
}

// refuseInsideAgent keeps an agent's bash from the commands that control SimpleCode.
// The sandbox would stop them too, but with a less helpful error.
func refuseInsideAgent(cmd *cobra.Command, _ []string) error {
	if ipc.InsideAgent() {
		return ipc.Errorf(ipc.CodeDenied, "an agent's own commands may not use `%s`; ask the user to run it", cmd.CommandPath())
	}
	return nil
}

func (a *app) attachCommand() *cobra.Command {
	return &cobra.Command{
		Use: "attach [FOLDER]", Short: "Join a folder's conversation, by path or by a name from sc ps",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeFolders, PreRunE: refuseInsideAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			folder, err := a.folderFromArgs(cmd.Context(), args)
			if err == nil {
				err = a.requireSettings()
			}
			if err != nil {
				return err
			}
			return a.openTerminal(cmd.Context(), folder, tui.Options{})
		},
	}
}

func (a *app) psCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "ps", Short: "List the folders that have a worker", Args: cobra.NoArgs, PreRunE: refuseInsideAgent,
		RunE: func(cmd *cobra.Command, _ []string) error {
			statuses, err := supervisor.Survey(cmd.Context(), a.paths)
			for i, status := range statuses {
				statuses[i].Worktree = worktree.NameOf(status.Folder)
			}
			switch {
			case err != nil:
				return err
			case asJSON:
				return json.NewEncoder(os.Stdout).Encode(statuses)
			}
			printFolders(statuses)
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print an array of objects")
	return cmd
}

func printFolders(statuses []ipc.FolderStatus) {
	const bytesPerMB = 1_000_000
	rows := [][]string{{"FOLDER", "PID", "STATE", "MODEL", "CARDS", "JOBS", "MEMORY", "UPTIME", "RESTARTS"}}
	for _, s := range statuses {
		pid, memory, uptime := "-", "-", "-"
		if s.PID != 0 {
			pid, memory = fmt.Sprint(s.PID), fmt.Sprintf("%d MB", s.RSSBytes/bytesPerMB)
		}
		if !s.Started.IsZero() {
			uptime = time.Since(s.Started).Round(time.Second).String()
		}
		rows = append(rows, []string{
			display.OneLine(s.Folder), pid, string(s.State), display.OneLine(cmp.Or(s.Model, "-")),
			fmt.Sprint(s.PendingApprovals), fmt.Sprint(s.Jobs), memory, uptime, fmt.Sprint(s.Restarts),
		})
	}
	addColumn := func(heading string, cell func(ipc.FolderStatus) string) { // only if some folder has a value
		if slices.ContainsFunc(statuses, func(s ipc.FolderStatus) bool { return cell(s) != "" }) {
			rows[0] = append(rows[0], heading)
			for i, s := range statuses {
				rows[i+1] = append(rows[i+1], cmp.Or(cell(s), "-"))
			}
		}
	}
	addColumn("ASIDES", func(s ipc.FolderStatus) string { return strings.TrimPrefix(fmt.Sprint(s.Asides), "0") })
	addColumn("WORKTREE", func(s ipc.FolderStatus) string { return display.OneLine(s.Worktree) })
	// text/tabwriter counts a Chinese character as one column.
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], display.Width(cell))
		}
	}
	for _, row := range rows {
		for i, cell := range row {
			row[i] += strings.Repeat(" ", widths[i]-display.Width(cell))
		}
		fmt.Println(strings.TrimRight(strings.Join(row, "  "), " "))
	}
	for _, s := range statuses {
		if s.Reason != "" {
			fmt.Println(display.Clean("\n" + s.Folder + ": " + s.Reason))
		}
	}
}

func (a *app) stopCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use: "stop [FOLDER | --all]", Short: "End a folder's turn, jobs and worker",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeFolders, PreRunE: refuseInsideAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case all && len(args) > 0:
				return ipc.Errorf(ipc.CodeUsage, "name a folder or give --all, not both")
			case all:
				return supervisor.StopAll(cmd.Context(), a.paths)
			}
			return a.stop(cmd.Context(), args)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "stop every folder, and the supervisor")
	return cmd
}

func (a *app) stop(ctx context.Context, args []string) error {
	folder, err := a.folderFromArgs(ctx, args)
	if err != nil {
		return err
	}
	_, supervised := supervisor.Running(a.paths)
	if supervised || slices.ContainsFunc(a.paths.WorkerRecords(), func(record ipc.WorkerRecord) bool { return record.Folder == folder }) {
		session := ipc.NewSession(a.paths, ipc.SessionHandlers{})
		defer session.Close()
		if _, err := ipc.StopFolder.Call(ctx, session, ipc.FolderParams{Folder: folder}); ipc.CodeOf(err) != ipc.CodeNotFound {
			return err
		}
	}
	fmt.Fprintln(os.Stderr, "Nothing runs in", display.OneLine(folder))
	return nil
}
