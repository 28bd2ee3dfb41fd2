// Package disk reads and writes below one directory, and follows no symlink out of it:
// some of what is there is written by the agent, or arrives with a project.
package disk

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"golang.org/x/sys/unix"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"simplecode/internal/phrase"
	"simplecode/internal/places"
)

// Whole is the limit that reads all of a file.
const Whole = math.MaxInt64

// FolderPath turns a name below .simple-code into a path from the folder, which people and the model use.
func FolderPath(name string) string { return places.DirName + "/" + name }

// Open opens a directory, and makes it if need be. Only its owner may enter it.
func Open(dir string) (Dir, error) {
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return Dir{}, err
	}
	info, err := statDirectory(dir)
	if err != nil {
		return Dir{}, err
	}
	if info.Mode().Perm()&0o077 != 0 {
		_ = os.Chmod(dir, info.Mode().Perm()&0o700) // some file systems have no modes
	}
	return newDir(os.OpenRoot(dir))
}

// OpenExisting opens a directory and changes nothing.
func OpenExisting(dir string) (Dir, error) {
	if _, err := statDirectory(dir); err != nil {
		return Dir{}, err
	}
	return newDir(os.OpenRoot(dir))
}

func statDirectory(dir string) (fs.FileInfo, error) {
	info, err := os.Lstat(dir)
	if err == nil && !info.IsDir() {
		err = phrase.Errorf("fileInPlaceOfDirectory", "%s is a file or a symlink, not a directory", dir)
	}
	return info, err
}

// Stamp is a file's size and time, which together show that it has changed. A missing file has the zero Stamp.
type Stamp struct {
	Size int64 `json:"size"`
	Time int64 `json:"time"` // of the last change, in Unix nanoseconds
}

// StampOf returns the stamp in the result of a stat.
func StampOf(info fs.FileInfo) Stamp { return Stamp{info.Size(), info.ModTime().UnixNano()} }

// Info is Lstat by the whole path, which costs one system call and reads nothing of the file.
func (d Dir) Info(name string) (fs.FileInfo, error) {
	if d.Hides(name) {
		return nil, hiddenError(name)
	}
	return os.Lstat(d.Name() + "/" + name)
}

// Stamp returns the current stamp of a file or a directory.
func (d Dir) Stamp(name string) Stamp {
	if d.Hides(name) {
		return Stamp{}
	}
	return StampAt(d.Name() + "/" + name)
}

// StampAt returns the stamp of a whole path, without following a link. Each turn takes many, and os.Lstat would leave garbage for each.
func StampAt(path string) Stamp {
	var stat unix.Stat_t
	err := unix.Lstat(path, &stat)
	for errors.Is(err, unix.EINTR) {
		err = unix.Lstat(path, &stat)
	}
	if err != nil {
		return Stamp{}
	}
	return Stamp{stat.Size, stat.Mtim.Nano()}
}

// Exists reports whether there is a file or a directory of that name.
func (d Dir) Exists(name string) bool { return d.Stamp(name) != Stamp{} }

// Names lists a directory in no order. One that cannot be read is empty.
func (d Dir) Names(dir string) []string {
	file, err := d.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	return d.visibleNames(dir, file)
}

func (d Dir) visibleNames(dir string, opened *os.File) []string {
	names, _ := opened.Readdirnames(0)
	if d.screen == nil || d.screen.HidesNothing() {
		return names
	}
	return slices.DeleteFunc(names, func(base string) bool { return d.Hides(dir + "/" + base) })
}

// Files returns, by their names below d, the stamps of the regular files in dir that are wanted.
// It stats them relative to the open directory, which is faster: a search may do this for every turn.
func (d Dir) Files(dir string, wanted func(base string) bool) map[string]Stamp {
	file, err := d.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return map[string]Stamp{}
	}
	defer file.Close()
	names := d.visibleNames(dir, file)
	files, fd := make(map[string]Stamp, len(names)), int(file.Fd())
	for _, base := range names {
		var stat unix.Stat_t
		if wanted(base) && unix.Fstatat(fd, base, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG {
			files[dir+"/"+base] = Stamp{stat.Size, stat.Mtim.Nano()}
		}
	}
	return files
}

// OpenRegular opens a file, and refuses a pipe or a device rather than wait for it.
func (d Dir) OpenRegular(name string, flags int) (*os.File, fs.FileInfo, error) {
	if d.Hides(name) {
		return nil, nil, hiddenError(name)
	}
	file, err := d.OpenFile(name, flags|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = phrase.Errorf("notRegularFile", "%s is not a regular file", name)
	}
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

// Read returns up to limit bytes of a file, and its stamp from before they were read.
func (d Dir) Read(name string, limit int64) ([]byte, Stamp, error) {
	file, info, err := d.OpenRegular(name, os.O_RDONLY)
	if err != nil {
		return nil, Stamp{}, err
	}
	defer file.Close()
	stamp := StampOf(info)
	data := make([]byte, min(stamp.Size, limit))
	n, err := io.ReadFull(file, data)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = nil // the file shrank meanwhile; its new stamp will show that
	}
	return data[:n], stamp, err
}

// ReadText is Read for a file that an editor may have saved.
func (d Dir) ReadText(name string, limit int64) ([]byte, Stamp, error) {
	data, stamp, err := d.Read(name, limit)
	return Text(data), stamp, err
}

// Text returns data as valid UTF-8 with no byte order mark.
func Text(data []byte) []byte {
	if utf8.Valid(data) {
		return bytes.TrimPrefix(data, []byte("\ufeff")) // spares a copy of the whole context at each start
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return text
}

// Appendable returns data in a form to which UTF-8 can be appended. It converts UTF-16 only,
// because Text would destroy the bytes of an unknown encoding.
func Appendable(data []byte) []byte {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return Text(data)
	}
	return data
}

// Write replaces a file whole or not at all, even in a power failure.
func (d Dir) Write(name string, data []byte) error {
	return d.replace(name, data, (*os.File).Sync)
}

// WriteDerived is Write without the fsync, for a file that can be rebuilt from others.
func (d Dir) WriteDerived(name string, data []byte) error {
	return d.replace(name, data, func(*os.File) error { return nil })
}

const temporaryPrefix = ".new-"

// IsTemporary reports whether a base name is that of a file on its way to replace another.
func IsTemporary(base string) bool { return strings.HasPrefix(base, temporaryPrefix) }

func (d Dir) replace(name string, data []byte, flush func(*os.File) error) error {
	temporary := path.Join(path.Dir(name), temporaryPrefix+rand.Text()[:8])
	file, err := d.Create(temporary)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, flush(file), file.Close()); err == nil {
		err = d.Rename(temporary, name)
	}
	if err != nil {
		_ = d.Remove(temporary)
	}
	return err
}

// Create makes a private file that does not exist yet, and the directories above it.
func (d Dir) Create(name string) (*os.File, error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	file, err := d.OpenFile(name, flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		if err := d.MkdirAll(path.Dir(name), 0o700); err != nil {
			return nil, err
		}
		file, err = d.OpenFile(name, flags, 0o600)
	}
	return file, d.noteReplaced(name, err)
}

// Flush waits until a file, or a directory's list of names, is on the disk.
func (d Dir) Flush(name string) error {
	file, err := d.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := file.Sync(); !errors.Is(err, syscall.EINVAL) { // some file systems cannot sync a directory
		return err
	}
	return nil
}

// WriteError adds the place and the next step to an error from a write. It returns nil for nil.
func (d Dir) WriteError(err error) error {
	remedy := phrase.New("fixAndRetry", "fix that and try again")
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		remedy = phrase.New("freeSpace", "free some disk space and try again; what was stored is intact")
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		remedy = phrase.New("makeWritable", "make it writable, or work in a copy of the folder")
	}
	return phrase.Errorf("cannotWrite", "cannot write to %s: %w; %s", d.Name(), err, remedy)
}

// NewestFirst returns the names of files, the most recently changed first.
func NewestFirst(files map[string]Stamp) []string {
	return slices.SortedFunc(maps.Keys(files), func(a, b string) int {
		return cmp.Or(cmp.Compare(files[b].Time, files[a].Time), cmp.Compare(a, b))
	})
}
