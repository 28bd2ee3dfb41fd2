package applypatch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxPlaces is how many of an ambiguous hunk's places are looked for and named.
const maxPlaces = 5

// reading is a file's lines under one idea of which white space matters.
type reading struct {
	normal func(string) string
	lines  []string
	places map[string][]int
}

// finder places hunks in a file.
type finder struct {
	lines    []string // without their endings
	readings []*reading
}

func squeeze(line string) string { return strings.Join(strings.Fields(line), " ") }

func newFinder(lines []string) *finder {
	return &finder{lines: lines, readings: []*reading{
		{normal: func(line string) string { return line }},
		{normal: func(line string) string { return strings.TrimRight(line, " \t\r") }},
		{normal: strings.TrimSpace},
		{normal: squeeze},
	}}
}

// reading builds an index only when a hunk has come to need it.
func (f *finder) reading(looseness int) *reading {
	r := f.readings[looseness]
	if r.places == nil {
		r.places = map[string][]int{}
		for i, line := range f.lines {
			r.lines = append(r.lines, r.normal(line))
			r.places[r.lines[i]] = append(r.places[r.lines[i]], i)
		}
	}
	return r
}

func (f *finder) loosest() *reading { return f.reading(len(f.readings) - 1) }

// matches returns up to limit places where the lines stand, each at least from and less than to.
func (r *reading) matches(lines []string, from, to, limit int) []int {
	wanted := make([]string, len(lines))
	rarest := 0
	for i, line := range lines {
		if wanted[i] = r.normal(line); len(r.places[wanted[i]]) < len(r.places[wanted[rarest]]) {
			rarest = i
		}
	}
	var found []int
	places := r.places[wanted[rarest]]
	first, _ := slices.BinarySearch(places, from+rarest)
	for _, place := range places[first:] {
		start := place - rarest
		if start >= to || start+len(wanted) > len(r.lines) || len(found) == limit {
			break
		}
		if slices.Equal(r.lines[start:start+len(wanted)], wanted) {
			found = append(found, start)
		}
	}
	return found
}

// place returns the line at which a hunk applies. after is where the hunk before it ended.
func (f *finder) place(h *hunk, after int) (int, error) {
	places, err := f.candidates(h, after)
	if len(places) == 0 && after > 0 {
		places, err = f.candidates(h, 0) // the hunks may be out of order
	}
	switch {
	case err != nil:
		return 0, err
	case len(places) == 0:
		return 0, f.miss(h)
	case len(places) > 1:
		var numbers []string
		for _, place := range places[:min(len(places), maxPlaces)] {
			numbers = append(numbers, fmt.Sprint(place+1))
		}
		return 0, fmt.Errorf("is ambiguous: it matches at lines %s. Add unchanged lines around it, or an @@ line that names its function", strings.Join(numbers, ", "))
	}
	return places[0], nil
}

func (f *finder) candidates(h *hunk, from int) ([]int, error) {
	starts, err := f.anchored(h.anchors, from)
	if err != nil {
		return nil, err
	}
	old := h.old()
	switch {
	case len(old) == 0 && (h.atEnd || len(h.anchors) == 0):
		if !h.atEnd && len(f.lines) > 0 {
			h.guess = "has no unchanged line or anchor, so it went to the end of the file"
		}
		return []int{len(f.lines)}, nil
	case len(old) == 0:
		for i := range starts {
			starts[i]++
		}
		return starts, nil
	case h.atEnd:
		return f.last(old, from), nil
	case len(h.anchors) == 0:
		return f.closest(old, from, len(f.lines), maxPlaces), nil
	}
	if places := f.inBlocks(old, starts, from); len(places) > 0 {
		return places, nil
	}
	places := f.below(old, starts, from)
	// An anchor may open no block, and a hunk may begin with the line that closes one.
	if end := f.blockEnd(starts[0]); end > starts[0]+1 && len(places) == 1 && places[0] > end {
		h.guess = fmt.Sprintf("is not in its anchor's block, so it went to line %d", places[0]+1)
	}
	return places, nil
}

// last matches at the end of the file, or else before the blank lines there.
func (f *finder) last(old []string, from int) []int {
	end := len(f.lines)
	if places := f.closest(old, max(from, end-len(old)), len(f.lines), 1); len(places) > 0 {
		return places
	}
	for end > 0 && strings.TrimSpace(f.lines[end-1]) == "" {
		end--
	}
	return f.closest(old, max(from, end-len(old)), len(f.lines), 1)
}

// closest returns the matches of the strictest reading that has any.
func (f *finder) closest(old []string, from, to, limit int) []int {
	for looseness := range f.readings {
		if places := f.reading(looseness).matches(old, from, to, limit); len(places) > 0 {
			return places
		}
	}
	return nil
}

// inBlocks looks in the blocks that the anchors open.
func (f *finder) inBlocks(old []string, anchors []int, from int) (places []int) {
	end := 0
	for _, anchor := range anchors {
		if anchor >= end && len(places) < maxPlaces { // a block within the last has been searched with it
			end = f.blockEnd(anchor)
			places = append(places, f.closest(old, max(anchor, from), end, maxPlaces)...)
		}
	}
	return places
}

// below takes an anchor for just some line above the change, which means the first match after it.
func (f *finder) below(old []string, anchors []int, from int) (places []int) {
	for _, anchor := range anchors {
		if len(places) > 0 && anchor <= places[len(places)-1] {
			continue // it would find the same place
		}
		found := f.closest(old, max(anchor, from), len(f.lines), 1)
		if places = append(places, found...); len(found) == 0 || len(places) == maxPlaces {
			break
		}
	}
	return places
}

// blockEnd returns the first line after opening that is indented no deeper.
func (f *finder) blockEnd(opening int) int {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	for i := opening + 1; i < len(f.lines); i++ {
		if strings.TrimSpace(f.lines[i]) != "" && indent(f.lines[i]) <= indent(f.lines[opening]) {
			return i
		}
	}
	return len(f.lines)
}

// anchored returns the lines that the last anchor may mean. Each later anchor is the first below the one before.
func (f *finder) anchored(anchors []string, from int) ([]int, error) {
	starts := []int{from}
	for depth, anchor := range anchors {
		lines := f.anchorLines(anchor)
		var next []int
		for _, start := range starts {
			switch at, _ := slices.BinarySearch(lines, start); {
			case depth == 0:
				// With none below, this is a second hunk in the same function.
				next = slices.Clone(lines[max(0, min(at, len(lines)-1)):])
			case at < len(lines):
				next = append(next, lines[at])
			}
		}
		if len(next) == 0 {
			return nil, fmt.Errorf("has the anchor %q, which is not in the file there. Copy a line of the file after @@, or leave it bare", anchor)
		}
		starts = slices.Compact(next)
	}
	return starts, nil
}

func (f *finder) anchorLines(anchor string) []int {
	r, anchor := f.loosest(), squeeze(anchor)
	lines := r.places[anchor]
	if lines == nil {
		for i, line := range r.lines {
			if strings.Contains(line, anchor) {
				lines = append(lines, i)
			}
		}
	}
	return lines
}

// miss shows the stretch of the file that is most like the hunk.
func (f *finder) miss(h *hunk) error {
	const margin, shown = 2, 30
	old := h.old()
	start := f.nearest(old)
	if h.atEnd {
		start = max(0, len(f.lines)-len(old))
	}
	var text strings.Builder
	text.WriteString("does not match.")
	differs := 0
	for differs < len(old) && start+differs < len(f.lines) && squeeze(old[differs]) == squeeze(f.lines[start+differs]) {
		differs++
	}
	if differs < len(old) {
		fmt.Fprintf(&text, " It expects %.200q.", old[differs])
	} else {
		text.WriteString(" Its lines are above its @@ anchor.")
	}
	text.WriteString(" The nearest lines are:\n")
	first := max(0, start-margin, start+differs-shown/2)
	for i := first; i < min(len(f.lines), start+len(old)+margin, first+shown); i++ {
		fmt.Fprintf(&text, "%6d| %.200s\n", i+1, f.lines[i])
	}
	text.WriteString("Send the patch again with the lines as they are now.")
	return errors.New(text.String())
}

// nearest has each of the hunk's lines vote for where the hunk would start.
func (f *finder) nearest(old []string) int {
	const commonLine = 50
	r, votes, best := f.loosest(), map[int]int{}, 0
	vote := func(start, weight int) {
		start = max(0, start)
		if votes[start] += weight; votes[start] > votes[best] {
			best = start
		}
	}
	for i, line := range old {
		if places := r.places[squeeze(line)]; len(places) <= commonLine {
			for _, place := range places {
				vote(place-i, len(squeeze(line)))
			}
		}
	}
	if votes[best] > 0 {
		return best
	}
	// No line is the same, so the longest one's words decide.
	longest := slices.MaxFunc(old, func(a, b string) int { return len(a) - len(b) })
	words, offset := strings.Fields(longest), slices.Index(old, longest)
	for i, line := range r.lines {
		for _, word := range words[:min(len(words), 12)] {
			if strings.Contains(line, word) {
				vote(i-offset, len(word))
			}
		}
	}
	return best
}
