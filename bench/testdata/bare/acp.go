package acp

import "github.com/radian-lsp/radian-lsp/internal/cli"

var Serve cli.Serve
