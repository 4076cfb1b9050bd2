package settings

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// Sources are the places that set keys, in the order that they merge.
type Sources struct {
	// User and Folder are paths, which need not exist. Folder is empty unless it is trusted.
	User, Folder string
	// Editor is the editor's `radian` section, as JSON.
	Editor string
}

const editorSource = "the editor's radian settings"

// Load merges the sources. The warnings name the keys that a source may not set.
func Load(sources Sources) (merged Settings, warnings []string, err error) {
	merged = Defaults()
	text, err := readFile(sources.User)
	if err == nil {
		err = decode(sources.User, text, &merged)
	}
	if err != nil {
		return Defaults(), nil, err
	}

	over := overlay{source: sources.Folder}
	if text, err = readFile(sources.Folder); err == nil {
		err = over.apply(&merged, text)
	}
	if err != nil {
		return merged, nil, err
	}

	over.source, over.editor = editorSource, true
	if text, err = asTOML(sources.Editor); err == nil {
		err = over.apply(&merged, text)
	}
	return merged, over.warnings, err
}

func readFile(path string) ([]byte, error) {
	if path == "" {
		return nil, nil
	}
	text, err := store.ReadText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, event.Errorf(event.CodeSettings, "cannot read the settings: %v", err)
	}
	return text, nil
}

// asTOML lets the editor's section pass through the same decoder as a file.
func asTOML(section string) ([]byte, error) {
	if section == "" {
		return nil, nil
	}
	var value any
	if err := json.Unmarshal([]byte(section), &value); err != nil {
		return nil, event.Errorf(event.CodeSettings, "%s: %v", editorSource, err)
	}
	table, _ := plain(value).(map[string]any)
	return toml.Marshal(table)
}

// plain drops what editors send for "not set", which is null, "" or an empty
// list, and makes whole numbers integers.
func plain(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			if value[key] = plain(inner); value[key] == nil {
				delete(value, key)
			}
		}
	case []any:
		if len(value) == 0 {
			return nil
		}
	case string:
		if value == "" {
			return nil
		}
	case float64:
		if whole := int64(value); float64(whole) == value {
			return whole
		}
	}
	return value
}

// An overlay applies the sources that may set only shared keys.
type overlay struct {
	source   string
	editor   bool
	warnings []string
}

func (o *overlay) apply(merged *Settings, text []byte) error {
	if len(text) == 0 {
		return nil
	}
	var given Settings
	var present map[string]any
	err := explain(o.source, text, toml.Unmarshal(text, &present))
	switch {
	case err != nil:
	case o.editor: // its section also holds the plugin's own settings
		err = cmp.Or(explain(o.source, text, toml.Unmarshal(text, &given)), checkWords(o.source, text, reflect.ValueOf(given), nil))
	default:
		err = decode(o.source, text, &given)
	}
	if err == nil {
		o.table(reflect.ValueOf(merged).Elem(), reflect.ValueOf(given), present, "", "")
	}
	return err
}

func (o *overlay) table(into, from reflect.Value, present map[string]any, prefix, inherited string) {
	for i := range into.NumField() {
		field := into.Type().Field(i)
		if field.Anonymous {
			o.table(into.Field(i), from.Field(i), present, prefix, inherited)
			continue
		}
		key := field.Tag.Get("toml")
		share, tagged := field.Tag.Lookup("share")
		if !tagged {
			share = inherited
		}
		if o.editor && field.Tag.Get("editor") == "no" {
			share = ""
		}
		for name, value := range present {
			if !strings.EqualFold(name, key) {
				continue
			}
			if inner, ok := value.(map[string]any); ok && field.Type.Kind() == reflect.Struct {
				o.table(into.Field(i), from.Field(i), inner, prefix+key+".", share)
			} else {
				o.set(into.Field(i), from.Field(i), prefix+key, share)
			}
		}
	}
}

func (o *overlay) set(into, from reflect.Value, key, share string) {
	switch {
	case share == "":
		o.warnings = append(o.warnings, fmt.Sprintf("Ignored %s in %s, which may not set it. Move it to your own config.toml.", key, o.source))
	case into.Kind() == reflect.Slice && share == "add":
		into.Set(reflect.AppendSlice(into, from))
	case into.Kind() == reflect.Map && !into.IsNil():
		for name, value := range from.Seq2() {
			into.SetMapIndex(name, value)
		}
	default:
		into.Set(from)
	}
}
