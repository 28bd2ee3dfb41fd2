package applypatch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

// plan is what a patch will do, worked out without touching the disk.
type plan struct {
	// pending holds what earlier sections make of a file, by its real path; nil is a deleted one.
	pending map[string]*string
	steps   []step
	report  []string
}

func newPlan(changes []*change) (*plan, error) {
	p := &plan{pending: map[string]*string{}}
	for _, c := range changes {
		add := map[string]func(*change) error{addFile: p.add, updateFile: p.update, deleteFile: p.delete}[c.action]
		if err := add(c); err != nil {
			return nil, fmt.Errorf("%s: %w", c.path, err)
		}
	}
	return p, nil
}

// entryOf names a directory entry the same however its directory was spelt.
func entryOf(path string) string {
	dir, name := filepath.Split(strings.TrimRight(path, "/"))
	if dir == "" {
		dir = "."
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir, _ = filepath.Abs(resolved) // fails only without a working directory, as will the write
	} else if dir != "." {
		dir = entryOf(dir)
	}
	return filepath.Join(dir, name)
}

// contentOf is where a path's bytes are: a symlink's target.
func (p *plan) contentOf(path string) string {
	entry := entryOf(path)
	if _, planned := p.pending[entry]; !planned {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return entryOf(target)
		}
	}
	return entry
}

func (p *plan) exists(path string) bool {
	if content, planned := p.pending[entryOf(path)]; planned {
		return content != nil
	}
	_, err := os.Lstat(path)
	return err == nil
}

func errMissing() error { return errors.New("there is no such file; check the path with ls") }

func (p *plan) read(path string) (string, error) {
	if content, planned := p.pending[p.contentOf(path)]; planned {
		if content == nil {
			return "", errMissing()
		}
		return *content, nil
	}
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return "", errMissing()
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("this is not a regular file")
	case info.Size() > maxFileBytes:
		return "", fmt.Errorf("the file is over the limit of %d MiB; edit it with sed", maxFileBytes>>20)
	}
	content, err := os.ReadFile(path)
	return string(content), err
}

func (p *plan) add(c *change) error {
	if p.exists(c.path) {
		return fmt.Errorf("the file exists; use %q, or delete it earlier in the same patch", updateFile)
	}
	var lines strings.Builder
	for _, h := range c.hunks {
		for _, line := range h.lines {
			lines.WriteString(line.text + "\n")
		}
	}
	content := lines.String()
	p.pending[entryOf(c.path)] = &content
	mode := fs.FileMode(0o666)
	if replaced, err := os.Lstat(c.path); err == nil && replaced.Mode().IsRegular() {
		mode = replaced.Mode().Perm() // a script stays executable, and a private file private
	}
	p.steps = append(p.steps, makeParents(c.path), create(c.path, content, mode))
	p.report = append(p.report, "A "+c.path)
	return nil
}

func (p *plan) delete(c *change) error {
	if !p.exists(c.path) {
		return errMissing()
	}
	if info, err := os.Lstat(c.path); err == nil && info.IsDir() {
		return errors.New("this is a directory; use rm -r")
	}
	p.pending[entryOf(c.path)] = nil
	p.steps = append(p.steps, remove(c.path))
	p.report = append(p.report, "D "+c.path)
	return nil
}

func (p *plan) update(c *change) error {
	before, err := p.read(c.path)
	if err != nil {
		return err
	}
	after, err := edit(before, c.hunks)
	if err != nil {
		return err
	}
	for i, h := range c.hunks {
		if h.guess != "" {
			p.report = append(p.report, fmt.Sprintf("Warning: hunk %d of %s %s.", i+1, c.path, h.guess))
		}
	}
	if !utf8.ValidString(before) && addsUnicode(c.hunks) {
		p.report = append(p.report, "Warning: "+c.path+" is not UTF-8, but its new lines are; convert them with iconv, or it holds two encodings.")
	}
	if after != before {
		p.pending[p.contentOf(c.path)] = &after
		p.steps = append(p.steps, overwrite(c.path, before, after))
	}
	if c.moveTo == "" || entryOf(c.moveTo) == entryOf(c.path) {
		p.report = append(p.report, "M "+c.path)
		return nil
	}
	if p.exists(c.moveTo) {
		return fmt.Errorf("%s exists; delete it earlier in the same patch, or choose another name", c.moveTo)
	}
	p.pending[entryOf(c.path)], p.pending[entryOf(c.moveTo)] = nil, &after
	p.steps = append(p.steps, makeParents(c.moveTo), move(c.path, c.moveTo))
	p.report = append(p.report, "R "+c.path+" -> "+c.moveTo)
	return nil
}

func addsUnicode(hunks []*hunk) bool {
	for _, h := range hunks {
		for _, line := range h.lines {
			if line.mark == '+' && utf8.ValidString(line.text) && utf8.RuneCountInString(line.text) < len(line.text) {
				return true
			}
		}
	}
	return false
}
