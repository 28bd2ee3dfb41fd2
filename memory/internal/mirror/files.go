package mirror

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"simplecode/memory/internal/disk"
	"simplecode/memory/internal/documents"
	"simplecode/memory/internal/journal"
	"simplecode/memory/internal/message"
)

func isUsage(name string) bool {
	return path.Dir(name) == documents.UsageDir && path.Ext(name) == ".jsonl"
}

func isShard(name string) bool { return path.Dir(name) == journal.Dir }

func isAttachmentDir(name string) bool {
	return (isShard(path.Dir(name)) || path.Dir(name) == journal.AsideDir) && strings.HasSuffix(name, ".files")
}

func isTurn(name string) bool { return documents.KindOf(name) == documents.KindTurn }

func isAside(name string) bool { return documents.KindOf(name) == documents.KindAside }

// isMemoryFile reports whether the copy keeps a file of this name.
func isMemoryFile(name string) bool {
	return documents.KindOf(name) != "" || isUsage(name) || isAttachmentDir(path.Dir(name)) && !strings.HasPrefix(path.Base(name), ".")
}

// isLinkable is true for the files that only grow. A hard link shares
// writes in place, so documents, which people and the agent do rewrite, get real copies.
func isLinkable(name string) bool {
	return strings.HasPrefix(name, journal.Dir+"/") || strings.HasPrefix(name, journal.AsideDir+"/") || isUsage(name)
}

func sameStamp(original, copied disk.Stamp) bool {
	return original.Size == copied.Size && sameTime(original.Time, copied.Time)
}

// sameTime allows for a home whose file system keeps times less exactly than the folder's.
func sameTime(original, copied int64) bool {
	units := []time.Duration{time.Nanosecond, 100 * time.Nanosecond, time.Microsecond, time.Second}
	return original != 0 && slices.ContainsFunc(units, func(unit time.Duration) bool { return copied == original-original%int64(unit) })
}

func setTime(path string, stamp disk.Stamp) error {
	if stamp.Time == 0 {
		return nil
	}
	return os.Chtimes(path, time.Time{}, time.Unix(0, stamp.Time))
}

// readFile returns nil for anything but a regular file that can be read.
func readFile(path string) []byte {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := os.ReadFile(path)
	return data
}

// sameContent is false if either file is empty or missing.
func sameContent(a, b string) bool {
	size := disk.StampAt(a).Size
	if size == 0 || size != disk.StampAt(b).Size {
		return false
	}
	data := readFile(a)
	return data != nil && bytes.Equal(data, readFile(b))
}

// identity is the times and prompt ids of a turn's messages. An edit keeps at least one of them,
// and another turn that has taken the same number, as a git pull can bring about, has none.
type identity map[string]bool

func identify(turnFile string) identity {
	marks := identity{}
	for m := range message.All(disk.Text(readFile(turnFile))) {
		if !m.Time.IsZero() {
			marks[m.Time.UTC().Format(time.RFC3339Nano)] = true
		}
		if m.PromptID != "" {
			marks[m.PromptID] = true
		}
	}
	return marks
}

func (i identity) overlaps(other identity) bool {
	for mark := range i {
		if other[mark] {
			return true
		}
	}
	return false
}

// transfer gives a file of one directory to another, whole or not at all, with its time.
// With link it tries a hard link first, which fails between file systems.
func transfer(from disk.Dir, name string, to disk.Dir, newName string, link bool) error {
	source, info, err := from.OpenRegular(name, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := to.MkdirAll(path.Dir(newName), 0o700); err != nil {
		return err
	}
	linkAs := func(target string) error {
		if !link {
			return errors.ErrUnsupported
		}
		return os.Link(filepath.Join(from.Name(), name), filepath.Join(to.Name(), target))
	}
	if linkAs(newName) == nil {
		return nil
	}
	temporary := path.Join(path.Dir(newName), temporaryPrefix+rand.Text()[:8])
	defer func() { _ = to.Remove(temporary) }() // it is left after a failure, or if both names were one file already
	if linkAs(temporary) != nil {
		target, err := to.Create(temporary)
		if err != nil {
			return err
		}
		_, err = io.CopyN(target, source, info.Size())
		if errors.Is(err, io.EOF) {
			err = nil // the file shrank meanwhile; its new stamp will show that
		}
		if err := errors.Join(err, target.Close(), setTime(filepath.Join(to.Name(), temporary), disk.StampOf(info))); err != nil {
			return err
		}
	}
	return to.Rename(temporary, newName)
}

const temporaryPrefix = ".new-"

// move renames a file or a directory within the copy, and makes the directories above its new place.
func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return os.Rename(from, to)
}
