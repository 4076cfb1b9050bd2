// Generate writes the files that restate the Go source for other readers: the
// protocol's JSON Schema and the VS Code extension's types. It only translates;
// every name and sentence comes from the source. Run it from the repository's root:
//
//	go run ./internal/generate          write the files
//	go run ./internal/generate -check   fail if one is stale
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	check := flag.Bool("check", false, "write nothing, and fail if a generated file is stale")
	flag.Parse()
	if err := generate(".", *check); err != nil {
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
