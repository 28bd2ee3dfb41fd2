package confine

import (
	"errors"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// dirCache remembers what the names in a directory are, for as long as that directory stays unchanged. A plan asks
// about some 300 paths, most of them missing, and one stat of a directory answers for all its names.
// The zero value is ready, and a nil dirCache always asks the disk.
type dirCache struct {
	dirs  map[string]*cachedDir
	round int
}

type cachedDir struct {
	checked int // the round in which it was last compared with the disk
	// version is zero if the next change might not alter it.
	version version
	kinds   map[string]pathKind // by whole path
}

type pathKind int

const (
	kindUnknown pathKind = iota // there is a link on the way, or an error
	kindMissing
	kindDir
	kindFile
)

// recheck makes later answers reflect all that has happened before the call.
func (c *dirCache) recheck() {
	if c != nil {
		c.round++
	}
}

// resolve is like the function of that name.
func (c *dirCache) resolve(path string) (target string, exists bool) {
	switch c.kindOf(path) {
	case kindUnknown:
		return resolve(path)
	case kindMissing:
		return "", false
	}
	return path, true
}

func (c *dirCache) kindOf(path string) pathKind {
	if c == nil || !filepath.IsAbs(path) || filepath.Clean(path) != path {
		return kindUnknown
	}
	return c.kindOfClean(path)
}

func (c *dirCache) kindOfClean(path string) pathKind {
	if path == "/" {
		return kindDir
	}
	parent := path[:max(1, strings.LastIndexByte(path, '/'))]
	dir := c.dirs[parent]
	if dir == nil || dir.checked != c.round {
		switch c.kindOfClean(parent) {
		case kindUnknown:
			return kindUnknown
		case kindMissing, kindFile:
			return kindMissing
		}
		dir = c.check(parent)
	}
	kind, known := dir.kinds[path]
	if !known {
		kind = lstatKind(path)
		dir.kinds[path] = kind
	}
	return kind
}

// check returns what is still known of a directory.
func (c *dirCache) check(path string) *cachedDir {
	dir, now := c.dirs[path], versionOf(path)
	if dir == nil || dir.version != now || now == (version{}) {
		dir = &cachedDir{kinds: map[string]pathKind{}}
		if isSettled(now.changed) && isLocal(path) {
			dir.version = now
		}
		if c.dirs == nil {
			c.dirs = map[string]*cachedDir{}
		}
		c.dirs[path] = dir
	}
	dir.checked = c.round
	return dir
}

func lstatKind(path string) pathKind {
	var stat unix.Stat_t // os.Lstat would leave garbage for each of hundreds of paths
	switch err := unix.Lstat(path, &stat); {
	case errors.Is(err, unix.ENOENT):
		return kindMissing
	case err != nil || stat.Mode&unix.S_IFMT == unix.S_IFLNK:
		return kindUnknown
	case stat.Mode&unix.S_IFMT == unix.S_IFDIR:
		return kindDir
	}
	return kindFile
}
