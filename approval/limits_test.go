package approval

import (
	"fmt"
	"strings"
	"testing"
)

type sized struct{ name, command, refusal string }

const steps, depth = "too many steps", "nest"

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func nested(open, middle, end string, depth int) string {
	return strings.Repeat(open, depth) + middle + strings.Repeat(end, depth)
}

// largeCommands are on both sides of each limit. An empty refusal means that the command runs.
func largeCommands() []sized {
	many := strings.Repeat
	text := many("a line of text with $HOME, 'quotes' and /etc/passwd\n", 6000)
	megabyte := "x=aaaaaaaaaaaaaaaa;" + many("x=$x$x;", 16)
	again := func(body string) string { return "for i in {a..z}{a..z}; do " + body + "\ndone" }
	return []sized{
		{"heredoc of 300 KB", "cat > a <<'E'\n" + text + "E", ""},
		{"heredoc of 3 MB", "cat > a <<'E'\n" + many(text, 10) + "E", ""},
		{"expanded heredoc of 300 KB", "cat > a <<E\n" + text + "E", ""},
		{"expanded heredoc of 3 MB", "cat > a <<E\n" + many(text, 10) + "E", ""},
		{"patch of 300 KB", "apply_patch <<'E'\n*** Begin Patch\n*** Add File: a\n" + many("+some text\n", 30000) + "*** End Patch\nE", ""},
		{"argument of 300 KB", "echo \"" + text + "\" > a", ""},
		{"1,000 commands", numbered("touch f%d && ", 1000) + "ls", ""},
		{"10,000 commands", numbered("touch f%d\n", 10000) + "ls", ""},
		{"10,000 arguments", "touch " + numbered("f%d ", 10000), ""},
		{"pipeline of 1,000", many("cat | ", 1000) + "cat", ""},
		{"500 variables", numbered("v%d=1\n", 500), ""},
		{"50 levels", nested("( ", "ls", " )", 50), ""},
		{"40 branches", numbered("if [ -e a ]; then v%d=1; fi\n", 40) + "ls", ""},
		{"10,000 from braces", "touch f{1..10000}", ""},
		{"open braces", "cat " + many("{", 1_000_000), ""},
		{"long glob", "cat " + many("*a", 1_000_000), ""},

		{"5 MB", "echo " + many("a", 5<<20), "longer than 4 MiB"},
		{"subshells", nested("( ", "ls", " )", 200), depth},
		{"a million subshells", nested("( ", "ls", " )", 1_000_000), depth},
		{"substitutions", nested("git log $(", "ls", ")", 3000), depth},
		{"defaults", "echo " + nested("${u:-", "a", "}", 100_000), depth},
		{"wrappers", many("env ", 100_000) + "ls", "cannot be judged"},
		{"evals", many("eval ", 100_000) + "ls", "cannot be judged"},
		{"tests", "[[ " + many("a && ", 500_000) + "a ]]", depth},
		{"sum", "echo $((" + many("1+", 1_000_000) + "1))", "cannot be judged"},
		{"range", "cat f{1..999999999}", "cannot be"},
		{"product of braces", "cat " + many("{a,b}", 60), "cannot be"},
		{"braces in braces", "cat " + nested("{a,", "b", "}", 100_000), "cannot be"},
		{"glob that multiplies", "cat " + many("*/../", 40) + "*", steps},
		{"doubling", "x=a;" + many("x=$x$x;", 60), steps},
		{"copies", megabyte + `cat "` + many("$x", 100_000) + `"`, steps},
		{"replacement", megabyte + `cat "${x//a/$x}"`, "cannot be"},
		{"padding", "printf '%999999999s' a a a a | xargs cat", "cannot be"},
		{"loops", nested("for i in a b c d e f g h; do ", "ls", "; done", 20), steps},
		{"calls", "f0() { ls; }\n" + func() (chain string) {
			for i := range 40 {
				chain += fmt.Sprintf("f%d() { f%d; f%d; }\n", i+1, i, i)
			}
			return chain
		}() + "f40", steps},
		{"variables", numbered("v%d=1\n", 200_000), steps},
		{"commands", many("ls\n", 1_000_000), steps},
		{"deep path", "cat " + many("a/", 1_000_000) + ".env", steps},
		{"deep paths", "cat " + numbered("d%d"+many("/a", 2000)+" ", 900), steps},
		{"deep directory", "git -C " + many("a", 1_000_000) + " add " + many("a ", 100_000), steps},
		{"long destination", "mv " + many("a ", 100_000) + many("a", 1_000_000), steps},
		{"chain", many("ls && ", 20_000) + "ls", depth},
		{"assignments", "tool " + many("a=", 1_000_000) + "/etc/passwd", "outside"},
		{"sed script", "sed '" + many("b;", 1_000_000) + "w /a' a", "outside"},
		{"awk program", "awk '" + many("print ", 100_000) + `; print > "/a"'`, "outside"},
		{"unset", "unset " + many("a ", 100_000) + "; cat /a", "outside"},
		{"actions", "find " + numbered("d%d ", 900) + many("-exec ls {} + ", 20_000), steps},
		{"many paths", "cat " + numbered("/x%d ", 10_000), "more"},
		{"items", "printf '%s\\n' {1..900} | xargs -I{} echo " + many("{} ", 100_000), "cannot be"},
		{"repeated actions", again("find d{1..900} " + many("-exec ls {} + ", 150)), steps},
		{"repeated padding", again("printf '%999999s'"), steps},
		{"repeated padding of a variable", again("printf -v x '%999999s'"), steps},
		{"repeated word", again("sed " + many("p", 300_000)), steps},
		{"repeated heredoc", again(": <<-'E'\n" + text + "E"), steps},
		{"repeated patch", again("apply_patch") + " <<'E'\n" + text + "E", steps},
		{"repeated items", again("xargs -I{} echo") + " <<'E'\n" + text + "E", steps},
		{"repeated line", again("read x") + " <<'E'\n" + many("a", 300_000) + "\nE", steps},
		{"repeated lines", again("mapfile x") + " <<'E'\n" + text + "E", steps},
		{"roots", "find " + numbered("d%d ", 20_000) + numbered("-name .n%d ", 20_000) + "-delete", "cannot be"},
	}
}

func TestLimits(t *testing.T) {
	for _, c := range largeCommands() {
		t.Run(c.name, func(t *testing.T) {
			if testing.Short() && (len(c.command) > 400_000 || c.refusal == steps || c.refusal == "cannot be") {
				t.Skip("it is large, or takes a whole budget of steps")
			}
			s := newSite(t)
			s.write("lib/a", "")
			if c.refusal == "" {
				s.allows(c.command)
			} else {
				s.asksBecause(c.refusal, c.command)
			}
		})
	}
}

func BenchmarkLimits(b *testing.B) {
	s := newSite(b)
	s.write("lib/a", "")
	for _, c := range largeCommands() {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				s.Command(c.command, s.env)
			}
		})
	}
}
