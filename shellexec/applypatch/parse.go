package applypatch

import (
	"errors"
	"fmt"
	"strings"
)

// The lines that open a file's section.
const (
	addFile    = "*** Add File:"
	updateFile = "*** Update File:"
	deleteFile = "*** Delete File:"
)

// change is one file's section of a patch.
type change struct {
	action       string
	path, moveTo string
	hunks        []*hunk // an added file has one
}

type hunk struct {
	anchors []string
	lines   []patchLine
	atEnd   bool
	// guess says where the hunk went, if that may not be where it was meant to go.
	guess string
}

type patchLine struct {
	mark byte // ' ', '-' or '+'
	text string
	bare bool // an empty line, which may be context or only spacing
}

// old returns the lines that the hunk expects to find.
func (h *hunk) old() []string {
	var lines []string
	for _, line := range h.lines {
		if line.mark != '+' {
			lines = append(lines, line.text)
		}
	}
	return lines
}

func parse(patch string) ([]*change, error) {
	if len(patch) > maxPatchBytes {
		return nil, fmt.Errorf("the patch is over the limit of %d MiB; send it in parts", maxPatchBytes>>20)
	}
	lines := strings.Split(strings.ReplaceAll(strings.TrimSpace(strings.TrimPrefix(patch, "\ufeff")), "\r\n", "\n"), "\n")
	if strings.TrimSpace(lines[0]) != "*** Begin Patch" {
		return nil, errors.New(`the first line must be "*** Begin Patch"`)
	}
	if strings.TrimSpace(lines[len(lines)-1]) != "*** End Patch" {
		return nil, errors.New(`the last line must be "*** End Patch"; if the patch was cut off, send it in smaller parts`)
	}
	var changes []*change
	for i, line := range lines[1 : len(lines)-1] {
		var err error
		if next := sectionOf(line); next != nil {
			changes = append(changes, next)
		} else if len(changes) > 0 {
			err = changes[len(changes)-1].add(line)
		} else if strings.TrimSpace(line) != "" {
			err = fmt.Errorf("expected %q, %q or %q", addFile, updateFile, deleteFile)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d of the patch, %.80q: %w", i+2, line, err)
		}
	}
	if len(changes) == 0 {
		return nil, errors.New("the patch names no file")
	}
	for _, c := range changes {
		if err := c.finish(); err != nil {
			return nil, err
		}
	}
	return changes, nil
}

func sectionOf(line string) *change {
	for _, action := range []string{addFile, updateFile, deleteFile} {
		if path, ok := strings.CutPrefix(line, action); ok {
			return &change{action: action, path: strings.TrimSpace(path)}
		}
	}
	return nil
}

// open returns the hunk that takes the next line. An anchor starts a new one, unless it follows another.
func (c *change) open(anchor bool) *hunk {
	if n := len(c.hunks); n == 0 || c.hunks[n-1].atEnd || anchor && len(c.hunks[n-1].lines) > 0 {
		c.hunks = append(c.hunks, &hunk{})
	}
	return c.hunks[len(c.hunks)-1]
}

func (c *change) add(line string) error {
	target, moves := strings.CutPrefix(line, "*** Move to:")
	switch updating := c.action == updateFile; {
	case line == "":
		if n := len(c.hunks); n > 0 && len(c.hunks[n-1].lines) > 0 && !c.hunks[n-1].atEnd {
			c.hunks[n-1].lines = append(c.hunks[n-1].lines, patchLine{mark: ' ', bare: true})
		}
	case c.action == deleteFile:
		return errors.New("a deleted file takes no lines")
	case strings.TrimRight(line, " \t") == "*** End of File":
		c.open(false).atEnd = true
	case line[0] == '+', updating && (line[0] == '-' || line[0] == ' '):
		h := c.open(false)
		h.lines = append(h.lines, patchLine{mark: line[0], text: line[1:]})
	case !updating:
		return errors.New(`every line of an added file starts with "+"`)
	case moves && c.moveTo == "" && strings.TrimSpace(target) != "":
		c.moveTo = strings.TrimSpace(target)
	case strings.HasPrefix(line, "@@"):
		h := c.open(true)
		if anchor := anchorOf(line); anchor != "" {
			h.anchors = append(h.anchors, anchor)
		}
	case !strings.HasPrefix(line, `\ No newline`): // a habit from unified diffs
		return errors.New(`a hunk's lines start with " ", "-" or "+"`)
	}
	return nil
}

// anchorOf drops the line numbers that a unified diff has there.
func anchorOf(line string) string {
	anchor := line[len("@@"):]
	if numbers, rest, found := strings.Cut(anchor, "@@"); found && strings.Trim(numbers, " +-,0123456789") == "" {
		anchor = rest
	}
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(anchor), " @@"))
}

func (c *change) finish() error {
	if c.path == "" {
		return fmt.Errorf("%q needs a path", c.action)
	}
	lines := 0
	for _, h := range c.hunks {
		for len(h.lines) > 0 && h.lines[len(h.lines)-1].bare {
			h.lines = h.lines[:len(h.lines)-1]
		}
		lines += len(h.lines)
	}
	if c.action == updateFile && lines == 0 && c.moveTo == "" {
		return fmt.Errorf("the update of %s has no lines", c.path)
	}
	return nil
}
