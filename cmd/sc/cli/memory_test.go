package cli

import (
	"strings"
	"testing"
)

func TestMemoryTakesTheDirectoryInEveryForm(t *testing.T) {
	for line, want := range map[string]string{
		"-C dir log": "dir: log", "-Cdir log": "dir: log", "-C=dir log": "dir: log",
		"log --directory dir": "dir: log", "log --directory=dir": "dir: log",
		"search -CFLAGS": ".: search -CFLAGS", "search -- -C dir": ".: search -- -C dir",
	} {
		a := app{directory: "."}
		rest := a.takeDirectory(strings.Fields(line))
		if got := a.directory + ": " + strings.Join(rest, " "); got != want {
			t.Errorf("%s gives %q, want %q", line, got, want)
		}
	}
}
