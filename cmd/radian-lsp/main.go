// Radian-lsp is a coding agent that is a language server.
package main

import (
	"os"

	"github.com/radian-lsp/radian-lsp/internal/acp"
	"github.com/radian-lsp/radian-lsp/internal/cli"
	"github.com/radian-lsp/radian-lsp/internal/sandbox"
	"github.com/radian-lsp/radian-lsp/server"
)

// version is stamped by the build.
var version = "dev"

func main() {
	sandbox.Main()
	program := cli.Program{Version: version, LSP: server.Serve, ACP: acp.Serve}
	os.Exit(program.Run(cli.Interruptible(), os.Args[1:]))
}
