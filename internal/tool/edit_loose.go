package tool

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	blanks = " \t"
	// A lone CR is left out, so that a file with such line ends never gets LF.
	whitespace = " \t\n"
)

func isSpace(b byte) bool { return strings.IndexByte(whitespace, b) >= 0 }

// squeeze drops whitespace, and gives the offset in text of each byte that stays.
func squeeze(text string) (string, []int32) {
	kept, at := make([]byte, 0, len(text)), make([]int32, 0, len(text))
	for i := range len(text) {
		if !isSpace(text[i]) {
			kept, at = append(kept, text[i]), append(at, int32(i))
		}
	}
	return string(kept), at
}

func squeezed(text string) string {
	kept, _ := squeeze(text)
	return kept
}

// matchLoosely finds the one part of text that is old but for whitespace.
func matchLoosely(text, old string) (start, end int, err error) {
	dense, at := squeeze(text)
	want := squeezed(old)
	if want == "" {
		return 0, 0, errNoMatch
	}
	var places []int
	for _, found := range offsets(dense, want, 1000) {
		from, to := int(at[found]), int(at[found+len(want)-1])+1
		if !splitsWord(text, from) && !splitsWord(text, to) && len(places) < maxPlaces {
			places, start, end = append(places, from), from, to
		}
	}
	switch len(places) {
	case 0:
		return 0, 0, errNoMatch
	case 1:
		start, end = widen(text, start, end, old)
		return start, end, nil
	}
	return 0, 0, ambiguous(text, places, "old_string is not in it exactly, and with whitespace ignored it", "copy it exactly, with more lines around it")
}

func splitsWord(text string, at int) bool {
	inWord := func(r rune, _ int) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	return inWord(utf8.DecodeLastRuneInString(text[:at])) && inWord(utf8.DecodeRuneInString(text[at:]))
}

// widen takes in the whitespace around a match that answers to the whitespace
// around old, and the indentation of its first line.
func widen(text string, start, end int, old string) (int, int) {
	lead := old[:len(old)-len(strings.TrimLeft(old, whitespace))]
	if before := strings.TrimRight(text[:start], blanks); lead != "" || before == "" || strings.HasSuffix(before, "\n") {
		start = len(before)
	}
	for range strings.Count(lead, "\n") {
		if before := strings.TrimRight(text[:start], blanks); strings.HasSuffix(before, "\n") {
			start = len(before) - 1
		}
	}
	trail := old[len(strings.TrimRight(old, whitespace)):]
	for range strings.Count(trail, "\n") {
		if after := strings.TrimLeft(text[end:], blanks); strings.HasPrefix(after, "\n") {
			end = len(text) - len(after) + 1
		}
	}
	if strings.TrimRight(trail, blanks) != trail {
		end = len(text) - len(strings.TrimLeft(text[end:], blanks))
	}
	return start, end
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, blanks))] }

func filledLines(text string) (lines []string) {
	for line := range strings.SplitSeq(text, "\n") {
		if strings.Trim(line, whitespace) != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// reindent words a replacement in the file's own whitespace, given that the
// model wrote old for what the file has as actual. Lines that the model only
// repeated come back exactly as they were.
func reindent(file, actual, old, with string) string {
	same, indents := map[string][]string{}, map[string]string{}
	olds, actuals := filledLines(old), filledLines(actual)
	for i := range min(len(olds), len(actuals)) {
		indents[indentOf(olds[i])] = indentOf(actuals[i])
		if squeezed(olds[i]) != squeezed(actuals[i]) {
			break // The lines are broken differently from here on.
		}
		same[olds[i]] = append(same[olds[i]], actuals[i])
	}
	modelStep, fileStep := indentStep(old+"\n"+with), indentStep(file)
	lines := strings.Split(with, "\n")
	for i, line := range lines {
		if was := same[line]; len(was) > 0 {
			lines[i], same[line] = was[0], was[1:]
		} else if indent := indentOf(line); indent != line {
			lines[i] = convertIndent(indent, indents, modelStep, fileStep) + line[len(indent):]
		} else if i == len(lines)-1 && line != "" && strings.HasSuffix(old, "\n"+line) {
			lines[i] = indentOf(actual[strings.LastIndexByte(actual, '\n')+1:])
		}
	}
	return strings.Join(lines, "\n")
}

// convertIndent starts from the nearest indentation whose counterpart is known.
func convertIndent(indent string, known map[string]string, modelStep, fileStep string) string {
	for n := len(indent); n >= 0; n-- {
		if base, ok := known[indent[:n]]; ok {
			return base + strings.ReplaceAll(indent[n:], modelStep, fileStep)
		}
	}
	for deeper, steps := indent+modelStep, 1; steps < 16; deeper, steps = deeper+modelStep, steps+1 {
		if base, ok := known[deeper]; ok {
			return strings.TrimSuffix(base, strings.Repeat(fileStep, steps))
		}
	}
	return strings.ReplaceAll(indent, modelStep, fileStep)
}

// indentStep is the most common rise in indentation from one line to the next.
func indentStep(text string) string {
	counts, best, previous := map[string]int{}, "\t", ""
	for i, line := range filledLines(text) {
		indent := indentOf(line)
		if step, ok := strings.CutPrefix(indent, previous); ok && step != "" && step != " " && i > 0 {
			if counts[step]++; counts[step] > counts[best] {
				best = step
			}
		}
		previous = indent
	}
	return best
}
