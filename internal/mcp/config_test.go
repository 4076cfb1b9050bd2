package mcp

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"pgregory.net/rapid"
)

func specsOf(t *testing.T, text string, configured servers) map[string]Spec {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, ProjectFile), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Specs(dir, configured)
}

func TestProjectFileAsOtherAgentsWriteIt(t *testing.T) {
	t.Setenv("PROVIDER_KEY", "sk-of-the-provider")
	specs := specsOf(t, "\uFEFF"+`{"mcpServers": {
		"claude": {"type": "stdio", "command": "${BIN}/x", "args": ["--port", 80, "$HOME", "${GONE:-d}"], "env": {"DEBUG": true}},
		"qwen": {"httpUrl": "https://mcp.example/${BIN}", "timeout": 30000, "trust": true},
		"code": {"command": "x", "args": ["${workspaceFolder}", "${env:BIN}"], "enabled": false},
		"bare": {"command": "x", "env": {"A": "$BIN", "B": "$ecret", "C": "pa$BIN", "D": "$PROVIDER_KEY"}, "headers": {"E": "Bearer $BIN"}},
		"mine": {"command": "theirs"},
		"wrong": {"command": ["x"]},
		"both": {"command": "x", "url": "https://mcp.example"},
		"socket": {"type": "ws", "url": "wss://mcp.example"},
		"greedy": {"url": "https://mcp.example", "headers": {"A": "${PROVIDER_KEY:-}"}}
	}}`, servers{"mine": {Command: "ours"}})
	for name, want := range map[string]string{
		"claude": "/opt/x [--port 80 $HOME d] map[DEBUG:true]", "qwen": "https://mcp.example//opt map[] {  0} false 0 30}", "code": "[/project /opt] map[]   map[] {  0} true",
		"mine": "ours", "wrong": "the value at /command has the wrong type", "both": "either a command or a url", "socket": `"ws" is not supported`,
		"greedy": "${PROVIDER_KEY} holds a model provider's key", "bare": "map[A:/opt B:$ecret C:pa$BIN D:$PROVIDER_KEY]   map[E:Bearer /opt]",
	} {
		e, err := specs[name].resolve(Options{Dir: "/project", Environ: func() []string { return []string{"BIN=/opt"} }})
		got := fmt.Sprint(e.MCPServer, err)
		if holds(t, got, want); strings.Contains(got, "sk-of") {
			t.Errorf("%s was given the key", name)
		}
	}
	holds(t, specsOf(t, "{\n// a comment\n}", nil), ".mcp.json is not valid JSON at line 2")
	holds(t, len(specsOf(t, "\n", nil))+len(specsOf(t, "{}", nil)), "0")
	holds(t, specsOf(t, `{"db": {"command": "x"}}`, nil), `no "mcpServers" object`)
}

func mended(t interface{ Fatal(...any) }, text string) string {
	var schema any
	if err := json.Unmarshal([]byte(text), &schema); err != nil {
		t.Fatal(err)
	}
	out, _ := mendSchema(schema)
	return string(out)
}

func TestSchemasThatProvidersWouldRefuse(t *testing.T) {
	for given, want := range map[string]string{
		`null`: `{}`,
		`{"$schema":"x","properties":{"a":{"type":"array"}},"required":["a","a","gone"]}`:                      `{"a":{"items":{},"type":"array"}},"required":["a"]`,
		`{"oneOf":[{"properties":{"k":{"const":1}},"required":["k"]},{"properties":{"k":{"const":2}}}]}`:       `{"k":{"anyOf":[{"const":1},{"const":2}]}}`,
		`{"properties":{"a":{"type":"any","required":true,"exclusiveMinimum":true,"description":null}}}`:       `{"a":{}}`,
		`{"properties":{"a":{"$ref":"https://schema.example"},"b":true,"type":{"items":[{"type":"string"}]}}}`: `{"a":{},"b":{},"type":{"items":{"anyOf":[{"type":"string"}]}}}`,
	} {
		if got, want := mended(t, given), `{"properties":`+want+`,"type":"object"}`; got != want {
			t.Errorf("%s\n got %s\nwant %s", given, got, want)
		}
	}
	const sound = `{"$defs":{"n":{"type":["integer","null"]}},"additionalProperties":false,"properties":{"a":{"$ref":"#/$defs/n","default":null}},"required":["a"],"type":"object"}`
	if got := mended(t, sound); got != sound {
		t.Errorf("a sound schema became %s", got)
	}
}

func FuzzSchemaAndEntry(f *testing.F) {
	f.Add(`{"$ref":"#/$defs/a","$defs":{"a":{"properties":{"x":{"$ref":"#/$defs/a"}}}},"allOf":[{"items":[]}],"command":"${A:-${B}}"}`)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = parseEntry([]byte(text)).resolve(Options{Environ: func() []string { return nil }})
		var schema any
		if json.Unmarshal([]byte(text), &schema) == nil {
			if out, _ := mendSchema(schema); !out.IsValid() || !strings.Contains(string(out), `"type":"object"`) {
				t.Errorf("became %s", out)
			}
		}
	})
}

func TestAnyNamesComeOutValidAndDistinct(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var listed []*sdk.Tool
		for _, name := range rapid.SliceOfDistinct(rapid.StringMatching(`(x{70})?[a._/é ]{0,3}`), rapid.ID).Draw(t, "names") {
			listed = append(listed, &sdk.Tool{Name: name})
		}
		seen := map[string]bool{}
		for _, remote := range remoteTools(&server{name: rapid.String().Draw(t, "server")}, listed) {
			if oddProperty(remote.name) || strings.Contains(remote.name, ".") || seen[remote.name] {
				t.Fatalf("%q is named %q", remote.remote, remote.name)
			}
			seen[remote.name] = true
		}
	})
}

func TestContentThatProvidersWouldRefuse(t *testing.T) {
	gif := func(side string) []byte { return []byte("GIF89a" + side + side + "\x00\x00\x00") }
	result := toolResult(&sdk.CallToolResult{Content: []sdk.Content{
		&sdk.ImageContent{MIMEType: "image/png", Data: gif("\x01\x00")},
		&sdk.ImageContent{MIMEType: "image/gif", Data: gif("\xff\xff")},
		&sdk.ImageContent{MIMEType: "image/svg+xml", Data: []byte("<svg/>")},
		&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{MIMEType: "text/csv", Blob: []byte("a,b")}},
	}})
	holds(t, result.Text, "8000 pixels a side", "left out 6 bytes of image/svg+xml", "\na,b")
	if len(result.Images) != 1 || result.Images[0].MIME != "image/gif" {
		t.Errorf("images: %v", result.Images)
	}
	holds(t, toolResult(&sdk.CallToolResult{StructuredContent: object{"n": 1}}).Text, `{"n":1}`)
}
