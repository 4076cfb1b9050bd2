package e2e

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

// An editor with no plugin. A FILE is one of the project, or else chat, btw or output.
// A RANGE is LINE:COLUMN[-LINE:COLUMN], from 0.
//
//	bare [CAPABILITIES]         start one; the JSON replaces groups of its capabilities. After quit or
//	                            crash it keeps its buffers, as an editor that restarts the server does.
//	lsp COMMAND [WORD...]       executeCommand with plain strings
//	visit | unvisit | store FILE   open, close or save a buffer
//	keys TEXT                   type at the end of the chat; \n ends a line
//	alter FILE RANGE TEXT       change a buffer
//	submit LINE                 keys, radian.send, and wait until the line has left the composer
//	actions FILE RANGE [CONTEXT]   print the titles of the code actions
//	pick REGEXP                 run one of those
//	suggest [FILE RANGE]        print the completions, by default at the end of the chat
//	dialog CHOICE               how it answers showMessageRequest from now on; by default with an error
//	lag on|off                  hold didChange back, or send what was held
//	shows FILE REGEXP           wait until a buffer matches, and print it
func init() {
	maps.Copy(verbs, map[string]func(*scenario, []string) error{
		"bare": (*scenario).startBare,
		"lsp":  withBare(func(_ *scenario, b *bareEditor, args []string) error { return b.execute(args[0], args[1:]) }),
		"visit": withBuffer(func(b *bareEditor, uri string, _ *bareBuffer, _ []string) error {
			b.open(uri)
			return nil
		}),
		"unvisit": withBuffer(func(b *bareEditor, uri string, _ *bareBuffer, _ []string) error {
			delete(b.buffers, uri)
			b.Notify("textDocument/didClose", Object{"textDocument": Object{"uri": uri}})
			return nil
		}),
		"store": withBuffer(func(b *bareEditor, uri string, buffer *bareBuffer, _ []string) error {
			defer b.Notify("textDocument/didSave", Object{"textDocument": Object{"uri": uri}})
			return os.WriteFile(localPath(uri), []byte(buffer.Text()), 0o600)
		}),
		"alter": withBuffer(func(b *bareEditor, uri string, _ *bareBuffer, args []string) error {
			b.apply(uri, nil, bareEdit{rangeOf(args[1]), withBreaks(args[2])})
			return nil
		}),
		"keys": withBare(func(_ *scenario, b *bareEditor, args []string) error { b.typeIn(withBreaks(args[0])); return nil }),
		"submit": withBare(func(s *scenario, b *bareEditor, args []string) error {
			uri := ""
			b.typeIn(withBreaks(args[0]))
			b.at("chat", func(chat string, _ *bareBuffer) { uri = chat })
			if err := b.execute("radian.send", nil); err != nil {
				return err
			}
			Eventually(s.T, "an empty composer", func() (empty bool) {
				b.at("", func(string, *bareBuffer) { empty = strings.HasSuffix(b.buffers[uri].Text(), "action)\n\n") })
				return empty
			})
			return nil
		}),
		"dialog": withBuffer(func(b *bareEditor, _ string, _ *bareBuffer, args []string) error { b.dialog = args[0]; return nil }),
		"lag": withBuffer(func(b *bareEditor, _ string, _ *bareBuffer, args []string) error {
			b.flush()
			b.lagging = args[0] == "on"
			return nil
		}),
		"actions": withBare(listActions),
		"pick":    withBare(pickAction),
		"suggest": withBare(listCompletions),
		"shows":   withBare(awaitBuffer),
	})
}

// bareEditors holds each scenario's.
var bareEditors sync.Map

func (s *scenario) startBare(args []string) error {
	var replaced Object
	if len(args) > 0 {
		s.Check(json.Unmarshal([]byte(args[0]), &replaced))
	}
	b := startBare(s.World, replaced)
	if value, restarted := bareEditors.Swap(s, b); restarted {
		b.at("", func(string, *bareBuffer) {
			b.buffers, b.ours = value.(*bareEditor).buffers, value.(*bareEditor).ours
			for uri := range b.buffers {
				b.announce(uri)
			}
		})
	}
	s.editor = b.Editor
	s.print(string(b.Initialized))
	return nil
}

func withBare(verb func(*scenario, *bareEditor, []string) error) func(*scenario, []string) error {
	return func(s *scenario, args []string) error {
		value, _ := bareEditors.Load(s)
		return verb(s, value.(*bareEditor), args)
	}
}

func withBuffer(verb func(*bareEditor, string, *bareBuffer, []string) error) func(*scenario, []string) error {
	return withBare(func(_ *scenario, b *bareEditor, args []string) (err error) {
		b.at(args[0], func(uri string, buffer *bareBuffer) { err = verb(b, uri, buffer, args) })
		return err
	})
}

func withBreaks(text string) string { return strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(text) }

func rangeOf(text string) (r event.Range) {
	if n, _ := fmt.Sscanf(text, "%d:%d-%d:%d", &r.Start.Line, &r.Start.Character, &r.End.Line, &r.End.Character); n == 2 {
		r.End = r.Start
	}
	return r
}

func listActions(s *scenario, b *bareEditor, args []string) error {
	context := Object{"diagnostics": []any{}}
	if len(args) > 2 {
		s.Check(json.Unmarshal([]byte(args[2]), &context))
	}
	b.awaitOpen(args[0])
	params := Object{"range": rangeOf(args[1]), "context": context}
	b.at(args[0], func(uri string, buffer *bareBuffer) {
		params["textDocument"] = Object{"uri": uri}
		// A range that is no numbers is the last line that holds this text.
		if at := strings.LastIndex(buffer.Text(), args[1]); at >= 0 && !strings.Contains(args[1], ":") {
			params["range"] = rangeOf(fmt.Sprint(strings.Count(buffer.Text()[:at], "\n"), ":0"))
		}
	})
	b.menu = nil
	err := b.Call("textDocument/codeAction", params, &b.menu)
	for _, action := range b.menu {
		s.print(action.Title)
	}
	fmt.Fprint(s.Stdout(), "")
	return err
}

func pickAction(_ *scenario, b *bareEditor, args []string) error {
	for _, action := range b.menu {
		if !regexp.MustCompile(args[0]).MatchString(action.Title) {
			continue
		}
		if action.Command.Kind() == '{' {
			var inner bareCommand
			_ = json.Unmarshal(action.Command, &inner)
			action = inner
		}
		return b.execute(strings.Trim(string(action.Command), `"`), action.Arguments)
	}
	return fmt.Errorf("no such action among %v", b.menu)
}

func listCompletions(s *scenario, b *bareEditor, args []string) error {
	params := Object{}
	b.at(append(args, "chat")[0], func(uri string, buffer *bareBuffer) {
		if params["textDocument"], params["position"] = (Object{"uri": uri}), buffer.cursor(); len(args) > 1 {
			params["position"] = rangeOf(args[1]).Start
		}
	})
	var list *struct {
		Items []struct {
			TextEdit bareEdit `json:"textEdit"`
		} `json:"items"`
	}
	if err := b.Call("textDocument/completion", params, &list); err != nil || list == nil {
		s.print("null")
		return err
	}
	for _, item := range list.Items {
		s.print(fmt.Sprintf("%d-%d %s", item.TextEdit.Range.Start.Character, item.TextEdit.Range.End.Character, item.TextEdit.NewText))
	}
	return nil
}

func awaitBuffer(s *scenario, b *bareEditor, args []string) error {
	pattern := regexp.MustCompile("(?m)" + args[1])
	for deadline := time.Now().Add(Patience); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if text := b.text(args[0]); pattern.MatchString(text) {
			s.print(text)
			return nil
		}
	}
	return fmt.Errorf("gave up waiting for %s in:\n%s\n%s", args[1], b.text(args[0]), strings.Join(b.Screen().Messages, "\n"))
}
