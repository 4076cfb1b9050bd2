package script

import (
	"path"
	"slices"
	"strings"
)

// Prefix is the start of a command that says what it does, such as "git push"
// or "npm run dev". It is nil where only the whole command says that, as with
// an interpreter or rm.
func (c Command) Prefix() []string {
	plain := func(i int) bool {
		return i < len(c) && c[i].is(c[i].Text) && c[i].Text != "" && !isFlag(c[i].Text) && !strings.ContainsAny(c[i].Text, " \t\r\n")
	}
	length := 1
	switch program := strings.TrimRight(path.Base(c[0].Text), "0123456789."); {
	case among(program, wrappers+shells+` python node ruby perl php lua awk sed rm mv cp dd chmod chown ln tee
		curl wget ssh scp rsync nc source eval trap alias`) || program == "":
		return nil
	case among(program, `git go cargo npm pnpm yarn bun deno pip uv poetry docker podman kubectl helm gh glab make just
		brew apt apt-get gem bundle composer dotnet mvn gradle gradlew mix terraform aws gcloud az systemctl`):
		length = 2
		if plain(1) && (among(c[1].Text, "run exec dlx x tool compose mod pip") || among(program, "gh glab aws gcloud az")) {
			length = 3
		}
	}
	var prefix []string
	for i := range length {
		if !plain(i) {
			return nil
		}
		prefix = append(prefix, c[i].Text)
	}
	return prefix
}

// StartsWith reports whether the command surely starts with these words, and
// has no flag by which the program would run another.
func (c Command) StartsWith(prefix []string) bool {
	if len(c) < len(prefix) || !slices.EqualFunc(c[:len(prefix)], prefix, Word.is) {
		return false
	}
	var rest []string
	for _, word := range c[len(prefix):] {
		rest = append(rest, word.Text)
	}
	return len(prefix) == 0 || prefix[0] != "git" || lacks(rest, "", "exec receive-pack upload-pack config template")
}

// Known reports whether no word depends on a variable or on another command.
func (c Command) Known() bool {
	return !slices.ContainsFunc(c, func(word Word) bool { return !word.Known })
}

// Certainty is the answer to a question about a script.
type Certainty int

// The certainties, in rising order.
const (
	No Certainty = iota
	Maybe
	Yes
)

const (
	wrappers = ` env sudo doas nice ionice nohup timeout xargs command builtin exec time stdbuf setsid watch flock
		parallel find fd npx bunx busybox `
	shells = ` sh bash zsh dash ksh `
)

// Runs looks for a command with these words, generously: by the program's base
// name, past its global flags, behind wrappers such as env, and inside sh -c.
// It cannot see into a script file.
func (s Script) Runs(words []string) Certainty {
	looks := 64
	return s.runs(words, &looks)
}

func (s Script) runs(words []string, looks *int) (found Certainty) {
	if len(words) == 0 {
		return Yes
	} else if s.Err != nil {
		return Maybe
	}
	for _, command := range s.Commands {
		if !command[0].Known || command[0].glob != "" {
			found = max(found, Maybe)
		}
		starts := 1
		if among(path.Base(command[0].Text), wrappers) {
			const farthest = 64
			starts = min(len(command), farthest)
		}
		for start := range starts {
			found = max(found, command[start:].runs(words, looks))
		}
	}
	return found
}

// runs counts down looks for each text that it parses, since nesting multiplies them.
func (c Command) runs(words []string, looks *int) (found Certainty) {
	program, args := path.Base(c[0].Text), c[1:]
	switch {
	case program == path.Base(words[0]):
		return args.holds(words[1:])
	case program != "eval" && !among(program, shells):
		return No
	case !args.Known():
		return Maybe
	}
	var texts []string
	for _, arg := range args {
		texts = append(texts, arg.Text)
	}
	if program == "eval" {
		texts = []string{strings.Join(texts, " ")}
	} else if all(texts, isFlag) {
		return Maybe // it reads its commands from a pipe
	}
	for _, text := range texts {
		if *looks--; *looks < 0 {
			return max(found, Maybe)
		}
		found = max(found, Parse(text).runs(words, looks))
	}
	return found
}

// holds reports whether the arguments have all the words. The first operand
// among those must be the first here too, but for the values of flags.
func (c Command) holds(words []string) Certainty {
	first, found := true, Yes
	for _, word := range words {
		var candidates Command
		for i, arg := range c {
			candidates = append(candidates, arg)
			if first && !isFlag(word) && !isFlag(arg.Text) && (i == 0 || !isFlag(c[i-1].Text)) {
				break
			}
		}
		if first = first && isFlag(word); candidates.has(word) {
			continue
		} else if candidates.Known() {
			return No
		}
		found = Maybe
	}
	return found
}

// has finds one-letter flags however they are bundled.
func (c Command) has(word string) bool {
	var texts []string
	for _, arg := range c {
		name, _, _ := strings.Cut(arg.Text, "=")
		texts = append(texts, arg.Text, name)
	}
	if isFlag(word) && word[1] != '-' {
		return all(strings.Split(word[1:], ""), func(letter string) bool { return !lacks(texts, letter, "") })
	}
	return slices.Contains(texts, word)
}
