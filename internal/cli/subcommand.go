package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
)

// findSubcommand returns the entry that the arguments name, if any.
func findSubcommand(args []string) *command.Command {
	if _, words := cutWorkspace(args); len(words) > 0 {
		if entry := command.Find(words[0]); entry != nil && entry.Subcommand {
			return entry
		}
	}
	return nil
}

// cutWorkspace takes out the one flag that every subcommand has.
func cutWorkspace(args []string) (folder string, words []string) {
	folder = "."
	for i := 0; i < len(args); i++ {
		switch value, glued := strings.CutPrefix(args[i], "--workspace="); {
		case args[i] == "--":
			return folder, append(words, args[i:]...)
		case glued:
			folder = value
		case args[i] == "--workspace" && i+1 < len(args):
			i++
			folder = args[i]
		default:
			words = append(words, args[i])
		}
	}
	return folder, words
}

func runSubcommand(ctx context.Context, options workspace.Options, entry *command.Command, args []string) (err error) {
	dir, words := cutWorkspace(args)
	if words = words[1:]; len(words) == 1 && slices.Contains([]string{"-h", "--help"}, words[0]) {
		fmt.Printf("%s.\nusage: radian-lsp %s [--workspace DIR] %s\n", entry.Summary, entry.Name, entry.Syntax)
		return nil
	}
	client, folder, err := connect(options, dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, client.Workspace.Close()) }()
	client.Stdin = os.Stdin
	if client.Dir, err = os.Getwd(); err != nil {
		return err
	}
	result, err := client.RunAlone(ctx, folder, entry, words)
	if err == nil {
		printText(result.Text)
	}
	return err
}

// connect returns a client of a headless workspace of one folder.
func connect(options workspace.Options, dir string) (*command.Client, *workspace.Folder, error) {
	options.Headless = true
	w, err := workspace.New(options)
	if err != nil {
		return nil, nil, err
	}
	folder, err := w.AddFolder(dir)
	return &command.Client{Workspace: w, Ask: askTerminal, HidesInput: true}, folder, err
}
