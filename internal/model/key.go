package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/settings"
)

// A key is a provider's secret: a fixed value, or what a command prints.
type key struct {
	value   string
	command *keyCommand
	// advice says what to do if the provider refuses it.
	advice string
}

func (k *key) get() string {
	if k.command != nil {
		return k.command.newest()
	}
	return k.value
}

// refresh reports whether there is now another key to try.
func (k *key) refresh(ctx context.Context) bool {
	old := k.get()
	return k.command != nil && k.command.run(ctx) == nil && k.get() != old
}

// key finds the endpoint's key. A login, and a well-known variable, count only
// at the address that they are for.
func (r *Registry) key(ctx context.Context, e *endpoint, login credential) (key, error) {
	logIn := "run `radian-lsp login " + e.name + "`"
	variable := cmp.Or(e.APIKeyEnv, e.builtin.keyVariable)
	fromVariable := trimKey(os.Getenv(variable))
	stored := login.Key != "" && sameOrigin(login.BaseURL, e.BaseURL)
	switch {
	case e.APIKeyCommand != "":
		command := r.keyCommand(e.APIKeyCommand)
		if command.newest() == "" {
			if err := command.run(ctx); err != nil {
				return key{}, event.Errorf(event.CodeSettings, "%s failed: %v", e.setting("apiKeyCommand"), err)
			}
		}
		return key{command: command, advice: "Check " + e.setting("apiKeyCommand") + "."}, nil
	case fromVariable != "" && (e.APIKeyEnv != "" || e.ownAddress && !stored):
		if !wellFormed(fromVariable) {
			return key{}, event.Errorf(event.CodeSettings, "%s holds a line break or another character that no key has", variable)
		}
		return key{value: fromVariable, advice: e.variableAdvice(variable, logIn)}, nil
	case stored:
		return key{value: login.Key, advice: "To store another, " + logIn + "."}, nil
	case e.APIKeyEnv != "" || e.ownAddress && e.builtin.hosted() && e.builtin.movedURL() == "" && len(e.Headers) == 0:
		return key{}, event.Errorf(event.CodeNoModel, "%s needs a key: set %s, or %s", e.name, variable, logIn)
	}
	return key{advice: fmt.Sprintf("None was sent: set %s, or %s.", e.setting("apiKeyEnv"), logIn)}, nil
}

func (e *endpoint) variableAdvice(variable, logIn string) string {
	switch {
	case e.APIKeyEnv != "":
		return "Check " + variable + "."
	case e.name == "dashscope":
		return "Check " + variable + ". For a key from mainland China, run `/model dashscope-cn`."
	}
	return "Check " + variable + ", or " + logIn + "."
}

// trimKey drops what comes along with a key that was kept in a file.
func trimKey(text string) string { return strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")) }

// wellFormed reports whether a key can go into a header.
func wellFormed(key string) bool {
	return !strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' })
}

// A keyCommand remembers every key that it has printed, so that all stay masked.
type keyCommand struct {
	line, dir string
	mu        sync.Mutex
	printed   []string
}

func (r *Registry) keyCommand(line string) *keyCommand {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.commands[line] == nil {
		r.commands[line] = &keyCommand{line: line, dir: r.home}
	}
	return r.commands[line]
}

func (c *keyCommand) all() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.printed
}

func (c *keyCommand) newest() string {
	if printed := c.all(); len(printed) > 0 {
		return printed[len(printed)-1]
	}
	return ""
}

// maxPrinted is far above a key and the notes that a password manager keeps with it.
const maxPrinted = 64 << 10

// A printout keeps the first maxPrinted bytes of a command's output, and calls overflow for any more.
type printout struct {
	text     []byte
	overflow func()
}

func (p *printout) Write(data []byte) (int, error) {
	kept := min(len(data), maxPrinted-len(p.text))
	if p.text = append(p.text, data[:kept]...); kept < len(data) {
		p.overflow()
	}
	return len(data), nil
}

// run starts the command outside any workspace, whose files may be a stranger's.
func (c *keyCommand) run(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, errors.New("it did not end within a minute"))
	defer cancel()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	shell := []string{"/bin/sh", "-c"}
	if runtime.GOOS == "windows" {
		shell = []string{"powershell", "-NoProfile", "-Command"}
	}
	command := exec.CommandContext(ctx, shell[0], append(shell[1:], c.line)...)
	output := printout{overflow: func() { stop(fmt.Errorf("it printed more than %d KiB; have it print the key alone", maxPrinted>>10)) }}
	complaints := printout{overflow: func() {}}
	command.Dir, command.Stdout, command.Stderr, command.WaitDelay = c.dir, &output, &complaints, time.Second
	if err := command.Run(); err != nil || ctx.Err() != nil {
		return fmt.Errorf("%w %s", cmp.Or(context.Cause(ctx), err), plain(string(complaints.text)))
	}
	// Password managers print notes below the password.
	key, _, _ := strings.Cut(trimKey(string(output.text)), "\n")
	if key = trimKey(key); key == "" || !wellFormed(key) {
		return fmt.Errorf("`%s` printed no key", c.line)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.printed = append(slices.Clip(c.printed), key)
	return nil
}

// Keys returns every key that we hold, for masking. Those from apiKeyCommand
// are among them once their provider has been opened.
func (r *Registry) Keys(s settings.Models) (keys []string) {
	for _, variable := range r.KeyVariables(s) {
		keys = append(keys, trimKey(os.Getenv(variable)))
	}
	logins, _ := r.logins.Read() // No key is sent from a file that cannot be read.
	for _, login := range logins {
		keys = append(keys, login.Key)
	}
	for _, provider := range s.Providers {
		keys = append(keys, secretHeaders(provider.Headers)...)
	}
	r.mu.Lock()
	commands := slices.Collect(maps.Values(r.commands))
	r.mu.Unlock()
	for _, command := range commands {
		keys = append(keys, command.all()...)
	}
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return key == "" })
}

// KeyVariables names the environment variables that hold a provider's key.
func (r *Registry) KeyVariables(s settings.Models) (variables []string) {
	add := func(variable string) {
		if variable != "" && os.Getenv(variable) != "" {
			variables = append(variables, variable)
		}
	}
	for _, b := range builtins {
		add(b.keyVariable)
	}
	for _, provider := range s.Providers {
		add(provider.APIKeyEnv)
	}
	slices.Sort(variables)
	return slices.Compact(variables)
}

// secretHeaders returns the values that, going by their names, are keys.
func secretHeaders(headers map[string]string) (values []string) {
	for name, value := range headers {
		words := strings.Fields(value) // A scheme such as Bearer may come first.
		if len(words) > 0 && holds(strings.ToLower(name), "key", "token", "auth", "secret", "cookie") {
			values = append(values, words[len(words)-1])
		}
	}
	return values
}
