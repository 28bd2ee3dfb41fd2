package mirror

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"simplecode/internal/phrase"
	"simplecode/memory/internal/disk"
	"simplecode/memory/internal/journal"
	"simplecode/memory/internal/message"
	"simplecode/memory/safetycopy"
)

// ErrTurnRuns means that a restore has to wait, because it would put turns in the place of the running one, or after it.
var ErrTurnRuns = phrase.Errorf("turnRuns", "a turn is running")

// Restore is one restore of lost files into the folder. It overwrites nothing that has other content.
// Each file leaves its loss only once it is in the folder, so after a crash the next restore does the rest.
type Restore struct {
	Mirror
	// RunningTurn is 0 between turns.
	RunningTurn int
	// Renumbered is called after the folder's turns, from one on, have been moved up to make room.
	Renumbered func(from, by int)

	// Count, History and Renamed are filled in by Run. History is as in Result.
	Count   safetycopy.Count
	History bool
	// Renamed are the documents that came back under another name, because theirs was taken.
	Renamed []string
}

// Run restores losses, which are given oldest first, into the open memory of the folder.
func (r *Restore) Run(folder disk.Dir, losses []safetycopy.Lost) error {
	lastTurn := 0
	for _, lost := range losses {
		lastTurn = max(lastTurn, lastTurnIn(string(lost)))
	}
	if r.RunningTurn > 0 && (lastTurn > r.RunningTurn || r.firstTaken(losses) > 0) {
		return ErrTurnRuns
	}
	for i, lost := range slices.Backward(losses) { // so that of two versions the newer gets the name
		if taken := r.firstTaken(losses[:i+1]); taken > 0 {
			r.History = true
			by := lastTurn - taken + 1
			if err := r.renumber(folder, taken, by); err != nil {
				return err
			}
			r.Renumbered(taken, by)
		}
		if err := r.putBackAll(folder, lost, lost.Files()); err != nil {
			return err
		}
		if err := os.RemoveAll(string(lost)); err != nil {
			return err
		}
	}
	return nil
}

// firstTaken returns the first lost turn whose number belongs to another turn now, or 0.
func (r *Restore) firstTaken(losses []safetycopy.Lost) (first int) {
	for _, lost := range losses {
		for _, name := range lost.Files() {
			turn := journal.Number(path.Base(name))
			if isTurn(name) && (first == 0 || turn < first) && areDifferentTurns(lost.Path(name), r.original(name)) {
				first = turn
			}
		}
	}
	return first
}

func areDifferentTurns(lostFile, presentFile string) bool {
	return disk.StampAt(presentFile).Size > 0 && disk.StampAt(lostFile).Size > 0 &&
		!sameContent(lostFile, presentFile) && !identify(lostFile).overlaps(identify(presentFile))
}

func (r *Restore) putBackAll(folder disk.Dir, lost safetycopy.Lost, names []string) error {
	source, err := disk.OpenExisting(string(lost))
	if isGone(err) {
		return nil
	}
	if err != nil {
		return err
	}
	defer source.Close()
	for _, name := range names {
		if err := r.putBack(folder, source, name); err != nil {
			return phrase.Errorf("memoryNotRestored", "cannot restore %s: %w", disk.FolderPath(name), err)
		}
	}
	return nil
}

func (r *Restore) putBack(folder, source disk.Dir, name string) error {
	kept, target := source.Name()+"/"+name, name
	switch present := folder.Stamp(name).Size > 0; {
	case !isMemoryFile(name), present && sameContent(kept, r.original(name)):
		return source.Remove(name)
	case present && (isTurn(name) || isAside(name)):
		if !bytes.HasPrefix(readFile(kept), readFile(r.original(name))) {
			return source.Remove(name) // the folder has a later state of this turn
		}
	case present && isUsage(name):
		r.Count.Add(name)
		if err := folder.Write(name, joinLines(readFile(kept), readFile(r.original(name)))); err != nil {
			return err
		}
		return source.Remove(name)
	case present:
		target = r.freeName(folder, name, kept)
		r.Renamed = append(r.Renamed, disk.FolderPath(target))
	}
	info, err := source.Info(name)
	if err != nil {
		return err
	}
	// A file that is linked elsewhere belongs to a folder that was moved away, and must not be shared with it.
	stat, ok := info.Sys().(*syscall.Stat_t)
	if err := transfer(source, name, folder, target, isLinkable(name) && ok && stat.Nlink == 1); err != nil {
		return err
	}
	r.Count.Add(target)
	r.History = r.History || isHistory(target)
	return move(kept, r.copied(target))
}

// joinLines puts before later those lines of earlier that it lacks, so that joining twice adds nothing.
func joinLines(earlier, later []byte) (joined []byte) {
	known := map[string]bool{}
	for line := range bytes.Lines(later) {
		known[string(line)] = true
	}
	for line := range bytes.Lines(earlier) {
		if !known[string(line)] && bytes.HasSuffix(line, []byte("\n")) {
			joined = append(joined, line...)
		}
	}
	return append(joined, later...)
}

// freeName returns the name for a file whose own is taken. A restore that crashed may have put it there already.
func (r *Restore) freeName(folder disk.Dir, name, kept string) string {
	extension := path.Ext(name)
	stem := strings.TrimSuffix(name, extension) + "-restored"
	free := stem + extension
	for n := 2; folder.Exists(free) && !sameContent(kept, r.original(free)); n++ {
		free = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
	return free
}

// ReadLostTurn returns the messages of a turn that waits to be restored.
func (m Mirror) ReadLostTurn(turn int) []*message.Message {
	for _, lost := range slices.Backward(m.Copy.Losses()) {
		if data := readFile(lost.Path(journal.Path(turn))); data != nil {
			return message.DecodeAll(disk.Text(data))
		}
	}
	return nil
}

// ReviveTurn puts back one lost turn and its attachments. The turn that is running cannot go on without them.
func (m Mirror) ReviveTurn(folder disk.Dir, turn int) error {
	name, attachments := journal.Path(turn), journal.FilesDir(turn)
	for _, lost := range slices.Backward(m.Copy.Losses()) {
		if folder.Exists(name) || disk.StampAt(lost.Path(name)) == (disk.Stamp{}) {
			continue
		}
		var names []string
		for _, base := range safetycopy.Lost(lost.Path(attachments)).Files() {
			names = append(names, attachments+"/"+base)
		}
		defer m.dropEmptyLosses()
		return (&Restore{Mirror: m}).putBackAll(folder, lost, append(names, name))
	}
	return nil
}
