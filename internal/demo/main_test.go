package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/radian-lsp/radian-lsp/internal/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }

func TestTheDemoFixesItsTest(t *testing.T) {
	binary := e2e.Binary(t, "radian-lsp")
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
	t.Setenv("HOME", t.TempDir())
	if err := run(binary); err != nil {
		t.Fatal(err)
	}
}
