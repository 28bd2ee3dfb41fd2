package secret

import (
	"errors"
	"io"
	"testing"
)

func TestASecretThatContainsAnotherGoesWhole(t *testing.T) {
	set := NewSet([]string{"made-up-key", "none"}, []string{"made-up-key:and-its-password"})
	if got, want := set.Redact("none: made-up-key:and-its-password, made-up-key"), "none: [redacted], [redacted]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyAnErrorThatQuotesASecretIsReplaced(t *testing.T) {
	set := NewSet([]string{"made-up-key"})
	if err := set.RedactError(errors.New("bad key made-up-key")); err.Error() != "bad key [redacted]" {
		t.Errorf("got %q", err)
	}
	if !errors.Is(set.RedactError(io.EOF), io.EOF) || set.RedactError(nil) != nil {
		t.Error("an error without a secret was changed")
	}
}
