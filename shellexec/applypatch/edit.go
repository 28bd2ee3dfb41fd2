package applypatch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// text is a file taken apart so that it can be put together byte for byte.
type text struct {
	bom            string
	lines, endings []string
}

func split(content string) text {
	var t text
	if rest, ok := strings.CutPrefix(content, "\ufeff"); ok {
		t.bom, content = "\ufeff", rest
	}
	for line := range strings.Lines(content) {
		body, ended := strings.CutSuffix(line, "\n")
		if ended {
			body = strings.TrimSuffix(body, "\r")
		}
		t.lines, t.endings = append(t.lines, body), append(t.endings, line[len(body):])
	}
	return t
}

// endingNear is the ending for a new line that goes before line at.
func (t text) endingNear(at int) string {
	for _, i := range []int{at - 1, at, at - 2} {
		if i >= 0 && i < len(t.endings) && t.endings[i] != "" {
			return t.endings[i]
		}
	}
	return "\n"
}

// splice is one line added before line at, or that line removed.
type splice struct {
	at int
	patchLine
}

// edit applies hunks to a file's content. Unchanged lines keep the file's bytes, not the patch's.
func edit(content string, hunks []*hunk) (string, error) {
	if len(hunks) > 0 && (strings.HasPrefix(content, "\xff\xfe") || strings.HasPrefix(content, "\xfe\xff")) {
		return "", errors.New("this file is UTF-16; convert it with iconv, patch it, and convert it back")
	}
	file := split(content)
	splices, err := locate(file, hunks)
	if err != nil && !utf8.ValidString(content) {
		err = fmt.Errorf("%w\nThis file is not UTF-8, so only its ASCII lines can match", err)
	}
	if err != nil {
		return "", err
	}

	var edited strings.Builder
	edited.WriteString(file.bom)
	next, owed := 0, "" // a line's ending is written when another follows
	write := func(line, ending string) {
		edited.WriteString(owed)
		edited.WriteString(line)
		owed = ending
	}
	copyUpTo := func(end int) {
		for ; next < end; next++ {
			write(file.lines[next], cmp.Or(file.endings[next], file.endingNear(next)))
		}
	}
	for _, s := range splices {
		copyUpTo(s.at)
		if s.mark == '+' {
			write(s.text, file.endingNear(s.at))
		} else {
			next++
		}
	}
	copyUpTo(len(file.lines))
	if len(file.lines) == 0 || file.endings[len(file.lines)-1] != "" {
		edited.WriteString(owed)
	}
	return edited.String(), nil
}

// locate returns all the hunks' additions and removals in the file's order.
func locate(file text, hunks []*hunk) ([]splice, error) {
	finder := newFinder(file.lines)
	var splices []splice
	removed, after := map[int]bool{}, 0
	for number, h := range hunks {
		if len(h.lines) == 0 {
			continue
		}
		for i := range h.lines {
			h.lines[i].text = strings.TrimPrefix(h.lines[i].text, file.bom) // a model copies it from cat's output
		}
		at, err := finder.place(h, after)
		if err != nil {
			return nil, fmt.Errorf("hunk %d %w", number+1, err)
		}
		after = at + len(h.old())
		for _, line := range h.lines {
			if line.mark == '-' && removed[at] {
				return nil, fmt.Errorf("hunk %d changes line %d, as an earlier hunk does. Join the two", number+1, at+1)
			}
			if line.mark != ' ' {
				splices = append(splices, splice{at, line})
				removed[at] = removed[at] || line.mark == '-'
			}
			if line.mark != '+' {
				at++
			}
		}
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(a.at, b.at) })
	return splices, nil
}
