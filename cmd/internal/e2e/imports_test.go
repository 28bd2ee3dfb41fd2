package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"simplecode/cmd/internal/harness"
)

func list(t *testing.T, args ...string) []string {
	output, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

func TestImportsRunDownward(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	below := map[string][]string{
		"supervisor": {"ipc"}, "worker": {"ipc", "memory", "approval", "shellexec", "internal"}, "shellexec": {"ipc", "memory"},
		"memory": {}, "approval": {}, "ipc": {}, "internal": {},
	}
	const bottom = "internal" // which all may import
	layer := func(path string) string { return strings.Split(path, "/")[1] }
	for _, line := range list(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "simplecode/...") {
		paths := strings.Fields(line)
		from := layer(paths[0])
		allowed, restricted := below[from]
		if !restricted && from != "cmd" && from != "scripts" {
			t.Errorf("%s is outside the layout", paths[0])
		}
		for _, path := range paths[1:] {
			if restricted && strings.HasPrefix(path, "simplecode/") && layer(path) != bottom && layer(path) != from && !slices.Contains(allowed, layer(path)) {
				t.Errorf("%s may not import %s", paths[0], path)
			}
		}
	}
}

func TestHeavyLibrariesStayOut(t *testing.T) {
	harness.Long(t)
	t.Parallel()
	linked := map[string][]string{}
	for _, program := range []string{"sc", "sc-worker", "sc-tool"} {
		linked[program] = list(t, "-deps", "-tags", map[string]string{"sc": "ipcomitserver"}[program], "simplecode/cmd/"+program) // as scripts/package builds it
	}
	for _, rule := range []struct{ library, programs, reason string }{
		{"modernc.org/sqlite", "sc sc-tool", "only a folder's worker opens its index"},
		{"charm.land/", "sc sc-worker", "the terminal is drawn in sc-tool"},
		{"github.com/charmbracelet/", "sc-worker", "a job's screen is drawn in sc-tool"},
		{"net/http", "sc", "with TLS, it takes 3 MB"},
		{"github.com/spf13/cobra", "sc sc-worker", "subcommands run in sc-tool"},
		{"simplecode/approval", "sc", "a task is judged by its worker"},
		{"simplecode/worker", "sc", "a task's settings are read by its worker"},
		{"golang.org/x/net/html", "sc sc-worker", "pages are read in sc-tool"},
		{"golang.org/x/image", "sc sc-worker", "images are decoded in sc-tool"},
		{"github.com/modelcontextprotocol", "sc sc-worker", "MCP is spoken in sc-tool"},
		{"github.com/alecthomas/chroma", "sc sc-worker sc-tool", "it adds 18 ms to every start"},
		{"encoding/gob", "sc", "it adds 0.4 ms to every start"},
		{"simplecode/worker/scripted", "sc sc-worker sc-tool", "it is for tests"},
	} {
		for _, program := range strings.Fields(rule.programs) {
			if slices.ContainsFunc(linked[program], func(path string) bool { return strings.HasPrefix(path, rule.library) }) {
				t.Errorf("%s links %s, but %s", program, rule.library, rule.reason)
			}
		}
	}
}
