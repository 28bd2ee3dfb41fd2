package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"simplecode/cmd/sc/internal/oneshot"
	"simplecode/internal/until"
	"simplecode/ipc"
)

// addUnattendedFlags adds the flags with which work goes on by itself.
func addUnattendedFlags(flags *pflag.FlagSet, task *oneshot.Task) {
	flags.BoolVar(&task.Wake, "wake", false, "with -d, start a turn when one of the task's jobs ends")
	flags.Func("until", "go on until `COMMAND` passes, and exit 0 only then", func(command string) error {
		if strings.TrimSpace(command) == "" { // such as an unset variable, which must not count as a pass
			return errors.New("name the command that must pass, as in --until 'go test ./...'")
		}
		task.Until = command
		return until.Validate(command, 0)
	})
	flags.Func("rounds", fmt.Sprintf("give up once that command has failed `N` times (default %d)", until.DefaultRounds), func(text string) (err error) {
		task.Rounds, err = until.ParseRounds(text)
		return err
	})
}

func checkUnattendedFlags(task oneshot.Task) error {
	switch {
	case task.Wake && !task.Detach:
		return ipc.Errorf(ipc.CodeUsage, `--wake needs -d, as in sc -d --wake "task"; in the terminal, jobs wake the agent without it`)
	case task.Rounds > 0 && task.Until == "":
		return ipc.Errorf(ipc.CodeUsage, `--rounds needs --until, as in sc --until 'go test ./...' --rounds 10 "task"`)
	}
	return nil
}
