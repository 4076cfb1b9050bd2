package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// UsualCap is in MiB. It leaves room for a few copies of the largest input that most limits let in.
const UsualCap = 256

// CappedPrograms builds both programs as they are released, since no cap would admit
// the race detector's own memory, and returns the function that puts a world under a cap.
func CappedPrograms(t testing.TB) func(w *World, mebibytes int) {
	dir := t.TempDir()
	// A shell writes the scripts, since a fork of this process could hold them open, and so keep them from running.
	build := exec.Command("sh", "-ec", `go build -trimpath -ldflags=-w -o "$DIR" github.com/radian-lsp/radian-lsp/cmd/...
		for program in "$DIR"/*; do
			printf '%s\n' '#!/bin/sh' 'ulimit -d $CAP_KIB && exec "${0%.sh}" "$@"' >"$program.sh"
			chmod +x "$program.sh"
		done`)
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "DIR="+dir)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	return func(w *World, mebibytes int) {
		w.Program, w.RoomProgram = filepath.Join(dir, "radian-lsp.sh"), filepath.Join(dir, "radian-room.sh")
		// A search has a buffer for each core, and the cap must not depend on the machine.
		w.Env = append(w.Env, fmt.Sprint("CAP_KIB=", mebibytes<<10), "GOMAXPROCS=2")
	}
}
