package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"simplecode/cmd/sc/internal/display"
	"simplecode/ipc"
	"simplecode/memory/safetycopy"
)

func (a *app) restoreCommand() *cobra.Command {
	var from string
	cmd := &cobra.Command{
		Use: "restore", Short: "Bring back lost memory from the safety copy, and keep all newer turns",
		Args: cobra.NoArgs, PreRunE: refuseInsideAgent,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			var params ipc.RestoreParams
			if params.Folder, err = a.folder(); err != nil {
				return err
			}
			if cmd.Flags().Changed("from") {
				if params.From, err = a.copiedFolder(from); err != nil {
					return err
				}
			} else if a.copyOf(params.Folder).Folder() == "" { // a worker would only create an empty memory
				return ipc.Errorf(ipc.CodeNotFound, "there is no safety copy of %s; `sc doctor` lists the copies, and --from PATH takes another folder's", params.Folder)
			}
			session := ipc.NewSession(a.paths, ipc.SessionHandlers{})
			defer session.Close()
			session.WarnIfFrozen(params.Folder, display.Warn)
			restored, err := ipc.RestoreMemory.Call(cmd.Context(), session, params)
			if err != nil {
				return err
			}
			fmt.Printf("Restored %s.\n", restored.Count)
			for _, line := range display.RestoreDetails(restored) {
				fmt.Println(line)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&from, "from", "", "take the memory of `PATH`, a folder that no longer exists")
	return cmd
}

func (a *app) copyOf(folder string) safetycopy.Copy { return safetycopy.In(a.paths.State(folder)) }

// copiedFolder turns a path as the user typed it into the name of a folder that has a copy. The folder need not exist.
func (a *app) copiedFolder(typed string) (string, error) {
	if typed == "" {
		return "", ipc.Errorf(ipc.CodeUsage, "--from needs a folder's path; `sc doctor` lists the copies")
	}
	absolute, err := filepath.Abs(typed)
	if err != nil {
		return "", err
	}
	for existing, rest := absolute, ""; ; existing, rest = filepath.Dir(existing), filepath.Join(filepath.Base(existing), rest) {
		if resolved, err := filepath.EvalSymlinks(existing); err == nil || existing == "/" {
			for _, folder := range []string{absolute, filepath.Join(resolved, rest)} {
				if a.copyOf(folder).Folder() == folder {
					return folder, nil
				}
			}
			return "", ipc.Errorf(ipc.CodeNotFound, "there is no safety copy of %s; `sc doctor` lists the copies", absolute)
		}
	}
}
