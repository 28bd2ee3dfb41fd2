package applypatch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// step makes one change to the disk. Even when it fails it may return a way back.
type step func() (undo func() error, err error)

// commit takes the steps, and takes them all back if one fails.
func (p *plan) commit() error {
	var undos []func() error
	for _, step := range p.steps {
		undo, err := step()
		if undo != nil {
			undos = append(undos, undo)
		}
		if err == nil {
			continue
		}
		var stuck error
		for _, undo := range slices.Backward(undos) {
			stuck = errors.Join(stuck, undo())
		}
		if stuck != nil {
			return fmt.Errorf("%w\nSome files could not be put back, so check them: %w", err, stuck)
		}
		return fmt.Errorf("%w\nNo file was changed", err)
	}
	return nil
}

func makeParents(path string) step {
	return func() (func() error, error) {
		var missing []string // deepest first
		for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
				break
			}
			missing = append(missing, dir)
		}
		return func() error {
			for _, dir := range missing {
				_ = os.Remove(dir) // it may never have been made
			}
			return nil
		}, os.MkdirAll(filepath.Dir(path), 0o777)
	}
}

func create(path, content string, mode fs.FileMode) step {
	return func() (func() error, error) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return nil, err
		}
		return func() error { return os.Remove(path) }, fill(file, content)
	}
}

// overwrite writes in place, which keeps the mode, the owner and every link to the file.
func overwrite(path, before, after string) step {
	return func() (func() error, error) {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		return func() error {
			file, err := os.OpenFile(path, os.O_WRONLY, 0)
			if err != nil {
				return err
			}
			return fill(file, before)
		}, fill(file, after)
	}
}

// fill truncates last, so that on a full disk the old bytes still have their room.
func fill(file *os.File, content string) error {
	_, err := file.WriteString(content)
	if err == nil {
		err = file.Truncate(int64(len(content)))
	}
	return errors.Join(err, file.Close())
}

func remove(path string) step {
	return func() (func() error, error) {
		info, err := os.Lstat(path)
		if err != nil {
			return nil, err
		}
		undo, err := keep(path, info)
		if err == nil {
			err = os.Remove(path)
		}
		if err != nil {
			return nil, err
		}
		return undo, nil
	}
}

// keep returns a way to make a file or a symlink again.
func keep(path string, info fs.FileInfo) (func() error, error) {
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		return func() error { return os.Symlink(target, path) }, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return nil, fmt.Errorf("%s is no regular file of at most %d MiB; use rm", path, maxFileBytes>>20)
	}
	content, err := os.ReadFile(path)
	return func() error {
		return errors.Join(os.WriteFile(path, content, 0o600), os.Chmod(path, info.Mode()))
	}, err
}

func move(from, to string) step {
	return func() (func() error, error) {
		if err := os.Rename(from, to); err != nil {
			return nil, err
		}
		return func() error { return os.Rename(to, from) }, nil
	}
}
