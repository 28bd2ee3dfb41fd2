// Package idle makes a waiting process small.
package idle

import "runtime/debug"

// Shrink returns free heap to the system, and lets go of the pages of the program's file. Those stay
// in the system's cache, and the next turn maps again the few that it needs.
func Shrink() {
	debug.FreeOSMemory()
	unmapProgram()
}
