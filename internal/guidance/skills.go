package guidance

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// A Skill is a set of instructions for one kind of task.
type Skill struct {
	Name, Description string
	// Path is the absolute path of its file.
	Path string
	// Dir holds the files that come with it. It is empty for a command file.
	Dir  string
	Body string
	// Manual is true if only the user starts it, so that the model is not told of it.
	Manual bool
}

// Message is the user's message that runs the skill with these arguments.
func (s Skill) Message(arguments string) string {
	const placeholder = "$ARGUMENTS"
	message := strings.ReplaceAll(s.Body, placeholder, arguments)
	if arguments != "" && !strings.Contains(s.Body, placeholder) {
		message += "\n\n" + arguments
	}
	// The body may name its scripts and references by relative paths.
	if entries, _ := os.ReadDir(s.Dir); len(entries) > 1 {
		message += "\n\n(This skill's files are in " + s.Dir + ".)"
	}
	return strings.TrimSpace(message)
}

// Skills returns the skills by name, and the skill files that need a remark.
func (g *Guide) Skills() ([]Skill, []File) {
	g.mu.Lock()
	defer g.mu.Unlock()
	found := g.catalog()
	return found.skills, found.skipped
}

// Skill returns the skill of this name, in any letter case.
func (g *Guide) Skill(name string) (Skill, error) {
	skills, skipped := g.Skills()
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		if at := slices.IndexFunc(skills, func(s Skill) bool { return same(s.Name, name) }); at >= 0 {
			return skills[at], nil
		}
	}
	// A file that did not load has no name to go by, so any may be the one.
	var causes strings.Builder
	for _, file := range skipped[:min(len(skipped), 5)] {
		causes.WriteString("\n" + file.String())
	}
	return Skill{}, event.Errorf(event.CodeNotFound, "there is no skill %q; /skills lists them%s", name, causes.String())
}

// A catalog is the outcome of one search for skills. It is not changed afterwards.
type catalog struct {
	skills  []Skill
	skipped []File
	// text is what the model is told.
	text string
}

func (g *Guide) catalog() *catalog {
	if g.skills != nil {
		return g.skills
	}
	search := skillSearch{guide: g, searched: map[string]bool{}, taken: map[string]string{}}
	project := g.project(g.config.Dir)
	for _, dir := range slices.Backward(project.descent(g.config.Dir)) {
		if dir != g.config.UserHome {
			search.below(dir, project)
		}
	}
	if g.config.Home != "" {
		search.folders(filepath.Join(g.config.Home, "skills"), personal)
	}
	if g.config.UserHome != "" {
		search.below(g.config.UserHome, personal)
	}
	slices.SortFunc(search.skills, func(a, b Skill) int { return cmp.Compare(a.Name, b.Name) })
	search.text = g.advertise(search.skills)
	g.skills = &search.catalog
	return g.skills
}

func (g *Guide) advertise(skills []Skill) string {
	var list strings.Builder
	for _, skill := range skills {
		if !skill.Manual {
			list.WriteString("\n- " + skill.Name + " (" + g.file(skill.Path).Name + "): " + skill.Description)
		}
	}
	if list.Len() == 0 {
		return ""
	}
	return "Skills. When a task fits one, read its file first and follow it; paths in it start at its directory." + list.String()
}

// A skillSearch visits places from the most specific on, so the first skill of a name wins.
type skillSearch struct {
	catalog
	guide    *Guide
	searched map[string]bool
	taken    map[string]string // the resolved path of the skill that has each name
}

func (s *skillSearch) below(dir string, from scope) {
	for _, owner := range []string{".radian", ".agents", ".claude"} {
		s.folders(filepath.Join(dir, owner, "skills"), from)
	}
	s.commands(filepath.Join(dir, ".claude", "commands"), "", from)
}

// list returns the visible entries of a directory that has not been searched yet.
func (s *skillSearch) list(dir string, from scope) []os.DirEntry {
	if s.searched[dir] {
		return nil
	}
	s.searched[dir] = true
	entries, err := os.ReadDir(dir)
	if os.IsPermission(err) {
		s.skipped = append(s.skipped, s.guide.file(dir).refused(err))
	}
	if len(entries) > 0 && !from.trusted {
		s.skipped = append(s.skipped, s.guide.file(dir).refused(errUntrusted))
		return nil
	}
	return slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return entry.Name()[0] == '.' })
}

func (s *skillSearch) folders(dir string, from scope) {
	for _, entry := range s.list(dir, from) {
		folder := filepath.Join(dir, entry.Name())
		for _, name := range []string{"SKILL.md", "skill.md", "Skill.md", "SKILL.MD"} {
			if path := filepath.Join(folder, name); exists(path) {
				s.add(Skill{Name: entry.Name(), Path: path, Dir: folder}, from)
				break
			}
		}
	}
}

// commands names the file a/b.md "a:b".
func (s *skillSearch) commands(dir, prefix string, from scope) {
	for _, entry := range s.list(dir, from) {
		path := filepath.Join(dir, entry.Name())
		if entry.IsDir() {
			s.commands(path, prefix+entry.Name()+":", from)
		} else if stem, ok := markdownStem(entry.Name()); ok {
			s.add(Skill{Name: prefix + stem, Path: path}, from)
		}
	}
}

func markdownStem(name string) (string, bool) {
	extension := filepath.Ext(name)
	return strings.TrimSuffix(name, extension), strings.EqualFold(extension, ".md") && name[0] != '.'
}

func (s *skillSearch) add(skill Skill, from scope) {
	entry, err := s.guide.pages.load(skill.Path, from.root, parsePage)
	if err == nil && from != personal && entry.resolved != skill.Path && s.guide.denied(entry.resolved) {
		err = errDenied
	} else if err == nil {
		err = skill.fill(entry.value)
	}
	file := s.guide.file(skill.Path)
	switch holder, taken := s.taken[skill.Name]; {
	case err != nil:
		s.skipped = append(s.skipped, file.refused(err))
	case !taken:
		s.taken[skill.Name] = entry.resolved
		s.skills = append(s.skills, skill)
		if entry.value.remark != "" {
			file.Loaded, file.Faulty, file.Why = true, true, entry.value.remark
			s.skipped = append(s.skipped, file)
		}
	case holder != entry.resolved:
		file.Why = fmt.Sprintf("%s has the name %s too", s.guide.file(holder).Name, skill.Name)
		s.skipped = append(s.skipped, file)
	}
}

// fill completes a skill that has its path and its default name.
func (s *Skill) fill(p page) (err error) {
	if s.Dir == "" {
		p = asCommand(p)
	}
	if s.Name, s.Description, err = p.identity(s.Name); err != nil {
		return err
	}
	s.Body = p.body
	s.Manual, err = p.flag("disable-model-invocation")
	return err
}

// asCommand reads a page as a command file, which is named by its path alone
// and described by its first line unless it says otherwise.
func asCommand(p page) page {
	first, _, _ := strings.Cut(p.body, "\n")
	p.fields = map[string]any{
		"description":              cmp.Or(p.text("description"), OneLine(strings.TrimLeft(first, "# "), 120)),
		"disable-model-invocation": p.text("disable-model-invocation"),
	}
	return p
}
