package memory

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"simplecode/memory/internal/disk"
	"simplecode/memory/internal/markdown"
	"simplecode/memory/internal/tokens"
)

const (
	maxEvents = 60 // names in the prompt
	// fullEventBytes is the size at which a subject goes on in a new file.
	fullEventBytes = 256 << 10
	maxSubjects    = 8 // of one summary
)

// retire files the oldest summaries as events, until the rest take no more than limit tokens.
func (s *Store) retire(limit int) error {
	st := s.state
	first := len(st.Warm)
	for ; first > 0 && len(st.Warm)-first < maxWarm; first-- {
		size := st.SummaryCap // a digest may grow to this when it is redone
		if covered := st.Warm[first-1]; st.digestAt(covered) < 0 {
			file, _ := readDocument(s.dir, covered.file())
			size = min(size, tokens.Estimate(file.Body))
		}
		if limit -= size + headingTokens; limit < 0 && first < len(st.Warm) {
			break
		}
	}
	for _, covered := range st.Warm[:first] {
		if err := s.fileAsEvents(covered); err != nil {
			return err
		}
	}
	st.Warm = st.Warm[first:]
	return nil
}

// subject is the part of a summary that goes into one event.
type subject struct{ title, text string }

// subjectsOf parts a summary at its "Subject:" lines. One without any has a single subject, with no title.
func subjectsOf(summary string) []subject {
	subjects := []subject{{}}
	for line := range strings.Lines(summary) {
		last := &subjects[len(subjects)-1]
		label, title, _ := strings.Cut(strings.Replace(line, "：", ":", 1), ":")
		label, title = strings.Trim(label, "#*_ "), strings.Trim(title, "*_` \n")
		switch {
		case !strings.EqualFold(label, "subject") && label != "主题", markdown.Slug(title) == "", len(subjects) == maxSubjects:
			last.text += line
		case last.title == "":
			last.title = title
		default:
			subjects = append(subjects, subject{title: title})
		}
	}
	return subjects
}

// fileAsEvents adds each subject of a summary to the event of that name. Doing it twice adds nothing.
func (s *Store) fileAsEvents(covered span) error {
	summary, _ := readDocument(s.dir, covered.file())
	if summary.Body == "" {
		return nil // deleted by hand
	}
	date, _, _ := strings.Cut(summary.Fields["date"], "T")
	for _, part := range subjectsOf(summary.Body) {
		title := tokens.Line(cmp.Or(part.title, summary.Fields["description"], covered.String()), descriptionTokens)
		section := fmt.Sprintf("## %s\n\nIn full: %s\n\n%s\n", strings.TrimSpace(date+" "+covered.String()), covered.sources(), strings.TrimSpace(part.text))
		if err := s.addToEvent(title, section); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) addToEvent(title, section string) error {
	slug := cmp.Or(markdown.Slug(title), "untitled")
	name := slug
	for n := 2; s.dir.Stamp(KindEvent.file(name)).Size >= fullEventBytes; n++ {
		name = fmt.Sprintf("%s-%d", slug, n)
	}
	file, st := KindEvent.file(name), s.state
	data, _, err := s.dir.Read(file, disk.Whole)
	text := disk.Extensible(data)
	if errors.Is(err, fs.ErrNotExist) {
		text = markdown.Format("# " + title)
	} else if err != nil {
		s.warn("%s was not added to: %v", shown(file), err) // the summary stays, and the turn must go on
		return nil
	}
	if !strings.Contains(string(text), section) {
		if err := s.writeOwn(file, fmt.Appendf(text, "\n%s", section), s.dir.Write); err != nil {
			return err
		}
	}
	st.Known[file] = s.dir.Stamp(file)
	st.nameEvent(name)
	return nil
}

// nameEvent puts an event first among those that the prompt names.
func (st *state) nameEvent(name string) {
	st.Events = slices.Insert(slices.DeleteFunc(st.Events, func(other string) bool { return other == name }), 0, name)
	if len(st.Events) > maxEvents {
		delete(st.Known, KindEvent.file(st.Events[maxEvents]))
		st.Events = st.Events[:maxEvents]
	}
}

// surveyEvents brings the names up to date with what people have added and deleted.
func (s *Store) surveyEvents() {
	st := s.state
	for _, file := range slices.Backward(s.arrivals(KindEvent, maxEvents)) {
		st.nameEvent(documentName(file))
	}
	st.Events = slices.DeleteFunc(st.Events, func(name string) bool { return s.dir.Stamp(KindEvent.file(name)) == disk.Stamp{} })
}
