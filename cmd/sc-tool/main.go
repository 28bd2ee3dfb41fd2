// Command sc-tool is every command on the agent's PATH, chosen by the name that it
// is run under or by its first argument. Under the name sc it is the command line and the terminal.
// Heavy libraries live here, to keep sc and the workers small.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"simplecode/cmd/sc/cli"
	"simplecode/internal/places"
	"simplecode/shellexec/applypatch"
	"simplecode/shellexec/gateway"
	"simplecode/shellexec/imagecmd"
	"simplecode/shellexec/jobcmd"
	"simplecode/shellexec/mcp"
	"simplecode/shellexec/memorycmd"
	"simplecode/shellexec/skill"
	"simplecode/shellexec/symbols"
	"simplecode/shellexec/toolhost"
	"simplecode/shellexec/webfetch"
	"simplecode/shellexec/websearch"
)

type command func(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int

// implementations has a function for each of places.Commands, and some that serve the worker and are not on the PATH.
func implementations() map[string]command {
	return map[string]command{
		"apply_patch": applypatch.Main,
		"edit":        applypatch.Edit,
		"job":         jobcmd.Main,
		"lesson":      memorycmd.Lesson,
		"mcp":         mcp.Main,
		"memory":      memorycmd.Memory,
		"note":        memorycmd.Note,
		"skill":       skill.Main,
		"symbols":     symbols.Main,
		"webfetch":    webfetch.Main,
		"websearch":   websearch.Main,

		"gateway": gateway.Main,
		"holder":  gateway.Hold,
		"tunnel":  gateway.Tunnel,
		"host":    toolhost.Main,
		"image":   imagecmd.Main,
	}
}

// commandNames returns the names that sc-tool answers to.
func commandNames() []string {
	names := []string{"gateway", "holder", "tunnel", "host", "image"}
	for _, command := range places.Commands() {
		names = append(names, command.Name)
	}
	slices.Sort(names)
	return names
}

func main() {
	known := commandNames()
	name, args := filepath.Base(os.Args[0]), os.Args[1:]
	if name == "sc" {
		os.Exit(cli.Main(args))
	}
	if !slices.Contains(known, name) && len(args) > 0 {
		name, args = args[0], args[1:]
	}
	if !slices.Contains(known, name) {
		fmt.Fprintln(os.Stderr, "usage: sc-tool COMMAND [--help], where COMMAND is one of", strings.Join(known, ", "))
		os.Exit(2)
	}
	os.Exit(implementations()[name](context.Background(), args, os.Stdin, os.Stdout, os.Stderr))
}
