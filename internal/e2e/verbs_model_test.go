package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

// What the model does, and what it was sent. N counts from 1, or is "last".
//
//	model [when T] [think T] [say T] [call NAME ARGS]... [hold NAME] [repeat] [JSON]
//	                            add a reply; JSON sets any field of scripted.Reply
//	held NAME | release NAME    wait until a reply holds, and let it go on
//	request N [raw]             print a chat request's messages, or any request's body
//	request-contains N TEXT
//	requests COUNT              how many there have been
//	extends N M                 request N starts with all of request M
//	stored TEXT                 some file under RADIAN_HOME holds the text
//	fill FILE COUNT TEXT        write a file of COUNT times the text, in which %d counts and \n ends a line
func init() {
	maps.Copy(verbs, map[string]func(*scenario, []string) error{
		"model":   (*scenario).addReply,
		"held":    (*scenario).held,
		"release": func(s *scenario, args []string) error { s.Model.Release(args[0]); return nil },
		"request": func(s *scenario, args []string) error {
			text := s.request(args[0])
			if len(args) == 1 {
				text = ParseRequest(text).String()
			}
			s.print(text)
			return nil
		},
		"request-contains": func(s *scenario, args []string) error {
			body := s.request(args[0])
			if text := ParseRequest(body).String(); !strings.Contains(body+text, args[1]) {
				return fmt.Errorf("request %s lacks %q:\n%s", args[0], args[1], text)
			}
			return nil
		},
		"requests": func(s *scenario, args []string) error {
			if n := len(s.Model.Requests()); strconv.Itoa(n) != args[0] {
				return fmt.Errorf("there were %d requests", n)
			}
			return nil
		},
		"extends": func(s *scenario, args []string) error {
			return ParseRequest(s.request(args[0])).Extends(ParseRequest(s.request(args[1])))
		},
		"stored": (*scenario).stored,
		"fill":   (*scenario).fill,
	})
}

func (s *scenario) addReply(args []string) error {
	var reply scripted.Reply
	texts := map[string]*string{"when": &reply.When, "think": &reply.Think, "say": &reply.Say, "hold": &reply.Hold}
	for len(args) > 0 {
		switch word := args[0]; {
		case texts[word] != nil:
			*texts[word], args = args[1], args[2:]
		case word == "call":
			reply.Calls, args = append(reply.Calls, scripted.Call{Name: args[1], Raw: args[2]}), args[3:]
		case word == "repeat":
			reply.Repeat, args = true, args[1:]
		default:
			s.Check(json.Unmarshal([]byte(word), &reply, json.RejectUnknownMembers(true)))
			args = args[1:]
		}
	}
	s.Model.Add(reply)
	return nil
}

func (s *scenario) held(args []string) error {
	select {
	case <-s.Model.Held(args[0]):
		return nil
	case <-time.After(Patience):
		return fmt.Errorf("no request reached the reply that holds %s", args[0])
	}
}

func (s *scenario) request(which string) string {
	requests := s.Model.Requests()
	n, err := strconv.Atoi(which)
	if which == "last" {
		n, err = len(requests), nil
	}
	if err != nil || n < 1 || n > len(requests) {
		s.Fatalf("there is no request %s among %d", which, len(requests))
	}
	return requests[n-1]
}

func (s *scenario) stored(args []string) error {
	missing := fmt.Errorf("no file under RADIAN_HOME holds %q", args[0])
	s.Check(filepath.WalkDir(s.State(), func(path string, _ fs.DirEntry, _ error) error {
		if text, _ := os.ReadFile(path); bytes.Contains(text, []byte(args[0])) {
			missing = nil
			s.Logf("found in %s", path)
		}
		return nil
	}))
	return missing
}

func (s *scenario) fill(args []string) error {
	count, err := strconv.Atoi(args[1])
	s.Check(err)
	var text strings.Builder
	for n := range count {
		text.WriteString(strings.NewReplacer("%d", strconv.Itoa(n+1), `\n`, "\n").Replace(args[2]))
	}
	return os.WriteFile(s.MkAbs(args[0]), []byte(text.String()), 0o644)
}
