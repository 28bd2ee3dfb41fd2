package footprint

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// unmapProgram drops the read-only mappings of the program's file, which come first in smaps. It stops at one that has
// private pages, such as relocations or a debugger's breakpoints, since the file could not bring those back.
func unmapProgram() {
	smaps, err := os.Open("/proc/self/smaps")
	if err != nil {
		return
	}
	defer smaps.Close()
	var clean [][2]uintptr
	var start, end uintptr
	for lines := bufio.NewScanner(smaps); lines.Scan(); {
		line := lines.Text()
		if anonymous, isCount := strings.CutPrefix(line, "Anonymous:"); isCount {
			if strings.TrimSpace(anonymous) != "0 kB" {
				break
			}
			clean = append(clean, [2]uintptr{start, end})
		} else if isHeading := strings.Contains(line, "-"); isHeading {
			var rights string
			if _, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &rights); err != nil || strings.Contains(rights, "w") {
				break
			}
		}
	}
	for _, mapping := range clean {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, mapping[0], mapping[1]-mapping[0], unix.MADV_DONTNEED) // at worst, the pages stay
	}
}
