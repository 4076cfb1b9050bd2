package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A Process is the id of one that runs. Its figures come from /proc, and are 0
// on a system that has none.
type Process int

// Kilobytes reads a figure of its memory, such as VmRSS, VmHWM or Pss.
func (p Process) Kilobytes(field string) (n int) {
	for _, file := range []string{"status", "smaps_rollup"} {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p, file))
		if _, value, found := strings.Cut(string(text), "\n"+field+":"); found {
			_, _ = fmt.Sscan(value, &n)
			break
		}
	}
	return n
}

// CPU is the time that its threads have run. The scheduler counts it in
// nanoseconds, where /proc/PID/stat has ticks of 10 ms.
func (p Process) CPU() (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p))
	for _, path := range threads {
		var ran time.Duration
		text, _ := os.ReadFile(path)
		_, _ = fmt.Sscan(string(text), &ran)
		total += ran
	}
	return total
}
