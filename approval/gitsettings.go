package approval

import (
	"slices"
	"strings"

	"simplecode/approval/internal/effect"
)

// storesGitSettings reports whether an effect runs a git command that may write its repository's settings.
// Under auto, the sandbox keeps those read-only for every other command.
func storesGitSettings(e effect.Effect) bool {
	c := e.Command
	if e.Kind != effect.Run || !runs(c, "git") || len(c.Plain) < 2 {
		return false
	}
	setsUpstream := slices.ContainsFunc(c.Plain[2:], func(word string) bool {
		return strings.Contains(word, "set-upstream") || strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.Contains(word, "u")
	})
	switch verb := c.Plain[1]; verb {
	case "branch":
		return setsUpstream || !c.ReadsOnly
	case "push", "fetch", "pull":
		return setsUpstream
	case "config", "remote", "worktree", "submodule":
		words := slices.DeleteFunc(slices.Clone(c.Plain[2:]), func(word string) bool { return isListed("-v --verbose -q --quiet --local --global --system", word) })
		return len(words) > 0 && !isListed("-l --list --get --get-all --get-regexp get get-url list show status", words[0])
	default:
		return isListed("init checkout switch sparse-checkout maintenance", verb)
	}
}
