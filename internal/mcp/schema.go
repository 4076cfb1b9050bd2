package mcp

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type object = map[string]any

// mendSchema rewrites what providers are known to refuse, since one such tool
// fails the whole request. It only ever loosens a schema: the server checks
// the arguments in the end. The schema is portable unless a property's name,
// which cannot be changed, is one that a provider refuses.
func mendSchema(schema any) (_ jsontext.Value, portable bool) {
	root, _ := schema.(object)
	if root == nil {
		root = object{}
	}
	properties := flatten(root)
	root["type"], root["properties"] = "object", properties
	for _, keyword := range []string{"$ref", "anyOf", "oneOf", "allOf", "not", "enum", "const"} {
		delete(root, keyword)
	}
	mend(root, root)
	text, _ := json.Marshal(root, json.Deterministic(true)) // it came from JSON
	return text, !slices.ContainsFunc(slices.Collect(maps.Keys(properties)), oddProperty)
}

func oddProperty(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
	return name == "" || len(name) > maxName || strings.Trim(name, allowed) != ""
}

// flatten gathers the properties of the root and of its alternatives, because
// a root must be a plain object.
func flatten(root object) object {
	branches := []any{root}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		list, _ := root[keyword].([]any)
		branches = append(branches, list...)
	}
	variants := map[string][]any{}
	for _, branch := range branches {
		branch, _ := branch.(object)
		for _, part := range []object{branch, definition(root, branch["$ref"])} {
			properties, _ := part["properties"].(object)
			for name, property := range properties {
				variants[name] = append(variants[name], property)
			}
		}
	}
	merged := object{}
	for name, list := range variants {
		if merged[name] = list[0]; len(list) > 1 {
			merged[name] = object{"anyOf": list}
		}
	}
	return merged
}

// definition follows a reference into the root's definitions, the only kind
// that all providers resolve.
func definition(root object, reference any) object {
	pointer, _ := reference.(string)
	for _, section := range []string{"$defs", "definitions"} {
		if name, ok := strings.CutPrefix(pointer, "#/"+section+"/"); ok {
			definitions, _ := root[section].(object)
			found, _ := definitions[name].(object)
			return found
		}
	}
	return nil
}

// mend changes a schema and those in it in place, and returns it.
func mend(root object, node any) object {
	schema, ok := node.(object)
	if !ok {
		return object{}
	}
	for keyword, value := range schema {
		if value, keep := mendKeyword(root, keyword, value); keep {
			schema[keyword] = value
		} else {
			delete(schema, keyword)
		}
	}
	types, _ := schema["type"].([]any)
	if (schema["type"] == "array" || slices.Contains(types, "array")) && schema["items"] == nil {
		schema["items"] = object{}
	}
	if required, ok := schema["required"].([]any); ok {
		properties, _ := schema["properties"].(object)
		seen := map[string]bool{}
		schema["required"] = slices.DeleteFunc(required, func(entry any) bool {
			name, _ := entry.(string)
			_, declared := properties[name]
			repeated := seen[name]
			seen[name] = true
			return !declared || repeated
		})
	}
	return schema
}

func mendKeyword(root object, keyword string, value any) (_ any, keep bool) {
	list, isList := value.([]any)
	switch keyword {
	case "$schema", "$id", "$comment":
		return nil, false
	case "$ref":
		return value, definition(root, value) != nil
	case "type":
		return value, knownType(value) || len(list) > 0 && !slices.ContainsFunc(list, func(t any) bool { return !knownType(t) })
	case "required", "enum":
		return value, len(list) > 0
	case "exclusiveMinimum", "exclusiveMaximum":
		_, isNumber := value.(float64) // draft 4 has a boolean here
		return value, isNumber
	case "properties", "$defs", "definitions":
		members, isObject := value.(object)
		for name, member := range members {
			members[name] = mend(root, member)
		}
		return members, isObject
	case "anyOf", "oneOf", "allOf", "prefixItems":
		for i, member := range list {
			list[i] = mend(root, member)
		}
		return list, len(list) > 0
	case "items":
		if isList { // a tuple of draft 7
			value = object{"anyOf": list}
		}
		return mend(root, value), true
	case "additionalProperties":
		if _, isBool := value.(bool); !isBool {
			value = mend(root, value)
		}
	}
	return value, value != nil || keyword == "const" || keyword == "default"
}

func knownType(value any) bool {
	name, _ := value.(string)
	return slices.Contains([]string{"string", "number", "integer", "boolean", "array", "object", "null"}, name)
}
