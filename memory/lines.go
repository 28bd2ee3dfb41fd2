package memory

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"simplecode/memory/internal/disk"
)

// encode writes JSON that grep can read: "&&" stays as it is.
func encode(value any) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return disk.Text(line.Bytes()), err
}

func decodeLines(text []byte) []*Message { return slices.Collect(messagesIn(text)) }

func messagesIn(text []byte) iter.Seq[*Message] {
	return func(yield func(*Message) bool) {
		for _, line := range recordsIn(text) {
			if m := decode(line); m != nil && !yield(m) {
				return
			}
		}
	}
}

// recordsIn parts a turn file into what should be one message each.
func recordsIn(text []byte) [][]byte {
	if bytes.IndexByte(text, '\r') >= 0 { // JSON has no bare carriage return inside a string
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	records, rest := reformatted(text)
	return slices.AppendSeq(records, bytes.Lines(rest))
}

// reformatted returns the records of a file that a JSON tool has saved as an array, or indented.
// The rest is from where it stops being JSON, such as at a torn line.
func reformatted(text []byte) (records [][]byte, rest []byte) {
	text = bytes.TrimSpace(text)
	if !bytes.HasPrefix(text, []byte("[")) && !bytes.HasPrefix(text, []byte("{\n")) {
		return nil, text
	}
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		rest = text[decoder.InputOffset():]
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			return records, rest
		}
		var elements []json.RawMessage
		if json.Unmarshal(value, &elements) != nil {
			elements = append(elements, value)
		}
		for _, element := range elements {
			line, _ := encode(element) // takes the indentation out of calls' arguments; it is valid, so it encodes
			records = append(records, line)
		}
	}
}

// unreadLines says which of a turn file's lines are left out, if any are.
func unreadLines(file string, text []byte) string {
	count, first := 0, ""
	for _, line := range recordsIn(text) {
		if line = bytes.TrimSpace(line); len(line) > 0 && decode(line) == nil {
			count, first = count+1, cmp.Or(first, fmt.Sprintf("%.60q", line))
		}
	}
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("%s has lines that are no message, and are left out (%d, from %s); each must be one JSON object with a role", shown(file), count, first)
}

// standardJSON takes comments and trailing commas out of a line that was edited by hand. Failing that, it returns nil.
func standardJSON(line []byte) []byte {
	const maxBrackets = 10000 // hujson sets no limit on nesting
	if bytes.Count(line, []byte("["))+bytes.Count(line, []byte("{")) > maxBrackets {
		return nil
	}
	standard, err := hujson.Standardize(fmt.Appendf(nil, "%s\n", bytes.TrimRight(line, ", \t\n")))
	if err != nil {
		return nil
	}
	return standard
}

// decode returns nil for a line that is no message. A field of the wrong type costs only itself.
func decode(line []byte) *Message {
	var record struct {
		Message
		Time string `json:"time"`
	}
	if _, malformed := errors.AsType[*json.SyntaxError](json.Unmarshal(line, &record)); malformed {
		_ = json.Unmarshal(standardJSON(line), &record) // if that fails too, there is no role
	}
	m := &record.Message
	if !slices.Contains([]Role{User, Assistant, Tool}, m.Role) {
		return nil
	}
	m.Time = parseTime(record.Time)
	for i := range m.Parts {
		if part := &m.Parts[i]; part.Type == ToolCall && !bytes.HasPrefix(part.Input, []byte("{")) {
			part.Input = json.RawMessage("{}")
		}
	}
	return m
}

// parseTime also reads what date, Python and SQLite write. Anything else is the zero time, and the file's own stands in.
func parseTime(text string) time.Time {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05"} {
		if parsed, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), time.Local); err == nil {
			return parsed
		}
	}
	return time.Time{}
}
