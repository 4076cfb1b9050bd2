package command

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/files"
	"github.com/radian-lsp/radian-lsp/internal/secret"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// exported is the JSON form of /export.
type exported struct {
	Version int          `json:"version"`
	Session string       `json:"session"`
	Title   string       `json:"title"`
	Folder  string       `json:"folder"`
	Model   string       `json:"model"`
	Items   []event.Item `json:"items"`
}

func export(_ context.Context, c *Call) (event.Result, error) {
	words, force := cutFlag(c.Words, "--force")
	format := "md"
	switch {
	case len(words) == 0:
	case words[0] == "md" || words[0] == "markdown" || words[0] == "json":
		format, words = strings.Replace(words[0], "markdown", "md", 1), words[1:]
	case !strings.ContainsAny(words[0], `./\`):
		return event.Result{}, c.Usage(words[0] + " is not a format")
	case strings.EqualFold(filepath.Ext(words[0]), ".json"):
		format = "json"
	}
	name := "radian-" + c.Session.ID() + "." + format
	if len(words) == 1 {
		name = words[0]
	}
	if len(words) > 1 || strings.HasPrefix(name, "--") {
		return event.Result{}, c.Usage()
	}
	path, err := files.Resolve(c.Folder.Path, name)
	if err != nil {
		return event.Result{}, err
	}
	switch info, err := os.Stat(path); {
	case strings.HasSuffix(filepath.ToSlash(name), "/") || err == nil && !info.Mode().IsRegular():
		return event.Result{}, event.Errorf(event.CodeConflict, "%s is not a regular file; name the file to write", path)
	case !force && !errors.Is(err, fs.ErrNotExist):
		return event.Result{}, event.Errorf(event.CodeConflict, "%s exists; pass --force to overwrite it", path)
	}
	text, err := render(c, format)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err == nil {
		err = store.Replace(path, []byte(text), 0o600)
	}
	return sayUnless(err, "Exported to "+path)
}

func render(c *Call, format string) (string, error) {
	items, err := c.Session.Items()
	if err != nil {
		return "", err
	}
	mask := c.Folder.Mask()
	redact := func(text string) string { return secret.Redact(mask.Hide(text)) }
	for i, it := range items {
		items[i].Text, items[i].Title, items[i].Plan = redact(it.Text), redact(it.Title), nil
		if it.Tool != nil {
			items[i].Tool = &event.Tool{Name: it.Tool.Name, Input: redactJSON(it.Tool.Input, redact), Locations: it.Tool.Locations, Diff: redact(it.Tool.Diff)}
		}
	}
	state := c.Session.State()
	all := exported{1, c.Session.ID(), redact(state.Title), state.Folder, state.Model, items}
	if format == "json" {
		return indented(all)
	}
	return all.markdown(), nil
}

// redactJSON redacts each string in a value, where escapes cannot hide a secret's shape.
func redactJSON(value jsontext.Value, redact func(string) string) jsontext.Value {
	var decoded any
	_ = json.Unmarshal(value, &decoded)
	redacted, _ := json.Marshal(decoded, json.Deterministic(true), json.WithMarshalers(
		json.MarshalToFunc(func(out *jsontext.Encoder, text string) error { return out.WriteToken(jsontext.String(redact(text))) })))
	return redacted
}

func (e exported) markdown() string {
	var text strings.Builder
	fmt.Fprintf(&text, "# Session %s\n\nModel: %s\n", e.Session, e.Model)
	for _, it := range e.Items {
		switch it.Kind {
		case event.KindUser:
			fmt.Fprintf(&text, "\n## User\n\n%s\n", Fence("text", it.Text))
		case event.KindAssistant:
			fmt.Fprintf(&text, "\n## Assistant\n\n%s\n", it.Text)
		case event.KindTool:
			fmt.Fprintf(&text, "\n### Tool (%s)\n\n%s\n\n%s\n", it.Status, Fence("text", it.Tool.Name+" "+string(it.Tool.Input)), Fence("text", it.Text))
		default:
			fmt.Fprintf(&text, "\n### %s\n\n%s\n", strings.ToUpper(string(it.Kind[:1]))+string(it.Kind[1:]), Fence("text", strings.TrimSpace(it.Title+"\n"+it.Text)))
		}
	}
	return text.String()
}

// Fence returns text as a Markdown code block that nothing in the text can end.
func Fence(language, text string) string {
	longest, run := 2, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}

func indented(value any) (string, error) {
	text, err := json.Marshal(value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	return string(text) + "\n", err
}

// sayJSON is a handler's return for --json.
func sayJSON(value any) (event.Result, error) {
	text, err := indented(value)
	return event.Result{Text: strings.TrimSpace(text), Data: &event.Data{Value: value}}, err
}
