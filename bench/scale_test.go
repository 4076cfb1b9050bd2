package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// A scale is how much a user has gathered. The long session has its edits before its messages.
type scale struct {
	name                                      string
	files, sessions, records, edits, messages int
}

var scales = []scale{{"small", 100, 2, 100, 1, 100}, {"large", 100_000, 2000, 100_000, 500, 100_000}}

// BenchmarkEveryCommand prints the time of each of the [jobs], from its line until
// the session has nothing left to do, as the best of three. It fails if a line
// is refused or does not do its job. A pattern selects by line, scale and
// interface, and -benchtime repeats it for a profiler:
//
//	go test ./bench -run '^$' -bench 'EveryCommand/^undo$/large/LSP' -benchtime 100x
func BenchmarkEveryCommand(b *testing.B) {
	sites, table := map[scale]*site{}, tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	// Each site is built when it is first needed, and lasts as long as the whole.
	siteOf := func(s scale) *site {
		if sites[s] == nil {
			sites[s] = newSite(b, s)
		}
		return sites[s]
	}
	rows := "ms\tLSP small\tLSP large\tCLI small\tCLI large\n"
	for _, j := range jobs {
		b.Run(j.name(), func(b *testing.B) {
			cells := []string{"-", "-", "-", "-"}
			for i, s := range scales {
				b.Run(s.name, func(b *testing.B) {
					b.Run("LSP", func(b *testing.B) { cells[i] = siteOf(s).time(b, j, (*trial).overLSP) })
					b.Run("CLI", func(b *testing.B) { cells[2+i] = siteOf(s).time(b, j, (*trial).onCommandLine) })
				})
			}
			rows += j.line + "\t" + strings.Join(cells, "\t") + "\n"
		})
	}
	fmt.Fprint(table, rows)
	_ = table.Flush()
}

// A site is a workspace of some scale.
type site struct {
	world *e2e.World
	// session is the long one, and kept holds the directories of all that the site began with.
	session string
	kept    map[string]bool
	// edited is the text that the long session left in editedFile.
	edited string
}

const editedFile = "edited.txt"

func newSite(b *testing.B, size scale) *site {
	w := guidedRepository(b, size.files)
	w.Model = scripted.Start(scripted.Reply{Say: strings.Repeat(answered+"._", 24), Repeat: true})
	b.Cleanup(w.Model.Close)
	w.Model.Fast()
	w.Configure("")
	w.Write(editedFile, "version 0\n")
	w.Write(".gitignore", "/scratch/\n")
	// With no automatic gc, since that would go on in the background.
	commit := exec.Command("sh", "-c", "git init -q && git add . && git -c gc.auto=0 -c maintenance.auto=false -c user.name=n -c user.email=n@example.com commit -qm first")
	commit.Dir, commit.Env = w.Project, w.Env
	if out, err := commit.CombinedOutput(); err != nil {
		b.Fatalf("git: %v\n%s", err, out)
	}
	copySessions(b, w, size.sessions)
	s, e := &site{world: w, kept: map[string]bool{}}, w.Start(e2e.EditorOptions{})
	for range size.edits {
		s.edited = edit(w, e)
	}
	e.Must("/keep all")
	s.session = prolong(b, e, size.messages)
	w.Run("memory", "import", w.Write("scratch/records.md", "## fact\n"+strings.Join(recordTexts(size.records), "\n## fact\n")))
	for _, dir := range s.sessionDirs() {
		s.kept[dir] = true
	}
	return s
}

func (s *site) sessionDirs() []string {
	journals, _ := filepath.Glob(s.world.State("sessions", "*", "*", "current.jsonl"))
	for i, journal := range journals {
		journals[i] = filepath.Dir(journal)
	}
	return journals
}

// edit runs a turn that changes one line, and returns the file's new text.
func edit(w *e2e.World, e *e2e.Editor) string {
	text := "version " + unique() + "\n"
	w.Model.Add(call("read", e2e.Object{"path": editedFile}), call("write", e2e.Object{"path": editedFile, "content": text}))
	e.Turn("change the version")
	return text
}

func call(tool string, args e2e.Object) scripted.Reply {
	return scripted.Reply{Calls: []scripted.Call{{Name: tool, Args: args}}}
}

// time gives each run a fork of the long session, so that none sees another's effect.
func (s *site) time(b *testing.B, j job, run func(*trial, job) time.Duration) string {
	w := *s.world
	w.T = b
	e := w.Start(e2e.EditorOptions{Handle: browse})
	best := time.Hour
	for range max(3, b.N) {
		t := &trial{World: &w, editor: e, folder: w.Project, values: map[string]string{"LONG": s.session, "MODEL_URL": w.Model.URL}}
		e.Must("/resume " + s.session + " --fork")
		e.Must("/context") // a window that is in use has read its memory
		if j.prepare != nil {
			j.prepare(t)
		}
		e.CatchUp()
		best = min(best, run(t, j))
		s.tidy(e)
		if unused := w.Model.Unused(); len(unused) > 0 {
			b.Fatalf("the model was never asked for %+v", unused)
		}
	}
	report(b, "best", best)
	return fmt.Sprintf("%.1f", milliseconds(best))
}

// tidy ends what a run left going, and takes back its sessions and its edit.
func (s *site) tidy(e *e2e.Editor) {
	e.Must("/clear")
	s.world.Write(editedFile, s.edited)
	for _, dir := range s.sessionDirs() {
		if !s.kept[dir] {
			_ = e.Call(event.MethodClose, event.Target{Session: filepath.Base(dir)}, nil) // it may be closed
			e.Must("/sessions delete --yes " + filepath.Base(dir))
		}
	}
}
