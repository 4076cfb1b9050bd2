package settings

import (
	"bytes"
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

func decode(source string, text []byte, into *Settings) error {
	if len(text) == 0 {
		return nil
	}
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(into); err != nil {
		return explain(source, text, err)
	}
	return checkWords(source, text, reflect.ValueOf(*into), nil)
}

// checkWords runs the UnmarshalText of each string type, which the decoder skips.
func checkWords(source string, text []byte, value reflect.Value, key []string) (err error) {
	switch value.Kind() {
	case reflect.Struct:
		for field, inner := range value.Fields() {
			if field.IsExported() {
				err = cmp.Or(err, checkWords(source, text, inner, slices.Concat(key, strings.Fields(field.Tag.Get("toml")))))
			}
		}
	case reflect.Map:
		for name, inner := range value.Seq2() {
			err = cmp.Or(err, checkWords(source, text, inner, slices.Concat(key, []string{name.String()})))
		}
	case reflect.Slice:
		for _, inner := range value.Seq2() {
			err = cmp.Or(err, checkWords(source, text, inner, key))
		}
	case reflect.String:
		word, checked := reflect.TypeAssert[encoding.TextUnmarshaler](reflect.New(value.Type()))
		if !checked || value.String() == "" {
			return nil
		}
		if err := word.UnmarshalText([]byte(value.String())); err != nil {
			line := slices.IndexFunc(strings.Split(string(text), "\n"), func(line string) bool {
				return strings.Contains(strings.ToLower(line), strings.ToLower(key[len(key)-1])) && strings.Contains(line, value.String())
			})
			return problem(source, line+1, strings.Join(key, "."), err.Error())
		}
	}
	return err
}

func problem(source string, line int, key, cause string) error {
	if source != editorSource {
		source += fmt.Sprint(", line ", line)
	}
	return event.Errorf(event.CodeSettings, "%s, key %s: %s", source, key, cause)
}

// explain names the file, the line and the key of a decoding error.
func explain(source string, text []byte, err error) error {
	at, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		if err != nil {
			return event.Errorf(event.CodeSettings, "%s: %v", source, err)
		}
		return nil
	}
	cause := strings.TrimPrefix(at.Error(), "toml: ")
	if _, unknown := errors.AsType[*toml.StrictMissingError](err); unknown {
		cause = "there is no such setting"
	}
	line, _ := at.Position()
	key := strings.Join(at.Key(), ".")
	if lines := strings.Split(string(text), "\n"); key == "" && line <= len(lines) {
		// Only the key is quoted, since a value may be a secret.
		key, _, _ = strings.Cut(lines[line-1], "=")
	}
	return problem(source, line, strings.TrimSpace(key), cause)
}
