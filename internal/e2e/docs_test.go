package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func readPage(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("../..", name))
	must(t, err)
	return string(text)
}

// examples returns a page's code blocks of one language.
func examples(t *testing.T, page, language string) []string {
	blocks := Examples(readPage(t, page))[language]
	if len(blocks) == 0 {
		t.Fatalf("%s has no %s example", page, language)
	}
	return blocks
}

func manual() []string {
	pages, _ := filepath.Glob("../../docs/*.md")
	return append(pages, "../../README.md")
}

func TestDocsLinkOnlyToWhatExists(t *testing.T) {
	t.Parallel()
	for _, page := range manual() {
		text, _ := os.ReadFile(page)
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(string(text), -1) {
			path := page
			if link[1] != "" {
				path = filepath.Join(filepath.Dir(page), link[1])
			}
			target, err := os.ReadFile(path)
			heading := regexp.MustCompile(`(?mi)^#+ \W*` + strings.ReplaceAll(link[2], "-", `\W+`) + `\W*$`)
			if err != nil || (link[2] != "" && !heading.Match(target)) {
				t.Errorf("%s links to %s", page, link[0])
			}
		}
	}
}

// claims has an entry for each code block of a page and language, in order: the
// test that reads it from the page and runs it.
var claims = map[string][]string{
	"README sh":             {"TestTheREADMEExampleAnswers"},
	"acp json":              {"TestTheACPExampleStartsAnAgent"},
	"any-editor toml":       {"TestHelixWithNoPlugin", "TestHelixWithNoPlugin"},
	"any-editor lua":        {"TestNeovimWithNoPlugin"},
	"any-editor elisp":      {"TestEmacsWithNoPlugin"},
	"any-editor text":       {"TestTheHelixCommandExampleAddsARecord"},
	"architecture ":         {"TestTheExampleScenarioPasses"},
	"architecture go":       {"TestTheExampleCommandCompiles"},
	"cli sh":                {"TestTheCommandLineExamplesAnswer"},
	"hooks toml":            {"TestTheHookExamplesRun"},
	"hooks json":            {"TestTheHookExamplesRun"},
	"instructions toml":     {"TestTheInstructionExamplesReachTheModel"},
	"instructions markdown": {"TestTheInstructionExamplesReachTheModel", "TestTheInstructionExamplesReachTheModel", "TestTheInstructionExamplesReachTheModel"},
	"mcp toml":              {"TestTheMCPExamplesConnect"},
	"mcp json":              {"TestTheMCPExamplesConnect"},
	"memory ":               {"TestTheMemoryExamplesStoreRecords"},
	"memory markdown":       {"TestTheMemoryExamplesStoreRecords"},
	"models sh":             {"TestEachExampleSetsUpAModel"},
	"models toml":           {"TestTheProviderExamplesConnect"},
	"neovim lua":            {"TestTheNeovimExamplesLoadThePlugin", "TestTheNeovimExamplesLoadThePlugin", "TestTheNeovimExamplesLoadThePlugin"},
	"rooms console":         {"TestTheExamplesHostJoinAndCap"},
	"rooms sh":              {"TestTheExamplesHostJoinAndCap", "TestTheLarkExampleBindsAChat"},
	"safety toml":           {"TestTheSafetyExampleAllowsAndDenies"},
	"settings toml":         {"TestTheProviderExamplesConnect"},
	"themes toml":           {"TestTheThemeExamplesLoad"},
	"themes json":           {"TestTheThemeExamplesLoad"},
	"vscode sh":             {"the manual's lines install the extension"},
}

// testFinder returns the function that tells whether a test of the programs or of the VS Code extension has some name.
func testFinder() (exists func(name string) bool) {
	var tests strings.Builder
	for _, pattern := range []string{"*_test.go", "../../cmd/radian-room/*_test.go", "../../editors/vscode/test/*.mjs"} {
		files, _ := filepath.Glob(pattern)
		for _, file := range files {
			text, _ := os.ReadFile(file)
			tests.Write(text)
		}
	}
	return func(name string) bool {
		return strings.Contains(tests.String(), "\nfunc "+name+"(") || strings.Contains(tests.String(), ` test("`+name+`", `)
	}
}

func TestEachExampleInTheDocsIsClaimed(t *testing.T) {
	t.Parallel()
	exists, found := testFinder(), map[string]int{}
	for _, page := range manual() {
		text, _ := os.ReadFile(page)
		for language, blocks := range Examples(string(text)) {
			found[strings.TrimSuffix(filepath.Base(page), ".md")+" "+language] = len(blocks)
		}
	}
	for kind, claimed := range claims {
		found[kind] -= len(claimed)
		for _, claim := range claimed {
			if !exists(claim) {
				t.Errorf("%q is claimed by %s, which does not exist", kind, claim)
			}
		}
	}
	for kind, unclaimed := range found {
		if unclaimed != 0 {
			t.Errorf("%q has %+d blocks against its claims; run each in a test, and name that in claims", kind, unclaimed)
		}
	}
}
