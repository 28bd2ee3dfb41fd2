package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"simplecode/cmd/sc/internal/doctor"
	"simplecode/cmd/sc/internal/exit"
	"simplecode/ipc"
)

func (a *app) socketCommand() *cobra.Command {
	return &cobra.Command{
		Use: "socket", Short: "Start the supervisor if need be, and print its socket's path", Args: cobra.NoArgs, PreRunE: refuseInsideAgent,
		RunE: func(cmd *cobra.Command, _ []string) error {
			conn, err := ipc.Connect(cmd.Context(), a.paths, nil)
			if err != nil {
				return err
			}
			conn.Close()
			fmt.Println(a.paths.SupervisorSocket())
			return nil
		},
	}
}

// supervisorCommand is for a client of an earlier release that is still open, and starts the supervisor by this name.
func (a *app) supervisorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "supervisor", Short: "The daemon that the first client starts", Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return ipc.BecomeSupervisor(a.paths) },
	}
}

func (a *app) doctorCommand() *cobra.Command {
	var live bool
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check the settings, keys, sandbox and daemons", Args: cobra.NoArgs, PreRunE: refuseInsideAgent,
		RunE: func(cmd *cobra.Command, _ []string) error {
			folder, err := a.folder()
			if err == nil && !doctor.Examine(cmd.Context(), a.paths, folder, live, os.Stdout) {
				return exit.Failed
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&live, "live", false, "also send each model one small request, which the provider may charge for")
	return cmd
}
