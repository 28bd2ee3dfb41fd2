package cli

import (
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// keepExact is for subcommands whose names may also begin a task. Each takes a command line only if that
// is one of its own forms, as its Args and flags define them: `sc usage of this API is wrong` is a task.
func keepExact(root *cobra.Command, args []string, commands ...*cobra.Command) {
	named, rest, err := root.Find(args)
	if err == nil && slices.Contains(commands, named) && isTask(root, named, rest) {
		root.RemoveCommand(named)
	}
}

// isTask reports whether args have words that the command does not take, or a flag that only a task has.
// A flag that neither knows is left to the command, which then names its own.
func isTask(root, command *cobra.Command, args []string) bool {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.AddFlagSet(command.Flags())
	flags.AddFlagSet(root.PersistentFlags())
	taskOnly := map[string]bool{}
	root.Flags().VisitAll(func(flag *pflag.Flag) {
		if flags.Lookup(flag.Name) == nil && flags.ShorthandLookup(flag.Shorthand) == nil {
			flags.AddFlag(flag)
			taskOnly[flag.Name] = true
		}
	})
	hasTaskFlag := false
	err := flags.ParseAll(args, func(flag *pflag.Flag, _ string) error { // this sets no value
		hasTaskFlag = hasTaskFlag || taskOnly[flag.Name]
		return nil
	})
	return hasTaskFlag || err == nil && command.ValidateArgs(flags.Args()) != nil
}
