// Package docs embeds the manual, so that the agent can answer questions about
// the very version that is running.
package docs

import "embed"

// Pages holds the manual's Markdown files.
//
//go:embed *.md
var Pages embed.FS
