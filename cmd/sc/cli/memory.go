package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"simplecode/cmd/sc/internal/display"
	"simplecode/internal/origin"
	"simplecode/internal/places"
	"simplecode/ipc"
	"simplecode/shellexec/memorycmd"
)

func (a *app) memoryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "memory search|show|log|reindex|restore|forget|erase", Short: "Search and read the folder's whole conversation",
		ValidArgs: []string{"search", "show", "log", "reindex"}, DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			args = a.takeDirectory(args)
			if len(args) > 0 && slices.Contains([]string{"--help", "-h", "help"}, args[0]) {
				defer listSubcommands(cmd)
			}
			if folder, err := a.folder(); err == nil && !ipc.InsideAgent() {
				if isReadOnly(folder) {
					return readWithoutWorker(folder, args)
				}
				defer a.reportUntrusted(folder)
			}
			return a.delegate(cmd.Context(), memorycmd.Run, args...)
		},
	}
	cmd.AddCommand(a.restoreCommand(), a.forgetCommand(), a.eraseCommand())
	return cmd
}

// reportUntrusted explains why a search or a listing has passed over some files.
func (a *app) reportUntrusted(folder string) {
	if files := len(origin.Peek(folder, a.paths.State(folder))); files > 0 {
		fmt.Fprintln(os.Stderr, "sc:", display.UntrustedNotice(files))
	}
}

// listSubcommands adds to the help, which sc shares with the agent's command, what only the user may run.
func listSubcommands(cmd *cobra.Command) {
	fmt.Println("\nOnly you can run these; each has --help:")
	for _, sub := range cmd.Commands() {
		fmt.Printf("  sc memory %-8s %s\n", sub.Name(), sub.Short)
	}
}

// isReadOnly reports whether a folder has a memory that this user cannot write to. No worker can start there.
func isReadOnly(folder string) bool {
	return slices.ContainsFunc([]string{".", "memory", "memory/lock"}, func(name string) bool {
		err := unix.Access(filepath.Join(places.Dir(folder), name), unix.W_OK)
		return errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EROFS)
	})
}

// readWithoutWorker replaces this process with sc-worker, which answers the one command from the files.
func readWithoutWorker(folder string, args []string) error {
	program := filepath.Join(ipc.Installed().Dir, "sc-worker")
	err := unix.Exec(program, append([]string{program, "read", folder}, args...), os.Environ())
	return fmt.Errorf("cannot run %s: %w; install SimpleCode again", program, err)
}

// takeDirectory takes -C out of arguments that cobra has left alone.
func (a *app) takeDirectory(args []string) (rest []string) {
	for i := 0; i < len(args); i++ {
		dir, joined := strings.CutPrefix(args[i], "--directory=")
		switch {
		case args[i] == "--":
			return append(rest, args[i:]...)
		case joined:
			a.directory = dir
		case (args[i] == "-C" || args[i] == "--directory") && i+1 < len(args):
			i++
			a.directory = args[i]
		case len(rest) == 0 && len(args[i]) > 2 && strings.HasPrefix(args[i], "-C"): // later on it is a query's word
			a.directory = strings.TrimPrefix(args[i][2:], "=")
		default:
			rest = append(rest, args[i])
		}
	}
	return rest
}
