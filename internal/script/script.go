// Package script reads a bash command line and says what it would run: which
// programs with which words, and whether those only read or only build. Where
// it cannot tell, it says so. It runs nothing and knows nothing of approvals.
package script

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Script is a parsed command line.
type Script struct {
	// Commands holds every simple command, those in substitutions too.
	Commands []Command
	// Inputs and Outputs are the files of its redirections, without /dev/null.
	Inputs, Outputs []Word
	// Opaque is true if more may happen than the above shows, as with a loop, a
	// function or an assignment to PATH.
	Opaque bool
	// Err is set if the line is not valid bash.
	Err error
}

// A Command is a program and its arguments.
type Command []Word

// Parse reads a command line.
func Parse(line string) (s Script) {
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(line), "")
	if err != nil {
		return Script{Opaque: true, Err: err}
	}
	s.Opaque = parsersDiffer(line)
	syntax.Walk(file, func(node syntax.Node) bool {
		s.visit(node)
		return true
	})
	return s
}

// parsersDiffer reports whether bash might split a line otherwise than the
// parser does: at a carriage return, or where a backslash joins two lines other
// than between words.
func parsersDiffer(line string) bool {
	joins := strings.Count(line, "\\\n")
	return strings.Contains(line, "\r") || joins > strings.Count(line, " \\\n") ||
		joins > 0 && (strings.Contains(line, "#") || strings.Contains(line, "<<"))
}

// visit lists the syntax that is understood. Everything else is opaque.
func (s *Script) visit(node syntax.Node) {
	switch node := node.(type) {
	case nil, *syntax.File, *syntax.Stmt, *syntax.BinaryCmd, *syntax.Subshell, *syntax.Block, *syntax.IfClause, *syntax.TimeClause,
		*syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted, *syntax.ProcSubst:
	case *syntax.CmdSubst:
		s.Opaque = s.Opaque || node.Backquotes // whose text bash reads twice
	case *syntax.ParamExp:
		// The longer forms can assign, and can evaluate a variable as code.
		s.Opaque = s.Opaque || node.Excl || node.Index != nil || node.Slice != nil || node.Repl != nil || node.Exp != nil
	case *syntax.Assign:
		s.Opaque = s.Opaque || !harmlessAssignment(node)
	case *syntax.Redirect:
		s.addRedirect(node)
	case *syntax.CallExpr:
		var command Command
		for _, word := range node.Args {
			command = append(command, newWord(word))
		}
		if len(command) > 2 && command[0].is("timeout") && command[1].Known && !strings.HasPrefix(command[1].Text, "-") && command[1].glob == "" {
			command = command[2:]
		}
		if len(command) > 0 {
			s.Commands = append(s.Commands, command)
		}
	default:
		s.Opaque = true
	}
}

func harmlessAssignment(assign *syntax.Assign) bool {
	const names = `CI NO_COLOR FORCE_COLOR LANG LC_ALL TZ COLUMNS CGO_ENABLED GOOS GOARCH GOMAXPROCS
		NODE_ENV RUST_BACKTRACE RUST_LOG PYTHONDONTWRITEBYTECODE PYTHONUNBUFFERED`
	if assign.Name == nil || assign.Index != nil || assign.Value == nil || !among(assign.Name.Value, names) {
		return false
	}
	value := newWord(assign.Value)
	return value.Known && !strings.ContainsAny(value.Text, "/$`[")
}

func (s *Script) addRedirect(redirect *syntax.Redirect) {
	target := newWord(redirect.Word)
	isDescriptor := target.Known && strings.Trim(target.Text, "0123456789-") == ""
	if redirect.N != nil && strings.HasPrefix(redirect.N.Value, "{") {
		s.Opaque = true // {name}> assigns to name
	}
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		text := redirect.Hdoc
		if redirect.Op == syntax.WordHdoc {
			text = redirect.Word
		}
		if text != nil && expands(text) && !newWord(text).Known {
			s.Inputs = append(s.Inputs, Word{})
		}
	case syntax.RdrIn:
		if !target.is("/dev/null") {
			s.Inputs = append(s.Inputs, target)
		}
	default:
		duplicates := redirect.Op == syntax.DplIn || redirect.Op == syntax.DplOut
		if !target.is("/dev/null") && (!duplicates || !isDescriptor) {
			s.Outputs = append(s.Outputs, target)
		}
	}
}

func expands(word *syntax.Word) bool {
	return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		_, literal := part.(*syntax.Lit)
		return !literal
	})
}

// among reports whether a word is in a list that is separated by spaces.
func among(word, list string) bool {
	for entry := range strings.FieldsSeq(list) {
		if entry == word {
			return true
		}
	}
	return false
}
