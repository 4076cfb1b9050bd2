//go:build !windows

package memory

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

func TestReadersDoNotWaitWhileAWriteIsPrepared(t *testing.T) {
	v := fresh(t)
	must(v.Add(Draft{Content: "one"}))
	check(v.write(func(c *change) error {
		c.create(&Record{Content: "two"})
		for _, reader := range []*View{v.elsewhere(), v} {
			if got := contents(reader); !slices.Equal(got, []string{"one"}) {
				t.Errorf("during the write: %v", got)
			}
		}
		return nil
	}))
	if got := contents(v); !slices.Equal(got, []string{"one", "two"}) {
		t.Errorf("after it: %v", got)
	}
}

func TestAWriteFailsIfABackupIsRestoredUnderIt(t *testing.T) {
	v, backup := fresh(t), fresh(t)
	must(v.Add(Draft{Content: "one"}))
	must(backup.Import(Global, "## fact\nrestored", ""))
	must(backup.Add(Draft{Scope: Global, Content: "too"}))
	err := v.write(func(c *change) error {
		c.create(&Record{Content: "two"})
		check(os.RemoveAll(string(v.store.dir)))
		return os.Rename(string(backup.store.dir), string(v.store.dir))
	})
	wantError(t, err, event.CodeConflict, "was replaced")
	if got := contents(v); !slices.Equal(got, []string{"restored", "too"}) {
		t.Errorf("got %v", got)
	}
}

// The store looks so while the process that forgets is stopped at the end of its commit.
func TestAStoppedWriterDelaysASessionOnceAndItsChangeIsSeenAfter(t *testing.T) {
	v := fresh(t)
	r := must(v.Add(Draft{Content: "doomed"}))
	e := newEpoch(v)
	e.next("")
	check(v.elsewhere().Forget("", r.ID))
	stopped := flock.New(v.files("lock")[0])
	check(stopped.Lock())

	for _, patience := range []time.Duration{time.Millisecond, time.Hour} {
		v.store.db.Patience = patience
		_, err := v.Recall(e.Request)
		wantError(t, err, event.CodeLocked, "resume or end it")
	}
	checked := v.store.Generation()
	if _, ok := v.Resolve(e.Given[0]); !ok {
		t.Error("a record was dropped only because the store is locked")
	}

	check(stopped.Close())
	if v.store.Generation() == checked {
		t.Error("the session has no reason to resolve its refs again")
	}
	if text, ok := v.Resolve(e.Given[0]); ok {
		t.Errorf("the forgotten record resolves to %q", text)
	}
}
