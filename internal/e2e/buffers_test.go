package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

func callReply(name string, args Object) scripted.Reply {
	return scripted.Reply{Calls: []scripted.Call{{Name: name, Raw: asJSON(args)}}}
}

func editReply(old, with string) scripted.Reply {
	return callReply("edit", Object{"path": "f.txt", "old_string": old, "new_string": with})
}

// L02 too: the edits follow CJK text and an emoji.
func TestEditsLandWhileTheUserTypesInNeovim(t *testing.T) {
	for name, file := range map[string]*strings.Replacer{"nvim": strings.NewReplacer(), "nvim-0.11": strings.NewReplacer("\n", "\r\n")} {
		t.Run(name, func(t *testing.T) {
			program, err := exec.LookPath(name)
			if err != nil {
				t.Skip(name + " is not installed")
			}
			t.Parallel()
			w := NewWorld(t)
			const original = "世😀 one\ntyping: \ntwo\ncut\nthree\n"
			path := w.Write("f.txt", file.Replace(original))
			w.Model.Add(
				callReply("read", Object{"path": "f.txt"}),
				editReply("one", "1"),
				editReply("two\ncut\nthree\n", "2\nthree\nfour\n"),
				editReply("世😀 1\n", "zero\n世😀 1\n"),
				editReply("four\n", "four\nDONE\n"),
				scripted.Reply{Say: "Edited."})

			ctx, cancel := context.WithTimeout(t.Context(), 2*Patience)
			defer cancel()
			script, _ := filepath.Abs("testdata/typist.lua")
			nvim := exec.CommandContext(ctx, program, "--clean", "--headless", "-n", "f.txt", "-S", script)
			nvim.Dir, nvim.Env = w.Project, append(slices.Clip(w.Env), "RADIAN_LSP="+Binary(t, "radian-lsp"), "REPORT="+filepath.Join(w.Root, "report"))
			if output, err := nvim.CombinedOutput(); err != nil {
				log, _ := os.ReadFile(filepath.Join(w.Home, ".local/state/nvim/lsp.log"))
				t.Fatalf("%v\n%s\n%s\nafter %d requests", err, output, log, len(w.Model.Requests()))
			}

			var got struct {
				Text, Typed, Undone string
				Dropped, Cursor     int
				Modified            bool
			}
			data, _ := os.ReadFile(filepath.Join(w.Root, "report"))
			must(t, json.Unmarshal(data, &got, json.MatchCaseInsensitiveNames(true)))
			want := "mine\nmine\nzero\n世😀 1\ntyping: " + got.Typed + "\n2\nthree\nfour\nDONE\n"
			if got.Text != want || got.Dropped < 2 || got.Cursor != 5 || !got.Modified || got.Undone != original {
				t.Errorf("got %+v\nwant the text %q", got, want)
			}
			if disk, _ := os.ReadFile(path); string(disk) != file.Replace(original) {
				t.Errorf("the user's text was saved: %q", disk)
			}
		})
	}
}

// pluginWith plays a plugin with f.txt open, in which the agent will turn "old" into "new".
func pluginWith(t *testing.T, w *World, buffer string) *Editor {
	path := w.Write("f.txt", "世😀 old\n")
	var e *Editor
	handle := func(method string, params jsontext.Value) (any, bool) {
		switch method {
		case "workspace/applyEdit":
			const edits = `[{"newText":"new","range":{"end":{"character":7,"line":0},"start":{"character":4,"line":0}}}]`
			if params.Canonicalize() != nil || !strings.Contains(string(params), edits) || !strings.Contains(string(params), `"version":1`) {
				t.Errorf("applyEdit %s", params)
			}
			buffer = strings.Replace(buffer, "old", "new", 1)
			e.Notify("textDocument/didChange", Object{"textDocument": Object{"uri": URI(path), "version": 2}, "contentChanges": []Object{{"text": buffer}}})
			return Object{"applied": true}, true
		case event.MethodSave:
			var doc event.DocumentParams
			if json.Unmarshal(params, &doc) != nil || doc.Version != 2 || doc.URI != URI(path) || e.Screen().Panels[doc.Session] == nil {
				t.Errorf("save %s", params)
			}
			return os.WriteFile(path, []byte(buffer), 0o644) == nil, true
		case event.MethodDiagnostics:
			found := []event.Diagnostic{{Severity: 1, Message: "was there before"}}
			if strings.Contains(buffer, "new") {
				found = append(found, event.Diagnostic{Severity: 1, Source: "gopls", Message: "undefined: new"})
			}
			return found, true
		}
		return nil, false
	}
	e = w.Start(EditorOptions{Capabilities: Object{"workspace": Object{"applyEdit": true}}, Handle: handle, Args: []string{"--auto"}})
	e.Notify("textDocument/didOpen", Object{"textDocument": Object{"uri": URI(path), "version": 1, "text": buffer}})
	w.Model.Add(editReply("old", "new"), callReply("shell", Object{"command": "cp f.txt copy && cat copy"}), scripted.Reply{Say: "Done."})
	return e
}

// L06
func TestACleanBufferIsSavedBeforeTheNextTool(t *testing.T) {
	w := NewWorld(t)
	pluginWith(t, w, "世😀 old\n").Turn("edit it")
	got := ParseRequest(w.Model.Requests()[2]).String()
	if !strings.Contains(got, "tool: 世😀 new") || !strings.Contains(got, "Edited f.txt.\nNew errors in the editor:\nf.txt:1:1: undefined: new (gopls)\n") {
		t.Fatal(got)
	}
}

func TestAnUnsavedEditIsRaisedBeforeACommand(t *testing.T) {
	w := NewWorld(t)
	e := pluginWith(t, w, "世😀 old\nmine\n")
	e.Must("edit it")
	e.Await("the question", func(s *Screen, _ *Panel) bool { return len(s.Asks) > 0 && strings.Contains(s.Asks[0].Prompt, "f.txt") })
	e.Answer(nil)
	e.AwaitTurn()
	got := ParseRequest(w.Model.Requests()[2]).String()
	if !strings.Contains(got, "tool: 世😀 old") || !strings.Contains(got, "unsaved in the editor") {
		t.Fatal(got)
	}
}
