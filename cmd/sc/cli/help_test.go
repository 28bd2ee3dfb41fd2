package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"simplecode/cmd/sc/internal/subcommands"
)

func TestHelpNamesEveryCommandInAGroupAndEveryFlag(t *testing.T) {
	a := &app{}
	root := a.rootCommand()
	a.addCommands(root, nil)
	help := root.UsageString()
	for _, command := range root.Commands() {
		if !command.Hidden && (command.GroupID == "" || !strings.Contains(help, "\n  "+command.Name()+" ")) {
			t.Errorf("%s is in no group of:\n%s", command.Name(), help)
		}
	}
	root.Flags().VisitAll(func(flag *pflag.Flag) {
		if !strings.Contains(help, "--"+flag.Name+" ") {
			t.Errorf("--%s is missing from:\n%s", flag.Name, help)
		}
	})
}

func TestScKnowsEverySubcommandsName(t *testing.T) {
	a := &app{}
	root := a.rootCommand()
	a.addCommands(root, nil)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	names := []string{cobra.ShellCompRequestCmd, cobra.ShellCompNoDescRequestCmd}
	for _, command := range root.Commands() {
		names = append(append(names, command.Name()), command.Aliases...)
	}
	if listed := slices.Sorted(slices.Values(subcommands.Names())); !slices.Equal(listed, slices.Sorted(slices.Values(names))) {
		t.Errorf("package subcommands lists %v, but there are %v", listed, names)
	}
}
