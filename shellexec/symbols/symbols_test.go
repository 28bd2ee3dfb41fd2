package symbols

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"simplecode/ipc"
	"simplecode/shellexec/internal/cli/clitest"
)

const shapes = `package shapes

// Square has equal sides.
type Square struct {
	Side int
}

// Area is the side times itself.
func (s Square) Area() int {
	return s.Side * s.Side
}
`

const label = "\uFEFFpackage shapes\r\n\r\nfunc AreaLabel() (string, int) { return \"面积😀\", Square{}.Area() }\r\n"

// project makes a folder, in which the command then runs with no worker.
func project(t *testing.T, files map[string]string) string {
	folder, err := ipc.ResolveFolder(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	folder = filepath.Join(folder, "项目 #1")
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(folder)
	t.Setenv(ipc.EnvFolder, folder)
	t.Setenv(ipc.EnvToolSocket, "")
	return folder
}

func goProject(t *testing.T) string {
	return project(t, map[string]string{"go.mod": "module shapes\n\ngo 1.22\n", "shapes.go": shapes, "label.go": label, "notes.txt": "words\n"})
}

func run(t *testing.T, line string) clitest.Result {
	return clitest.Run(t, Main, "", strings.Fields(line)...)
}

func editor(t *testing.T, answer func(ipc.SymbolQuery) ([]ipc.Symbol, error)) {
	mux := &ipc.Mux{}
	ipc.Symbols.Handle(mux, func(_ context.Context, query ipc.SymbolQuery) ([]ipc.Symbol, error) { return answer(query) })
	clitest.Worker(t, mux)
}

func TestGopls(t *testing.T) {
	if _, err := exec.LookPath("gopls"); err != nil {
		t.Skip("needs gopls on PATH")
	}
	goProject(t)
	run(t, "outline shapes.go").Prints(t, "4-6 struct Square struct{...}\n  5 field Side int\n9-11 method (Square).Area func() int\n")
	run(t, "search Area").Prints(t, "shapes.go:9:17: method Square.Area\nlabel.go:3:6: function AreaLabel\n")
	run(t, "definition label.go:3 Area").Prints(t, "shapes.go:9:17: func (s Square) Area() int {\n")
	run(t, "references Square.Area").Prints(t,
		"label.go:3:57: func AreaLabel() (string, int) { return \"面积😀\", Square{}.Area() }\nshapes.go:9:17: func (s Square) Area() int {\n")
	run(t, "search Triangle").Fails(t, 1, "nothing found", "grep")
	run(t, "definition shapes.go:3 equal").Fails(t, 1, "grep")

	editor(t, func(ipc.SymbolQuery) ([]ipc.Symbol, error) { return nil, nil })
	if hover := run(t, "hover label.go:3:57"); !strings.Contains(hover.Stdout, "func (s Square) Area() int") || !strings.Contains(hover.Stdout, "the side times itself") {
		t.Errorf("behind an editor that knows nothing: %+v", hover)
	}
}

func TestEditorComesFirst(t *testing.T) {
	folder := goProject(t)
	editor(t, func(query ipc.SymbolQuery) ([]ipc.Symbol, error) {
		if want := (ipc.SymbolQuery{Folder: folder, Action: ipc.SymbolDefinition, Path: folder + "/label.go", Line: 3, Column: 58}); query != want {
			return nil, ipc.Errorf(ipc.CodeDenied, "denied: %+v", query)
		}
		return []ipc.Symbol{{Path: folder + "/notes.txt", Line: 1, Column: 2}, {Path: "/gone", Line: 9, Column: 9}}, nil
	})
	for _, place := range []string{"label.go:3 Area", "label.go:3:57", "./label.go:3:50: Square{}.Area()"} {
		run(t, "definition "+place).Prints(t, "/gone:9:9: \nnotes.txt:1:2: words\n")
	}
	run(t, "outline shapes.go").Fails(t, 1, "denied")
}

func TestANameStandsForItsOneDeclaration(t *testing.T) {
	shapes := goProject(t) + "/shapes.go"
	editor(t, func(query ipc.SymbolQuery) ([]ipc.Symbol, error) {
		if query.Action == ipc.SymbolHover {
			return []ipc.Symbol{{Detail: fmt.Sprintf("%s:%d:%d", filepath.Base(query.Path), query.Line, query.Column)}}, nil
		}
		if strings.HasPrefix(query.Query, "Other.") {
			return nil, nil
		}
		return []ipc.Symbol{
			{Path: shapes, Line: 9, Column: 1, Name: "Square.Area"},
			{Path: shapes, Line: 5, Column: 2, Name: "Square.Side"},
			{Path: shapes, Line: 10, Column: 2, Name: "Side"},
		}, nil
	})
	run(t, "hover Area").Prints(t, "shapes.go:9:17\n")
	run(t, "hover shapes.go:9").Prints(t, "shapes.go:9:17\n")
	run(t, "hover Square.Side").Prints(t, "shapes.go:5:2\n")
	run(t, "hover Side").Fails(t, 1, "2 declarations named exactly Side", "\nshapes.go:5:2: Square.Side\nshapes.go:10:2: Side\n")
	t.Setenv("PATH", t.TempDir())
	run(t, "hover Other.Area").Fails(t, 1, "0 declarations", "shapes.go:9:1: Square.Area")
	run(t, "hover Are").Fails(t, 1, "0 declarations", "shapes.go:9:1: Square.Area")
}

func TestANameMayAlsoBeItsReceiversOrADirectorys(t *testing.T) {
	folder := project(t, map[string]string{"a.go": "/*😀😀😀😀😀*/ func (e *Error) Error() string\n", "Error/b.go": ""})
	editor(t, func(query ipc.SymbolQuery) ([]ipc.Symbol, error) {
		return []ipc.Symbol{{Path: folder + "/a.go", Line: 1, Column: 32, Name: "Error.Error", Detail: fmt.Sprint(query.Column)}}, nil
	})
	run(t, "hover Error.Error").Prints(t, "32\n")
	run(t, "hover Error").Prints(t, "32\n")
}

func TestWithNeitherItSaysGrep(t *testing.T) {
	goProject(t)
	t.Setenv("PATH", t.TempDir())
	run(t, "outline shapes.go").Fails(t, 1, "no editor is attached", "gopls", "use grep")
	run(t, "search Area").Fails(t, 1, "gopls", "use grep")
	editor(t, func(ipc.SymbolQuery) ([]ipc.Symbol, error) {
		return nil, ipc.Errorf(ipc.CodeNotFound, "no editor is attached")
	})
	run(t, "outline notes.txt").Fails(t, 1, "no editor is attached", "this kind of file", "use grep")
}

func TestBrokenServer(t *testing.T) {
	folder := project(t, map[string]string{"a.rs": "fn main() {}", "bin/rust-analyzer": "#!/bin/sh\necho component is missing >&2\nexit 1\n"})
	t.Setenv("PATH", folder+"/bin")
	run(t, "outline a.rs").Fails(t, 1, "rust-analyzer failed", "component is missing", "use grep")
}

func TestBadQuestions(t *testing.T) {
	goProject(t)
	run(t, "--help").Prints(t, help)
	for _, line := range []string{"", "outline", "outline a b", "rename a", "hover shapes.go", "hover shapes.go:1 a b"} {
		run(t, line).Fails(t, 2, help)
	}
	run(t, "outline gone.go").Fails(t, 1, "no such file")
	run(t, "outline .").Fails(t, 1, "not a source file")
	run(t, "hover shapes.go:12").Fails(t, 1, "lines 1 to 11")
	run(t, "hover shapes.go:10 Sid").Fails(t, 1, "no such name", "return s.Side * s.Side")
	run(t, "hover shapes.go:10:99").Fails(t, 1, "no such name")
	run(t, "hover shapes.go:2").Fails(t, 1, "no such name")
}

func TestFirstName(t *testing.T) {
	for line, want := range map[string]string{
		"func (s *Store) Open() {": "Open() {", "export async function 读取(a) {": "读取(a) {", "    def run(self):": "run(self):",
	} {
		if got := line[firstName(line):]; got != want {
			t.Errorf("%s: got %s", line, got)
		}
	}
}

func FuzzFindName(f *testing.F) {
	f.Add("a.b(名, b)", "a.b", 1)
	f.Fuzz(func(t *testing.T, line, name string, from int) {
		if at := findName(line, name, from); at >= 0 && !strings.Contains(name, line[at:at+1]) {
			t.Errorf("%q is not at %d of %q", name, at, line)
		}
	})
}
