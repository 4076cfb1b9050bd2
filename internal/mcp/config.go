package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/secret"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// A Spec is one server as its user wrote it down.
type Spec struct {
	settings.MCPServer
	// Fault says why the entry could not be read.
	Fault string
	// Literal is true if a program wrote it, so that it holds no variables.
	Literal bool
}

// ProjectFile is the file in which a folder lists servers for any agent.
const ProjectFile = ".mcp.json"

// Specs joins the servers of a folder's .mcp.json, unless dir is empty, with
// those of the settings, which win. A file that cannot be read comes back as
// one faulty server, so that it shows where its servers would.
func Specs(dir string, configured map[string]settings.MCPServer) map[string]Spec {
	specs := map[string]Spec{}
	if dir != "" {
		entries, err := readEntries(filepath.Join(dir, ProjectFile))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			specs[ProjectFile] = Spec{Fault: err.Error()}
		}
		for name, entry := range entries {
			specs[name] = parseEntry(entry)
		}
	}
	for name, server := range configured {
		specs[name] = Spec{MCPServer: server}
	}
	return specs
}

func readEntries(path string) (entries map[string]jsontext.Value, err error) {
	var file map[string]jsontext.Value
	if err := settings.ReadJSON(path, &file); err != nil || len(file) == 0 {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(file)) {
		named := strings.EqualFold(strings.ReplaceAll(key, "_", ""), "mcpServers") || strings.EqualFold(key, "servers")
		if named && json.Unmarshal(file[key], &entries) == nil {
			return entries, nil
		}
	}
	return nil, errors.New(`it has no "mcpServers" object; put the servers in one`)
}

// parseEntry takes the spellings of Claude Code, Qwen Code, Cursor and VS Code.
func parseEntry(text jsontext.Value) Spec {
	var entry struct {
		Type, Command, Cwd      string
		URL, HTTPURL, ServerURL string
		Args                    []word
		Env, Headers            map[string]word
		OAuth                   settings.OAuth
		Disabled                bool
		Enabled                 *bool
		Timeout                 float64 // milliseconds
	}
	if err := json.Unmarshal(text, &entry, json.MatchCaseInsensitiveNames(true)); err != nil {
		return Spec{Fault: "its entry in " + ProjectFile + " is wrong: " + settings.JSONFault(err)}
	}
	server := settings.MCPServer{
		Type: entry.Type, Command: entry.Command, Cwd: entry.Cwd, OAuth: entry.OAuth,
		URL: cmp.Or(entry.HTTPURL, entry.URL, entry.ServerURL),
		Env: mapValues(entry.Env, word.String), Headers: mapValues(entry.Headers, word.String),
		Disabled: entry.Disabled || entry.Enabled != nil && !*entry.Enabled,
	}
	for _, arg := range entry.Args {
		server.Args = append(server.Args, arg.String())
	}
	// Some agents mean seconds, and nobody means less than one.
	if entry.Timeout >= 1000 {
		server.Timeout = entry.Timeout / 1000
	}
	return Spec{MCPServer: server}
}

// A word is a string, which may be written as a bare number or boolean.
type word string

func (w word) String() string { return string(w) }

func (w *word) UnmarshalJSON(text []byte) error {
	if strings.ContainsRune("0tf", rune(jsontext.Value(text).Kind())) {
		*w = word(text)
		return nil
	}
	return json.Unmarshal(text, (*string)(w))
}

func mapValues[T any](from map[string]T, convert func(T) string) map[string]string {
	to := make(map[string]string, len(from))
	for _, key := range slices.Sorted(maps.Keys(from)) {
		to[key] = convert(from[key])
	}
	return to
}

// target is the command or the URL, with its variables as written.
func (s Spec) target() string {
	return cmp.Or(s.URL, strings.Join(append([]string{s.Command}, s.Args...), " "))
}

func (s Spec) startTimeout() time.Duration { return settings.Timeout(s.StartTimeout, 30*time.Second) }
func (s Spec) callTimeout() time.Duration  { return settings.Timeout(s.Timeout, 5*time.Minute) }

// An endpoint is a spec that has been checked, with its variables filled in.
type endpoint struct {
	settings.MCPServer
	// mask hides what was filled into the URL, which errors quote.
	mask secret.Mask
}

func (s Spec) resolve(options Options) (endpoint, error) {
	if s.Fault != "" {
		return endpoint{}, errors.New(s.Fault)
	}
	e := endpoint{MCPServer: s.MCPServer}
	if s.Literal {
		return e, e.check()
	}
	x := expander{environ: options.Environ(), dir: options.Dir}
	e.URL = x.expand(s.URL)
	e.mask = secret.NewMask(x.values...)
	e.Command, e.Cwd = x.expand(s.Command), x.expand(s.Cwd)
	e.Env, e.Headers = mapValues(s.Env, x.expandValue), mapValues(s.Headers, x.expandValue)
	e.OAuth.ClientID, e.OAuth.ClientSecret = x.expand(s.OAuth.ClientID), x.expand(s.OAuth.ClientSecret)
	e.Args = nil
	for _, arg := range s.Args {
		e.Args = append(e.Args, x.expand(arg))
	}
	return e, cmp.Or(x.err, e.check())
}

func (e endpoint) check() error {
	switch strings.ToLower(e.Type) {
	case "", "stdio", "local", "http", "streamable-http", "streamable_http", "streamablehttp", "remote", "sse":
	default:
		return fmt.Errorf("the type %q is not supported; use stdio, http or sse", e.Type)
	}
	if (e.Command == "") == (e.URL == "") {
		return errors.New("give it either a command or a url")
	}
	if address, err := url.Parse(e.URL); e.URL != "" && (err != nil || address.Scheme != "http" && address.Scheme != "https") {
		return errors.New("its url must start with https:// or http://")
	}
	return nil
}

// An expander fills in ${NAME} and ${NAME:-default}. A bare $NAME is left for
// the shell that a command may be.
type expander struct {
	environ []string
	dir     string
	values  []string
	err     error
}

func (x *expander) expand(text string) string {
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "${")
		reference, after, closed := strings.Cut(rest, "}")
		if !opened || !closed {
			return out.String() + text
		}
		out.WriteString(before + x.value(reference))
		text = after
	}
}

// expandValue also takes the "$NAME" and "Bearer $NAME" of Qwen Code's env and
// headers. It leaves them if NAME is not set, as in a password that starts so.
func (x *expander) expandValue(text string) string {
	before, name, _ := strings.Cut(text, "$")
	if (before == "" || before == "Bearer ") && name != "" && slices.ContainsFunc(x.environ, func(v string) bool { return strings.HasPrefix(v, name+"=") }) {
		return before + x.value(name)
	}
	return x.expand(text)
}

func (x *expander) value(reference string) string {
	name, fallback, hasFallback := strings.Cut(strings.TrimPrefix(reference, "env:"), ":-")
	if name == "workspaceFolder" || name == "CLAUDE_PROJECT_DIR" {
		return x.dir
	}
	for _, variable := range x.environ {
		if value, ok := strings.CutPrefix(variable, name+"="); ok && (value != "" || !hasFallback) {
			x.values = append(x.values, value)
			return value
		}
	}
	if os.Getenv(name) != "" {
		x.err = cmp.Or(x.err, fmt.Errorf("${%s} holds a model provider's key, which no server is given; give the server a key of its own", name))
	} else if !hasFallback {
		x.err = cmp.Or(x.err, fmt.Errorf("${%s} is not set; set it, or write ${%[1]s:-default}", name))
	}
	return fallback
}
