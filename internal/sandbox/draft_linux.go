package sandbox

import (
	"errors"
	"io"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// A command never holds a file that has a role open for writing. It writes the
// text somewhere else, and the clerk reads that, judges it and writes its own copy.
//
// Git itself writes a config under another name and renames it. Any other writer
// is handed a draft: a file in memory, which is judged once it has been closed.
type draft struct {
	entry
	text *os.File
	// fresh is true if the real file was made, empty, for this draft.
	fresh bool
}

const (
	// vettedSuffix marks what a clerk is putting in place. No command can touch it.
	vettedSuffix = ".radian-vetted"
	maxVetted    = 1 << 20
	maxDrafts    = 64
)

// openDraft returns the descriptor that stands in for a file with a role.
func (c *clerk) openDraft(e entry, flags int, mode uint32) (int, error) {
	if e.role == barred {
		return 0, c.withhold(e.path)
	}
	if e.role == closed {
		// `git init` copies a template's hooks before it writes HEAD, and gives up if it cannot.
		if refusal := c.withhold(e.path); flags&unix.O_EXCL == 0 || e.name == "commondir" || unix.Faccessat(e.dir, "../HEAD", unix.F_OK, 0) == nil {
			return 0, refusal
		}
		return unix.MemfdCreate("discarded", unix.MFD_CLOEXEC)
	}
	fresh := !e.is(unix.S_IFREG)
	if !fresh && flags&(unix.O_TRUNC|unix.O_EXCL) == 0 {
		return 0, c.withhold(e.path)
	}
	actual, err := unix.Openat(e.dir, e.name, flags&(unix.O_CREAT|unix.O_EXCL)|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, mode)
	if err != nil {
		return 0, err
	}
	unix.Close(actual)

	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.drafts) == maxDrafts {
		return 0, unix.EMFILE
	}
	ours, err := unix.MemfdCreate("draft", unix.MFD_CLOEXEC)
	if err != nil {
		return 0, err
	}
	d := draft{entry: e, text: os.NewFile(uintptr(ours), e.path), fresh: fresh}
	d.dir, _ = unix.FcntlInt(uintptr(e.dir), unix.F_DUPFD_CLOEXEC, 0) // without it the draft is withheld
	c.drafts = append(c.drafts, d)
	theirs, err := unix.Open(descriptor(ours), flags&unix.O_ACCMODE|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	_ = unix.Flock(theirs, unix.LOCK_EX) // which lasts until the last copy is closed
	if watched, err := unix.Open(descriptor(ours), unix.O_RDONLY|unix.O_CLOEXEC, 0); err == nil {
		go c.settleOnClose(watched)
	}
	return theirs, nil
}

// settleOnClose is for a command that goes on only to read, which no clerk hears of.
func (c *clerk) settleOnClose(draft int) {
	defer unix.Close(draft)
	_ = unix.Flock(draft, unix.LOCK_SH)
	c.settle(false)
}

// settle puts the closed drafts in place, or with all set every one. It runs
// before each call, and so before git reads: git starts by opening /dev/null.
func (c *clerk) settle(all bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drafts = slices.DeleteFunc(c.drafts, func(d draft) bool {
		if !all && unix.Flock(int(d.text.Fd()), unix.LOCK_SH|unix.LOCK_NB) != nil {
			return false
		}
		defer d.close()
		defer d.text.Close()
		var actual unix.Stat_t
		if unix.Fstatat(d.dir, d.name, &actual, unix.AT_SYMLINK_NOFOLLOW) != nil || c.install(d.entry, d.text, actual.Mode, 0) != nil {
			c.withheld = noted(c.withheld, d.path)
			if d.fresh {
				_ = unix.Unlinkat(d.dir, d.name, 0)
			}
		}
		return true
	})
}

// moveVetted stands in for a rename onto a file with a role.
func (c *clerk) moveVetted(from, to entry, flags uint) error {
	fd, err := unix.Openat(from.dir, from.name, unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ELOOP) {
		return c.withhold(to.path)
	} else if err != nil {
		return err
	}
	source := os.NewFile(uintptr(fd), from.path)
	defer source.Close()
	info, err := source.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return c.withhold(to.path)
	}
	if err := c.install(to, source, uint32(info.Mode()), flags); errors.Is(err, errNotPlain) {
		return c.withhold(to.path)
	} else if err != nil || from.path == to.path {
		return err
	}
	return unix.Unlinkat(from.dir, from.name, 0)
}

var errNotPlain = errors.New("not plain")

// install replaces an entry by a new file with the source's text, if that is plain.
func (c *clerk) install(e entry, source io.Reader, mode uint32, renameFlags uint) error {
	given, err := io.ReadAll(io.LimitReader(source, maxVetted))
	text, policy := string(given), c.rulesFor(e.path)
	if e.role == gitFile && !policy.plain(e.path, text) {
		text = respelled(e.path, text)
	}
	if err != nil || len(given) == maxVetted || !policy.plain(e.path, text) {
		return errNotPlain
	}
	name := e.beside().name
	fd, err := unix.Openat(e.dir, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, mode&0o777)
	if err != nil {
		return err
	}
	vetted := os.NewFile(uintptr(fd), name)
	_, err = vetted.WriteString(text)
	if err = errors.Join(err, vetted.Close()); err == nil {
		err = unix.Renameat2(e.dir, name, e.dir, e.name, renameFlags)
	}
	if err != nil {
		_ = unix.Unlinkat(e.dir, name, 0)
	}
	return err
}

// withhold notes a path for the report, and returns the error for the command.
func (c *clerk) withhold(path string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.withheld = noted(c.withheld, path)
	return unix.EACCES
}

// finish returns what was withheld, once the command has ended.
func (c *clerk) finish() []string {
	c.settle(true)
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.withheld)
}
