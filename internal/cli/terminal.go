package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/radian-lsp/radian-lsp/internal/event"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// forStdout leaves text as it is for a program, and makes it inert for a person.
func forStdout(text string) string {
	if isTerminal(os.Stdout) {
		return event.Inert(text)
	}
	return text
}

func printText(text string) {
	if text != "" {
		fmt.Println(forStdout(strings.TrimSuffix(text, "\n")))
	}
}

var typedLines = sync.OnceValue(func() *bufio.Reader { return bufio.NewReader(os.Stdin) })

// askTerminal asks the person at the terminal. With none, only a secret can be
// had, from a pipe: `radian-lsp login openai < key`.
func askTerminal(ctx context.Context, ask event.Ask) (*event.Answer, error) {
	attended := isTerminal(os.Stdin)
	if !attended && ask.Kind != event.Secret {
		return nil, event.ErrNobody
	}
	if attended {
		fmt.Fprint(os.Stderr, event.Inert(prompt(ask)))
		// A read that is abandoned would leave the terminal without its echo.
		if state, err := term.GetState(int(os.Stdin.Fd())); err == nil {
			defer func() { _ = term.Restore(int(os.Stdin.Fd()), state) }()
		}
	}
	typed := make(chan string, 1)
	go func() { typed <- readLine(attended && ask.Kind == event.Secret) }()
	select {
	case line := <-typed:
		if line == "" && !attended {
			return nil, event.ErrNobody
		}
		return ask.Typed(line), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func prompt(ask event.Ask) string {
	if ask.Kind == event.Confirm {
		return ask.Prompt + " [y/N] "
	}
	return strings.Join(append([]string{ask.Prompt}, ask.Numbered()...), "\n") + "\n> "
}

// readLine returns an empty line at the end of input, which declines.
func readLine(hidden bool) string {
	if hidden {
		defer fmt.Fprintln(os.Stderr)
		line, _ := term.ReadPassword(int(os.Stdin.Fd()))
		return string(line)
	}
	line, _ := typedLines().ReadString('\n')
	return line
}
