package footprint

import (
	"os"
	"regexp"
	"strconv"
	"testing"
)

func TestShrinkLetsGoOfTheProgramsPages(t *testing.T) {
	pattern := regexp.MustCompile(`RssFile:\s*(\d+)`)
	mapped := func() int {
		status, _ := os.ReadFile("/proc/self/status")
		kB, _ := strconv.Atoi(string(pattern.FindSubmatch(status)[1]))
		return kB
	}
	before := mapped()
	Shrink()
	if after := mapped(); after >= before {
		t.Errorf("%d kB were mapped, and now %d kB", before, after)
	}
}
