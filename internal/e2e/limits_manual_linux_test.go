package e2e

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// elsewhere names the tests of the limits that take a stand-in for Lark, or VS Code.
var elsewhere = []struct{ page, figures, test string }{
	{"rooms", "4 messages a second and 4,000 bytes", "TestLarkGetsALongMessageInPartsUnderAMemoryCap"},
	{"vscode", "five deaths in three minutes", "after five deaths the server waits for Try again"},
}

// unreached has the limits that no test goes past.
var unreached = map[string]string{
	// No setting shortens it.
	"safety": "at most 24 hours",
	// Only a clock would tell these from the server's own wait for the editor.
	"vscode": "1.2 seconds for the first report, 2.5 at most",
}

// noLimits quotes each page's other figures: examples, statuses, pacing, prices and measurements.
var noLimits = map[string]string{
	"README":     "13 times sooner (4 ms), a fifth of the memory (21 MiB), a fifth of the overhead to a turn (0.85 ms)",
	"any-editor": "` 1), for a second, 0.2 seconds",
	"cli":        "| 0 |, | 1 |, | 2 |",
	"context":    "four bytes for a token",
	"hooks":      "| 0 |, | 2 |, | 1, 3 to 125, 126 and up",
	"mcp":        "below 1000",
	"memory":     "1 for a conflict, 2 for a usage error, about 3 KB, about 10,000 records",
	"models":     "price of 0, default of 4,096, 1.25 times, half a second, tokens a minute",
	"neovim":     "1.5 times as much to draw after 10,000 lines as after 100",
	"protocol":   "up to 12 ms",
	"rooms":      "from 1 with",
	"sessions":   "a second is told",
	"themes":     "4.5:1",
	"vscode":     "1.5 times as much with 2,000 items as with 20, under 1 MB",
}

const (
	numberWord = `(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty|forty|fifty|sixty|ninety|an? (?:dozen|hundred|thousand|million))`
	// A figure is any number in digits. In words it is one after a bound or before a unit, a share, or a single unit of time.
	figure = `(?i)\b\d(?:[\d,.]*\d)?` +
		`|\b(?:up to|at most|at least|more than|within|after|over|under|newest) ` + numberWord + `\b` +
		`|\b` + numberWord + `(?:fold| (?:\w*seconds|minutes|hours|days|times|turns|bytes|tokens|lines|deep|at once))\b` +
		`|\b(?:an?|one) (?:second|minute|hour|day|third|quarter|fifth|sixth|tenth|twentieth)\b|\bhalf the\b`
	// noProse matches code, addresses and the numbers of a list.
	noProse = "(?ms)^ *```.*?^ *```|`[^`\n]*`|\\]\\([^)]*\\)|<[^>\n]*>|^\\d+\\. "
	// aName is a number that names a version, a format, a port or a status.
	aName = `(?i)\b(?:go|node|helix|neovim|emacs|vs code|linux|debian|ubuntu|version|port|mode|status|exits|http) \d[\d.]*(?:(?:,| and| to|, \d+ and) \d[\d.]*)*` +
		`|\b\d+\.\d+ or later|\w-\d+|-32\d{3}|\| 4\d\d \|`
)

// A quote accounts for the figures in the first place where the page has it, so
// one more of the same size, count or time needs a row of its own.
func TestTheManualStatesTheLimitsThatAreTested(t *testing.T) {
	t.Parallel()
	quotes, exists := map[string][]string{}, testFinder()
	add := func(page, figures string) { quotes[page] = append(quotes[page], strings.Split(figures, ", ")...) }
	for _, l := range limits() {
		add(l.page, l.figures)
	}
	for _, l := range elsewhere {
		if add(l.page, l.figures); !exists(l.test) {
			t.Errorf("there is no test %q", l.test)
		}
	}
	for _, table := range []map[string]string{unreached, noLimits} {
		for page, figures := range table {
			add(page, figures)
		}
	}
	for _, path := range manual() {
		page := strings.TrimSuffix(filepath.Base(path), ".md")
		if page == "performance" || page == "architecture" {
			continue // theirs are measurements, and the limits of libraries
		}
		for _, fault := range unaccounted(readPage(t, strings.TrimPrefix(path, "../../")), quotes[page]) {
			t.Errorf("%s.md %s", page, fault)
		}
	}
}

func TestANewlyStatedLimitIsNoticed(t *testing.T) {
	t.Parallel()
	const page = "1. In Neovim 0.12 and 0.11, a call of `sleep 5` may take 30\n   seconds. "
	for added, want := range map[string]int{
		"": 0, "A start may take 30 seconds.": 1, "It keeps 50.": 1, "It tries three times.": 1, "It waits a minute.": 1, "It runs up to six, of 2 GiB.": 2,
	} {
		if faults := unaccounted(page+added, []string{"30 seconds"}); len(faults) != want {
			t.Errorf("%q gives %q", added, faults)
		}
	}
	if faults := unaccounted("It has no limit.", []string{"30 seconds"}); len(faults) != 1 {
		t.Errorf("a limit that is gone gives %q", faults)
	}
}

// unaccounted lists the quotes that a page lacks, and its figures that no quote holds.
func unaccounted(page string, quotes []string) (faults []string) {
	covered := make([]bool, len(page))
	cover := func(places ...[]int) {
		for _, place := range places {
			for i := place[0]; i < place[1]; i++ {
				covered[i] = true
			}
		}
	}
	// A line may break at any space.
	spaced := func(pattern string) *regexp.Regexp {
		return regexp.MustCompile(strings.ReplaceAll(pattern, " ", `\s+`))
	}
	cover(regexp.MustCompile(noProse).FindAllStringIndex(page, -1)...)
	cover(spaced(aName).FindAllStringIndex(page, -1)...)
	for _, quote := range quotes {
		if place := spaced(regexp.QuoteMeta(quote)).FindStringIndex(page); place != nil {
			cover(place)
		} else {
			faults = append(faults, "does not say \""+quote+"\"")
		}
	}
	for _, place := range spaced(figure).FindAllStringIndex(page, -1) {
		if !slices.Contains(covered[place[0]:place[1]], true) {
			near := strings.Join(strings.Fields(page[max(0, place[0]-30):min(len(page), place[1]+30)]), " ")
			faults = append(faults, "states "+page[place[0]:place[1]]+" in \""+near+"\"; give it a case in limits_*_test.go, or quote it in noLimits")
		}
	}
	return faults
}
