// Demo has the radian-lsp named by its argument fix a failing test in a sample
// project. Only the model is scripted; the tools and the test runs are real.
package main

import (
	_ "embed"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/radian-lsp/radian-lsp/internal/scripted"
)

//go:embed sample.txtar
var sample []byte

const prompt = "Fix the failing test."

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: demo PATH-TO-RADIAN-LSP")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(binary string) error {
	root, err := os.MkdirTemp("", "radian-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	project, archive := filepath.Join(root, "stats"), txtar.Parse(sample)
	last := len(archive.Files) - 1
	replies, err := scripted.Parse(archive.Files[last].Data)
	archive.Files = archive.Files[:last]
	if err := errors.Join(err, txtar.Write(archive, project)); err != nil {
		return err
	}
	model := scripted.Start(replies...)
	defer model.Close()

	fmt.Printf("The model in this demo is SCRIPTED: its replies are fixed. The agent, its tools and the tests are real.\n\n$ radian-lsp --auto -p %q\n", prompt)
	agent := exec.Command(binary, "--workspace", project, "--trust", "--auto", "--model", "local/scripted", "-p", prompt)
	// Nothing of the user's own keys or settings reaches the demo.
	agent.Env = []string{"RADIAN_HOME=" + filepath.Join(root, "state"), "RADIAN_BASE_URL=" + model.URL}
	for _, name := range []string{"PATH", "HOME", "GOCACHE", "USERPROFILE", "LOCALAPPDATA", "SYSTEMROOT"} {
		agent.Env = append(agent.Env, name+"="+os.Getenv(name))
	}
	agent.Stdout, agent.Stderr = os.Stdout, os.Stderr
	if err := agent.Run(); err != nil {
		return err
	}

	fmt.Println("\n$ go test ./...")
	check := exec.Command("go", "test", "./...")
	check.Dir, check.Stdout, check.Stderr = project, os.Stdout, os.Stderr
	return check.Run()
}
