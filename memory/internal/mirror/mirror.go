// Package mirror keeps a folder's safety copy in step with its memory, and restores from it.
// Package safetycopy describes the copy's layout.
//
// A Mirror holds no state: the files say everything, so a crash at any point leaves work that the
// next pass finishes. A copied file has its original's size and time. A directory of the copy is
// marked with its original's time once it is complete, so a pass skips it for the price of two system calls.
//
// Start reading at pass.syncDir.
package mirror

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"simplecode/internal/places"
	"simplecode/memory/internal/disk"
	"simplecode/memory/internal/documents"
	"simplecode/memory/internal/journal"
	"simplecode/memory/safetycopy"
)

// LockFile is held by the memory's one writer.
const LockFile = "memory/lock"

// Mirror joins a folder to its copy. It is not safe for concurrent use.
type Mirror struct {
	Folder string
	Copy   safetycopy.Copy
	// Screen, if set, hides files of the folder that must stay out of the copy.
	Screen disk.Screen
}

func (m Mirror) original(name string) string { return filepath.Join(places.Dir(m.Folder), name) }
func (m Mirror) copied(name string) string   { return filepath.Join(m.Copy.Current(), name) }

// Dirs lists the directories that hold memory files in the folder or in the copy: the shards, newest first, then FlatDirs.
func (m Mirror) Dirs() []string {
	shards := shardsIn(places.Dir(m.Folder))
	if m.Copy != "" {
		shards = append(shards, shardsIn(m.Copy.Current())...)
	}
	slices.Sort(shards)
	slices.Reverse(shards)
	return append(slices.Compact(shards), FlatDirs()...)
}

// FlatDirs lists the directories of notes, lessons, events, summaries, asides and usage records.
func FlatDirs() (dirs []string) {
	for _, kind := range documents.Kinds() {
		dirs = append(dirs, documents.Dir(kind))
	}
	return append(dirs, journal.AsideDir, documents.UsageDir)
}

func shardsIn(root string) []string {
	dir, err := disk.OpenExisting(root)
	if err != nil {
		return nil
	}
	defer dir.Close()
	return journal.Shards(dir)
}

// InStep reports whether no file has come or gone in a directory since it was copied, or neither side has it.
func (m Mirror) InStep(dir string) bool {
	original, copied := disk.StampAt(m.original(dir)), disk.StampAt(m.copied(dir))
	return original.Time == 0 && copied.Time == 0 || sameTime(inStepMark(original).Time, copied.Time)
}

// inStepMark returns the stamp that marks a copied directory as complete. It is earlier than
// the original's, because two directories that are written within one clock tick get equal times.
func inStepMark(original disk.Stamp) disk.Stamp {
	if original.Time != 0 {
		original.Time -= int64(time.Hour)
	}
	return original
}

// Has reports whether the copy has a file of this name.
func (m Mirror) Has(name string) bool { return disk.StampAt(m.copied(name)) != disk.Stamp{} }

// MarkInStep is for a directory that was in step, and has since gained only a file that is saved.
func (m Mirror) MarkInStep(dir string) {
	_ = setTime(m.copied(dir), inStepMark(disk.StampAt(m.original(dir)))) // or the next pass lists it
}

// Save copies one file that the store has just written.
func (m Mirror) Save(name string) Result {
	return m.run(Options{}, func(p *pass) { p.save(name) })
}

// Appended follows one record that was added to a turn file, whose stamps before and after are given.
// For a hard link there is nothing to do.
func (m Mirror) Appended(name string, record []byte, before, after disk.Stamp) Result {
	copied := disk.StampAt(m.copied(name))
	if sameStamp(after, copied) {
		return Result{}
	}
	// The record is not read back from the folder, because the file there may be gone by now.
	follows := sameStamp(before, copied) || before.Size == 0 && copied.Size == 0
	if follows && (after.Size == before.Size+int64(len(record)) || after == disk.Stamp{}) {
		if appendTo(m.copied(name), record) == nil && setTime(m.copied(name), after) == nil {
			return Result{}
		}
	}
	if after == (disk.Stamp{}) {
		return Result{}
	}
	return m.Save(name)
}

func appendTo(name string, record []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(record)
	return errors.Join(err, file.Close())
}

// Adopt takes over the copy that a moved folder has under its old path. It does nothing if the folder has a copy.
func (m Mirror) Adopt() error {
	if m.Copy.Folder() != "" {
		return nil
	}
	for _, other := range m.Copy.All() {
		if !other.Orphaned() {
			continue
		}
		name := journal.Path(lastTurnIn(other.Current()))
		if sameContent(filepath.Join(other.Current(), name), m.original(name)) {
			if err := errors.Join(os.RemoveAll(string(m.Copy)), os.Rename(string(other), string(m.Copy))); err != nil {
				return err
			}
			return m.Copy.Claim(m.Folder)
		}
	}
	return nil
}

// LastLostTurn returns the latest turn that waits to be restored, or 0.
func (m Mirror) LastLostTurn() (last int) {
	for _, lost := range m.Copy.Losses() {
		last = max(last, lastTurnIn(string(lost)))
	}
	return last
}

// LastCopiedTurn returns the latest turn that the copy takes to be in the folder, or 0.
func (m Mirror) LastCopiedTurn() int { return lastTurnIn(m.Copy.Current()) }

func lastTurnIn(root string) int {
	dir, err := disk.OpenExisting(root)
	if err != nil {
		return 0
	}
	defer dir.Close()
	return journal.Before(dir, maxTurn)
}

const maxTurn = 1 << 30

const (
	// quietTime is how long a directory must stay unchanged before we believe that a command such as rm has finished with it.
	quietTime = 250 * time.Millisecond
	// turnsQuietTime is that for deleting the copy of a turn. A mistake there is final, and on a busy machine rm may stand still between two files.
	turnsQuietTime = 5 * time.Second
	// maxExtraWait bounds the wait for a directory that goes on changing.
	maxExtraWait = 3 * quietTime
)

// AwaitQuiet waits for the end of a command that may still be deleting the memory, or the folder itself.
func (m Mirror) AwaitQuiet() {
	awaitQuiet(quietTime, m.Folder, m.original("."), m.original(path.Dir(journal.Dir)), m.original(journal.Dir))
}

// awaitQuiet reports whether it had to wait.
func awaitQuiet(quiet time.Duration, dirs ...string) (waited bool) {
	for began := time.Now(); time.Since(began) < quiet+maxExtraWait; waited = true {
		var latest int64
		for _, dir := range dirs {
			latest = max(latest, disk.StampAt(dir).Time)
		}
		wait := quiet - time.Since(time.Unix(0, latest))
		if wait <= 0 {
			break
		}
		time.Sleep(min(wait, quietTime))
	}
	return waited
}

// isGone tells a file that has been deleted from one that cannot be reached.
func isGone(err error) bool { return errors.Is(err, fs.ErrNotExist) }
