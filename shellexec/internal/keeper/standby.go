package keeper

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/kballard/go-shellquote"

	"simplecode/ipc"
)

// maxStandbyBytes fits any pipe, so that handing a script over never blocks.
const maxStandbyBytes = 4096

// standby is a bash that was started ahead of its command, since loading bash is half of a short step.
// It waits for the command's own variables on descriptor 4, and for its script on 3.
type standby struct {
	like              Request     // the command before, whose program, folder and environment it has
	dir               os.FileInfo // where it waits; the folder may be moved or replaced meanwhile
	pid               int
	output            *os.File
	variables, script *os.File
}

// evalScript runs the script that comes on descriptor 3. It first closes that for good, since the script may use the number.
const evalScript = `BASH_EXECUTION_STRING=$(</dev/fd/3); exec 3<&-; eval -- "$BASH_EXECUTION_STRING"`

const standbyScript = `eval "$(</dev/fd/4)"; exec 4<&-; ` + evalScript

// changesPerCommand reports whether a variable is one that a standby sets when its command comes.
func changesPerCommand(entry string) bool {
	return strings.HasPrefix(entry, "PATH=") || strings.HasPrefix(entry, ipc.EnvCall+"=")
}

// suitsStandby is false where the start of bash depends on the command, or itself does something.
// A job's pid should be its program's, which bash -c becomes and eval does not.
func suitsStandby(request Request) bool {
	return request.Terminal == nil && !request.Background && !request.Plan.ConfinesCommand() && !slices.ContainsFunc(request.Env, func(entry string) bool {
		return strings.HasPrefix(entry, "BASH_ENV=") || strings.HasPrefix(entry, "SHELLOPTS=")
	})
}

// startStandby returns nil if it cannot. The next command then starts its own bash, and meets the error.
func (s *server) startStandby(like Request) *standby {
	output, outputEnd, outputErr := os.Pipe()
	variablesEnd, variables, variablesErr := os.Pipe()
	scriptEnd, script, scriptErr := os.Pipe()
	defer closeAll(outputEnd, variablesEnd, scriptEnd)
	dir, dirErr := os.Stat(like.Dir)
	b := &standby{like: like, dir: dir, output: output, variables: variables, script: script}
	err := errors.Join(outputErr, variablesErr, scriptErr, dirErr)
	if err == nil {
		b.pid, err = startBash(like, standbyScript, &syscall.SysProcAttr{Setpgid: true}, s.nothing, outputEnd, outputEnd, scriptEnd, variablesEnd)
	}
	if err != nil {
		closeAll(output, variables, script)
		return nil
	}
	return b
}

// take has the standby run a request, if that is as good as a new bash. Otherwise it ends the standby.
func (b *standby) take(request Request) (runs bool) {
	if b == nil {
		return false
	}
	variables := "SECONDS=0; export " + shellquote.Join(slices.DeleteFunc(slices.Clone(request.Env), func(entry string) bool { return !changesPerCommand(entry) })...)
	same := func(a, b string) bool { return a == b || changesPerCommand(a) && changesPerCommand(b) }
	dir, _ := os.Stat(request.Dir) // without one, a new bash meets the error
	runs = suitsStandby(request) && request.Bash == b.like.Bash && os.SameFile(dir, b.dir) && slices.EqualFunc(request.Env, b.like.Env, same) &&
		max(len(variables), len(request.Script)) <= maxStandbyBytes && feed(b.variables, variables) && feed(b.script, request.Script)
	if !runs {
		b.end()
	}
	return runs
}

// feed fails if bash has gone.
func feed(pipe *os.File, text string) bool {
	_, err := io.WriteString(pipe, text)
	return errors.Join(err, pipe.Close()) == nil
}

func (b *standby) end() {
	if b != nil {
		_ = syscall.Kill(-b.pid, syscall.SIGKILL) // until it is reaped, the group is ours
		awaitChild(b.pid)
		closeAll(b.output, b.variables, b.script)
	}
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}
