package memory

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// An export is Markdown with one second-level heading for each record:
//
//	<!-- radian-memory 1 project -->
//
//	## decision: deploy <!-- m_4f2k7qzx3a revision 3 archived agent=reviewer -->
//	The content, in which a line that starts with # has a backslash before it.
const (
	exportFormat = 1
	marker       = "<!-- radian-memory "
	howToEdit    = `<!-- Edit any text, kind or key. Add a record under a heading like "## fact"
or "## lesson: its key". To archive one, write archived after its revision.
Deleting a record here changes nothing; use /memory forget. -->`
)

// Export returns one scope, archived records too, as Markdown that Import reads.
func (v *View) Export(scope Scope) (string, error) {
	scope = cmp.Or(scope, Project)
	records, err := v.List(Filter{Scope: scope, Archived: true})
	return render(scope, records), err
}

func render(scope Scope, records []Record) string {
	var out strings.Builder
	size := 0
	for i := range records {
		size += len(records[i].Content) + len(records[i].Key) + 64
	}
	out.Grow(size)
	fmt.Fprintf(&out, "%s%d %s -->\n# Memory, %s scope\n\n%s\n", marker, exportFormat, scope, scope, howToEdit)
	for _, r := range records {
		out.WriteString("\n" + r.heading() + "\n\n")
		for line := range strings.Lines(r.Content) {
			if needsEscape(line) {
				out.WriteByte('\\')
			}
			out.WriteString(line)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

func (r *Record) heading() string {
	heading := "## " + r.Kind
	if r.Key != "" {
		heading += ": " + r.Key
	}
	heading += fmt.Sprintf(" <!-- %s revision %d", r.ID, r.Revision)
	if r.Status == Archived {
		heading += " archived"
	}
	if r.Agent != "" {
		heading += " agent=" + url.PathEscape(r.Agent)
	}
	return heading + " -->"
}

// needsEscape picks the lines that could pass for a heading or for the marker, or for an escaped one.
func needsEscape(line string) bool {
	line = strings.TrimLeft(line, "\\ \t")
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, marker)
}

// A section is one record as a file has it. An addition has no ID.
type section struct {
	Record
	line int
}

func (s section) errorf(code event.Code, format string, args ...any) error {
	return event.Errorf(code, "line %d: %s", s.line, fmt.Sprintf(format, args...))
}

// parse reads an export. The scope is empty if the file does not say.
func parse(text string) (scope Scope, sections []section, err error) {
	if strings.TrimSpace(text) == "" {
		return "", nil, event.Errorf(event.CodeUsage, "the file is empty")
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	count := countHeadings(text)
	if count > mostImported {
		return "", nil, event.Errorf(event.CodeTooLarge, "the file has %d records, and the limit is %d; import it in parts", count, mostImported)
	}
	top, rest := cutAtHeading(text)
	if scope, err = parseTop(top); err != nil {
		return "", nil, err
	}
	sections = make([]section, 0, count)
	for line := strings.Count(top, "\n") + 1; rest != ""; {
		heading, body, _ := strings.Cut(rest, "\n")
		body, rest = cutAtHeading(body)
		s := section{line: line}
		if err := s.parse(heading, body); err != nil {
			return "", nil, s.errorf(event.CodeOf(err), "%v", err)
		}
		sections, line = append(sections, s), line+1+strings.Count(body, "\n")
	}
	return scope, sections, nil
}

// cutAtHeading makes no list of the lines, which for short ones would take many times the file's size.
func cutAtHeading(text string) (before, rest string) {
	at := 0
	for line := range strings.Lines(text) {
		if isHeading(line) {
			break
		}
		at += len(line)
	}
	return text[:at], text[at:]
}

func countHeadings(text string) (count int) {
	for line := range strings.Lines(text) {
		if isHeading(line) {
			count++
		}
	}
	return count
}

// isHeading also takes a record's heading whose level or spacing was changed,
// which would otherwise become part of the record above.
func isHeading(line string) bool {
	line = strings.TrimLeft(line, " \t")
	rest, ok := strings.CutPrefix(line, "##")
	return ok && !strings.HasPrefix(rest, "#") || strings.HasPrefix(line, "#") && strings.Contains(line, "<!-- m_")
}

// parseTop reads what stands above the first record. Anything may come before
// the marker, but text after it was meant as a record and must not be dropped.
func parseTop(text string) (scope Scope, err error) {
	number, marked := 0, 0 // lines
	for line := range strings.Lines(text) {
		number++
		if line = strings.TrimSpace(line); strings.HasPrefix(line, marker) {
			var version int
			_, _ = fmt.Sscanf(line, marker+"%d %s", &version, &scope)
			if err := store.CheckVersion("the file", version, exportFormat); err != nil {
				return "", err
			}
			if scope != Global && scope != Project {
				return "", section{line: number}.errorf(event.CodeUsage, "the scope must be global or project, not %q", scope)
			}
			marked = number
			break
		}
	}
	number, inComment := 0, false
	for line := range strings.Lines(text) {
		if number++; number <= marked {
			continue
		}
		line = strings.TrimSpace(line)
		if inComment || strings.HasPrefix(line, "<!--") {
			_, after, closed := strings.Cut(line, "-->")
			line, inComment = strings.TrimSpace(after), !closed
		}
		if line != "" && !strings.HasPrefix(line, "#") {
			return "", section{line: number}.errorf(event.CodeUsage, `this text belongs to no record; put a heading such as "## fact" above it`)
		}
	}
	return scope, nil
}

func (s *section) parse(heading, body string) error {
	title, comment, commented := strings.Cut(strings.TrimLeft(heading, "# \t"), "<!--")
	kind, key, _ := strings.Cut(title, ":")
	s.Kind, s.Key, s.Status = strings.TrimSpace(kind), key, Active
	if commented && !s.parseComment(comment) {
		return event.Errorf(event.CodeUsage, "the heading's comment must read like <!-- m_4f2 revision 3 -->; for a new record, leave it out")
	}
	var content strings.Builder
	content.Grow(len(body))
	for line := range strings.Lines(body) {
		if strings.HasPrefix(strings.TrimSpace(line), marker) {
			return event.Errorf(event.CodeUsage, "a second export starts below this record; import one file at a time")
		}
		if needsEscape(line) {
			line = strings.TrimPrefix(line, `\`)
		}
		content.WriteString(line)
	}
	s.Content = content.String()
	return s.tidy()
}

func (s *section) parseComment(comment string) bool {
	comment, closed := strings.CutSuffix(strings.TrimSpace(comment), "-->")
	words := strings.Fields(comment)
	if !closed || len(words) < 3 || !isID(words[0]) || !strings.EqualFold(words[1], "revision") {
		return false
	}
	revision, err := strconv.ParseInt(words[2], 10, 32)
	s.ID, s.Revision = strings.ToLower(words[0]), int(revision)
	for _, word := range words[3:] {
		agent, named := strings.CutPrefix(word, "agent=")
		switch {
		case named && err == nil:
			s.Agent, err = url.PathUnescape(agent)
		case strings.EqualFold(word, string(Archived)):
			s.Status = Archived
		default:
			return false
		}
	}
	return err == nil && revision > 0
}

func isID(word string) bool {
	rest, ok := strings.CutPrefix(strings.ToLower(word), "m_")
	return ok && rest != "" && len(rest) <= 32 && strings.Trim(rest, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
}
