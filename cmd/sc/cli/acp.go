package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"simplecode/cmd/sc/internal/acp"
	"simplecode/cmd/sc/internal/display"
	"simplecode/cmd/sc/internal/permflags"
	"simplecode/cmd/sc/internal/setup"
	"simplecode/ipc"
)

func (a *app) acpCommand() *cobra.Command {
	var flags ipc.Prompt
	var setUp bool
	command := &cobra.Command{
		Use: "acp", Short: "Serve the Agent Client Protocol, for Zed, JetBrains and Neovim", Args: cobra.NoArgs, PreRunE: refuseInsideAgent,
		Long: `Serve the Agent Client Protocol (ACP), version 1, on standard input and output.

An editor such as Zed, a JetBrains IDE or Neovim starts this command, and then shows the
same conversation as sc. It ends when its input closes; turns and jobs go on.`,
		Example: `  In Zed's settings.json:
  "agent_servers": {"SimpleCode": {"type": "custom", "command": "sc", "args": ["acp"]}}`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if setUp {
				return setup.Ask(a.paths.Home, os.Stdin, os.Stderr)
			}
			if display.IsTerminal(os.Stdin) {
				fmt.Fprintln(os.Stderr, "sc: this command is for an editor to start; see `sc acp --help`. Ctrl-D leaves.")
			}
			acp.Serve(cmd.Context(), a.paths, flags, os.Stdin, os.Stdout)
			return nil
		},
	}
	set := command.Flags()
	set.StringVarP(&flags.Model, "model", "m", "", "use `provider/model`, until another is picked in the editor")
	set.StringVarP(&flags.Effort, "effort", "e", "", "use this reasoning `EFFORT`, likewise")
	permflags.Permission(command, &flags.Permission, "use this `PERMISSION`, likewise")
	set.Func("max-cost", "stop each turn once it has cost `DOLLARS`", func(text string) (err error) {
		flags.MaxCost, err = parseDollars(text)
		return err
	})
	set.BoolVar(&setUp, "init", false, "ask the questions of sc init instead; an editor adds this to sign in")
	return command
}
