package workspace

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/radian-lsp/radian-lsp/docs"
	"github.com/radian-lsp/radian-lsp/internal/guidance"
	"github.com/radian-lsp/radian-lsp/session"
)

type folderGuidance struct {
	once  sync.Once
	guide *guidance.Guide
}

const manualRoot = "radian:docs/"

var manualNote = session.Note{Key: "manual", Text: "To answer a question about Radian itself, grep and read its manual in " + manualRoot}

func (w *Workspace) mountManual() { w.Files.Mount(manualRoot, docs.Pages) }

func (f *Folder) guide() *guidance.Guide {
	f.guidance.once.Do(func() {
		w := f.Workspace
		config := guidance.Config{
			Dir:      f.Path,
			Confined: w.Room,
			Folders:  w.folderPaths,
			Trusted:  w.trusts,
			Names:    func() []string { return f.configuration().Context.FileName },
		}
		// A room's members are not the user, whose own files are none of their business.
		if !w.Room {
			config.Home = w.Home
			if home, err := os.UserHomeDir(); err == nil {
				config.UserHome, _ = canonical(home)
			}
		}
		f.guidance.guide = guidance.New(config)
	})
	return f.guidance.guide
}

// Guide returns the folder's instructions and skills as they are on disk now.
func (a *Agent) Guide() *guidance.Guide {
	a.Folder.reload()
	return a.freshGuide()
}

func (a *Agent) freshGuide() *guidance.Guide {
	guide := a.Folder.guide()
	guide.Refresh(func(path string) bool { return a.gate.Hides(a.Session, path) })
	return guide
}

func (a *Agent) guidanceNotes(moment session.Moment) []session.Note {
	guide := a.Folder.guide()
	if moment.Starting {
		guide = a.freshGuide()
	}
	if !moment.Preview {
		a.warn(guide.Warnings(moment.Touched)...)
	}
	notes := []session.Note{manualNote}
	for _, note := range guide.Notes(moment.Touched) {
		notes = append(notes, session.Note{Key: note.Key, Category: note.Category, Text: note.Text})
	}
	return notes
}

// searchedNames bounds the search of a folder for nested instruction files.
const searchedNames = 50_000

// ContextFiles describes each instruction file, loaded or not, in one line. cut
// has a line if the search left a directory out.
func (a *Agent) ContextFiles() (lines, cut []string) {
	files, more := a.Guide().Files(a.Touched(), searchedNames)
	for _, file := range files {
		lines = append(lines, file.String())
	}
	if more {
		cut = []string{fmt.Sprintf("The search ended after %d names. A deeper file still loads when a tool touches its directory.", searchedNames)}
	}
	return lines, cut
}

// Skill finds a skill to run. As a first message does, it asks about an
// undecided folder, which may hold the skill; it calls waiting before it does.
func (a *Agent) Skill(ctx context.Context, name string, waiting func()) (guidance.Skill, error) {
	if a.Folder.trustInEffect().Source == Undecided {
		waiting()
		if err := a.settleTrust(ctx); err != nil {
			return guidance.Skill{}, err
		}
	}
	return a.Guide().Skill(name)
}
