package e2e

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// What the user does:
//
//	start [plain] [FLAG...] [FOLDER...]  start the server; the first use of it does so too
//	quit | crash                         end it, in order or by kill -9; the next use starts another
//	window NAME                          bring another editor to the front; the first is ""
//	setenv NAME=VALUE...                 set variables for exec and for later servers
//	input LINE [FIELDS]                  radian.input, with more fields as JSON; prints the result's text
//	run NAME [ARGS [FIELDS]]             the same for radian.NAME
//	turn LINE                            input, then await turn
//	begin LINE ... finish                input that does not wait, and its result
//	answer [OPTION...] [-- TEXT]         answer the open or the next question; with neither, decline
//	open [SESSION]                       radian/open; prints the result
//	complete TEXT                        prints the start, and then each insert
//	call METHOD JSON | notify METHOD JSON
//
// What the user sees. Each of these prints it:
//
//	await turn [OUTCOME]   the next turn's end (done by default), and the transcript
//	await idle             a session with nothing left to do, and the transcript
//	await item REGEXP      a line of the transcript
//	await state REGEXP     the state, as JSON
//	await ask REGEXP       an open question, as JSON
//	await btw STATUS       the side answer
//	await message REGEXP   any message from the server, as "method params"
//	transcript | items | state | messages | data    the same now; data is the last result's
//	keep NAME [REGEXP]     set $NAME to the session's id, or to a group in the last result's text
//
// $SESSION follows the results.
func init() {
	maps.Copy(verbs, map[string]func(*scenario, []string) error{
		"start":  (*scenario).start,
		"quit":   func(s *scenario, _ []string) error { s.ed().Stop(); s.editor = nil; return nil },
		"crash":  func(s *scenario, _ []string) error { s.ed().Kill(); s.editor = nil; return nil },
		"window": (*scenario).switchWindow,
		"setenv": (*scenario).setenv,
		"input":  func(s *scenario, args []string) error { return s.take(s.ed().Begin("input", s.fields("text", args))()) },
		"run": func(s *scenario, args []string) error {
			return s.take(s.ed().Begin(args[0], s.fields("args", args[1:]))())
		},
		"turn": func(s *scenario, args []string) error {
			if _, err := s.ed().Begin("input", s.fields("text", args))(); err != nil {
				return err
			}
			return s.await([]string{"turn"})
		},
		"begin": func(s *scenario, args []string) error {
			s.waiting = append(s.waiting, s.ed().Begin("input", s.fields("text", args)))
			return nil
		},
		"finish": func(s *scenario, _ []string) error {
			wait := s.waiting[0]
			s.waiting = s.waiting[1:]
			return s.take(wait())
		},
		"answer":   (*scenario).answer,
		"open":     (*scenario).open,
		"complete": (*scenario).complete,
		"call": func(s *scenario, args []string) error {
			var result jsontext.Value
			err := s.ed().Call(args[0], jsontext.Value(args[1]), &result)
			s.print(string(result))
			return err
		},
		"notify":     func(s *scenario, args []string) error { s.ed().Notify(args[0], jsontext.Value(args[1])); return nil },
		"await":      (*scenario).await,
		"transcript": showing(func(e *Editor) string { return e.Panel().Transcript() }),
		"items":      showing(func(e *Editor) string { return asJSON(e.Panel().Items) }),
		"state":      showing(func(e *Editor) string { return asJSON(e.Panel().State) }),
		"messages":   showing(func(e *Editor) string { return strings.Join(e.Screen().Messages, "\n") }),
		"data":       func(s *scenario, _ []string) error { s.print(asJSON(s.last.Data)); return nil },
		"keep":       (*scenario).keep,
	})
}

func asJSON(value any) string {
	text, _ := json.Marshal(value, json.Deterministic(true))
	return string(text)
}

func showing(what func(*Editor) string) func(*scenario, []string) error {
	return func(s *scenario, _ []string) error {
		s.ed().CatchUp()
		s.print(what(s.editor))
		return nil
	}
}

func (s *scenario) start(args []string) error {
	for _, arg := range args {
		switch {
		case arg == "plain":
			s.options.Plain = true
		case strings.HasPrefix(arg, "-"):
			s.options.Args = append(s.options.Args, arg)
		default:
			s.options.Folders = append(s.options.Folders, s.MkAbs(arg))
		}
	}
	s.print(string(s.ed().Initialized))
	s.options.Args, s.options.Folders = nil, nil
	return nil
}

func (s *scenario) switchWindow(args []string) error {
	s.windows[s.window], s.window = s.editor, strings.Join(args, "")
	s.editor = s.windows[s.window]
	return nil
}

func (s *scenario) setenv(args []string) error {
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		s.Setenv(name, value)
	}
	s.Env = append(s.Env, args...)
	return nil
}

func (s *scenario) fields(first string, args []string) Object {
	argument := Object{}
	if len(args) > 1 {
		s.Check(json.Unmarshal([]byte(strings.Join(args[1:], " ")), &argument))
	}
	if len(args) > 0 {
		argument[first] = args[0]
	}
	return argument
}

func (s *scenario) take(result event.Result, err error) error {
	s.last = result
	s.print(result.Text)
	return err
}

func (s *scenario) answer(args []string) error {
	answer := &event.Answer{Selected: args}
	if i := slices.Index(args, "--"); i >= 0 {
		answer = &event.Answer{Selected: args[:i], Text: strings.Join(args[i+1:], " ")}
	} else if len(args) == 0 {
		answer = nil
	}
	s.ed().Answer(answer)
	return nil
}

func (s *scenario) open(args []string) error {
	opened, err := s.ed().Open(strings.Join(args, ""))
	s.print(asJSON(opened))
	return err
}

func (s *scenario) complete(args []string) error {
	var completion event.Completion
	err := s.ed().Call(event.MethodComplete, event.TextParams{Target: event.Target{Session: s.editor.Session}, Text: args[0]}, &completion)
	s.print(fmt.Sprint("start ", completion.Start))
	for _, item := range completion.Items {
		s.print(item.Insert)
	}
	return err
}

func (s *scenario) keep(args []string) error {
	value := s.ed().Session
	if len(args) > 1 {
		match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(s.last.Text)
		if match == nil {
			return fmt.Errorf("no match in %q", s.last.Text)
		}
		value = match[len(match)-1]
	}
	s.Setenv(args[0], value)
	return nil
}

func (s *scenario) await(args []string) error {
	e, wanted := s.ed(), strings.Join(args[1:], " ")
	var seen string
	// matching waits until one of the texts matches, and keeps it.
	matching := func(texts func(*Screen, *Panel) []string) {
		pattern := regexp.MustCompile("(?m)" + wanted)
		e.Await(strings.Join(args, " "), func(screen *Screen, p *Panel) bool {
			return slices.ContainsFunc(texts(screen, p), func(text string) bool { seen = text; return pattern.MatchString(text) })
		})
	}
	switch args[0] {
	case "turn":
		if outcome := e.AwaitTurn().Outcome; string(outcome) != wanted && (wanted != "" || outcome != event.Done) {
			return fmt.Errorf("the turn ended with %s:\n%s", outcome, e.Panel().Transcript())
		}
		seen = e.Panel().Transcript()
	case "idle":
		e.CatchUp()
		e.Await("an idle session", func(_ *Screen, p *Panel) bool {
			p.Ended, seen = nil, p.Transcript()
			return p.State.Settled()
		})
	case "btw":
		e.CatchUp()
		e.Await("a side answer that is "+wanted, func(_ *Screen, p *Panel) bool { seen = p.Btw.Text; return string(p.Btw.Status) == wanted })
	case "item":
		matching(func(_ *Screen, p *Panel) []string { return []string{p.Transcript()} })
	case "state":
		matching(func(_ *Screen, p *Panel) []string { return []string{asJSON(p.State)} })
	case "message":
		matching(func(screen *Screen, _ *Panel) []string { return screen.Messages })
	case "ask":
		matching(func(screen *Screen, _ *Panel) (asks []string) {
			for _, ask := range screen.Asks {
				asks = append(asks, asJSON(ask.AskParams))
			}
			return asks
		})
	default:
		s.Check(errors.New("await what?"))
	}
	s.print(seen)
	return nil
}
