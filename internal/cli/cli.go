// Package cli is the command-line front end: flags, `-p`, and the subcommands
// that the command table declares. It only translates and prints.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/pflag"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
)

// A Serve is a front end that takes over standard input and output.
type Serve func(ctx context.Context, in io.Reader, out io.Writer, options workspace.Options) error

// A Program is the binary: its version, and the protocols that it serves.
type Program struct {
	Version  string
	LSP, ACP Serve
}

// Version is the one that the build stamped, or else the one that `go install` recorded.
func Version(stamped string) string {
	if stamped == "dev" {
		if build, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(build.Main.Version, "v") {
			return build.Main.Version
		}
	}
	return stamped
}

// flags is a parsed command line.
type flags struct {
	workspace.Options
	line, folder, resume          string
	newest, asJSON, help, version bool
}

// AgentFlags declares the flags that say what an agent may do.
func AgentFlags(set *pflag.FlagSet, o *workspace.Options) {
	set.StringVar(&o.Model, "model", "", "use this `provider/model`")
	set.BoolVar(&o.Auto, "auto", false, "approve edits and commands without asking")
	set.BoolVar(&o.Trust, "trust", false, "trust the folder for this run")
	set.BoolVar(&o.Plan, "plan", false, "start in read-only plan mode")
	set.BoolVar(&o.Network, "network", false, "give the network to the commands that ask for it")
	set.Func("access", "the `tier`: workspace, or full for no sandbox", func(tier string) error { return o.Access.UnmarshalText([]byte(tier)) })
	set.Float64Var(&o.MaxCost, "max-cost", 0, "stop the session at this many US `dollars`")
}

func (f *flags) declare() *pflag.FlagSet {
	set := pflag.NewFlagSet("radian-lsp", pflag.ContinueOnError)
	set.SortFlags = false
	set.SetOutput(io.Discard)
	set.StringVarP(&f.line, "print", "p", "", "run a prompt, /command or !shell `line`; - reads standard input")
	set.StringVar(&f.folder, "workspace", ".", "work in this `folder`")
	set.StringVar(&f.resume, "resume", "", "go on with the session that has this `id`")
	set.BoolVar(&f.newest, "continue", false, "go on with the folder's newest session")
	set.BoolVar(&f.asJSON, "json", false, "print one event per line")
	AgentFlags(set, &f.Options)
	set.Bool("stdio", false, "serve LSP, which is the default")
	set.Int("clientProcessId", 0, "")
	_ = set.MarkHidden("clientProcessId") // LSP clients pass it; initialize says the same
	set.BoolVar(&f.version, "version", false, "print the version")
	set.BoolVarP(&f.help, "help", "h", false, "print this")
	return set
}

// Run runs the program and returns its exit status.
func (p Program) Run(ctx context.Context, args []string) int {
	return Status("radian-lsp", p.run(ctx, args))
}

// errReported is a failure that has been shown already.
var errReported = errors.New("reported")

// Status prints an error, and returns the exit status for it.
func Status(program string, err error) int {
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(os.Stderr, program+": "+event.Inert(err.Error()))
	}
	switch event.CodeOf(err) {
	case event.CodeUsage, event.CodeUnknownCommand, event.CodeUnattended:
		return 2
	default:
		return 1
	}
}

func usageError(format string, args ...any) error {
	return event.Errorf(event.CodeUsage, format+"; see radian-lsp --help", args...)
}

func (p Program) run(ctx context.Context, args []string) error {
	f := flags{Options: workspace.Options{Version: Version(p.Version)}}
	set := f.declare()
	switch entry := findSubcommand(args); {
	case entry != nil:
		return runSubcommand(ctx, f.Options, entry, args)
	case len(args) > 0 && args[0] == "completion":
		return printCompletionScript(args[1:])
	case len(args) > 0 && args[0] == completeVerb:
		return complete(ctx, set, args[1:])
	}
	if err := set.Parse(args); err != nil {
		return usageError("%v", err)
	}
	switch words := strings.Join(set.Args(), " "); {
	case f.help || words == "help":
		fmt.Print(usage(set))
		return nil
	case f.version:
		fmt.Println("radian-lsp", f.Version)
		return nil
	case set.Changed("print") && words != "":
		return usageError("unexpected %q; put the whole line in quotes", words)
	case f.resume != "" && f.newest:
		return usageError("--resume and --continue exclude each other")
	case f.MaxCost < 0:
		return usageError("--max-cost cannot be negative")
	case set.Changed("print"):
		return runLine(ctx, f)
	case f.resume != "" || f.newest || f.asJSON || set.Changed("workspace"):
		return usageError("--workspace, --resume, --continue and --json go with -p")
	case words == "acp":
		return p.ACP(ctx, os.Stdin, os.Stdout, f.Options)
	case words != "":
		return usageError("unknown subcommand %q", set.Arg(0))
	}
	if isTerminal(os.Stdin) {
		fmt.Fprintln(os.Stderr, "Serving LSP on standard input. To ask something here, run: radian-lsp -p \"your prompt\"")
	}
	return p.LSP(ctx, os.Stdin, os.Stdout, f.Options)
}

func usage(set *pflag.FlagSet) string {
	var text strings.Builder
	text.WriteString("radian-lsp is a coding agent that is a language server.\n\nUsage:\n")
	line := func(form, summary string) { fmt.Fprintf(&text, "  radian-lsp %-18s %s\n", form, summary) }
	line("[--stdio]", "Serve LSP")
	line("-p LINE [flags]", "Run one line to its end")
	for _, sub := range subcommands() {
		line(sub.Label, sub.Detail)
	}
	return text.String() + "\nFlags:\n" + strings.ReplaceAll(set.FlagUsages(), "[=true|false]", strings.Repeat(" ", len("[=true|false]")))
}
