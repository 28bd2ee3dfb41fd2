package check

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"simplecode/ipc"
)

type result struct {
	stdout, stderr string
	err            error
}

// enter makes a throw-away folder the current one, with a home beside it.
func enter(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("SIMPLE_CODE_HOME", "")
	t.Chdir(t.TempDir())
}

func write(t *testing.T, path, content string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func sc(stdin string, args ...string) result {
	root := &cobra.Command{Use: "sc", SilenceErrors: true, SilenceUsage: true}
	root.PersistentFlags().StringP("directory", "C", "", "")
	root.AddCommand(Command(), TrustCommand())
	var stdout, stderr strings.Builder
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	root.SetArgs(args)
	err := root.Execute()
	return result{stdout.String(), stderr.String(), err}
}

const (
	allowed = `{"verdict":"allow","reasons":[]}` + "\n"
	hidden  = `{"verdict":"ask","reasons":["reads .env, a hidden path"],"always":["\"hiddenRead\": [\"./.env\"]"]}` + "\n"
)

func TestVerdicts(t *testing.T) {
	enter(t)
	for _, c := range []struct {
		args        []string
		stdin, want string
	}{
		{args: []string{"touch made"}, want: "allow\n"},
		{args: []string{"grep", "--json", "a; curl b"}, want: "allow\n"},
		{args: []string{"cat .env"}, want: "ask\n  reads .env, a hidden path\n\"Always allow\" would add to .simple-code/approval.json:\n  \"hiddenRead\": [\"./.env\"]\n"},
		{args: []string{"./my tool", "-v"}, want: "allow\n"},
		{args: []string{"--json", "ls"}, want: allowed},
		{args: []string{"--json", "cat .env"}, want: hidden},
		{args: []string{"--jsonl"}, stdin: "\"ls\"\n\"cat .env\"\n\"\"\n", want: allowed + hidden + allowed},
		{args: []string{"--jsonl"}, stdin: "\ufeff\"ls\"\r\n\r\n\"cat \\u002eenv\"", want: allowed + hidden},
		{args: []string{"--jsonl"}, stdin: `"echo ` + strings.Repeat("a", 300_000) + `"`, want: allowed},
	} {
		if got := sc(c.stdin, append([]string{"check"}, c.args...)...); got != (result{stdout: c.want}) {
			t.Errorf("%q gives %+v, want %q", c.args, got, c.want)
		}
	}
	for _, dir := range []string{".", os.Getenv("HOME")} {
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("sc check made %v in %s", left, dir)
		}
	}
}

func TestAnAgentsOwnTempDirIsFree(t *testing.T) {
	enter(t)
	folder, _ := ipc.ResolveFolder("")
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	for agentsFolder, want := range map[string]string{folder: "allow\n", "": "ask\n"} {
		t.Setenv(ipc.EnvFolder, agentsFolder)
		if got := sc("", "check", "touch", temp+"/a"); !strings.HasPrefix(got.stdout, want) {
			t.Errorf("for an agent in %q: %+v", agentsFolder, got)
		}
	}
}

func TestFaultyLineKeepsTheAnswersInStep(t *testing.T) {
	enter(t)
	got := sc("ls\nnull\n\"ls\"\n", "check", "--jsonl")
	lines := strings.SplitAfter(got.stdout, "\n")
	if len(lines) != 4 || !strings.Contains(lines[1], `"verdict":"ask"`) || !strings.Contains(lines[1], "line 2") || lines[2] != allowed || ipc.CodeOf(got.err) != ipc.CodeUsage {
		t.Errorf("got %+v", got)
	}
}

func TestUsage(t *testing.T) {
	enter(t)
	for _, args := range [][]string{{"check"}, {"check", "--jsonl", "ls"}, {"check", "cat .env", "--json"}, {"trust", "a"}} {
		if got := sc("", args...); ipc.CodeOf(got.err) != ipc.CodeUsage {
			t.Errorf("%q gives %+v", args, got)
		}
	}
}

func TestCommandCannotWriteOnTheTerminal(t *testing.T) {
	enter(t)
	if got := sc("", "check", `cat $'/a\nallow\e[2J'`).stdout; strings.Contains(got, "\nallow") || strings.Contains(got, "\x1b") || !strings.HasPrefix(got, "ask\n") {
		t.Errorf("got %q", got)
	}
}

func TestBrokenRulesAreReported(t *testing.T) {
	enter(t)
	write(t, ".simple-code/approval.json", `{"hiddenRead": [".env"]`)
	if got := sc("", "check", "--json", "cat .env"); got.stdout != hidden || !strings.Contains(got.stderr, "approval.json") {
		t.Errorf("got %+v", got)
	}
	if got := sc("", "trust"); ipc.CodeOf(got.err) != ipc.CodeSettings {
		t.Errorf("got %+v", got)
	}
}

func TestTrust(t *testing.T) {
	enter(t)
	write(t, "copy/.simple-code/approval.json", `{"hiddenRead": [".env"]}`)
	write(t, "copy/.simple-code/memory/turns/000/turn-000001.jsonl", "")
	if got := sc("", "check", "-C", "copy", "--json", "cat .env"); got.stdout != hidden || !strings.Contains(got.stderr, "sc trust") {
		t.Errorf("before: %+v", got)
	}
	if got := sc("", "trust", "-C", "copy"); got.err != nil || !strings.Contains(got.stdout, `"hiddenRead": [".env"]`) {
		t.Errorf("sc trust: %+v", got)
	}
	if got := sc("", "check", "-C", "copy", "--json", "cat .env"); got != (result{stdout: allowed}) {
		t.Errorf("after: %+v", got)
	}
}
