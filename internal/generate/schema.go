package main

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A schema is the part of JSON Schema that the protocol needs.
type schema struct {
	Dialect     string            `json:"$schema,omitzero"`
	Title       string            `json:"title,omitzero"`
	Description string            `json:"description,omitzero"`
	Ref         string            `json:"$ref,omitzero"`
	Type        string            `json:"type,omitzero"`
	Encoding    string            `json:"contentEncoding,omitzero"`
	Enum        []string          `json:"enum,omitzero"`
	AllOf       []schema          `json:"allOf,omitzero"`
	Items       *schema           `json:"items,omitzero"`
	Values      *schema           `json:"additionalProperties,omitzero"`
	Properties  map[string]schema `json:"properties,omitempty"`
	Required    []string          `json:"required,omitzero"`
	Definitions map[string]schema `json:"$defs,omitzero"`
}

func jsonSchema(p *protocol) ([]byte, error) {
	root := schema{
		Dialect:     "https://json-schema.org/draft/2020-12/schema",
		Title:       "The radian protocol, version " + p.version,
		Description: "Generated from internal/event by go run ./internal/generate. docs/protocol.md names the type that each message carries.",
		Definitions: map[string]schema{},
	}
	for _, d := range p.types {
		root.Definitions[d.name] = d.schema()
	}
	text, err := json.Marshal(root, json.Deterministic(true), jsontext.WithIndent("  "))
	return append(text, '\n'), err
}

func (d *definition) schema() schema {
	if d.isWords {
		return schema{Description: d.doc, Type: "string", Enum: d.words}
	}
	object := schema{Description: d.doc, Type: "object", Properties: map[string]schema{}}
	for _, name := range d.embedded {
		object.AllOf = append(object.AllOf, shape{kind: reference, name: name}.schema())
	}
	for _, f := range d.fields {
		property := f.shape.schema()
		property.Description = f.doc
		object.Properties[f.name] = property
		if !f.optional {
			object.Required = append(object.Required, f.name)
		}
	}
	return object
}

func (s shape) schema() schema {
	switch s.kind {
	case scalar:
		return schema{Type: s.name}
	case reference:
		return schema{Ref: "#/$defs/" + s.name}
	case list:
		return schema{Type: "array", Items: new(s.element.schema())}
	case dictionary:
		return schema{Type: "object", Values: new(s.element.schema())}
	case base64:
		return schema{Type: "string", Encoding: "base64"}
	default:
		return schema{}
	}
}
