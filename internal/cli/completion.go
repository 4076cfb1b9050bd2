package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/radian-lsp/radian-lsp/internal/command"
	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
)

// completeVerb is what the scripts call, with the words up to the cursor. So
// they never go stale, and complete ids as an editor does.
const completeVerb = "__complete"

var completionScripts = map[string]string{
	"bash": `_radian_lsp() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do COMPREPLY+=("$(printf %q "$word")"); done < <(radian-lsp __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _radian_lsp radian-lsp
`,
	"zsh": `_radian_lsp() {
  local -a found=(${(f)"$(radian-lsp __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _radian_lsp radian-lsp
`,
	"fish": `complete -c radian-lsp -f -a '(radian-lsp __complete (commandline -opc)[2..] "$(commandline -ct)" 2>/dev/null)'
complete -c radian-lsp -l workspace -x -a '(__fish_complete_directories)'
`,
}

func printCompletionScript(args []string) error {
	script, known := completionScripts[strings.Join(args, " ")]
	if !known {
		return usageError("completion takes one of bash, zsh and fish")
	}
	fmt.Print(script)
	return nil
}

// complete prints the words that could take the place of the last.
func complete(ctx context.Context, set *pflag.FlagSet, args []string) error {
	if len(args) == 0 {
		return nil
	}
	typed := args[len(args)-1]
	dir, before := cutWorkspace(args[:len(args)-1])
	var offers []string
	switch entry := findSubcommand(before); {
	case slices.Equal(before, []string{"completion"}):
		offers = []string{"bash", "fish", "zsh"}
	case slices.Contains(before, "--workspace"): // the shell offers paths
	case entry != nil:
		offers = tableOffers(ctx, dir, entry, before[1:], typed)
	case len(before) > 0 && before[len(before)-1] == "--resume":
		offers = tableOffers(ctx, dir, command.Find("resume"), nil, typed)
	case len(before) > 0 && before[len(before)-1] == "--access":
		offers = []string{"workspace", "full"}
	case strings.HasPrefix(typed, "-"):
		set.VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden {
				offers = append(offers, "--"+flag.Name)
			}
		})
	case len(before) == 0:
		for _, sub := range subcommands() {
			offers = append(offers, sub.Label)
		}
	}
	for _, offer := range offers {
		if strings.HasPrefix(offer, typed) {
			fmt.Println(event.Inert(offer))
		}
	}
	return nil
}

func tableOffers(ctx context.Context, dir string, entry *command.Command, words []string, typed string) (offers []string) {
	client, folder, err := connect(workspace.Options{}, dir)
	if err != nil {
		return nil
	}
	for _, candidate := range client.CompleteAlone(ctx, folder, entry, words, typed) {
		offers = append(offers, candidate.Insert)
	}
	return offers
}

// subcommands lists the table's, and then the command line's own.
func subcommands() (all []event.Candidate) {
	for _, entry := range command.Table() {
		if entry.Subcommand {
			all = append(all, event.Candidate{Label: entry.Name, Detail: entry.Summary})
		}
	}
	return append(all,
		event.Candidate{Label: "acp", Detail: "Serve the Agent Client Protocol"},
		event.Candidate{Label: "completion", Detail: "Print the completion script for bash, zsh or fish"})
}
