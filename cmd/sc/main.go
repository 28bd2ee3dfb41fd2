// Command sc is SimpleCode's command line. It runs a plain task itself, as in sc "fix the tests". For all else it
// becomes sc-tool, which holds package cli and the terminal. That keeps sc small, and so a task's start quick.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"simplecode/cmd/sc/internal/display"
	"simplecode/cmd/sc/internal/exit"
	"simplecode/cmd/sc/internal/oneshot"
	"simplecode/cmd/sc/internal/subcommands"
	"simplecode/cmd/sc/internal/worktree"
	"simplecode/internal/places"
	"simplecode/ipc"
)

func main() {
	task, paths, isPlain := plainTask(os.Args[1:])
	if !isPlain {
		os.Exit(exit.Report(becomeTool()))
	}
	runtime.GOMAXPROCS(1) // a client passes messages on, which is slower from thread to thread
	os.Exit(exit.Report(oneshot.Run(context.Background(), paths, task)))
}

// plainTask returns the task of a command line, if package cli would do nothing but run it.
// It changes nothing and reports nothing, so cli can start afresh with any other.
func plainTask(args []string) (task oneshot.Task, paths ipc.Paths, isPlain bool) {
	var directory string
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	oneshot.AddDirectoryFlag(flags, &directory)
	oneshot.AddPlainFlags(flags, &task)
	if flags.Parse(args) != nil || flags.NArg() == 0 && display.IsTerminal(os.Stdin) || slices.Contains(subcommands.Names(), flags.Arg(0)) {
		return task, paths, false
	}
	task.Text = strings.Join(flags.Args(), " ")
	paths, err := ipc.DefaultPaths()
	if err == nil {
		task.Folder, err = worktree.ResolveFolder(directory)
	}
	if err == nil {
		_, err = os.Stat(filepath.Join(paths.Home, places.SettingsName)) // the worker reads them, and reports their faults
	}
	home, _ := filepath.EvalSymlinks(os.Getenv("HOME")) // a task there gets a warning first
	return task, paths, err == nil && task.Folder != "/" && !places.Contains(task.Folder, home)
}

// becomeTool returns only if it fails.
func becomeTool() error {
	dir := ipc.Installed().Dir
	tool := filepath.Join(dir, "sc-tool")
	err := syscall.Exec(tool, append([]string{filepath.Join(dir, "sc")}, os.Args[1:]...), os.Environ())
	return fmt.Errorf("cannot run %s: %w; sc, sc-worker and sc-tool must be installed side by side", tool, err)
}
