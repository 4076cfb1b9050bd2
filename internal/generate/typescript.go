package main

import (
	"bytes"
	"fmt"
	"strings"
)

func typeScript(p *protocol) []byte {
	var out bytes.Buffer
	out.WriteString("// Code generated from internal/event by go run ./internal/generate. DO NOT EDIT.\n")
	fmt.Fprintf(&out, "\nexport const version = %s;\n", p.version)
	for _, d := range p.types {
		out.WriteString("\n" + jsDoc("", d.doc))
		d.writeTypeScript(&out)
	}
	for _, g := range p.groups {
		g.writeTypeScript(&out)
	}
	return out.Bytes()
}

func (d *definition) writeTypeScript(out *bytes.Buffer) {
	if d.isWords {
		union := "string"
		if len(d.words) > 0 {
			union = `"` + strings.Join(d.words, `" | "`) + `"`
		}
		fmt.Fprintf(out, "export type %s = %s;\n", d.name, union)
		return
	}
	fmt.Fprintf(out, "export interface %s ", d.name)
	if len(d.embedded) > 0 {
		fmt.Fprintf(out, "extends %s ", strings.Join(d.embedded, ", "))
	}
	out.WriteString("{\n")
	for _, f := range d.fields {
		name := f.name
		if f.optional {
			name += "?"
		}
		fmt.Fprintf(out, "%s  %s: %s;\n", jsDoc("  ", f.doc), name, f.shape.typeScript())
	}
	out.WriteString("}\n")
}

// writeTypeScript maps each method to its types, in an interface named after
// the heading: "Requests to the server." becomes RequestsToServer.
func (g *group) writeTypeScript(out *bytes.Buffer) {
	var name strings.Builder
	for word := range strings.FieldsSeq(strings.TrimSuffix(g.heading, ".")) {
		if word != "the" {
			name.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	fmt.Fprintf(out, "\n%sexport interface %s {\n", jsDoc("", g.heading), name.String())
	for _, m := range g.methods {
		if m.results == nil {
			fmt.Fprintf(out, "  %q: %s;\n", m.name, m.params)
			continue
		}
		var results []string
		for _, result := range m.results {
			if element, ok := strings.CutPrefix(result, "[]"); ok {
				result = element + "[]"
			}
			results = append(results, result)
		}
		fmt.Fprintf(out, "  %q: { params: %s; result: %s };\n", m.name, m.params, strings.Join(results, " | "))
	}
	out.WriteString("}\n")
}

func (s shape) typeScript() string {
	switch {
	case s.kind == list:
		return s.element.typeScript() + "[]"
	case s.kind == dictionary:
		return "Record<string, " + s.element.typeScript() + ">"
	case s.kind == base64:
		return "string"
	case s.kind == anything:
		return "unknown"
	case s.name == "integer":
		return "number"
	default:
		return s.name
	}
}

func jsDoc(indent, text string) string {
	if text == "" {
		return ""
	}
	return indent + "/** " + strings.ReplaceAll(text, "*/", `*\/`) + " */\n"
}
