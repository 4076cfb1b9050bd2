package theme

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// version is the format of a theme file. A file that names none has the first.
const version = 1

var roleNames = []string{
	"user", "assistant", "reasoning", "tool", "notice", "error", "added", "removed", "accent", "muted", "background",
}

// parse reads a theme file in the format that its extension names.
func parse(path string, text []byte) (map[string]event.Style, error) {
	keys, line, err := decode(path, text)
	if err != nil {
		return nil, event.Errorf(event.CodeSettings, "%s:%d: %v", path, line, err)
	}
	if err := checkVersion(path, keys["version"]); err != nil {
		return nil, err
	}
	delete(keys, "version")
	roles, err := rolesOf(keys)
	if err != nil {
		return nil, event.Errorf(event.CodeSettings, "%s: %v", path, err)
	}
	return roles, nil
}

// decode returns the file's keys, or an error and its line.
func decode(path string, text []byte) (keys map[string]any, line int, err error) {
	line = 1
	if strings.EqualFold(filepath.Ext(path), ".json") {
		err = json.Unmarshal(text, &keys)
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			line += bytes.Count(text[:min(int(syntax.ByteOffset), len(text))], []byte("\n"))
			err = syntax.Err
		} else if err != nil {
			err = errors.New("a theme is one JSON object")
		}
		return keys, line, err
	}
	err = toml.Unmarshal(text, &keys)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = syntax.Position()
	}
	return keys, line, err
}

func checkVersion(path string, value any) error {
	found := 0
	switch number := value.(type) {
	case nil:
		found = 1
	case int64:
		found = int(number)
	case float64:
		found = int(number)
	}
	return store.CheckVersion(path, found, version)
}

func rolesOf(keys map[string]any) (map[string]event.Style, error) {
	base := Editor
	if value, ok := keys["extends"]; ok {
		if base = strings.ToLower(fmt.Sprint(value)); !slices.Contains(builtinNames, base) {
			return nil, fmt.Errorf("extends is %q, not one of %s", base, strings.Join(builtinNames, ", "))
		}
		delete(keys, "extends")
	}
	roles, err := builtinRoles(base)
	if err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		role := strings.ToLower(key)
		if !slices.Contains(roleNames, role) {
			return nil, fmt.Errorf("%q is not a role; the roles are %s", key, strings.Join(roleNames, ", "))
		}
		fields, isTable := keys[key].(map[string]any)
		if !isTable && role == "background" {
			fields = map[string]any{"bg": keys[key]}
		} else if !isTable {
			fields = map[string]any{"fg": keys[key]}
		}
		if roles[role], err = restyle(roles[role], fields); err != nil {
			return nil, fmt.Errorf("%s.%w", key, err)
		}
	}
	return roles, nil
}

// restyle changes the fields that are given, and keeps the rest of style.
func restyle(style event.Style, fields map[string]any) (event.Style, error) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		var err error
		switch value := fields[name]; strings.ToLower(name) {
		case "fg":
			style.Foreground, err = colour(value)
		case "bg":
			style.Background, err = colour(value)
		case "bold":
			style.Bold, err = flag(value)
		case "italic":
			style.Italic, err = flag(value)
		default:
			err = errors.New("a role takes fg, bg, bold and italic")
		}
		if err != nil {
			return style, fmt.Errorf("%s: %w", name, err)
		}
	}
	return style, nil
}

// colour gives #rrggbb and nothing else, so that a client can put it in a style sheet as it is.
func colour(value any) (string, error) {
	text, _ := value.(string)
	digits, ok := strings.CutPrefix(strings.ToLower(strings.TrimSpace(text)), "#")
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	if !ok || len(digits) != 6 || strings.Trim(digits, "0123456789abcdef") != "" {
		return "", fmt.Errorf(`%q is not a colour; write "#rrggbb" or "#rgb"`, fmt.Sprint(value))
	}
	return "#" + digits, nil
}

func flag(value any) (bool, error) {
	on, ok := value.(bool)
	if !ok {
		return false, fmt.Errorf("%q is not true or false, without quotes", fmt.Sprint(value))
	}
	return on, nil
}
