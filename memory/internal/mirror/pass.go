package mirror

import (
	"cmp"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"simplecode/internal/places"
	"simplecode/memory/internal/disk"
	"simplecode/memory/internal/documents"
	"simplecode/memory/internal/journal"
	"simplecode/memory/safetycopy"
)

const (
	// manyFiles, gone from one directory at once, are a loss. So are two, if they were all that it had.
	manyFiles = 3
	// quickFiles is how many files of one directory a quick pass copies.
	quickFiles = 64
	// maxDocumentBytes keeps a command that fills lessons/ from filling the home too. No more than 1 MiB of a document is ever read.
	maxDocumentBytes = 16 << 20
)

// Options say how thorough a pass is.
type Options struct {
	// Quick is for a pass that a turn waits for. It finds every loss, but leaves long copying undone.
	Quick bool
	// Recheck also lists the directories that are in step, to find files that were edited in place.
	Recheck bool
	// AgentRuns makes every deleted lesson a loss, because a command may have deleted it, and not the user.
	AgentRuns bool
	// AfterRestore makes every deleted turn a loss, as it is while an earlier loss waits.
	AfterRestore bool
	// JobsRan, if set, is asked when the last lesson has been deleted. That is a loss if a job may have done it.
	JobsRan func() bool
	// Pause, if set, is called before each file is copied. Other passes may run meanwhile. If it returns false, this one ends.
	Pause func() bool
}

// Result is what a pass has found.
type Result struct {
	// Lost is set if files were set aside as lost, and Returned if lost files are back in the folder.
	Lost, Returned bool
	// History is set if any of those is more than a note or a lesson.
	History bool
	// Unfinished is set if a quick pass has left files to copy.
	Unfinished bool
	// Err is the first failure. Whatever failed is tried again by the next pass.
	Err error
}

// pass is one comparison of the folder with the copy.
type pass struct {
	Mirror
	Options
	Result
	folder, current disk.Dir
	hasMemory       bool              // folder is open
	losses          []safetycopy.Lost // those from before this pass
	newLoss         safetycopy.Lost
	failures        int
	turnOverwritten bool
}

// Sync brings the copy in step for these directories or files, named from .simple-code.
func (m Mirror) Sync(names []string, options Options) Result {
	if !options.Recheck {
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isMemoryFile(name) && m.InStep(name) })
	}
	if len(names) == 0 {
		return Result{}
	}
	return m.run(options, func(p *pass) {
		var dirs []string
		for _, name := range names {
			switch present := disk.StampAt(m.original(name)) != (disk.Stamp{}); {
			case isMemoryFile(name) && disk.StampAt(m.original(name)).Size > 0 && p.hasMemory && !p.folder.Hides(name):
				p.saveIfChanged(name)
			case isMemoryFile(name), isAttachmentDir(name) && !present:
				dirs = append(dirs, path.Dir(name)) // only its neighbours can tell a deletion from a loss
			case isShard(name), isAttachmentDir(name), slices.Contains(FlatDirs(), name):
				dirs = append(dirs, name)
			}
		}
		for i, dir := range dirs {
			if slices.Index(dirs, dir) == i {
				p.syncDir(dir)
			}
		}
	})
}

func (m Mirror) run(options Options, work func(*pass)) Result {
	p := &pass{Mirror: m, Options: options, losses: m.Copy.Losses()}
	var err error
	p.folder, err = disk.OpenExisting(places.Dir(m.Folder))
	switch {
	case err == nil:
		p.hasMemory, p.folder = true, p.folder.Screened(m.Screen)
		defer p.folder.Close()
	case !isGone(err):
		return Result{Err: err}
	case m.Copy.Folder() == "":
		return Result{}
	}
	if err := m.Copy.Claim(m.Folder); err != nil {
		return Result{Err: err}
	}
	if p.current, err = disk.OpenExisting(m.Copy.Current()); err != nil {
		return Result{Err: err}
	}
	defer p.current.Close()
	work(p)
	if p.Returned {
		m.dropEmptyLosses()
	}
	return p.Result
}

// check records a failure. A file that has vanished is none: the next pass deals with that.
func (p *pass) check(err error) (ok bool) {
	if err != nil {
		p.failures++
		if !isGone(err) {
			p.Err = cmp.Or(p.Err, err)
		}
	}
	return err == nil
}

// listing is the memory files of one directory, and the directories of attachments in it.
type listing struct {
	stamp disk.Stamp // the directory's own, from before it was read
	files map[string]disk.Stamp
	dirs  map[string]bool
}

func list(root disk.Dir, dir string) listing {
	l := listing{stamp: root.Stamp(dir), dirs: map[string]bool{}}
	l.files = root.Files(dir, func(base string) bool {
		name := dir + "/" + base
		if isAttachmentDir(name) {
			l.dirs[name] = true
		}
		return isMemoryFile(name)
	})
	return l
}

// missingFrom returns what l has and the folder lacks. A file that has been emptied counts as missing.
func (l listing) missingFrom(folder listing) (names []string) {
	for name, stamp := range l.files {
		if now, present := folder.files[name]; !present || now.Size == 0 && stamp.Size > 0 {
			names = append(names, name)
		}
	}
	for name := range l.dirs {
		if !folder.dirs[name] {
			names = append(names, name)
		}
	}
	return names
}

// syncDir first deals with what has gone from a directory, and then copies what is new or changed.
func (p *pass) syncDir(dir string) {
	hasCopy := p.current.Exists(dir)
	if p.Quick && !hasCopy && isHistory(dir) && !isAttachmentDir(dir) {
		p.Unfinished = p.Unfinished || p.hasMemory && p.folder.Exists(dir)
		return
	}
	failures := p.failures
	copied := list(p.current, dir)
	folder, present := p.listFolder(dir)
	missing := copied.missingFrom(folder)
	// One missing file may be the first that rm -r has reached, or an editor may be replacing it.
	quiet := quietTime
	if slices.ContainsFunc(missing, isTurn) {
		quiet = turnsQuietTime
	}
	if len(missing) > 0 && present && !p.isLoss(dir, missing, copied) && awaitQuiet(quiet, p.original(dir)) {
		folder, present = p.listFolder(dir)
		missing = copied.missingFrom(folder)
	}
	if !present {
		if len(missing) > 0 {
			p.setAside(dir)
		}
		return
	}
	isLoss := p.isLoss(dir, missing, copied)
	for _, name := range missing {
		if isLoss || p.folder.Hides(name) { // git has overwritten it
			p.setAside(name)
		} else {
			p.check(p.current.RemoveAll(name))
		}
	}
	p.check(p.current.MkdirAll(dir, 0o700))
	if p.saveChanged(folder, copied) && p.failures == failures {
		p.check(setTime(p.copied(dir), inStepMark(folder.stamp)))
	}
}

func (p *pass) listFolder(dir string) (l listing, present bool) {
	if !p.hasMemory {
		return l, false
	}
	l = list(p.folder, dir)
	return l, l.stamp != disk.Stamp{} && p.folder.Exists(dir)
}

// isLoss reports whether the missing files of a directory are a loss, and not deletions to follow.
func (p *pass) isLoss(dir string, missing []string, copied listing) bool {
	gone := map[string]bool{} // a turn and its attachments count as one
	for _, name := range missing {
		gone[strings.TrimSuffix(strings.TrimSuffix(name, ".files"), ".jsonl")] = true
	}
	emptied := len(gone) > 0 && len(gone) >= len(copied.files)
	if dir == documents.Dir(documents.KindLesson) && (p.AgentRuns || emptied && p.JobsRan != nil && p.JobsRan()) {
		return true
	}
	// After a loss, a directory that we have just made again can hide that it went once more, with its few new turns.
	if (p.AfterRestore || len(p.losses) > 0) && slices.ContainsFunc(missing, isTurn) {
		return true
	}
	return len(gone) >= manyFiles || emptied && len(gone) > 1 || p.Lost || len(gone) > 0 && p.wasCleaned()
}

// wasCleaned reports whether what the store itself makes has gone too. That is how git clean leaves a memory
// of which git tracks a part: the directories with tracked files stay, and each may lack only one file.
func (p *pass) wasCleaned() bool {
	goneDirs := slices.DeleteFunc(documents.Kinds(), func(kind documents.Kind) bool { return p.folder.Exists(documents.Dir(kind)) })
	return !p.folder.Exists(LockFile) || len(goneDirs) > 1
}

// saveChanged reports whether it got through all the files.
func (p *pass) saveChanged(folder, copied listing) (finished bool) {
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(folder.files)), func(name string) bool {
		return sameStamp(folder.files[name], copied.files[name])
	})
	if p.Quick && len(changed) > quickFiles {
		p.Unfinished = true
		return false
	}
	for _, name := range slices.Backward(changed) {
		if p.Pause != nil && (!p.Pause() || !p.folder.IsAtItsPath()) {
			return false
		}
		p.saveIfChanged(name)
	}
	for dir := range folder.dirs {
		if (p.Recheck || !p.InStep(dir)) && p.folder.IsAtItsPath() {
			p.syncDir(dir)
		}
	}
	return true
}

func (p *pass) saveIfChanged(name string) {
	if !sameStamp(p.folder.Stamp(name), p.current.Stamp(name)) {
		p.save(name)
	}
}

// save copies one file. If it has overwritten another turn, that turn is lost, and is kept.
func (p *pass) save(name string) {
	if !p.hasMemory {
		return
	}
	info, err := p.folder.Info(name)
	if !p.check(err) || !info.Mode().IsRegular() || !isLinkable(name) && info.Size() > maxDocumentBytes {
		return
	}
	if p.current.Stamp(name).Size > 0 && p.overwrites(name) {
		if !p.setAside(name) {
			return
		}
		p.turnOverwritten = p.turnOverwritten || isTurn(name)
		if attachments := journal.FilesDir(journal.Number(path.Base(name))); isTurn(name) && p.current.Exists(attachments) {
			p.keepAttachments(attachments)
		}
	}
	if p.check(transfer(p.folder, name, p.current, name, isLinkable(name))) {
		p.noteReturn(name)
	}
}

// overwrites reports whether a file has replaced the copied one, as opposed to being an edit of it.
// Once a turn has been overwritten, any other file that differs is taken to belong to another memory too.
func (p *pass) overwrites(name string) bool {
	if isTurn(name) {
		copied := identify(p.copied(name))
		return len(copied) > 0 && p.folder.Stamp(name).Size > 0 && !copied.overlaps(identify(p.original(name)))
	}
	return p.turnOverwritten && !sameContent(p.copied(name), p.original(name))
}

// keepAttachments sets aside the attachments of an overwritten turn. Those still in the folder are copied again.
func (p *pass) keepAttachments(dir string) {
	if p.setAside(dir) && p.folder.Exists(dir) {
		for name := range list(p.folder, dir).files {
			p.save(name)
		}
	}
}

// setAside moves a file or a directory of the copy to this pass's loss.
func (p *pass) setAside(name string) (ok bool) {
	if p.newLoss == "" {
		lost, err := p.Copy.AddLoss()
		if !p.check(err) {
			return false
		}
		p.newLoss = lost
	}
	p.Lost, p.History = true, p.History || isHistory(name)
	return p.check(move(p.copied(name), p.newLoss.Path(name)))
}

// noteReturn drops the lost versions of a file that has come back by other means, such as git stash pop or sc undo.
func (p *pass) noteReturn(name string) {
	for _, lost := range p.losses {
		if sameContent(lost.Path(name), p.copied(name)) && p.check(os.Remove(lost.Path(name))) {
			p.Returned, p.History = true, p.History || isHistory(name)
		}
	}
}

func (m Mirror) dropEmptyLosses() {
	for _, lost := range m.Copy.Losses() {
		if len(lost.Files()) == 0 {
			_ = os.RemoveAll(string(lost)) // or it is pruned in time
		}
	}
}

// isHistory is false for notes and lessons, which the context follows without being rebuilt.
func isHistory(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return top != documents.Dir(documents.KindNote) && top != documents.Dir(documents.KindLesson)
}
