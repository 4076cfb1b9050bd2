package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/room/agent"
	"github.com/radian-lsp/radian-lsp/internal/workspace"
)

func declareBudget(set *pflag.FlagSet) func(context.Context) error {
	reset := set.Bool("reset", false, "set the meter back to zero, and keep the cap")
	return func(context.Context) error { return budget(set.Args(), *reset) }
}

func budget(words []string, reset bool) error {
	w, err := workspace.New(workspace.Options{})
	switch {
	case err != nil:
		return err
	case len(words) == 0 && reset:
		return usageError("--reset needs an agent's id")
	case len(words) == 0:
		return printBudgets(w.Home, agent.IDs(w.Home)...)
	}
	id, err := agent.Find(w.Home, words[0])
	if err == nil && (reset || len(words) > 1) {
		err = agent.BudgetFile(w.Home, id).Update(func(b *agent.Budget) (err error) {
			if reset {
				b.Forgiven = b.Total
			}
			if len(words) > 1 {
				b.Cap, err = parseCap(words[1])
			}
			return err
		})
	}
	if err != nil {
		return err
	}
	return printBudgets(w.Home, id)
}

func parseCap(word string) (int, error) {
	if word == "none" {
		return 0, nil
	}
	n, err := humanize.ParseBytes(word) // which reads 500,000, 500k and 2m alike
	if err != nil || n < 1 || n > 1e15 {
		return 0, usageError("a cap is a number of tokens, such as 500k or 2m, or none; not %q", word)
	}
	return int(n), nil
}

func printBudgets(home string, ids ...string) (err error) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tNAME\tTOKENS\tCAP\tCOST\tFOLDER")
	for _, id := range ids {
		b, failure := agent.BudgetFile(home, id).Read()
		if err = errors.Join(err, failure); failure != nil {
			continue
		}
		limit := "none"
		if b.Cap > 0 {
			limit = strconv.Itoa(b.Cap)
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t$%.2f\t%s\n", id, event.Inert(b.Name), b.Tokens(), limit, b.Spent().Cost, event.Inert(b.Folder))
	}
	return errors.Join(err, table.Flush())
}
