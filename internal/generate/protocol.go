package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A protocol is package event as it appears on the wire. It is read from the
// source, because reflection sees neither comments nor constants.
type protocol struct {
	version string
	types   []*definition
	groups  []*group
}

// A definition is a named type: a set of words, or an object.
type definition struct {
	name, doc string
	isWords   bool
	words     []string
	embedded  []string
	fields    []field
}

type field struct {
	name, doc string
	optional  bool
	shape     shape
}

// A shape is the JSON form of a Go type.
type shape struct {
	kind kind
	// name is a JSON Schema type for a scalar, and a definition for a reference.
	name    string
	element *shape
}

type kind int

const (
	scalar kind = iota
	reference
	list
	dictionary
	base64
	anything
)

// A group is the methods that travel one way, under the comment that heads them.
type group struct {
	heading string
	methods []method
}

// A method takes params. Its results are alternatives, and a notification has none.
type method struct {
	name, params string
	results      []string
}

func readProtocol(dir string) (*protocol, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s has no Go files; run this from the repository's root", dir)
	}
	var declarations []*ast.GenDecl
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			if general, ok := declaration.(*ast.GenDecl); ok {
				declarations = append(declarations, general)
			}
		}
	}
	p := &protocol{}
	// Types go first, since a constant may precede its type.
	err = each(declarations, token.TYPE, p.addType)
	return p, errors.Join(err, each(declarations, token.CONST, p.addConstant))
}

func each[S ast.Spec](declarations []*ast.GenDecl, keyword token.Token, add func(*ast.GenDecl, S) error) error {
	var problems []error
	for _, declaration := range declarations {
		if declaration.Tok == keyword {
			for _, spec := range declaration.Specs {
				problems = append(problems, add(declaration, spec.(S)))
			}
		}
	}
	return errors.Join(problems...)
}

func (p *protocol) find(name string) *definition {
	if i := slices.IndexFunc(p.types, func(d *definition) bool { return d.name == name }); i >= 0 {
		return p.types[i]
	}
	return nil
}

func (p *protocol) addType(declaration *ast.GenDecl, spec *ast.TypeSpec) error {
	if !spec.Name.IsExported() {
		return nil
	}
	d := &definition{name: spec.Name.Name, doc: prose(declaration.Doc), isWords: types.ExprString(spec.Type) == "string"}
	if object, ok := spec.Type.(*ast.StructType); ok {
		for _, member := range object.Fields.List {
			if err := d.addField(member); err != nil {
				return fmt.Errorf("event.%s: %w", d.name, err)
			}
		}
	} else if !d.isWords {
		return fmt.Errorf("event.%s is neither a struct nor a string, so it has no wire form", d.name)
	}
	p.types = append(p.types, d)
	return nil
}

func (d *definition) addField(member *ast.Field) error {
	if len(member.Names) == 0 {
		d.embedded = append(d.embedded, types.ExprString(member.Type))
		return nil
	}
	if !member.Names[0].IsExported() {
		return nil
	}
	if member.Tag == nil {
		return fmt.Errorf("field %s needs a json tag", member.Names[0])
	}
	name, options, _ := strings.Cut(reflect.StructTag(strings.Trim(member.Tag.Value, "`")).Get("json"), ",")
	if name == "-" {
		return nil
	}
	form, err := shapeOf(types.ExprString(member.Type))
	d.fields = append(d.fields, field{name: name, doc: prose(member.Doc), optional: strings.Contains(options, "omit"), shape: form})
	return err
}

func shapeOf(goType string) (shape, error) {
	goType = strings.TrimPrefix(goType, "*")
	switch goType {
	case "string":
		return shape{name: "string"}, nil
	case "bool":
		return shape{name: "boolean"}, nil
	case "int", "int32", "int64", "uint64":
		return shape{name: "integer"}, nil
	case "float64":
		return shape{name: "number"}, nil
	case "[]byte":
		return shape{kind: base64}, nil
	case "any", "jsontext.Value":
		return shape{kind: anything}, nil
	}
	for prefix, container := range map[string]kind{"[]": list, "map[string]": dictionary} {
		if rest, ok := strings.CutPrefix(goType, prefix); ok {
			element, err := shapeOf(rest)
			return shape{kind: container, element: &element}, err
		}
	}
	if token.IsIdentifier(goType) && token.IsExported(goType) {
		return shape{kind: reference, name: goType}, nil
	}
	return shape{}, fmt.Errorf("type %s has no wire form; add it to shapeOf", goType)
}

func (p *protocol) addConstant(_ *ast.GenDecl, spec *ast.ValueSpec) error {
	if len(spec.Values) != 1 {
		return nil
	}
	name, literal := spec.Names[0].Name, types.ExprString(spec.Values[0])
	word, notWord := strconv.Unquote(literal)
	switch {
	case name == "Version":
		p.version = literal
	case notWord != nil:
	case strings.HasPrefix(name, "Method"):
		return p.addMethod(word, spec)
	case spec.Type != nil:
		if d := p.find(types.ExprString(spec.Type)); d != nil {
			d.words = append(d.words, word)
		}
	}
	return nil
}

// addMethod reads a signature such as "AskParams → Answer or null" from the
// comment that trails a method's constant.
func (p *protocol) addMethod(name string, spec *ast.ValueSpec) error {
	if spec.Doc != nil {
		p.groups = append(p.groups, &group{heading: prose(spec.Doc)})
	}
	params, results, isRequest := strings.Cut(prose(spec.Comment), " → ")
	if p.find(params) == nil || len(p.groups) == 0 {
		return fmt.Errorf("method %s needs a heading above it and a trailing comment such as // Target → Opened", name)
	}
	m := method{name: name, params: params}
	if isRequest {
		m.results = strings.Split(results, " or ")
	}
	last := p.groups[len(p.groups)-1]
	last.methods = append(last.methods, m)
	return nil
}

// prose is a comment on one line, without the brackets of Go's doc links.
func prose(comment *ast.CommentGroup) string {
	words := strings.Fields(comment.Text())
	for i, word := range words {
		if link, rest, ok := strings.Cut(word, "]"); ok && strings.HasPrefix(link, "[") && token.IsExported(link[1:]) {
			words[i] = link[1:] + rest
		}
	}
	return strings.Join(words, " ")
}
