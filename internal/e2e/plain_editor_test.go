package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/uri"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
)

// A bareEditor keeps buffers and speaks standard LSP alone.
type bareEditor struct {
	*Editor
	project string

	mu      sync.Mutex
	buffers map[string]*bareBuffer
	// ours holds the URI of the chat, btw and output file that was shown last.
	ours map[string]string
	// dialog is the choice that it makes. With "" it has no dialog, and "dismiss" closes it.
	dialog string
	// lagging is true while changes are held back, as Neovim and Emacs do.
	lagging bool
	// menu holds the code actions that were listed last.
	menu []bareCommand
}

type bareBuffer struct {
	*files.Buffer
	version int
	held    []Object
}

type bareCommand struct {
	Title     string           `json:"title"`
	Command   jsontext.Value   `json:"command"`
	Arguments []jsontext.Value `json:"arguments"`
}

// startBare starts an editor that has all of standard LSP, but for the capabilities that are replaced.
func startBare(w *World, replaced Object) *bareEditor {
	b := &bareEditor{project: w.Project, buffers: map[string]*bareBuffer{}, ours: map[string]string{}}
	capabilities := Object{
		"workspace":    Object{"applyEdit": true, "workspaceEdit": Object{"documentChanges": true}},
		"window":       Object{"showDocument": Object{"support": true}, "workDoneProgress": true},
		"textDocument": Object{"codeAction": Object{"codeActionLiteralSupport": Object{"codeActionKind": Object{"valueSet": []string{""}}}}},
	}
	maps.Copy(capabilities, replaced)
	b.Editor = w.Start(EditorOptions{Plain: true, Capabilities: capabilities, Handle: b.handle})
	return b
}

type bareEdit struct {
	Range   event.Range `json:"range"`
	NewText string      `json:"newText"`
}

func (b *bareEditor) handle(method string, data jsontext.Value) (result any, taken bool) {
	var params struct {
		URI  string `json:"uri"`
		Edit struct {
			Changes         map[string][]bareEdit `json:"changes"`
			DocumentChanges []struct {
				TextDocument struct {
					URI     string `json:"uri"`
					Version *int   `json:"version"`
				} `json:"textDocument"`
				Edits []bareEdit `json:"edits"`
			} `json:"documentChanges"`
		} `json:"edit"`
	}
	_ = json.Unmarshal(data, &params)
	b.mu.Lock()
	defer b.mu.Unlock()
	switch method {
	case "window/showDocument":
		b.open(params.URI)
		return Object{"success": true}, true
	case "workspace/applyEdit":
		applied := true
		for uri, edits := range params.Edit.Changes {
			applied = b.apply(uri, nil, edits...)
		}
		for _, change := range params.Edit.DocumentChanges {
			applied = b.apply(change.TextDocument.URI, change.TextDocument.Version, change.Edits...)
		}
		return Object{"applied": applied}, true
	case "window/showMessageRequest":
		if b.dialog == "dismiss" {
			return nil, true
		}
		return Object{"title": b.dialog}, b.dialog != ""
	}
	return nil, method == "window/workDoneProgress/create" || method == "client/registerCapability"
}

func localPath(name string) string { return uri.URI(name).FsPath() }

func (b *bareEditor) open(uri string) {
	if parts := strings.Split(filepath.Base(uri), "."); len(parts) == 3 {
		b.ours[parts[1]] = uri
	}
	if b.buffers[uri] == nil {
		text, _ := os.ReadFile(localPath(uri))
		b.buffers[uri] = &bareBuffer{Buffer: files.NewBuffer(string(text)), version: 1}
		b.announce(uri)
	}
}

func (b *bareEditor) announce(uri string) {
	b.Notify("textDocument/didOpen", Object{"textDocument": Object{"uri": uri, "version": b.buffers[uri].version, "text": b.buffers[uri].Text()}})
}

func (b *bareEditor) apply(uri string, version *int, edits ...bareEdit) bool {
	buffer := b.buffers[uri]
	if buffer == nil || version != nil && *version != buffer.version {
		return false
	}
	for i := range edits {
		edit := edits[len(edits)-1-i]
		buffer.Apply(files.Edit{Range: &edit.Range, Text: edit.NewText})
		buffer.held = append(buffer.held, Object{"range": edit.Range, "text": edit.NewText})
	}
	if buffer.version++; !b.lagging {
		b.flush()
	}
	return true
}

func (b *bareEditor) flush() {
	for uri, buffer := range b.buffers {
		if len(buffer.held) > 0 {
			b.Notify("textDocument/didChange", Object{"textDocument": Object{"uri": uri, "version": buffer.version}, "contentChanges": buffer.held})
			buffer.held = nil
		}
	}
}

// at acts on a file of the project, or on "chat", "btw" or "output". The buffer is nil if it is not open.
func (b *bareEditor) at(name string, act func(uri string, buffer *bareBuffer)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	uri, ours := b.ours[name]
	if !ours {
		uri = URI(filepath.Join(b.project, name))
	}
	act(uri, b.buffers[uri])
}

func (b *bareEditor) text(name string) (text string) {
	b.at(name, func(_ string, buffer *bareBuffer) {
		if buffer != nil {
			text = buffer.Text()
		}
	})
	return text
}

// awaitOpen waits for a file, since showDocument may follow the reply to the command that asked for it.
func (b *bareEditor) awaitOpen(name string) {
	Eventually(b.t, "the file "+name, func() (open bool) {
		b.at(name, func(_ string, buffer *bareBuffer) { open = buffer != nil })
		return open
	})
}

// cursor is at the end of the last line.
func (b *bareBuffer) cursor() event.Position {
	line := b.Len() - 2
	return event.Position{Line: line, Character: len([]rune(strings.TrimSuffix(b.Line(line), "\n")))}
}

// typeIn types at the end of the chat file.
func (b *bareEditor) typeIn(text string) {
	b.awaitOpen("chat")
	b.at("chat", func(uri string, buffer *bareBuffer) {
		b.apply(uri, nil, bareEdit{event.Range{Start: buffer.cursor(), End: buffer.cursor()}, text})
	})
}

func (b *bareEditor) execute(command string, arguments any) error {
	b.at("", func(string, *bareBuffer) { b.flush() })
	return b.Call("workspace/executeCommand", Object{"command": command, "arguments": arguments}, nil)
}
