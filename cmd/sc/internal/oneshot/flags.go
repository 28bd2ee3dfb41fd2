package oneshot

import (
	"github.com/spf13/pflag"
)

// AddDirectoryFlag adds -C, which every subcommand takes too.
func AddDirectoryFlag(flags *pflag.FlagSet, directory *string) {
	flags.StringVarP(directory, "directory", "C", ".", "work in `DIR`, or in the worktree on the branch of that name")
}

// AddPlainFlags adds the flags of a task that the client need not check, alone or together.
func AddPlainFlags(flags *pflag.FlagSet, task *Task) {
	flags.StringVarP(&task.Model, "model", "m", "", "use `provider/model` for this run")
	flags.StringVarP(&task.Effort, "effort", "e", "", "reasoning `EFFORT` for this run")
	flags.BoolVarP(&task.Quiet, "quiet", "q", false, "show no progress")
	flags.BoolVar(&task.JSON, "json", false, "print events as JSON lines")
	flags.BoolVarP(&task.Detach, "detach", "d", false, "start the turn and return; its cards wait for sc attach")
}
