package tui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"simplecode/cmd/sc/internal/tui/internal/editor"
	"simplecode/ipc"
)

// A card shares the keyboard with the draft, so an answer is told from typing by the
// pauses around it. Over a draft, where a pause means little, it also takes Enter.
const (
	// pauseBefore is how long the card has been shown, and the keyboard still, before a key can answer.
	pauseBefore = 500 * time.Millisecond
	// pauseAfter is how soon another letter must follow to make a word of the key.
	pauseAfter = 300 * time.Millisecond
	// lateAnswerTime is how long an answer may still come for a card that closed by itself.
	lateAnswerTime = 10 * time.Second
)

// answer is one that has been begun. It stays with its card even if that closes,
// so that its keys fall neither into the draft nor on the next card.
type answer struct {
	card       string
	typed      string
	letter     string // typed, in lower case
	began      time.Time
	needsEnter bool
	reason     *editor.Editor // once the user denies
}

func (a *answer) meaning() string {
	return map[string]string{"y": "allow once", "a": "always allow", "n": "deny"}[a.letter]
}

func (m *model) cardListens() bool {
	return m.card() != nil && !m.printing && time.Since(m.cards.shownAt) >= pauseBefore && time.Since(m.lastKey) >= pauseBefore
}

func (m *model) opensAnswer(key tea.KeyPressMsg) bool {
	letter := strings.ToLower(key.Text)
	return m.cardListens() && (letter == "y" || letter == "n" || letter == "a" && len(m.card().Always) > 0)
}

func (m *model) beginAnswer(typed string) tea.Cmd {
	if isAnswerWord(m.input.Draft().Visible()) {
		m.input.Set(nil) // an earlier try that came too soon
	}
	begun := &answer{card: m.card().ID, typed: typed, letter: strings.ToLower(typed), began: time.Now(), needsEnter: !m.input.Empty()}
	switch m.answer = begun; {
	case begun.needsEnter:
		return nil
	case begun.letter == "n":
		return m.confirmAnswer()
	}
	return after(pauseAfter, func() tea.Cmd {
		if m.answer != begun {
			return nil
		}
		return m.confirmAnswer()
	})
}

func (m *model) answerKey(key tea.KeyPressMsg) tea.Cmd {
	switch name := key.String(); {
	case name == "enter":
		return m.confirmAnswer()
	case name == "esc" || name == "ctrl+c":
		m.answer = nil
	case m.answer.reason != nil:
		m.answer.editReason(key)
	case key.Text != m.answer.typed: // else the key bounced
		m.unanswer()
		return m.inputKey(key)
	}
	return nil
}

// editReason keeps an n that turns out to begin a word: "never do that" must not become "ever do that".
func (a *answer) editReason(key tea.KeyPressMsg) {
	if !a.needsEnter && a.reason.Empty() && time.Since(a.began) < pauseAfter && firstWord(key.Text) != "" {
		a.reason.Type(a.typed)
	}
	edit(a.reason, key)
}

// firstWord returns the English letters with which text starts, in lower case.
func firstWord(text string) string {
	text = strings.ToLower(text)
	return strings.TrimSuffix(text, strings.TrimLeft(text, lowerCase))
}

// unanswer gives a letter that turned out to be typing to the draft.
func (m *model) unanswer() {
	if m.answer != nil {
		m.input.Type(m.answer.typed)
		m.answer = nil
	}
}

func (m *model) confirmAnswer() tea.Cmd {
	a := m.answer
	if a.letter == "n" && a.reason == nil {
		a.reason = &editor.Editor{}
		return nil
	}
	m.answer = nil
	reason := ""
	if a.reason != nil {
		reason = a.reason.Draft().String()
	}
	if firstWord(reason) == "o" {
		reason = a.typed + reason // the user wrote "no", slowly
	}
	return m.answerCard(a.card, a.letter, reason)
}

func (m *model) answerCard(id, letter, reason string) tea.Cmd {
	params := ipc.CardAnswer{
		Folder: m.folder, ID: id, Message: strings.TrimSpace(reason),
		Answer: map[string]ipc.Answer{"y": ipc.AnswerOnce, "a": ipc.AnswerAlways, "n": ipc.AnswerDeny}[letter],
	}
	m.cards.answered, m.cards.strayUntil = id, time.Now().Add(2*pauseBefore)
	m.setCards(m.cards.open)
	return m.inOrder(func() tea.Msg {
		_, err := ipc.AnswerCard.Call(m.ctx, m.session, params)
		return step(func() tea.Cmd {
			if err != nil {
				m.fail(err)
				m.cards.answered = ""
				m.setCards(m.cards.open)
			}
			return nil
		})
	})
}

func isAnswerWord(text string) bool {
	text = strings.ToLower(strings.TrimSpace(text))
	return text != "" && (slices.Contains([]string{"yes", "always", "no"}, text) ||
		strings.Contains("yan", text[:1]) && strings.Trim(text, text[:1]) == "")
}

// refuseStrayAnswer keeps an answer that missed its card from going to the model as a message.
func (m *model) refuseStrayAnswer(text string) bool {
	switch {
	case !isAnswerWord(text):
		return false
	case m.card() != nil && m.plain:
		m.say("Not sent. To answer the card, type " + plainChoices(m.card()))
	case m.card() != nil:
		m.hint = "Not sent: one key answers the card"
	case time.Now().Before(m.cards.strayUntil):
		m.say("Not sent: that card is closed.")
	default:
		return false
	}
	return true
}
