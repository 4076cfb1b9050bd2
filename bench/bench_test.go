// Package bench times the product through the interfaces that users call. Run
// it with `make bench`; docs/performance.md has the figures.
package bench

import (
	"slices"
	"testing"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }

// median times some runs of a function.
func median(runs int, run func()) time.Duration {
	times := make([]time.Duration, runs)
	for i := range times {
		start := time.Now()
		run()
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return times[runs/2]
}

// report gives a benchmark a figure in milliseconds, in place of its ns/op.
func report(b *testing.B, name string, took time.Duration) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(milliseconds(took), name+"-ms")
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
