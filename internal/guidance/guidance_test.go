package guidance

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

// A site is a user's home at user/ and a repository at repo/, opened at repo/app.
type site struct {
	*Guide
	t         *testing.T
	root      string
	names     []string
	untrusted []string
}

func newSite(t *testing.T, files ...string) *site {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	write(t, root, append(files, "repo/.git/HEAD", "", "repo/app/main.go", "")...)
	s := &site{t: t, root: root}
	s.Guide = New(Config{
		Dir: s.path("repo/app"), Home: s.path("user/.radian"), UserHome: s.path("user"),
		Folders: func() []string { return []string{s.path("repo/app"), s.path("second")} },
		Trusted: func(folder string) bool { return !slices.Contains(s.untrusted, filepath.Base(folder)) },
		Names:   func() []string { return s.names },
	})
	return s
}

func (s *site) path(name string) string { return filepath.Join(s.root, name) }

func (s *site) files(limit int) []File {
	files, _ := s.Files(nil, limit)
	return files
}

// wantLoaded compares the last line of each note, after a refresh.
func (s *site) wantLoaded(want string, touched ...string) {
	s.t.Helper()
	for i := range touched {
		touched[i] = s.path(touched[i])
	}
	s.Refresh(func(path string) bool { return filepath.Base(path) == ".env" })
	var got []string
	for _, note := range s.Notes(touched) {
		got = append(got, note.Text[strings.LastIndex(note.Text, "\n")+1:])
	}
	if strings.Join(got, " ") != want {
		s.t.Errorf("loaded %q, want %q", got, want)
	}
}

func wantLines[T any](t *testing.T, got []T, want ...string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %v, want %q", got, want)
	}
	for i := range want {
		if !strings.Contains(fmt.Sprint(got[i]), want[i]) {
			t.Errorf("got %q, want it to hold %q", fmt.Sprint(got[i]), want[i])
		}
	}
}

func TestInstructionsLoadFromGeneralToSpecific(t *testing.T) {
	s := newSite(t,
		"AGENTS.md", "above", "user/.radian/AGENTS.md", "mine", "repo/CLAUDE.md", "root",
		"repo/app/AGENTS.md", "app", "repo/app/CLAUDE.md", "shadowed", "repo/app/PROJECT.md", "project",
		"repo/app/a/AGENTS.md", "a", "repo/app/a/b/AGENTS.md", "b", "repo/app/c/agents.md", "lower",
		"repo/lib/AGENTS.md", "lib", "second/AGENTS.md", "second", "elsewhere/AGENTS.md", "elsewhere")
	s.wantLoaded("mine root app")
	s.wantLoaded("mine root app a b lib second", "repo/app/a/b/new", "repo/lib", "second/src", "elsewhere", ".")
	wantLines(t, s.files(1000)[2:], "AGENTS.md is loaded", "CLAUDE.md is not loaded: AGENTS.md beside it",
		"a/AGENTS.md is not loaded: no tool has touched", "c/agents.md is not loaded", "a/b/AGENTS.md is not loaded")

	s.untrusted = []string{"second"}
	s.wantLoaded("mine root app", "second/src")
	s.untrusted = []string{"app"}
	s.wantLoaded("mine second", "repo/app/a", "repo/lib", "second")
	wantLines(t, s.files(1000)[1:3], "CLAUDE.md is not loaded: the folder is not trusted", "AGENTS.md is not loaded: the folder is not trusted")
	wantLines(t, s.Warnings(nil))

	s.untrusted, s.names = nil, []string{"PROJECT.md", "AGENTS.md"}
	s.wantLoaded("mine project app")
}

func TestTheSearchStopsAtItsLimitAndSaysSo(t *testing.T) {
	s := newSite(t, "repo/app/a/AGENTS.md", "a", "repo/app/a/b/AGENTS.md", "b", "repo/app/c/d/AGENTS.md", "d")
	// The folder holds three names, and a two.
	files, more := s.Files([]string{s.path("repo/app/c/d")}, 5)
	wantLines(t, files, "c/d/AGENTS.md is loaded", "a/AGENTS.md is not loaded")
	if all, beyond := s.Files(nil, 8); !more || beyond || len(all) != 3 {
		t.Errorf("more is %v at the limit, and %v after finding %v", more, beyond, all)
	}
}

func TestOnlyDirectoriesThatGuideAreWorthRemembering(t *testing.T) {
	s := newSite(t, "repo/app/a/AGENTS.md", "a", "repo/app/c/AGENTS.md", "c", "repo/app/d/agents.md", "misnamed")
	if dirs := s.Dirs([]string{s.path("repo/app/a/b"), s.path("repo/app/d")}); !slices.Equal(dirs, []string{s.path("repo/app/a")}) {
		t.Errorf("got %q", dirs)
	}
}

func TestIncludes(t *testing.T) {
	s := newSite(t,
		"user/.radian/AGENTS.md", "@~/notes.md\nmine", "user/notes.md", "notes", "secret.md", "secret",
		"repo/app/AGENTS.md", "@docs/a b.md\n- @../shared.md\n````\n```\n@fenced.md\n````\n@ana owns this\n"+
			"@gone.md\n@../../secret.md\n@~/notes.md\n@link.md\n@logo.png\n@docs\n@.env\napp", "repo/app/.env", "token",
		"repo/app/docs/a b.md", "@../AGENTS.md\n@../../shared.md\nab", "repo/shared.md", "shared", "repo/app/fenced.md", "fenced",
		"repo/app/link.md", "-> ../../secret.md", "repo/app/logo.png", "\x89PNG\x00",
		"repo/app/out/AGENTS.md", "-> ../../../secret.md", "repo/app/same/AGENTS.md", "-> ../AGENTS.md")
	s.wantLoaded("mine notes app ab shared", "repo/app/out", "repo/app/same")
	wantLines(t, s.Warnings([]string{s.path("repo/app/out")}),
		"gone.md is not loaded: AGENTS.md includes it, but there is no such file", "secret.md is not loaded: it leads outside",
		"link.md is not loaded: it leads outside", "logo.png is not loaded: it is not text", "not a regular file", ".env is not loaded: the settings",
		"out/AGENTS.md is not loaded: it leads outside")
}

func TestHomeInGitIsNoProjectRoot(t *testing.T) {
	s := newSite(t, "user/.git/HEAD", "", "user/key", "key", "user/code/AGENTS.md", "@../key\ncode")
	s.config.Dir = s.path("user/code")
	s.wantLoaded("code")
}

func TestChangesAreNoticed(t *testing.T) {
	s := newSite(t, "repo/app/AGENTS.md", "one")
	path := s.path("repo/app/AGENTS.md")
	rewrite := func(text string, stamp time.Time) {
		write(t, s.root, "repo/app/AGENTS.md", text)
		if err := os.Chtimes(path, stamp, stamp); err != nil {
			t.Fatal(err)
		}
	}
	// An old file whose stat is the same is not read again.
	old := time.Now().Add(-time.Hour)
	rewrite("one", old)
	s.wantLoaded("one")
	rewrite("ONE", old)
	s.wantLoaded("one")
	rewrite("two", old.Add(time.Second))
	s.wantLoaded("two")

	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	s.wantLoaded("")
}

// C01
func TestLongInstructionsLoadWholeOrWarn(t *testing.T) {
	s := newSite(t, "repo/app/AGENTS.md", strings.Repeat("A rule of some length.\n", 2000)+"last", "repo/AGENTS.md", strings.Repeat("x", 4<<20+1))
	s.wantLoaded("last")
	wantLines(t, s.Warnings(nil), "AGENTS.md is larger than the limit of 4 MiB")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const rules, skill = "Café rules\n@more.md\n", "---\nname: brew\ndescription: Café\n---\nOne\nTwo\n"
	for name, save := range map[string]func(string) string{
		"clean":           func(s string) string { return s },
		"bom":             func(s string) string { return "\uFEFF" + s },
		"crlf":            strings.NewReplacer("\n", "\r\n").Replace,
		"cr":              strings.NewReplacer("\n", "\r").Replace,
		"blank lines":     func(s string) string { return "\n\n" + s + "\n\n" },
		"trailing spaces": strings.NewReplacer("---\n", "--- \n", ".md\n", ".md\t\n").Replace,
		"no-break spaces": strings.NewReplacer(": ", ":\u00A0").Replace,
		"upper-case keys": strings.NewReplacer("name:", "Name:", "description:", "DESCRIPTION:").Replace,
		"utf-16": func(s string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return encoded
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "repo/app/AGENTS.md", save(rules), "repo/app/more.md", save("more"), "repo/app/.agents/skills/x/SKILL.md", save(skill))
			wantLines(t, s.Notes(nil), "- brew (.agents/skills/x/SKILL.md): Café}", "AGENTS.md:\nCafé rules\n@more.md}", "more.md:\nmore}")
			if skills, _ := s.Skills(); skills[0].Body != "One\nTwo" {
				t.Errorf("body %q", skills[0].Body)
			}
		})
	}
	s := newSite(t, "repo/app/AGENTS.md", "Rules\nCaf\xe9")
	wantLines(t, s.Warnings(nil), "AGENTS.md is loaded: line 2 has a character that is not UTF-8")
}

func TestSkills(t *testing.T) {
	skill := func(description string) string { return "---\ndescription: " + description + "\n---\nBody" }
	s := newSite(t,
		"repo/app/.radian/skills/deploy/SKILL.md", skill("near"), "repo/.claude/skills/deploy/SKILL.md", skill("far"),
		"repo/app/.claude/skills/deploy", "-> ../../.radian/skills/deploy",
		"repo/.agents/skills/lint/skill.md", skill("Use when: it fails #1\n  and more"),
		"user/.claude/skills/mine", "-> ../../../dotfiles/mine", "dotfiles/mine/SKILL.md", skill(">\n  folded\n  text"),
		"repo/app/.claude/commands/git/push.md", "# Push it\nPush $ARGUMENTS",
		"repo/app/.claude/commands/quiet.md", "---\nargument-hint: [a] [b]\ndisable-model-invocation: true\n---\nHush",
		"repo/app/.agents/skills/a/SKILL.md", "---\nname: [open\ndescription: x\n---\n",
		"repo/app/.agents/skills/b/SKILL.md", "---\ndescription: x\n",
		"repo/app/.agents/skills/c/SKILL.md", "---\nname: c\n---\n",
		"repo/app/.agents/skills/d", "-> ../../../../dotfiles/mine")
	skills, skipped := s.Skills()
	wantLines(t, skills, "deploy near", "git:push Push it", "lint Use when: it fails #1 and more", "mine folded text", "quiet Hush")
	wantLines(t, skipped, "a/SKILL.md is not loaded: its front matter is not valid YAML", "no closing ---", "no description",
		"d/SKILL.md is not loaded: it leads outside", ".radian/skills/deploy/SKILL.md has the name deploy too")
	if text := s.Notes(nil)[0].Text; strings.Contains(text, "Body") || strings.Contains(text, "quiet") || !strings.Contains(text, "git:push") {
		t.Errorf("the model is told %q", text)
	}

	s.untrusted = []string{"app"}
	s.Refresh(func(path string) bool { return filepath.Base(path) == ".env" })
	skills, skipped = s.Skills()
	wantLines(t, skills, "mine")
	wantLines(t, skipped[:1], ".radian/skills is not loaded: the folder is not trusted")
}

func TestSkillMessageKeepsArgumentsVerbatim(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		arguments := rapid.StringMatching(`(\$ARGUMENTS|\$1|["'\\ a-z])*x`).Draw(t, "arguments")
		if got := (Skill{Body: "<$ARGUMENTS|$ARGUMENTS>"}).Message(arguments); got != "<"+arguments+"|"+arguments+">" {
			t.Errorf("filled in as %q", got)
		}
		if got := (Skill{Body: "Do it."}).Message(arguments); got != "Do it.\n\n"+arguments {
			t.Errorf("appended as %q", got)
		}
	})
}

func FuzzPage(f *testing.F) {
	f.Add("---\nname: a\ndescription: b: c\ntools: [read]\nmemory: true\n---\n@body\n```\n")
	f.Add("---\n? [a]\n: &x {b: *x}\n---")
	f.Fuzz(func(t *testing.T, text string) {
		parseInstructions(text)
		agent, err := parseAgent(parsePage(text), "stem")
		if err == nil && (agent.Description == "" || strings.ContainsAny(agent.Name+agent.Description, "\n\r") || strings.ContainsAny(agent.Name, `/\ `)) {
			t.Errorf("accepted %+v", agent)
		}
	})
}
