package e2e

import (
	"regexp"
	"strings"
)

// Examples returns the code blocks of a page of Markdown, by their language. One with a drawn line is a picture.
func Examples(page string) map[string][]string {
	blocks := map[string][]string{}
	for _, match := range regexp.MustCompile("(?ms)^( *)```([^\n]*)\n(.*?)^ *```").FindAllStringSubmatch(page, -1) {
		if strings.Contains(match[3], "──") {
			continue
		}
		indent, language := match[1], match[2]
		blocks[language] = append(blocks[language], strings.ReplaceAll("\n"+match[3], "\n"+indent, "\n")[1:])
	}
	return blocks
}

// Adapt replaces each old text of an example by the new one that follows it. It
// fails if one is missing, so that an example whose address has changed is not
// run against that address.
func Adapt(t T, example string, oldAndNew ...string) string {
	for i := 0; i < len(oldAndNew); i += 2 {
		if !strings.Contains(example, oldAndNew[i]) {
			t.Fatalf("the example has no %q:\n%s", oldAndNew[i], example)
		}
	}
	return strings.NewReplacer(oldAndNew...).Replace(example)
}
