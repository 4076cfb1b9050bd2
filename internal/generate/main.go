// Generate writes the files that restate the Go source for other readers: the
// protocol's JSON Schema, the VS Code extension's types and the command
// reference. It only translates. Run it from the repository's root:
//
//	go run ./internal/generate            write the files
//	go run ./internal/generate -check     fail if one is stale
//	go run ./internal/generate -palette   print the extension's palette entries, for its package
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/radian-lsp/radian-lsp/internal/command"
)

func main() {
	check := flag.Bool("check", false, "write nothing, and fail if a generated file is stale")
	entries := flag.Bool("palette", false, "write nothing, and print the VS Code palette entries as JSON")
	flag.Parse()
	var err error
	if *entries {
		err = json.MarshalWrite(os.Stdout, palette(command.Table()))
	} else {
		err = generate(".", *check)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// An output is one generated file. Its path starts at the repository's root.
type output struct {
	path    string
	content []byte
}

func outputs(root string) ([]output, error) {
	wire, err := readProtocol(filepath.Join(root, "internal", "event"))
	if err != nil {
		return nil, err
	}
	schema, err := jsonSchema(wire)
	if err != nil {
		return nil, err
	}
	return []output{
		{"docs/protocol.schema.json", schema},
		{"docs/commands.md", commandReference(command.Groups())},
		{"editors/vscode/src/protocol.ts", typeScript(wire)},
	}, nil
}

func generate(root string, check bool) error {
	files, err := outputs(root)
	if err != nil {
		return err
	}
	var problems []error
	for _, file := range files {
		path := filepath.Join(root, file.path)
		if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, file.content) {
			continue
		}
		if check {
			problems = append(problems, fmt.Errorf("%s is stale; run go run ./internal/generate", file.path))
		} else {
			problems = append(problems, os.WriteFile(path, file.content, 0o644))
		}
	}
	return errors.Join(problems...)
}
