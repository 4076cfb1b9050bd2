package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// Every process of the job holds a lock, so the lock is free once all are gone.
func TestNoJobOutlivesTheServer(t *testing.T) {
	for _, tier := range []string{"workspace", "full"} {
		for how, end := range map[string]func(*Editor){"quit": (*Editor).Stop, "kill -9": (*Editor).Kill} {
			t.Run(tier+" "+how, func(t *testing.T) {
				w := NewWorld(t)
				w.Configure(`access = "` + tier + `"`)
				lock, err := os.Open(w.Write("lock", ""))
				must(t, err)
				defer lock.Close()
				start := scripted.Call{Name: "shell", Raw: `{"command":"flock lock setsid sh -c 'touch up; sleep 600'","background":true}`}
				w.Model.Add(scripted.Reply{Calls: []scripted.Call{start}}, scripted.Reply{Say: "Started."})
				e := w.Start(EditorOptions{})
				e.Must("/auto on")
				e.Turn("start it")
				Eventually(t, "the job is up", func() bool {
					_, err := os.Stat(filepath.Join(w.Project, "up"))
					return err == nil
				})
				end(e)
				Eventually(t, "the job has ended", func() bool { return syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil })
				Eventually(t, "the placeholders have gone", func() bool {
					left, _ := filepath.Glob(filepath.Join(w.Project, ".[rcm]*"))
					return len(left) == 0
				})
			})
		}
	}
}
