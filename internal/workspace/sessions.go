package workspace

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/journal"
	"github.com/radian-lsp/radian-lsp/session"
)

// sessionsDir holds the folder's sessions. It is named by a hash, since two
// paths can share any readable form.
func (f *Folder) sessionsDir() string {
	name := f.Path
	if f.Workspace.Room {
		// --continue must not take up strangers' orders, nor leave the user's own notes for them to read.
		name += "\x00room"
	}
	sum := sha256.Sum256([]byte(name))
	return filepath.Join(f.Workspace.Home, "sessions", hex.EncodeToString(sum[:12]))
}

func (f *Folder) sessionOptions(id string) session.Options {
	return session.Options{Dir: filepath.Join(f.sessionsDir(), id), Folder: f.Path, Clock: f.Workspace.Clock}
}

// Agent returns the session with this id if it is open in this process.
func (w *Workspace) Agent(id string) *Agent {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.agents[id]
}

// Agents lists the folder's open sessions.
func (f *Folder) Agents() (agents []*Agent) {
	w := f.Workspace
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, agent := range w.agents {
		if agent.Folder == f {
			agents = append(agents, agent)
		}
	}
	return agents
}

// Locate returns the folder of a session, open or stored.
func (w *Workspace) Locate(id string) (*Folder, error) {
	if agent := w.Agent(id); agent != nil {
		return agent.Folder, nil
	}
	if id != "" && !strings.ContainsAny(id, `/\.`) {
		for _, f := range w.Folders() {
			if journal.Exists(f.sessionOptions(id).Dir) {
				return f, nil
			}
		}
		for _, dir := range w.sessionRoots() {
			if header, err := journal.ReadHeader(filepath.Join(dir, id)); err == nil {
				return nil, event.Errorf(event.CodeNotFound, "session %s belongs to %s; open that folder to use it", id, header.Folder)
			}
		}
	}
	return nil, event.Errorf(event.CodeNotFound, "there is no session %q; /sessions lists them", id)
}

// sessionRoots lists the sessions directory of every folder ever used.
func (w *Workspace) sessionRoots() (dirs []string) {
	root := filepath.Join(w.Home, "sessions")
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		dirs = append(dirs, filepath.Join(root, entry.Name()))
	}
	return dirs
}

// Resume returns the session with this id, and opens it if need be.
func (w *Workspace) Resume(id string) (*Agent, error) {
	if agent := w.Agent(id); agent != nil && !agent.ended.Load() {
		return agent, nil
	} else if agent != nil {
		_ = agent.End() // waits; whoever began it has the error
	}
	w.opening.Lock()
	defer w.opening.Unlock()
	f, err := w.Locate(id)
	if agent := w.Agent(id); agent != nil || err != nil {
		return agent, err
	}
	s, err := session.Resume(f.sessionOptions(id))
	if err != nil {
		return nil, err
	}
	return f.start(s, true)
}

// KeepDraft stores a session's unsent text. A client may save its composer just
// after the session has ended, and that must not leave it open again.
func (w *Workspace) KeepDraft(id, text string) error {
	wasOpen := w.Agent(id) != nil
	agent, err := w.Resume(id)
	if err != nil {
		return err
	}
	if err = agent.SetDraft(text); !wasOpen {
		err = errors.Join(err, agent.End())
	}
	return err
}

// Current returns the session that the folder's lines go to, and starts one if there is none.
func (f *Folder) Current() (*Agent, error) {
	if agent := f.current.Load(); agent != nil {
		return agent, nil
	}
	f.Workspace.opening.Lock()
	defer f.Workspace.opening.Unlock()
	if agent := f.current.Load(); agent != nil {
		return agent, nil
	}
	return f.Fresh()
}

// Fresh starts an empty session, and makes it current.
func (f *Folder) Fresh() (*Agent, error) {
	agent, err := f.start(session.New(f.sessionOptions(session.NewID())), false)
	if err == nil {
		agent.MakeCurrent()
	}
	return agent, err
}

// Newest returns the id of the session that was written to last.
func (f *Folder) Newest() (string, error) {
	listings, err := journal.List(f.sessionsDir())
	if err != nil {
		return "", err
	}
	if len(listings) == 0 {
		return "", event.Errorf(event.CodeNotFound, "%s has no session to continue", f.Path)
	}
	return filepath.Base(listings[0].Dir), nil
}

// Fork copies a session, which another process may hold, and returns the copy's
// id. The copy ends before the user's item with that id, or else at the last
// turn boundary.
func (f *Folder) Fork(id, before string) (child string, err error) {
	child = session.NewID()
	from, to := f.sessionOptions(id).Dir, f.sessionOptions(child).Dir
	if agent := f.Workspace.Agent(id); agent != nil {
		err = agent.Fork(to, before)
	} else {
		err = session.Fork(from, to, before)
	}
	if err != nil {
		return "", err
	}
	return child, forkCheckpoints(from, to)
}

// Delete removes a stored session that nobody has open.
func (f *Folder) Delete(id string) error {
	if f.Workspace.Agent(id) != nil {
		return event.Errorf(event.CodeBusy, "session %s is open; close it first, with /new for example", id)
	}
	return journal.Delete(f.sessionOptions(id).Dir)
}

// A Summary describes a stored session.
type Summary struct {
	ID       string    `json:"id"`
	Title    string    `json:"title"`
	Modified time.Time `json:"modified"`
	Parent   string    `json:"parent,omitzero"`
	Current  bool      `json:"current"`
	// Problem says why it cannot be read.
	Problem string `json:"problem,omitzero"`
}

// Sessions returns the newest of the folder's sessions in which all the words
// were said, at most limit of them, and whether there are more.
func (f *Folder) Sessions(words []string, limit int) (found []Summary, more bool, err error) {
	listings, err := journal.List(f.sessionsDir())
	found = []Summary{}
	for _, listing := range listings {
		header, problem := journal.ReadHeader(listing.Dir)
		if header.Title == "" && problem == nil {
			header.Title = session.Title(listing.Dir)
		}
		title := strings.ToLower(header.Title)
		missing := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return strings.Contains(title, strings.ToLower(word)) })
		if len(missing) > 0 {
			if said, _ := session.Mentions(listing.Dir, missing); !said {
				continue
			}
		}
		if len(found) == limit {
			return found, true, nil
		}
		summary := Summary{ID: filepath.Base(listing.Dir), Title: header.Title, Modified: listing.Modified, Parent: header.Parent}
		if current := f.current.Load(); current != nil {
			summary.Current = current.ID() == summary.ID
		}
		if problem != nil {
			summary.Problem = problem.Error()
		}
		found = append(found, summary)
	}
	return found, false, err
}

// StoredSessions lists the directory of every session of every folder.
func (w *Workspace) StoredSessions() (dirs []string, err error) {
	for _, root := range w.sessionRoots() {
		listings, failure := journal.List(root)
		for _, listing := range listings {
			dirs = append(dirs, listing.Dir)
		}
		err = errors.Join(err, failure)
	}
	return dirs, err
}
