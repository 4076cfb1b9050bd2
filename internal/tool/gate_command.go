package tool

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/internal/script"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// A reading is what the gate makes of a command line.
type reading struct {
	script.Script
	home string
	// dirs holds every directory in which a part of it may run.
	dirs []string
	// paths holds what its words could name, resolved.
	paths []string
	// acting lists the commands that may do more than read, and builds says
	// for each whether it is a usual build or test.
	acting []script.Command
	builds []bool
	// unclear is true if the parts say too little to be judged one by one.
	unclear bool
}

// readOnly reports whether the line changes nothing.
func (r reading) readOnly() bool { return !r.unclear && len(r.acting) == 0 }

// namesRepository reports whether git might be led to another repository, which
// the model could have made, hooks and all.
func (r reading) namesRepository() bool {
	usesGit := slices.ContainsFunc(r.acting, func(command script.Command) bool { return command[0].Text == "git" })
	return len(r.dirs) > 1 || usesGit && slices.ContainsFunc(r.paths, func(path string) bool {
		return strings.Contains(path, "file:") || slices.ContainsFunc([]string{"/objects", "/commondir", "/.git", ".git"},
			func(end string) bool { return path != r.dirs[0] && exists(path+end) })
	})
}

// maxDirs bounds the directories that a line with several cd commands is tried in.
const maxDirs = 8

func (c callCase) read(line string, confined bool) reading {
	r := reading{Script: script.Parse(line), home: userHome(), dirs: []string{c.env.Dir}}
	r.unclear = r.Opaque || len(r.Outputs) > 0
	for _, command := range r.Commands {
		if r.follows(command) {
			continue
		}
		reads, builds := true, true
		for _, dir := range r.dirs {
			args, known := script.Expand(command, dir, r.home)
			reads, builds = reads && known && script.ReadOnly(args), builds && known && script.Builds(args)
			if known {
				r.addPaths(dir, script.Paths(args))
			}
		}
		// Git runs what its repository's config names, and without a sandbox nothing bounds that.
		if command[0].Text == "git" && !confined && (len(r.dirs) > 1 || !c.env.Trusted(c.env.Dir)) {
			reads = false
		}
		// Given directories, diff follows the links in them, which no word of the line names.
		if command[0].Text == "diff" && !confined {
			reads = false
		}
		if !reads {
			r.acting, r.builds = append(r.acting, command), append(r.builds, builds)
		}
	}
	for _, dir := range r.dirs {
		inputs, known := script.Expand(r.Inputs, dir, r.home)
		r.unclear = r.unclear || !known
		r.addPaths(dir, inputs)
	}
	return r
}

// follows takes a cd command. Whether it succeeds is not known, so the
// directories from before it stay among the possible ones.
func (r *reading) follows(command script.Command) bool {
	if command[0].Text != "cd" || !command[0].Known {
		return false
	}
	for _, dir := range r.dirs {
		args, known := script.Expand(command, dir, r.home)
		if !known || len(args) != 2 || strings.HasPrefix(args[1], "-") || len(r.dirs) >= maxDirs {
			r.unclear = true
			break
		}
		// Bash takes .. from the path as written, and from the disk if that fails.
		written := script.Locate(dir, args[1])
		target := sandbox.Resolve(written)
		r.unclear = r.unclear || strings.Contains(written, "..") && (len(r.dirs) > 1 || target != sandbox.Resolve(filepath.Clean(written)))
		if !slices.Contains(r.dirs, target) {
			r.dirs, r.paths = append(r.dirs, target), append(r.paths, target)
		}
	}
	return true
}

func (r *reading) addPaths(dir string, args []string) {
	for _, arg := range args {
		if arg != "/dev/null" {
			r.paths = append(r.paths, sandbox.Resolve(script.Locate(dir, arg)))
		}
	}
}

// pries reports whether a line names a path that takes an approval to read.
func (c callCase) pries(r reading) bool {
	b := sync.OnceValue(c.bounds)
	return slices.ContainsFunc(r.paths, func(path string) bool { return !c.readsFreely(b(), path) })
}

// confines reports whether a command with these needs runs in the sandbox.
func (c callCase) confines(needs string) bool {
	return !c.full && needs != needsHost && c.support().Confines()
}

func (c callCase) judgeCommand(effect Effect) (*question, error) {
	if effect.Command == "" {
		return nil, nil
	}
	needs := effect.Needs
	if c.full || needs == needsNetwork && c.env.Network {
		needs = ""
	}
	confined := c.confines(needs)
	r := c.read(effect.Command, confined)
	doubt, err := c.denies(r)
	if err != nil {
		return nil, err
	}
	if c.mode.Planning && (!r.readOnly() || needs != "") {
		return nil, errPlanning
	}
	harmless := r.readOnly() && !c.pries(r)
	q := &question{prompt: "Run this command" + reach(needs) + "?"}
	switch {
	case doubt != "":
		q.prompt, q.unattended = q.prompt+" "+doubt, doubt
		return q, nil
	case harmless && needs == "":
		return nil, nil
	case !c.full && !c.support().Confines():
		q.prompt = "Run this command? This system has no sandbox."
		q.unattended = "this system has no sandbox, so a command that is not read-only needs a person's approval or --access full"
		return q, nil
	case confined && c.support().Exposed && !r.readOnly():
		q.prompt += " This system's sandbox cannot protect git hooks and settings."
		q.unattended = "this system's sandbox cannot protect git hooks and settings, so a command that is not read-only needs a person's approval or --access full"
		return q, nil
	case needs == needsHost:
		q.unattended = "only a person can let a command leave the sandbox"
	case needs == needsNetwork:
		q.unattended = "the network needs a person's approval or --network"
	case c.mode.Auto || slices.ContainsFunc(c.safety.Allow, c.namesTool):
		return nil, nil
	default:
		q.unattended = "this command needs a person's approval, an allow rule or --auto"
	}
	missing := c.missingGrants(r, effect.Command, needs, confined)
	if len(missing) == 0 {
		return nil, nil
	}
	var names []string
	for _, grant := range missing {
		names = append(names, grant.String())
	}
	q.always, q.remember = "Always allow "+strings.Join(names, ", ")+" here", func() error { return c.grant(missing...) }
	return q, nil
}

// denies applies the deny rules. It gives a doubt where one of them may apply.
func (c callCase) denies(r reading) (doubt string, err error) {
	for _, rule := range c.safety.Deny {
		if rule.Tool != "shell" {
			continue
		}
		switch r.Runs(ruleWords(rule)) {
		case script.Yes:
			return "", deniedBy(rule)
		case script.Maybe:
			doubt = fmt.Sprintf("It cannot be told whether it falls under the deny rule %s.", rule)
		}
	}
	for _, path := range r.paths {
		if rule, denied := c.pathRule(c.safety.Deny, "read", path, r.home); denied && exists(path) {
			return "", deniedBy(rule)
		}
	}
	outputs, _ := script.Expand(r.Outputs, c.env.Dir, r.home)
	for _, output := range outputs {
		if rule, denied := c.pathRule(c.safety.Deny, "edit", sandbox.Resolve(script.Locate(c.env.Dir, output)), r.home); denied {
			return "", deniedBy(rule)
		}
	}
	return doubt, nil
}

// ruleWords takes a final * as other agents' rules write it: a prefix implies it.
func ruleWords(rule settings.Rule) []string {
	return strings.Fields(strings.TrimSuffix(strings.TrimSuffix(rule.Pattern, "*"), ":"))
}

// missingGrants lists what would have to be granted for a line to run unasked:
// a prefix for each part that nothing allows, or else the line as a whole.
func (c callCase) missingGrants(r reading, line, needs string, confined bool) (missing []Grant) {
	grants := slices.DeleteFunc(c.granted(), func(grant Grant) bool { return needs != "" && grant.Needs != needs && grant.Needs != needsHost })
	if slices.ContainsFunc(grants, func(grant Grant) bool { return grant.Command == line }) {
		return nil
	}
	whole := []Grant{{Command: line, Needs: needs}}
	strays := slices.ContainsFunc(r.dirs, func(dir string) bool { return holder(c.folders(), dir) == "" })
	if r.unclear || r.readOnly() || strays || c.pries(r) || needs == needsHost && r.namesRepository() {
		return whole
	}
	trusted := confined && needs == "" && !slices.ContainsFunc(r.dirs, func(dir string) bool { return !c.env.Trusted(dir) })
	for i, command := range r.acting {
		if needs != "" && !command.Known() {
			return whole
		}
		if trusted && r.builds[i] || c.allows(command, grants, needs) {
			continue
		}
		prefix := command.Prefix()
		if prefix == nil || !command.StartsWith(prefix) {
			return whole
		}
		if grant := (Grant{Prefix: strings.Join(prefix, " "), Needs: needs}); !slices.Contains(missing, grant) {
			missing = append(missing, grant)
		}
	}
	return missing
}

func (c callCase) allows(command script.Command, grants []Grant, needs string) bool {
	byRule := needs == "" && slices.ContainsFunc(c.safety.Allow, func(rule settings.Rule) bool {
		return rule.Tool == "shell" && command.StartsWith(ruleWords(rule))
	})
	return byRule || slices.ContainsFunc(grants, func(grant Grant) bool {
		return grant.Prefix != "" && command.StartsWith(strings.Fields(grant.Prefix))
	})
}
