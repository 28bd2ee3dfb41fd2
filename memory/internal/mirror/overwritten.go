package mirror

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"strings"

	"simplecode/internal/origin"
	"simplecode/memory/internal/disk"
	"simplecode/memory/internal/documents"
	"simplecode/memory/internal/journal"
)

// KeepOverwritten deals with each copied file whose name git has taken for a file that is hidden now.
// git overwrites an ignored file without a word, so the copy has the only version left of it.
// A turn comes back with a number after lastHiddenTurn and all others, and a document with another name.
// The result describes each, for the user.
func (m Mirror) KeepOverwritten(folder disk.Dir, screen *origin.Screen, lastHiddenTurn int) (renamed []string, err error) {
	lastTurn := 0
	for _, name := range screen.Waiting() {
		if documents.KindOf(name) == "" || !m.Has(name) {
			continue
		}
		ours, theirs := readFile(m.copied(name)), readFile(m.original(name))
		isSame := bytes.Equal(ours, theirs)
		switch {
		case len(ours) == 0, isSame && sameStamp(disk.StampAt(m.original(name)), disk.StampAt(m.copied(name))): // it was copied during a slow checkout
		case isSame:
			screen.Replaced(name) // git has only written the user's own file again
			continue
		case !isTurn(name) && screen.WasAccepted(name): // git has the version that it replaced
		case isTurn(name):
			if lastTurn == 0 {
				lastTurn = max(lastHiddenTurn, journal.Before(folder, maxTurn), m.LastCopiedTurn(), m.LastLostTurn())
			}
			lastTurn++
			turn := journal.Number(path.Base(name))
			err = m.keepTurn(folder, ours, turn, lastTurn)
			renamed = append(renamed, fmt.Sprintf("turn %d is now turn %d", turn, lastTurn))
		default:
			newName := freeOwnName(folder, name)
			err = folder.Write(newName, ours)
			renamed = append(renamed, fmt.Sprintf("%s is now %s", disk.FolderPath(name), path.Base(newName)))
		}
		if err == nil {
			err = os.Remove(m.copied(name))
		}
		if err != nil {
			return nil, err // the next pass sets the file aside as lost
		}
	}
	return renamed, nil
}

// keepTurn writes a turn under a new number, along with its attachments.
func (m Mirror) keepTurn(folder disk.Dir, data []byte, turn, newTurn int) error {
	files, newFiles := journal.FilesDir(turn), journal.FilesDir(newTurn)
	entries, _ := os.ReadDir(m.copied(files)) // most turns have none
	for _, entry := range entries {
		name := files + "/" + entry.Name()
		if err := folder.Write(newFiles+"/"+entry.Name(), readFile(m.copied(name))); err != nil {
			return err
		}
		if !folder.Hides(name) {
			_ = folder.Remove(name) // or the file is there twice
		}
	}
	if err := folder.Write(journal.Path(newTurn), bytes.ReplaceAll(data, []byte(files), []byte(newFiles))); err != nil {
		return err
	}
	return os.RemoveAll(m.copied(files))
}

func freeOwnName(folder disk.Dir, name string) string {
	stem := strings.TrimSuffix(name, ".md") + "-mine"
	free := stem + ".md"
	for n := 2; folder.Exists(free) || folder.Hides(free); n++ {
		free = fmt.Sprintf("%s-%d.md", stem, n)
	}
	return free
}
