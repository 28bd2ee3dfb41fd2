package main

import (
	"strings"

	"github.com/spf13/cobra"

	"simplecode/shellexec/memorycmd"
)

func (a *app) memoryCommand() *cobra.Command {
	return &cobra.Command{
		Use: "memory search|show|log|reindex", Short: "Search and read the folder's whole conversation",
		ValidArgs: []string{"search", "show", "log", "reindex"}, DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.delegate(cmd.Context(), memorycmd.Run, a.takeDirectory(args)...)
		},
	}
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
