// Package footprint keeps a worker small while it has little to do, since every open folder has one.
package footprint

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// maxThreads is low because a worker mostly waits, and each thread that runs Go code keeps a part of the heap to itself.
const maxThreads = 4

var hasCollected atomic.Bool

// AddThreadsWhenBusy is for a process that has started with one thread. It gets more
// at the first garbage collection, which shows that there is real work.
func AddThreadsWhenBusy() {
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		hasCollected.Store(true)
		runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), min(runtime.NumCPU(), maxThreads)))
	}, struct{}{})
}

// Shrink returns free heap to the system, and lets go of the pages of the program's file. Those stay
// in the system's cache, and the next turn maps again the few that it needs.
func Shrink() {
	if hasCollected.Load() { // a first collection sets up tables that are larger than a small heap's garbage
		debug.FreeOSMemory()
	}
	unmapProgram()
}
