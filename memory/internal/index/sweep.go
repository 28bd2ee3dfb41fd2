package index

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// sweepEvery is how often, at most, a search starts a sweep.
const sweepEvery = 30 * time.Second

// A sweep stats every file in the directories that a search has skipped. Nothing else shows a file
// that was rewritten in place while nobody watched, because that leaves its directory's time as it was.
// At 100,000 turns it takes ten times as long as the search, so it normally runs afterwards.
type sweep struct {
	index     *Index
	indexed   map[string]listing
	queue     chan string    // the directories that nobody has taken yet
	unchecked sync.WaitGroup // those, and the ones being checked
	changed   atomic.Bool
}

func (x *Index) newSweep(skipped map[string]listing) *sweep {
	s := &sweep{index: x, indexed: skipped, queue: make(chan string, len(skipped))}
	s.unchecked.Add(len(skipped))
	for dir := range skipped {
		s.queue <- dir
	}
	close(s.queue)
	return s
}

// work checks directories until the queue is empty, and marks those that have changed.
func (s *sweep) work() {
	for dir := range s.queue {
		if s.index.lifetime.Err() == nil && checksum(sourceStamps(s.index.dir, dir)) != s.indexed[dir].checksum {
			s.index.MarkChanged(dir)
			s.changed.Store(true)
		}
		s.unchecked.Done()
	}
}

// finish completes the sweep on every thread, and reports whether it has found a change.
func (s *sweep) finish() (changed bool) {
	const maxReaders = 4 // not GOMAXPROCS, which a new worker has yet to raise
	for range min(runtime.NumCPU(), maxReaders, len(s.queue)) {
		go s.work()
	}
	s.unchecked.Wait()
	return s.changed.Load()
}

// runInBackground does what is left of the sweep on one thread. It indexes the changes at once,
// because the worker may end before the next search, and the marks would end with it.
func (s *sweep) runInBackground() {
	if len(s.indexed) == 0 {
		return
	}
	const headStart = 100 * time.Millisecond // for the search's answer, which would compete for the processor
	s.index.inBackground(func() {
		select {
		case <-time.After(headStart):
		case <-s.index.lifetime.Done():
		}
		s.work()
		if s.finish() {
			s.index.updateQuietly()
		}
	})
}
