package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"simplecode/internal/places"
	"simplecode/ipc"
)

func TestOnlyAPlainTaskStaysInSc(t *testing.T) {
	home, bare := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv(ipc.EnvHome, home)
	t.Chdir(t.TempDir())
	if err := os.WriteFile(filepath.Join(home, places.SettingsName), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]bool{
		"fix the tests": true, "修复测试": true, "fix|it": true, "-q|-m|a/b|--effort=low|-C|.|fix it": true, "fix it|--json|-d": true, "usage of this API": true,
		"ps": false, "-C|.|undo": false, "-q|memory|search|two words": false, "help": false, "__complete|a b": false, "usage|of|this": false,
		"--help|fix it": false, "-h": false, "-v": false, "--models": false, "--aside|fix it": false, "-t|5|fix it": false, "--nothing|fix it": false,
		"-C|missing|fix it": false, "-C|/|fix it": false, "-C|" + home + "|fix it": false,
	} {
		if _, _, isPlain := plainTask(strings.Split(line, "|")); isPlain != want {
			t.Errorf("%s: %v", line, isPlain)
		}
	}
	t.Setenv(ipc.EnvHome, bare)
	if _, _, isPlain := plainTask([]string{"fix it"}); isPlain {
		t.Error("a first run would not be offered sc init")
	}
}
