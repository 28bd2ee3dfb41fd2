package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"simplecode/cmd/sc/internal/display"
	"simplecode/internal/places"
	"simplecode/ipc"
)

// offerToJoin returns the folder whose conversation a terminal should open. Before the first sc in a
// subfolder starts a second one, which would know nothing of the first, it asks.
func offerToJoin(folder string) string {
	if _, err := os.Stat(filepath.Join(places.Dir(folder), "memory")); err == nil || ipc.InsideAgent() || !display.IsTerminal(os.Stderr) {
		return folder
	}
	above, found := conversationAbove(folder)
	if !found {
		return folder
	}
	fmt.Fprintf(os.Stderr, "%s has a conversation.\nThis subfolder would start its own, and know nothing of that one.\n", display.Name(above))
	if display.Confirm(os.Stdin, os.Stderr, "Join that conversation instead?") {
		return above
	}
	return folder
}

// conversationAbove returns the nearest folder above that has turns. The home and those above it do not
// count: one question asked there must not follow the user into every project.
func conversationAbove(folder string) (string, bool) {
	home, _ := filepath.EvalSymlinks(os.Getenv("HOME")) // without one, only the root is left out
	for dir := filepath.Dir(folder); dir != "/" && !places.Contains(dir, home); dir = filepath.Dir(dir) {
		if turns, _ := os.ReadDir(filepath.Join(places.Dir(dir), "memory", "turns")); len(turns) > 0 {
			return dir, true
		}
	}
	return "", false
}
