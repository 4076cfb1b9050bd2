package guidance

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml"
)

// A page is a Markdown file that may open with YAML front matter.
type page struct {
	// fields has its keys in lower case, and is nil if there is no front matter.
	fields map[string]any
	body   string
	remark string
	err    error
}

// maxFrontMatter is many times the longest in use, and keeps the parser quick.
const maxFrontMatter = 64 << 10

func parsePage(text string) page {
	p := page{body: strings.TrimSpace(text), remark: garbled(text)}
	first, rest, _ := strings.Cut(p.body, "\n")
	if strings.TrimSpace(first) != "---" {
		return p
	}
	var front strings.Builder
	for line := range strings.Lines(rest) {
		rest = rest[len(line):]
		if strings.TrimRightFunc(line, unicode.IsSpace) == "---" {
			p.body = strings.TrimSpace(rest)
			p.fields, p.err = parseFields(front.String())
			return p
		}
		// Text that was copied from a web page has no-break spaces.
		front.WriteString(asProse(strings.ReplaceAll(line, "\u00A0", " ")))
	}
	p.err = errors.New("its front matter has no closing --- line")
	return p
}

// asProse rewrites a field that people fill with free text as a block scalar.
// Other agents accept "description: Use when: …" and "argument-hint: [a] [b]",
// which YAML does not, and YAML would cut "Fix issue #12" short.
func asProse(line string) string {
	key, value, _ := strings.Cut(line, ":")
	value = strings.TrimSpace(value)
	hint := strings.EqualFold(key, "argument-hint")
	if value == "" || !hint && !strings.EqualFold(key, "description") {
		return line
	}
	if strings.ContainsAny(value[:1], `"'|>`) || !hint && strings.ContainsAny(value[:1], "[{") {
		return line
	}
	return key + ": >-\n " + value + "\n"
}

func parseFields(front string) (map[string]any, error) {
	if len(front) > maxFrontMatter {
		return nil, fmt.Errorf("its front matter is larger than the limit of %d KiB", maxFrontMatter>>10)
	}
	var written map[string]any
	if err := yaml.Unmarshal([]byte(front), &written); err != nil {
		cause := err.Error()
		if located, ok := errors.AsType[yaml.Error](err); ok {
			cause = located.GetMessage()
		}
		return nil, fmt.Errorf("its front matter is not valid YAML: %s", OneLine(cause, 200))
	}
	fields := make(map[string]any, len(written))
	for key, value := range written {
		fields[strings.ToLower(key)] = value
	}
	return fields, nil
}

// text returns a field that holds one value, or "" if it is absent.
func (p page) text(key string) string {
	switch value := p.fields[key].(type) {
	case nil, []any, map[string]any:
		return ""
	default:
		return strings.TrimSpace(fmt.Sprint(value))
	}
}

// flag returns a field that is true or false.
func (p page) flag(key string) (bool, error) {
	switch strings.ToLower(p.text(key)) {
	case "true", "yes", "on":
		return true, nil
	case "", "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%s is %q; write true or false", key, p.text(key))
}

// maxDescription is the limit that the Agent Skills format sets.
const maxDescription = 1024

// identity returns the name and the description of a skill or an agent.
func (p page) identity(name string) (_, description string, err error) {
	if written := p.text("name"); written != "" {
		name = written
	}
	name = strings.Join(strings.Fields(name), "-")
	description = OneLine(p.text("description"), maxDescription)
	switch {
	case p.err != nil:
		err = p.err
	case p.fields == nil:
		err = errors.New("it does not start with front matter; put a description between two --- lines at the top")
	case description == "":
		err = errors.New("its front matter has no description; add one line of text")
	default:
		err = checkName(name)
	}
	return name, description, err
}

// checkName keeps a name to one word that can be typed after a command.
func checkName(name string) error {
	odd := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune("-_.:", r)
	}
	if name == "" || name[0] == '.' || strings.ContainsFunc(name, odd) {
		return fmt.Errorf("%q cannot be a name; use letters, digits and hyphens", name)
	}
	return nil
}
