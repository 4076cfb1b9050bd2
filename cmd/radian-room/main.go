// Radian-room puts the agent in a shared chat, in the browser and in Lark or Feishu.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/radian-lsp/radian-lsp/internal/cli"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/sandbox"
)

// version is stamped by the build.
var version = "dev"

// A subcommand declares its flags, and returns what runs once they are parsed.
type subcommand struct {
	name, syntax, summary string
	// most is how many words it takes beside its flags.
	most    int
	declare func(*pflag.FlagSet) func(context.Context) error
}

var subcommands = []subcommand{
	{"host", "", "Open this folder's room, with one agent in it", 0, declareHost},
	{"join", "LINK --name NAME", "Add an agent in this folder to a room", 1, declareJoin},
	{"budget", "[ID [TOKENS|none]] [--reset]", "Show, cap or reset an agent's lifetime meter", 2, declareBudget},
}

func main() {
	sandbox.Main()
	ctx := cli.Interruptible()
	err := run(ctx, os.Args[1:])
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = nil // a signal is how a room ends
	}
	os.Exit(cli.Status("radian-room", err))
}

func run(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return usageError("say host, join or budget")
	}
	for _, sub := range subcommands {
		if sub.name == args[0] {
			return sub.run(ctx, args[1:])
		}
	}
	switch args[0] {
	case "--version":
		fmt.Println("radian-room", version)
	case "-h", "--help", "help":
		fmt.Print("radian-room puts the agent in a shared chat.\n\nUsage:\n")
		for _, sub := range subcommands {
			fmt.Printf("  radian-room %-36s %s\n", sub.name+" "+sub.syntax, sub.summary)
		}
		fmt.Print("\nEach has its own --help.\n")
	default:
		return usageError("unknown subcommand %q", args[0])
	}
	return nil
}

func (sub subcommand) run(ctx context.Context, args []string) error {
	set := pflag.NewFlagSet(sub.name, pflag.ContinueOnError)
	set.SortFlags = false
	set.SetOutput(io.Discard)
	run := sub.declare(set)
	switch err := set.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		fmt.Printf("%s.\n\nUsage: radian-room %s [flags] %s\n\nFlags:\n%s", sub.summary, sub.name, sub.syntax, set.FlagUsages())
		return nil
	case err != nil:
		return usageError("%v", err)
	case set.NArg() > sub.most:
		return usageError("unexpected %q", set.Arg(sub.most))
	}
	return run(ctx)
}

func usageError(format string, args ...any) error {
	return event.Errorf(event.CodeUsage, format+"; see radian-room --help", args...)
}

// tell speaks to whoever started the process.
func tell(text string) { fmt.Fprintln(os.Stderr, event.Inert(text)) }
