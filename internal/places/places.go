// Package places names SimpleCode's own directory and commands, and compares paths. Every package
// may import it, so that different layers cannot disagree about a name or a path.
package places

import (
	"path/filepath"
	"strings"
)

// DirName is SimpleCode's own directory, both in a folder and in the user's home.
const DirName = ".simple-code"

// SettingsName is the file in the home that holds the settings.
const SettingsName = "settings.json"

// Dir returns SimpleCode's own directory in a folder.
func Dir(folder string) string { return filepath.Join(folder, DirName) }

// Access names absolute paths, with symlinks resolved, that the sandbox opens beyond its defaults.
// They need not exist.
type Access struct {
	Read, Write []string
	// Variables are patterns for the names of those that commands keep, although they look like secrets.
	Variables []string
}

// Contains reports whether path is dir or lies below it. Both must be clean; an empty dir contains nothing.
func Contains(dir, path string) bool {
	_, inside := Relative(dir, path)
	return inside
}

// Relative returns the part of path after dir, if dir contains it. For dir itself that part is empty.
func Relative(dir, path string) (rest string, inside bool) {
	if dir == "" {
		return "", false
	}
	if path == dir {
		return "", true
	}
	rest, inside = strings.CutPrefix(path, strings.TrimSuffix(dir, "/"))
	if !inside || !strings.HasPrefix(rest, "/") {
		return "", false
	}
	return rest[1:], true
}
