package symbols

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"simplecode/ipc"
)

// language says which servers can answer for which files.
type language struct {
	name string
	// manifest is the file that marks a project in the language.
	manifest string
	// ids maps extensions to the protocol's names for them.
	ids map[string]string
	// servers are command lines, best first.
	servers []string
}

func languages() []language {
	return []language{
		{"Go", "go.mod", map[string]string{".go": "go"}, []string{"gopls"}},
		{"JS/TS", "package.json", map[string]string{
			".ts": "typescript", ".mts": "typescript", ".cts": "typescript", ".tsx": "typescriptreact",
			".js": "javascript", ".mjs": "javascript", ".cjs": "javascript", ".jsx": "javascriptreact",
		}, []string{"typescript-language-server --stdio", "tsgo --lsp --stdio"}},
		{"Python", "pyproject.toml", map[string]string{".py": "python", ".pyi": "python"}, []string{"pyright-langserver --stdio", "basedpyright-langserver --stdio", "pylsp"}},
		{"Rust", "Cargo.toml", map[string]string{".rs": "rust"}, []string{"rust-analyzer"}},
		{"C/C++", "CMakeLists.txt", map[string]string{".c": "c", ".h": "c", ".cc": "cpp", ".cpp": "cpp", ".cxx": "cpp", ".hh": "cpp", ".hpp": "cpp"}, []string{"clangd"}},
	}
}

// commands returns the command lines of the language's servers for the files in dir, best first.
func (l language) commands(dir string) (commands [][]string) {
	if l.ids[".ts"] != "" {
		// typescript-language-server needs tsserver.js, which TypeScript 7 no longer has.
		if native := nativeTypeScript(dir); native != nil {
			commands = append(commands, native)
		}
	}
	for _, server := range l.servers {
		commands = append(commands, strings.Fields(server))
	}
	return commands
}

// ServedLanguages names the folder's languages that have a server in the directories of a PATH value.
func ServedLanguages(folder, path string) (names []string) {
	// Under WSL the PATH has dozens of Windows directories, where each look-up takes milliseconds.
	dirs := slices.DeleteFunc(filepath.SplitList(path), func(dir string) bool { return !filepath.IsAbs(dir) || strings.HasPrefix(dir, "/mnt/c/") })
	isInstalled := func(command []string) bool {
		return filepath.IsAbs(command[0]) || slices.ContainsFunc(dirs, func(dir string) bool {
			_, err := exec.LookPath(filepath.Join(dir, command[0]))
			return err == nil
		})
	}
	files := topFiles(folder)
	for _, language := range languages() {
		isOwn := func(name string) bool { return language.ids[filepath.Ext(name)] != "" || name == language.manifest }
		if slices.ContainsFunc(files, isOwn) && slices.ContainsFunc(language.commands(folder), isInstalled) {
			names = append(names, language.name)
		}
	}
	return names
}

// topFiles returns the names in a folder and in its first subfolders. It runs as a turn starts, so it goes no deeper.
func topFiles(folder string) (names []string) {
	const maxDirs, maxEntries = 20, 200
	dirs := []string{folder}
	for i := 0; i < min(len(dirs), maxDirs); i++ {
		dir, err := os.Open(dirs[i])
		if err != nil {
			continue
		}
		entries, _ := dir.ReadDir(maxEntries) // what cannot be read is passed over
		dir.Close()
		for _, entry := range entries {
			names = append(names, entry.Name())
			if i == 0 && entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
				dirs = append(dirs, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return names
}

// noServerError means that no server on PATH knows the language. It holds the programs that would.
type noServerError []string

func (e noServerError) Error() string {
	if len(e) == 0 {
		return "no language server is known for this kind of file"
	}
	return fmt.Sprintf("no language server (%s) is on PATH", strings.Join(e, ", "))
}

// askServers asks the server of the file's language or, for a search, those of all the folder's languages.
func askServers(ctx context.Context, query ipc.SymbolQuery) (found []ipc.Symbol, err error) {
	files := []string{query.Path}
	if query.Action == ipc.SymbolSearch {
		files = sampleFiles(query.Folder)
	}
	var missing noServerError
	asked := false
	for _, language := range languages() {
		at := slices.IndexFunc(files, func(file string) bool { return language.ids[filepath.Ext(file)] != "" })
		if at < 0 {
			continue
		}
		for _, command := range language.commands(filepath.Dir(files[at])) {
			if _, err := exec.LookPath(command[0]); err != nil {
				missing = append(missing, command[0])
				continue
			}
			more, failure := askServer(ctx, command, files[at], language.ids[filepath.Ext(files[at])], query)
			found, err, asked = append(found, more...), errors.Join(err, failure), true
			break
		}
	}
	if !asked {
		return nil, missing
	}
	return found, err
}

// sampleFiles returns one file for each extension near the top of folder. Servers load a project when a file of it is opened.
func sampleFiles(folder string) (files []string) {
	const maxEntries = 20000
	seen := map[string]bool{}
	entries := 0
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		entries++
		if entries > maxEntries {
			return filepath.SkipAll
		}
		if err != nil || path == folder {
			return nil // what cannot be read is passed over
		}
		name := entry.Name()
		if entry.IsDir() && (name[0] == '.' || slices.Contains([]string{"node_modules", "vendor", "target", "venv", "dist", "build", "testdata"}, name)) {
			return filepath.SkipDir
		}
		if extension := filepath.Ext(name); entry.Type().IsRegular() && !seen[extension] && !strings.Contains(name, ".config.") {
			seen[extension] = true
			files = append(files, path)
		}
		return nil
	})
	return files
}
