// Package keeper is the process between a worker and bash, and the worker's handle on it.
//
// A keeper runs one command at a time, and inherits whatever that command orphans, so
// while one runs its descendants are exactly that command's processes. It serves command after command
// until one becomes a job; then it stays with that job and ends with it. It writes the
// output and the exit status to files, so nothing is lost when the worker dies.
package keeper

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"simplecode/shellexec/internal/confine"
	"simplecode/shellexec/internal/proctree"
)

// The descriptors that a keeper inherits.
const (
	linkFD = 3 + iota
	logFD
	recordFD // locked for as long as the keeper lives
)

// Request is a command to run.
type Request struct {
	Bash, Script, Dir string
	Env, Secrets      []string
	// Plan is set at the levels that confine each command rather than its keeper.
	Plan confine.Plan
	// Terminal, if set, gives the command a pseudo-terminal in place of a pipe and no input.
	Terminal *TerminalRequest `json:",omitempty"`
	// Background says that it will be a job from the start.
	Background bool `json:",omitempty"`
	// Standby, with no other field, asks for a bash to wait for the next command. It gets no report.
	Standby bool `json:",omitempty"`
}

// Report is what a keeper tells its worker: once that it is ready, then for each
// command that it has started, and that its shell has exited.
type Report struct {
	PID  int  `json:",omitempty"`
	Exit *int `json:",omitempty"`
	// Lingering says that the shell left processes running.
	Lingering bool `json:",omitempty"`
	// Problem is why the command did not start or, with Exit, why some output was lost.
	Problem string `json:",omitempty"`
}

// Record is what is known of a command. Its file is lines of JSON that the worker
// and the keeper append, each setting some of the fields.
type Record struct {
	Tree      proctree.Tree `json:"tree,omitzero"`
	Call      string        `json:"call,omitempty"`
	Command   string        `json:"command,omitempty"`
	Started   time.Time     `json:"started,omitzero"`
	KillGrace time.Duration `json:"killGrace,omitempty"`
	PID       int           `json:"pid,omitempty"`
	Terminal  Terminal      `json:"terminal,omitzero"`
	// GitDirs are the git directories to watch while it runs.
	GitDirs []string `json:"gitDirs,omitempty"`
	// ShellExit is bash's exit status, and LastExit that of the last process which outlived it.
	ShellExit *int      `json:"shellExit,omitempty"`
	LastExit  *int      `json:"lastExit,omitempty"`
	Ended     time.Time `json:"ended,omitzero"`
	// Leftover says that the model has had ShellExit, and the job is what the shell left running.
	Leftover bool `json:"leftover,omitempty"`
	Killed   bool `json:"killed,omitempty"`
	Reported bool `json:"reported,omitempty"`
}

// Dir is the directory of a command's log and record.
type Dir string

// Log is the path of the command's output.
func (d Dir) Log() string { return filepath.Join(string(d), "output.log") }

// Lock is the path of a file that stays locked for as long as the keeper lives.
func (d Dir) Lock() string { return d.record() }

func (d Dir) record() string { return filepath.Join(string(d), "record.jsonl") }

// HasRecord is false for a directory that is partly removed.
func (d Dir) HasRecord() bool {
	_, err := os.Lstat(d.record())
	return !errors.Is(err, fs.ErrNotExist)
}

// Read returns the record. What is missing or torn leaves its fields unset.
func (d Dir) Read() (record Record) {
	data, _ := os.ReadFile(d.record())
	for line := range bytes.Lines(data) {
		_ = json.Unmarshal(line, &record)
	}
	return record
}

// Note adds the fields that are set to the record.
func (d Dir) Note(fields Record) error {
	file, err := os.OpenFile(d.record(), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return note(file, fields)
}

func note(file *os.File, fields Record) error {
	encoder := json.NewEncoder(file)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(fields)
}
