// Package loss tells the user of a command that a folder's memory was deleted.
package loss

import (
	"fmt"
	"os"

	"simplecode/cmd/sc/internal/display"
	"simplecode/ipc"
	"simplecode/memory/safetycopy"
)

// Report tells of lost memory on stderr, once. While the folder has no memory at all,
// every command tells, because that explains why it found nothing.
func Report(paths ipc.Paths, folder string) {
	if ipc.InsideAgent() {
		return
	}
	kept := safetycopy.In(paths.State(folder))
	var count safetycopy.Count
	if kept.Orphaned() {
		count = kept.Restorable()
	} else {
		count = kept.TakeUnreported()
	}
	if count != (safetycopy.Count{}) {
		fmt.Fprintf(os.Stderr, "sc: %s `sc memory restore` brings it back, and keeps newer turns.\n", display.Loss(ipc.MemoryCount(count)))
	}
}
