package sandbox

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// plainKeys are the settings that `git init`, a clone and the tools that fetch
// dependencies write, and that neither name a program nor lead to another config.
// A * stands for a subsection, or for any key of a section.
const plainKeys = `
	core.repositoryformatversion core.filemode core.bare core.logallrefupdates core.ignorecase core.symlinks
	core.precomposeunicode core.autocrlf core.eol core.safecrlf core.longpaths core.compression core.sharedrepository
	core.sparsecheckout core.sparsecheckoutcone index.sparse extensions.objectformat extensions.refstorage
	extensions.worktreeconfig extensions.relativeworktrees init.defaultbranch user.name user.email advice.* gc.auto
	gc.autodetach maintenance.auto commit.gpgsign tag.gpgsign pull.rebase fetch.prune receive.denynonfastforwards lfs.repositoryformatversion
	remote.*.fetch remote.*.mirror remote.*.tagopt remote.*.promisor remote.*.partialclonefilter
	branch.*.merge branch.*.rebase submodule.active submodule.*.active`

// Git's own parser takes more forms than these, such as continued lines. A text
// that used one could be read in two ways, so it is not plain.
var (
	sectionLine = lazyRegexp(`^\[([a-zA-Z]+)( "[^"\\]+")?\]$`)
	settingLine = lazyRegexp(`^([a-zA-Z]+) *= *([^"\\#;\x00-\x1f]*)$`)
	networkURL  = lazyRegexp(`^((https?|ssh|git)://\w|\w[\w.@-]*:(/?[\w~.]))\S*$`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// plain reports whether a file with this text would make git run nothing.
func (p *Policy) plain(path, text string) bool {
	switch role, _ := p.roleOf(path); role {
	case configFile:
		return p.plainConfig(path, text)
	case commondirFile:
		return text == "../..\n"
	case gitFile:
		target, ok := gitDirIn(text)
		return text == "" || ok && p.plainGitDir(filepath.Dir(path), target)
	}
	return false
}

func gitDirIn(text string) (target string, ok bool) {
	target, ok = strings.CutPrefix(strings.TrimSuffix(text, "\n"), "gitdir: ")
	return target, ok && target == strings.TrimSpace(target) && target == filepath.Clean(target)
}

// plainGitDir reports whether a .git file leads to where hooks and config are known
// for what they are, by a way that no command can later turn with a symlink: `git
// status` goes there unasked, once the index names the directory as a submodule.
func (p *Policy) plainGitDir(top, target string) bool {
	dir := pointer(top, target)
	if found, _ := p.roleOf(filepath.Join(dir, "config")); found != configFile || strings.Count(strings.ToLower("/"+target+"/"), "/.git/") > 1 {
		return false
	} else if climbs(target) {
		return p.Level(dir) != Writable || p.keeps(dir)
	}
	return p.beyondReach(target) || dir == target && slices.ContainsFunc(p.gitDirs, func(known string) bool {
		rest, ok := strings.CutPrefix(dir+"/", known+"/")
		return ok && !strings.Contains(strings.ToLower("/"+rest), "/.git/")
	})
}

// climbs reports whether a path goes only upwards until it enters a .git.
func climbs(path string) bool {
	for strings.HasPrefix(path, "../") {
		path = path[len("../"):]
	}
	return Within(path, ".git")
}

// respelled gives a .git file's path the other way, relative or absolute, which may be plain.
func respelled(path, text string) string {
	target, ok := gitDirIn(text)
	if top := filepath.Dir(path); !ok {
		return text
	} else if filepath.IsAbs(target) {
		target, _ = filepath.Rel(top, target) // which two absolute paths always have
	} else {
		target = filepath.Join(top, target)
	}
	return "gitdir: " + target + "\n"
}

func (p *Policy) plainConfig(path, text string) bool {
	section := ""
	for line := range strings.Lines(text) {
		line = strings.Trim(line, " \t\n")
		if header := sectionLine().FindStringSubmatch(line); header != nil {
			if section = strings.ToLower(header[1]); header[2] != "" {
				section += ".*"
			}
		} else if setting := settingLine().FindStringSubmatch(line); setting != nil {
			if !p.plainSetting(filepath.Dir(path), section, strings.ToLower(setting[1]), setting[2]) {
				return false
			}
		} else if line != "" && line[0] != '#' {
			return false
		}
	}
	return true
}

func (p *Policy) plainSetting(gitDir, section, key, value string) bool {
	// A folder's own repository is the one that an approved `git push` uses,
	// outside the sandbox, and a push to a path runs the hooks that are there.
	own := slices.ContainsFunc(p.unborn, func(dir string) bool { return Within(gitDir, dir) })
	switch section + "." + key {
	case "remote.*.url", "submodule.*.url":
		return networkURL().MatchString(value) || !strings.Contains(value, "::") && (!own || p.beyondReach(strings.TrimPrefix(value, "file://")))
	case "branch.*.remote":
		return value == "origin" || value == "." || !own && !strings.Contains(value, ":")
	case "core.worktree": // as a submodule has
		tree := pointer(gitDir, value)
		return strings.Contains(gitDir, "/modules/") && p.Level(tree) == Writable && len(p.namesInGitDir(tree+"/x")) == 0
	}
	keys := strings.Fields(plainKeys)
	return slices.Contains(keys, section+"."+key) || slices.Contains(keys, section+".*")
}

// beyondReach reports whether commands can change neither what is at a path nor
// where the path leads.
func (p *Policy) beyondReach(path string) bool {
	if !filepath.IsAbs(path) || strings.Contains(path, "%") {
		return false
	}
	at := "/"
	for name := range strings.SplitSeq(path, "/") {
		if p.Level(at) == Writable && name != ".." && name != "." || Within(at, "/proc") || Within(at, "/dev") {
			return false
		}
		at = Resolve(filepath.Join(at, name))
	}
	// Git also tries the path with these endings.
	return !slices.ContainsFunc([]string{"", "/.git", ".git"}, func(end string) bool { return p.Level(at+end) == Writable })
}
