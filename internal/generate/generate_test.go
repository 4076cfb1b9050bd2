package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
)

// repository makes a tree whose event package is source.
func repository(t *testing.T, source string) string {
	t.Helper()
	root := t.TempDir()
	for _, dir := range []string{"internal/event", "docs", "editors/vscode/src"} {
		if err := os.MkdirAll(filepath.Join(root, dir), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(root, "internal/event/event.go"), []byte("package event\n"+source), 0o644); err != nil {
		t.Fatal(err)
	}
	return root
}

var sample = strings.ReplaceAll(`
const Version = 7

const (
	// Requests to the server.
	MethodPaint = "radian/paint" // Wall → []Wall or null
)

const Red, Blue = 1, 2

const Matt Finish = "matt"

// Finish is how a [Wall] shines.
type Finish string

type Stamp struct{}

type Wall struct {
	Stamp
	// Coats run from the
	// inside out.
	Coats  []Finish       'json:"coats"'
	Stock  map[string]int 'json:"stock,omitzero"'
	Hidden string         'json:"-"'
}
`, "'", "`")

func TestTypeScriptCarriesCommentsConstantsAndMethods(t *testing.T) {
	wire, err := readProtocol(filepath.Join(repository(t, sample), "internal/event"))
	if err != nil {
		t.Fatal(err)
	}
	got := string(typeScript(wire))
	for _, want := range []string{
		"export const version = 7;",
		"/** Finish is how a Wall shines. */\nexport type Finish = \"matt\";",
		"export interface Wall extends Stamp {\n  /** Coats run from the inside out. */\n  coats: Finish[];\n  stock?: Record<string, number>;\n}",
		"export interface RequestsToServer {\n  \"radian/paint\": { params: Wall; result: Wall[] | null };\n}",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("missing\n%s\nin\n%s", want, got)
		}
	}
}

func TestCheckFailsOnAStaleFileAndLeavesIt(t *testing.T) {
	root := repository(t, sample)
	if err := generate(root, false); err != nil {
		t.Fatal(err)
	}
	if err := generate(root, true); err != nil {
		t.Fatalf("fresh files: %v", err)
	}
	if err := os.WriteFile(filepath.Join(root, "docs/protocol.schema.json"), []byte("{}"), 0o644); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if err := generate(root, true); err == nil || !strings.Contains(err.Error(), "docs/protocol.schema.json is stale") {
			t.Fatalf("got %v", err)
		}
	}
}

func TestWhatHasNoWireFormIsNamed(t *testing.T) {
	for source, want := range map[string]string{
		"type A struct{ When time.Time `json:\"when\"` }": "event.A: type time.Time has no wire form",
		"type A struct{ Name string }":                    "field Name needs a json tag",
		"type A func()":                                   "event.A is neither a struct nor a string",
		"const MethodA = \"radian/a\"":                    "method radian/a needs a heading",
	} {
		if err := generate(repository(t, source), false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

// An independent validator checks the schema against what the real types marshal to.
func TestSchemaDescribesTheWire(t *testing.T) {
	wire, err := readProtocol("../event")
	if err != nil {
		t.Fatal(err)
	}
	text, err := jsonSchema(wire)
	if err != nil {
		t.Fatal(err)
	}
	item := event.Item{Kind: event.KindTool, Status: event.Done, Tool: &event.Tool{Input: []byte(`{"path":"a"}`)}}
	theme := &event.Theme{Roles: map[string]event.Style{"user": {Bold: true}}}
	for _, c := range []struct {
		name  string
		value any
		valid bool
	}{
		{"ItemParams", event.ItemParams{Item: item}, true},
		{"Opened", event.Opened{State: event.State{Status: event.Idle}, Theme: theme}, true},
		{"InputParams", event.InputParams{Attachments: []event.Attachment{{Image: &event.Image{Data: []byte{1}}}}}, true},
		{"AskParams", event.AskParams{Ask: event.YesOrNo("Sure?")}, true},
		{"Item", event.Item{Kind: "poem", Status: event.Done}, false},
		{"DeltaParams", event.Delta{}, false},
		{"Theme", map[string]any{"name": "", "roles": map[string]int{"user": 1}}, false},
	} {
		if err := validate(t, text, c.name, c.value); (err == nil) != c.valid {
			t.Errorf("%s %+v: valid should be %v, got %v", c.name, c.value, c.valid, err)
		}
	}
}

func validate(t *testing.T, schemaText []byte, name string, value any) error {
	t.Helper()
	var root jsonschema.Schema
	if err := json.Unmarshal(schemaText, &root); err != nil {
		t.Fatal(err)
	}
	root.Ref = "#/$defs/" + name
	resolved, err := root.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	var instance any
	if err := json.Unmarshal(encoded, &instance); err != nil {
		t.Fatal(err)
	}
	return resolved.Validate(instance)
}

var commands = []*command.Command{
	{Name: "auto", Aliases: []string{"yolo"}, Syntax: "on|off", Summary: "Approve <all>", When: command.TurnEnd, Room: true},
	{Name: "copy", Syntax: "[code]"},
	{Name: "skill", Syntax: "<name>", Glued: true},
}

func TestPaletteRunsWhatNeedsNoArgumentAndComposesTheRest(t *testing.T) {
	var got []string
	for _, entry := range palette(commands) {
		got = append(got, fmt.Sprintf("%s %q %v", entry.Command, entry.Action.Line, entry.Action.Edit))
	}
	want := []string{
		`radian.slash.auto "/auto " true`,
		`radian.slash.yolo "/yolo " true`,
		`radian.slash.copy "/copy" false`,
		`radian.slash.skill "/skill:" true`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestReferenceKeepsEachCommandInItsCells(t *testing.T) {
	got := string(commandReference([]command.Group{{Name: "Safety", Commands: commands}}))
	if want := "| `/auto on\\|off` | Approve \\<all>. | at the turn's end | also `/yolo`, rooms |\n"; !strings.Contains(got, want) {
		t.Errorf("missing %s in\n%s", want, got)
	}
}
