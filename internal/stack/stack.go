// Package stack gives a goroutine its stack in one step.
//
// A goroutine starts with 2 KB, and Go copies its stack each time that it doubles. Each copy reads the tables of
// every function on the stack. In a new process that is slow, because the tables must first be paged in.
package stack

// room is enough for encoding/json, which recurses through a type when it first meets it.
const room = 24 << 10

// The packages that are initialised after this one need the room too, and so does main.
func init() { Grow() }

// Grow makes room on the caller's stack. Call it early, while there is little to copy.
func Grow() { reserve(false) }

// reserve has a large frame. Go makes room for that on entry, even though it is never filled.
//
//go:noinline
func reserve(fill bool) (last byte) {
	if fill {
		var frame [room]byte
		last = lastOf(frame[:])
	}
	return last
}

//go:noinline
func lastOf(frame []byte) byte { return frame[len(frame)-1] }
