package cli

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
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
