package journal

import (
	"bytes"
	"errors"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"

	"simplecode/memory/internal/disk"
)

// Writer appends to the last turn. An editor may change or replace that file at any time, so each append looks first.
type Writer struct {
	dir   disk.Dir
	count func(text []byte) int

	turn int
	path string
	// What is known of the file, as it was when it had this stamp.
	stamp   disk.Stamp
	records int
	torn    bool
	// file stays open from one append to the next, until Unsynced.
	file   *os.File
	opened fs.FileInfo

	unsynced []string
}

// NewWriter finds the last turn. count says how many records a file's text holds.
func NewWriter(dir disk.Dir, count func(text []byte) int) *Writer {
	w := &Writer{dir: dir, count: count}
	w.moveTo(Before(dir, math.MaxInt))
	return w
}

func (w *Writer) moveTo(turn int) {
	w.close()
	w.turn, w.path, w.stamp, w.records, w.torn = turn, Find(w.dir, turn), disk.Stamp{}, 0, false
}

// Turn returns the last turn, or 0.
func (w *Writer) Turn() int { return w.turn }

// Path returns the last turn's file.
func (w *Writer) Path() string { return w.path }

// Begin starts a turn whose number is above floor. A last turn that never got a line is used again.
func (w *Writer) Begin(floor int) error {
	if stamp := w.dir.Stamp(w.path); w.turn > floor && stamp.Size == 0 && stamp.Time != 0 {
		return nil
	}
	for turn := max(w.turn, floor) + 1; ; turn = max(turn, Before(w.dir, math.MaxInt)) + 1 {
		file, err := w.dir.Create(Path(turn))
		if errors.Is(err, fs.ErrExist) {
			continue // somebody has added turns by hand
		}
		if err != nil {
			return err
		}
		w.moveTo(turn)
		w.needsSync(path.Dir(w.path))
		if turn%shardTurns == 1 {
			w.needsSync(Dir)
		}
		return file.Close()
	}
}

// Records returns how many records the last turn has.
func (w *Writer) Records() int {
	if w.dir.Stamp(w.path) != w.stamp {
		_, _ = w.survey() // the next Append reports a file that cannot be read
	}
	return w.records
}

// survey reads a file that is not as we left it, and returns its text if an editor saved it as UTF-16.
func (w *Writer) survey() (recoded []byte, err error) {
	data, stamp, err := w.dir.Read(w.path, disk.Whole)
	text := disk.Extensible(data)
	w.stamp, w.records, w.torn = stamp, w.count(disk.Text(text)), len(text) > 0 && text[len(text)-1] != '\n'
	if err != nil || bytes.Equal(text, data) {
		return nil, err
	}
	w.stamp = disk.Stamp{} // not fit to append to yet
	return text, nil
}

// Append adds a record, which ends with its newline. It returns the record's index,
// and the file's stamps before and after. If it fails, the file is as it was.
func (w *Writer) Append(record []byte) (index int, before, after disk.Stamp, err error) {
	if before, err = w.open(); err != nil {
		return 0, before, after, err
	}
	if w.torn {
		record = append([]byte{'\n'}, record...)
	}
	if _, err := w.file.Write(record); err != nil {
		_ = w.file.Truncate(before.Size) // failing that, it is a torn line, which readers skip
		return 0, before, after, err
	}
	w.needsSync(w.path)
	w.stamp, w.torn = w.dir.Stamp(w.path), false
	w.records++
	return w.records - 1, before, w.stamp, nil
}

// open leaves w.file as the file that is now at the last turn's path, and returns its stamp.
func (w *Writer) open() (stamp disk.Stamp, err error) {
	switch info, missing := w.dir.Info(w.path); {
	case missing != nil:
		w.moveTo(w.turn)
		err = w.dir.MkdirAll(path.Dir(w.path), 0o700)
	case disk.StampOf(info) != w.stamp:
		var recoded []byte
		if recoded, err = w.survey(); recoded != nil {
			err = w.dir.Write(w.path, recoded)
		}
	case w.file != nil && os.SameFile(info, w.opened):
		return w.stamp, nil
	}
	if w.close(); err != nil {
		return stamp, err
	}
	w.file, w.opened, err = w.dir.OpenRegular(w.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE)
	if err != nil {
		return stamp, err
	}
	return disk.StampOf(w.opened), nil
}

func (w *Writer) close() {
	if w.file != nil {
		_ = w.file.Close() // the flush that follows a turn reports a failed write
		w.file = nil
	}
}

func (w *Writer) needsSync(name string) {
	if !slices.Contains(w.unsynced, name) {
		w.unsynced = append(w.unsynced, name)
	}
}

// Unsynced returns the files and directories that were written since it was last called.
func (w *Writer) Unsynced() []string {
	w.close()
	names := w.unsynced
	w.unsynced = nil
	return names
}
