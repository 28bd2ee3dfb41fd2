package model

import (
	"encoding/json"
	"errors"
)

// decode reads an event. A field of an unexpected type stays empty, since events that
// we do not know use our fields' names for other things.
func decode(data []byte, event any) error {
	if _, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(data, event)); broken {
		return &Error{Kind: Transient, Message: "the stream has an event that is not valid JSON"}
	}
	return nil
}

func present(raw json.RawMessage) bool {
	switch string(raw) {
	case "", "null", `""`, "{}", "false":
		return false
	}
	return true
}

// arguments are a string of JSON, which some servers send as the object itself.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(a)) != nil {
		*a = arguments(data)
	}
	return nil
}

// words are a string, or a list of typed parts.
type words struct {
	text, thinking string
	between        string // goes between the texts of the parts
}

func (w *words) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &w.text) == nil {
		return nil
	}
	var parts []struct {
		Text, Refusal string
		Thinking      []struct{ Text string }
	}
	_ = json.Unmarshal(data, &parts) // anything else says nothing
	var text, thinking []byte
	for i, part := range parts {
		if i > 0 {
			text = append(text, w.between...)
		}
		text = append(append(text, part.Text...), part.Refusal...)
		for _, thought := range part.Thinking {
			thinking = append(thinking, thought.Text...)
		}
	}
	w.text, w.thinking = string(text), string(thinking)
	return nil
}

func joinTexts(raw json.RawMessage, between string) string {
	w := words{between: between}
	_ = w.UnmarshalJSON(raw) // it never fails
	return w.text
}
