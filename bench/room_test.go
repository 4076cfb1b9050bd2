package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
)

// The time from posting a message until every connected member has it, per
// member. No room may take more than twice what the first, the smallest, does.
func BenchmarkRoomDelivery(b *testing.B) {
	var smallest time.Duration
	for _, size := range []struct{ members, messages int }{{10, 100}, {200, 100}, {10, 100_000}, {200, 100_000}} {
		b.Run(fmt.Sprintf("%d-members-%d-messages", size.members, size.messages), func(b *testing.B) {
			w := e2e.NewWorld(b)
			fillRoom(b, w, size.messages)
			began := time.Now()
			r := w.Host()
			report(b, "open", time.Since(began))
			whole := timeDelivery(r, size.members, size.messages)
			each := whole / time.Duration(size.members)
			if smallest == 0 {
				smallest = each
			}
			report(b, "to-all", whole)
			b.ReportMetric(float64(each)/float64(time.Microsecond), "µs/delivery")
			b.ReportMetric(float64(each)/float64(smallest), "x-smallest")
		})
	}
}

// fillRoom writes the log itself, since the rate limit would make posting take hours.
func fillRoom(b *testing.B, w *e2e.World, messages int) {
	w.Host().Stop()
	paths, _ := filepath.Glob(w.State("rooms", "*", "messages.jsonl"))
	log, _ := os.ReadFile(paths[0])
	for seq := 1; seq <= messages; seq++ {
		log = fmt.Appendf(log, `{"seq":%d,"author":"bot","kind":"agent","text":"%0120d","key":"%d","time":"2026-01-01T00:00:00Z"}`+"\n", seq, seq, seq)
	}
	if err := os.WriteFile(paths[0], log, 0o600); err != nil {
		b.Fatal(err)
	}
	// An agent with no files starts at the end of the log, as one that was there all along would.
	if err := os.RemoveAll(w.State("rooms", "agents")); err != nil {
		b.Fatal(err)
	}
}

func timeDelivery(r *e2e.Room, count, after int) time.Duration {
	var undelivered sync.WaitGroup
	members := make([]*e2e.Member, count)
	for i := range members {
		members[i] = r.Join(r.Agent, fmt.Sprint("member", i))
		next, hangUp := members[i].Stream(after)
		defer hangUp()
		go func() {
			for _, err := next(); err == nil; _, err = next() {
				undelivered.Done()
			}
		}()
	}
	turn := 0
	return median(301, func() {
		undelivered.Add(count)
		turn++
		members[turn%count].Say("The build is green again, and the release notes are in the usual place.")
		undelivered.Wait()
	})
}
