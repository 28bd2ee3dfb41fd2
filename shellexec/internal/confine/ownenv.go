package confine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An env file is the agent's own if a contained command wrote it, and it holds nothing but what the agent had already.
// Times cannot tell that, since the user may paste a key while a command runs. So the record names the content:
// an empty file in the folder's state, called by the content's digest. Any later edit makes the file a secret again.

// templateSuffixes end the names of env files that hold no secret.
const templateSuffixes = " .example .sample .template .dist "

func (p Policy) ownEnvRecord(text string) string {
	return filepath.Join(p.Paths.State(p.Root()), "own-env", fmt.Sprintf("%x", sha256.Sum256([]byte(text))))
}

// IsOwnEnvFile reports whether an env file holds what one of the agent's commands put there, and nothing else.
func (p Policy) IsOwnEnvFile(path string) bool {
	_, own := p.readOwnEnv(path)
	return own
}

func (p Policy) readOwnEnv(path string) (text string, own bool) {
	if p.disk.kindOf(filepath.Dir(p.ownEnvRecord(""))) == kindMissing { // as in most folders
		return "", false
	}
	text, ok := readUnlinked(path)
	if !ok || lstatKind(p.ownEnvRecord(text)) != kindFile {
		return "", false
	}
	return text, true
}

// readUnlinked does not follow a link, which a command could have pointed at a secret.
func readUnlinked(path string) (text string, ok bool) {
	if lstatKind(path) != kindFile {
		return "", false
	}
	return readSmallFile(path)
}

// showOwnEnv leaves a file of the agent's own open, and reports whether it is one.
func (b *builder) showOwnEnv(file envFile) bool {
	if !b.Terms.Contained() {
		return false
	}
	text, own := b.readOwnEnv(file.path)
	if !own {
		return false
	}
	b.ownEnvText += text + "\n"
	if b.CopiesOwnEnv && b.level == Bubblewrap && b.modeAt(file.path) != Hidden {
		b.rules[file.path] = Rule{Path: file.path, Mode: Replaced, Text: text}
	} else {
		b.sharesOwnEnv = true
	}
	b.hideFromGit(file) // once tracked, it would stay readable with the user's key in it
	return true
}

// SharesOwnEnv reports whether the command has the real file of one of the agent's own, and so sees what the user adds to it.
func (p Plan) SharesOwnEnv() bool { return p.sharesOwnEnv }

// AdoptEnvFiles records the env files that the plan's command has written as the agent's own. The command must have had no secret opened for it.
func (s *Sandbox) AdoptEnvFiles(ctx context.Context, p Policy, plan Plan, script string) {
	found, err := s.scanner.scan(ctx, p)
	if err != nil {
		return
	}
	for _, file := range found.secrets {
		wasHidden := slices.ContainsFunc(plan.hiddenEnv, func(earlier envFile) bool { return earlier.path == file.path || earlier.id.Inode == file.id.Inode })
		if wasHidden {
			continue
		}
		text, ok := readUnlinked(file.path)
		if ok && holdsOnly(text, script, plan.ownEnvText+templatesFor(p, file.path)) {
			record := p.ownEnvRecord(text)
			if os.MkdirAll(filepath.Dir(record), 0o700) == nil {
				_ = os.WriteFile(record, nil, 0o600) // without it, the file stays hidden
			}
		}
	}
}

// templatesFor returns the text of the templates beside an env file, and of those at the top of the folder.
func templatesFor(p Policy, path string) string {
	var texts strings.Builder
	for _, dir := range slices.Compact([]string{filepath.Dir(path), p.Folder}) {
		entries, _ := os.ReadDir(dir) // with no template, less is adopted
		for _, entry := range entries {
			if name := entry.Name(); strings.Contains(name, "env") && hasWord(templateSuffixes, filepath.Ext(name)) {
				text, _ := readUnlinked(join(dir, name))
				texts.WriteString(text + "\n")
			}
		}
	}
	return texts.String()
}

// holdsOnly reports whether each name and value of an env file comes from a script or from a text that it could read.
// Any value passes for a variable that the script computes, as with KEY=$(openssl rand -hex 16) or URL=http://localhost:$PORT.
func holdsOnly(text, script, readable string) bool {
	const padding = " \t\r\n\"'"
	unescaped := strings.ReplaceAll(script, `\`, "")
	isKnown := func(part string) bool {
		part = strings.Trim(part, padding)
		return strings.Contains(script, part) || strings.Contains(unescaped, part) || strings.Contains(readable, part)
	}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(line, "=")
		if !isKnown(name) || !isKnown(value) && !computes(unescaped, name) {
			return false
		}
	}
	return true
}

// computes reports whether a script has a word such as NAME=$X, whose value its text does not show.
func computes(script, name string) bool {
	return slices.ContainsFunc(strings.Fields(script), func(word string) bool {
		_, value, _ := strings.Cut(word, name+"=")
		return strings.ContainsAny(value, "$`")
	})
}

// envAtStart is the state of the folder's env files as a command begins.
type envAtStart struct {
	hiddenEnv    []envFile // those that are secrets
	ownEnvText   string    // what the others hold
	sharesOwnEnv bool
}
