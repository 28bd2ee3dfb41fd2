package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"simplecode/cmd/sc/internal/display"
	"simplecode/ipc"
	"simplecode/worker/usage"
)

func (a *app) usageCommand() *cobra.Command {
	var params ipc.UsageParams
	var asJSON bool
	command := &cobra.Command{
		Use: "usage", Short: "Show the tokens and their cost, by day and model", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			report, err := a.usageReport(cmd.Context(), params)
			if err != nil {
				return err
			}
			if asJSON {
				return json.NewEncoder(os.Stdout).Encode(report)
			}
			maxDays := display.RecentDays
			if params.Since != "" {
				maxDays = math.MaxInt
			}
			width, _, err := term.GetSize(int(os.Stdout.Fd()))
			if err != nil || width == 0 {
				width = math.MaxInt
			}
			_, err = fmt.Println(strings.Join(display.ThemeFor(os.Stdout).UsageReport(report, maxDays, width), "\n"))
			return err
		},
	}
	command.Flags().StringVar(&params.Since, "since", "", "count from `DATE` on, given as YYYY-MM-DD or YYYY-MM")
	command.Flags().BoolVar(&params.All, "all", false, "count every folder, and list each")
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return command
}

// usageReport reads the files itself. In an agent's bash, which may not read the settings, it asks the worker.
func (a *app) usageReport(ctx context.Context, params ipc.UsageParams) (report ipc.UsageReport, err error) {
	if params.Folder, err = a.folder(); err != nil {
		return report, err
	}
	if !ipc.InsideAgent() {
		return usage.Report(a.paths, params)
	}
	params.TimeZone = os.Getenv("TZ")
	err = a.withWorker(ctx, func(worker ipc.Caller, _ string) (err error) {
		report, err = ipc.GetUsage.Call(ctx, worker, params)
		return err
	})
	return report, err
}

// parseDollars reads the value of --max-cost.
func parseDollars(text string) (float64, error) {
	dollars, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
	if err != nil || !(dollars > 0) || math.IsInf(dollars, 0) {
		return 0, errors.New("give a number of dollars above 0, as in --max-cost 0.50")
	}
	return dollars, nil
}
