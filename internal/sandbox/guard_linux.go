package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// A placeholder is an empty directory at a reserved path, which gives a mount
// something to cover where there is no clerk. Git does not see it. The sticky bit
// marks it as ours, and each command that relies on it holds a shared lock.
type placeholder struct{ *os.File }

func reserve(path string) (held placeholder, ok bool) {
	for range 100 {
		_ = unix.Mkdir(path, unix.S_ISVTX|0o755) // what is there decides
		dir, err := os.OpenFile(path, unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
		if errors.Is(err, fs.ErrNotExist) && unix.Access(filepath.Dir(path), unix.W_OK) == nil {
			continue // the last holder has just removed it
		} else if err != nil {
			break
		}
		_ = unix.Flock(int(dir.Fd()), unix.LOCK_SH)
		opened, _ := dir.Stat()
		if current, _ := os.Lstat(path); !os.SameFile(opened, current) {
			dir.Close()
			continue
		}
		if opened.Mode()&fs.ModeSticky != 0 {
			return placeholder{dir}, true
		}
		dir.Close()
		break
	}
	return held, false
}

func isPlaceholder(path string, info fs.FileInfo) bool {
	if info.Mode()&fs.ModeSticky == 0 {
		return false
	}
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}

// release removes the directory, unless it is still needed or has been filled.
func (p placeholder) release() {
	if unix.Flock(int(p.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
		_ = unix.Rmdir(p.Name())
	}
	p.Close()
}

// holdPlaceholders makes a supervisor one more holder of those in its policy.
func holdPlaceholders(policy *Policy) (held []placeholder) {
	for _, rule := range policy.Rules {
		if info, err := os.Lstat(rule.Path); err != nil || rule.Level != Readable || !isPlaceholder(rule.Path, info) {
			continue
		} else if place, ok := reserve(rule.Path); ok {
			held = append(held, place)
		}
	}
	return held
}

// releaseIfOrphaned does the server's clearing up, if that has been killed.
func releaseIfOrphaned(held []placeholder) {
	lifeline := []unix.PollFd{{Fd: lifelineFD}}
	if _, _ = unix.Poll(lifeline, 0); lifeline[0].Revents&unix.POLLHUP == 0 {
		return
	}
	for _, place := range held {
		_ = unix.Unmount(place.Name(), unix.MNT_DETACH|unix.UMOUNT_NOFOLLOW)
		place.release()
	}
}

// A watch notices changes to the protected files that no mount covers.
type watch struct {
	patterns []string
	before   map[string]fileState
	policy   *Policy
}

// The zero fileState stands for a directory, or for nothing.
type fileState struct {
	mode    fs.FileMode
	content string // or the target of a link
	present bool
}

func stateOf(path string) fileState {
	info, err := os.Lstat(path)
	if err != nil || info.IsDir() || strings.HasSuffix(path, ".sample") || strings.HasSuffix(path, blockedSuffix) {
		return fileState{}
	}
	state := fileState{mode: info.Mode(), present: true}
	if info.Mode().IsRegular() && info.Size() <= maxWatched {
		content, _ := os.ReadFile(path)
		state.content = string(content)
	} else {
		state.content, _ = os.Readlink(path)
	}
	return state
}

const (
	blockedSuffix = ".blocked"
	maxWatched    = 64 << 20
)

func newWatch(policy *Policy, patterns []string) *watch {
	w := &watch{patterns: patterns, before: map[string]fileState{}, policy: policy}
	w.each(func(path string) { w.before[path] = stateOf(path) })
	return w
}

// each lists a directory only after visiting its parents, and never through a
// link: a command could have planted one that leads out of the sandbox.
func (w *watch) each(visit func(path string)) {
	for _, pattern := range w.patterns {
		dir, name := filepath.Dir(pattern), filepath.Base(pattern)
		if resolved, _ := filepath.EvalSymlinks(dir); resolved != dir {
			continue
		}
		if name != "*" {
			visit(pattern)
			continue
		}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			visit(filepath.Join(dir, entry.Name()))
		}
	}
}

// check returns a sentence for each file that changed.
func (w *watch) check() (findings []string) {
	w.each(func(path string) {
		before, now := w.before[path], stateOf(path)
		if now == before || !now.present || !before.present && now.mode.IsRegular() && w.policy.plain(path, now.content) {
			return
		}
		// No tool of the user's puts a commondir file into a repository's own git directory.
		if !w.policy.Repair && filepath.Base(path) != "commondir" {
			findings = append(findings, path+" is protected but changed while the command ran; if that was not you, check it")
		} else if aside, err := putBack(path, before); err != nil {
			findings = append(findings, fmt.Sprintf("%s is protected but changed, and could not be put back (%v); check it", path, err))
		} else {
			findings = append(findings, fmt.Sprintf("%s is protected, so the change to it was moved to %s", path, aside))
		}
	})
	return findings
}

// putBack loses nothing: the changed file stays, under a name that is not loaded.
func putBack(path string, before fileState) (aside string, err error) {
	aside = path + blockedSuffix
	for n := 2; ; n++ {
		if _, err := os.Lstat(aside); err != nil {
			break
		}
		aside = fmt.Sprintf("%s.%d%s", path, n, blockedSuffix)
	}
	if err := os.Rename(path, aside); err != nil || !before.present {
		return aside, err
	}
	if before.mode&fs.ModeSymlink != 0 {
		return aside, os.Symlink(before.content, path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, before.mode.Perm())
	if err != nil {
		return aside, err
	}
	_, err = file.WriteString(before.content)
	return aside, errors.Join(err, file.Close())
}
