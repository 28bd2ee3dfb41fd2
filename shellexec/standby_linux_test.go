package shellexec_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"simplecode/ipc"
	"simplecode/shellexec"
)

// standby runs a command, and returns the bash that then waits for the next.
func (m *machine) standby() (found ipc.Process) {
	m.t.Helper()
	keeper := strings.TrimSpace(m.ok("echo $PPID"))
	m.eventually("a waiting bash", func() bool {
		stats, _ := filepath.Glob("/proc/[0-9]*/stat")
		for _, stat := range stats {
			if text, _ := os.ReadFile(stat); strings.Contains(string(text), " (bash) S "+keeper+" ") {
				pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(stat)))
				found, _ = ipc.FindProcess(pid)
			}
		}
		return found.PID != 0
	})
	return found
}

func withStandby(t *testing.T, test func(*testing.T, *machine)) { at(t, test, none, bubblewrap) }

func TestAWaitingBashRunsAScriptAsANewOneDoes(t *testing.T) {
	withStandby(t, func(t *testing.T, m *machine) {
		for _, script := range []string{
			"echo \"$0\" $# $SECONDS; echo $LINENO\necho $LINENO", "exit 7", "false", "nothing-by-this-name", "set -e; false; echo went on",
			"cat; echo no input", "ls /proc/self/fd | cat", "cat <<'END'\n$HOME 项目 \x01 \\\nEND\n", "echo '" + strings.Repeat("long ", 2000) + "'",
			"echo $SIMPLE_CODE_CALL; printenv SIMPLE_CODE_CALL PATH; pwd", "f() { return 3; }; f", "kill -TERM $$", "exec sh -c 'exit 4'", "# only a remark", "",
			"exec 3>log; trap 'echo bye >&3; cat log' EXIT", "exec 3>&1 4>&2; trap 'exec 1>&3 2>&4; echo restored' EXIT; exec >out 2>&1",
			"exec 10>lock 11>other; flock -n 10 && echo hi >&11; cat other", `echo "$BASH_EXECUTION_STRING"`, "ls /proc/$$/fd; true",
		} {
			command := shellexec.Command{Script: script, Call: "call 'two' $(x)"}
			m.Release()
			fresh := m.call(command)
			m.standby()
			waited := m.call(command)
			if waited.Output != fresh.Output || status(waited.ExitCode) != status(fresh.ExitCode) {
				t.Errorf("%.60q gave %d %.200q, and in a new bash %d %.200q", script, status(waited.ExitCode), waited.Output, status(fresh.ExitCode), fresh.Output)
			}
		}
		waiting := m.standby()
		equal(t, m.ok("echo $$"), fmt.Sprintln(waiting.PID))
	})
}

func TestAWaitingBashIsReplacedIfItDiesOrTheEnvironmentChanges(t *testing.T) {
	withStandby(t, func(t *testing.T, m *machine) {
		waiting := m.standby()
		m.must(waiting.Signal(syscall.SIGKILL))
		m.eventually("its end", func() bool { return !waiting.Alive() })
		equal(t, m.ok("echo runs"), "runs\n")

		waiting = m.standby()
		m.write("startup", "echo started >> starts")
		m.setup.Env = append(m.setup.Env, "BASH_ENV=startup")
		m.ok("true")
		equal(t, m.ok("echo $BASH_ENV; cat starts"), "startup\nstarted\nstarted\n")
		equal(t, waiting.Alive(), false)
	})
}

func TestAJobsPidIsThatOfItsProgram(t *testing.T) {
	withStandby(t, func(t *testing.T, m *machine) {
		m.standby()
		id := m.call(shellexec.Command{Script: "sleep 300", Background: true}).Job
		m.must(syscall.Kill(m.Jobs()[0].PID, syscall.SIGTERM))
		equal(t, status(m.wait(id).ExitCode), 143)
	})
}

func TestAWaitingBashEndsWithItsKeeper(t *testing.T) {
	withStandby(t, func(_ *testing.T, m *machine) {
		dismissed := m.standby()
		m.Release()
		orphaned := m.standby()
		m.must(syscall.Kill(orphaned.Parent, syscall.SIGKILL))
		m.eventually("their ends", func() bool { return !dismissed.Alive() && !orphaned.Alive() })
	})
}

func TestAWaitingBashDoesNotFollowAMovedFolder(t *testing.T) {
	withStandby(t, func(t *testing.T, m *machine) {
		m.standby()
		m.must(os.Rename(m.folder, m.folder+".old"))
		m.write(".simple-code/format", "1\n")
		m.ok("touch here")
		equal(t, m.exists("here"), true)
	})
}
