package tool

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// A boundary is the sandbox's policy as the file tools obey it.
type boundary struct {
	*sandbox.Policy
	home string
	// key holds what it was made from.
	key []string
}

// userHome is empty where there is none, as for a container's HOME=/.
func userHome() string {
	home, err := os.UserHomeDir()
	if err != nil || !filepath.IsAbs(home) || home == filepath.Dir(home) {
		return ""
	}
	return sandbox.Resolve(home)
}

// folders are those that tools may change. A room has only its own.
func (g *Gate) folders() []string {
	if g.env.Room {
		return []string{g.env.Dir}
	}
	others := slices.DeleteFunc(slices.Clone(g.env.Folders()), func(dir string) bool { return dir == g.env.Dir })
	return append([]string{g.env.Dir}, others...)
}

func (g *Gate) site(safety settings.Safety, temp string) sandbox.Site {
	site := sandbox.Site{
		Folders: g.folders(), Home: userHome(), State: g.env.Home, Temp: temp, Room: g.env.Room,
		Read: outputDirs(g.env.Store),
	}
	if g.env.Room {
		return site
	}
	site.Read = append(site.Read, g.skillFolders(site.Home)...)
	for _, path := range safety.Sandbox.Read {
		site.Read = append(site.Read, g.absolute(path, site.Home))
	}
	for _, path := range safety.Sandbox.Write {
		site.Write = append(site.Write, g.absolute(path, site.Home))
	}
	return site
}

// skillFolders are the user's own, with the skills that are linked into them.
func (g *Gate) skillFolders(home string) []string {
	folders := []string{filepath.Join(g.env.Home, "skills")}
	for name := range strings.FieldsSeq(".radian/skills .agents/skills .claude/skills .claude/commands") {
		if home != "" {
			folders = append(folders, filepath.Join(home, name))
		}
	}
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if skill := filepath.Join(folder, entry.Name()); entry.Type()&os.ModeSymlink != 0 && exists(filepath.Join(skill, "SKILL.md")) {
				folders = append(folders, skill)
			}
		}
	}
	return folders
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (g *Gate) absolute(path, home string) string {
	if rest, ok := strings.CutPrefix(path+"/", "~/"); ok && home != "" {
		return filepath.Join(home, rest)
	} else if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(g.env.Dir, path)
}

// bounds is kept between calls, so that a read costs no look at the disk.
func (c callCase) bounds() *boundary {
	folders := c.folders()
	c.mu.Lock()
	defer c.mu.Unlock()
	key := slices.Concat(folders, []string{"", c.temp}, c.safety.Sandbox.Read, []string{""}, c.safety.Sandbox.Write)
	if c.boundary == nil || !slices.Equal(c.boundary.key, key) {
		site := c.site(c.safety, c.temp)
		// These would show this process, which holds the keys, and raw devices.
		site.Hide = []string{"/proc", "/dev"}
		c.boundary = &boundary{Policy: site.Policy(), home: site.Home, key: key}
	}
	return c.boundary
}

// pathRule finds a rule such as read(.env) that covers a path. As in
// .gitignore, a pattern without a slash matches at any depth.
func (c callCase) pathRule(rules []settings.Rule, tool, path, home string) (settings.Rule, bool) {
	return findRule(rules, func(rule settings.Rule) bool {
		if rule.Tool != tool || rule.Pattern == "" {
			return false
		}
		pattern, name := strings.TrimSuffix(filepath.ToSlash(rule.Pattern), "/"), path
		switch rest, inHome := strings.CutPrefix(pattern, "~/"); {
		case inHome:
			pattern, name = rest, files.Short(home, path)
		case filepath.IsAbs(pattern):
		case strings.Contains(pattern, "/"):
			pattern, name = strings.TrimPrefix(pattern, "./"), files.Short(c.env.Dir, path)
		default:
			pattern, name = "**/"+pattern, strings.TrimPrefix(files.Short(c.env.Dir, path), "/")
		}
		return doublestar.MatchUnvalidated(strings.ToLower(pattern)+"{,/**}", strings.ToLower(filepath.ToSlash(name)))
	})
}

// hider returns the test for the paths that a search must leave out.
func (c callCase) hider() func(path string) bool {
	bounds := sync.OnceValue(c.bounds)
	return func(path string) bool { return c.refuseRead(bounds(), path) != nil }
}

func (c callCase) hides(path string) bool { return c.hider()(path) }

// Hides reports whether the gate would refuse the session a read of this path.
// It is for text that reaches the model by another way than a tool.
func (g *Gate) Hides(session Session, path string) bool {
	return g.newCase(&Call{Session: session}).hides(path)
}

func (c callCase) refuseRead(b *boundary, path string) error {
	if rule, denied := c.pathRule(c.safety.Deny, "read", path, b.home); denied {
		return deniedBy(rule)
	}
	switch {
	case c.full || b.Level(path) != sandbox.Hidden:
		return nil
	case c.env.Room:
		return fmt.Errorf("refused: %s is outside the room's folder", path)
	}
	return fmt.Errorf("refused: %s may hold secrets, and the sandbox hides it; only the user can open it, with sandbox.read in the settings", path)
}

// private reports whether a path is, or holds, something of the user's that no
// rule opens to tools.
func (b *boundary) private(path string) bool {
	rule := b.Rule(path)
	if rule.Level != sandbox.Readable {
		return rule.Level == sandbox.Hidden
	}
	return (sandbox.Within(path, b.home) || sandbox.Within(b.home, path)) && !sandbox.Within(rule.Path, b.home)
}

func (c callCase) judgeReads(effect Effect) (ask *question, err error) {
	for _, path := range effect.Reads {
		b := c.bounds()
		if err := c.refuseRead(b, path); err != nil {
			return nil, err
		}
		if c.mode.Auto || c.readsFreely(b, path) {
			continue
		}
		ask = &question{
			prompt:     fmt.Sprintf("Read %s, outside the workspace?", path),
			unattended: "reading " + path + " needs a person's approval, an allow rule or --auto",
		}
		dir := path
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			dir = filepath.Dir(path)
		}
		ask.always, ask.remember = "Allow reads in "+dir+" for this session", c.opener(&c.readable, dir)
	}
	return ask, nil
}

func (c callCase) readsFreely(b *boundary, path string) bool {
	if !b.private(path) || c.opened(&c.readable, path) {
		return true
	}
	_, allowed := c.pathRule(c.safety.Allow, "read", path, b.home)
	return allowed || c.call.Name != "shell" && slices.ContainsFunc(c.safety.Allow, c.namesTool)
}

func (g *Gate) opener(dirs *[]string, dir string) func() error {
	return func() error {
		g.mu.Lock()
		defer g.mu.Unlock()
		*dirs = append(*dirs, dir)
		return nil
	}
}

func (g *Gate) opened(dirs *[]string, path string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return holder(*dirs, path) != ""
}

// holder is the first of the directories that holds a path, if any.
func holder(dirs []string, path string) string {
	for _, dir := range dirs {
		if sandbox.Within(path, dir) {
			return dir
		}
	}
	return ""
}

func (c callCase) judgeWrites(effect Effect) (ask *question, err error) {
	for _, path := range effect.Writes {
		b := c.bounds()
		if err := c.refuseWrite(b, path); err != nil {
			return nil, err
		}
		_, allowed := c.pathRule(c.safety.Allow, "edit", path, b.home)
		if c.mode.Auto || allowed || slices.ContainsFunc(c.safety.Allow, c.namesTool) {
			continue
		}
		folder, ordinary := holder(c.folders(), path), b.Level(path) == sandbox.Writable && !inGitDir(path)
		if ordinary && (c.safety.Edits != settings.AskEdits && c.trusts(folder, path) || c.opened(&c.editable, path)) {
			continue
		}
		name := files.Short(c.env.Dir, path)
		ask = &question{prompt: "Change " + name + "?", unattended: "changing " + name + " needs a person's approval or --auto"}
		if folder != "" && !c.env.Trusted(path) {
			ask.unattended += ", or a trusted folder"
		}
		if ordinary && folder != "" {
			ask.always, ask.remember = "Allow edits in this folder for this session", c.opener(&c.editable, folder)
		}
	}
	return ask, nil
}

// trusts covers trusted folders and the temp folder, but not the caches: what
// is planted there runs in other projects.
func (c callCase) trusts(folder, path string) bool {
	if folder != "" {
		return c.env.Trusted(path)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return sandbox.Within(path, c.temp)
}

func (c callCase) refuseWrite(b *boundary, path string) error {
	if rule, denied := c.pathRule(c.safety.Deny, "edit", path, b.home); denied {
		return deniedBy(rule)
	}
	if err := c.refuseRead(b, path); err != nil || c.full {
		return err
	}
	writable := b.Level(path) == sandbox.Writable
	switch {
	case inGitDir(path) || !writable && holder(c.folders(), path) != "":
		return fmt.Errorf("refused: %s is protected, since what it says runs outside the sandbox; ask the user to change it", path)
	case !writable:
		return fmt.Errorf("refused: %s is outside the workspace; only the user can allow it, with sandbox.write in the settings or /access full", path)
	}
	return nil
}

// inGitDir also covers nested repositories, which the policy may not know of.
func inGitDir(path string) bool {
	return strings.Contains(strings.ToLower(filepath.ToSlash(path))+"/", "/.git/")
}
