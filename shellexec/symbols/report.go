package symbols

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"simplecode/ipc"
)

// report prints an answer. Places take the form that the command reads, so one answer can feed the next question.
func report(stdout io.Writer, query ipc.SymbolQuery, found []ipc.Symbol) error {
	out := bufio.NewWriter(stdout)
	switch query.Action {
	case ipc.SymbolHover:
		for _, symbol := range found {
			fmt.Fprintln(out, strings.TrimSpace(symbol.Detail))
		}
	case ipc.SymbolOutline:
		for _, symbol := range found {
			lines := fmt.Sprint(symbol.Line)
			if symbol.EndLine > symbol.Line {
				lines += fmt.Sprint("-", symbol.EndLine)
			}
			fmt.Fprintf(out, "%s%s %s\n", strings.Repeat("  ", max(symbol.Depth, 0)), lines, describe(symbol))
		}
	default:
		reportPlaces(out, query, found)
	}
	return out.Flush()
}

func reportPlaces(out io.Writer, query ipc.SymbolQuery, found []ipc.Symbol) {
	slices.SortStableFunc(found, func(a, b ipc.Symbol) int {
		if query.Action == ipc.SymbolSearch {
			return distance(a.Name, query.Query) - distance(b.Name, query.Query)
		}
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column)
	})
	here, _ := ipc.ResolveFolder(".") // without it, paths stay absolute
	var path string
	var lines []string
	for _, symbol := range slices.Compact(found) {
		if symbol.Path != path {
			path, lines = symbol.Path, sourceLines(symbol.Path)
		}
		text, column := lineOf(symbol, lines)
		if query.Action == ipc.SymbolSearch {
			text = describe(symbol)
		}
		name := path
		if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
			name = relative
		}
		fmt.Fprintf(out, "%s:%d:%d: %s\n", name, symbol.Line, column, excerpt(text))
	}
}

// distance ranks exact names first, since servers match loosely.
func distance(name, query string) int {
	switch {
	case name == query || strings.HasSuffix(name, "."+query):
		return 0
	case strings.Contains(strings.ToLower(name), strings.ToLower(query)):
		return 1
	}
	return 2
}

func describe(symbol ipc.Symbol) string {
	return excerpt(strings.Join(strings.Fields(symbol.Kind+" "+symbol.Name+" "+symbol.Detail), " "))
}

// excerpt keeps a minified line from flooding the output.
func excerpt(line string) string {
	const maxCharacters = 200
	characters := []rune(strings.TrimSpace(line))
	if len(characters) > maxCharacters {
		return string(characters[:maxCharacters]) + "…"
	}
	return string(characters)
}
