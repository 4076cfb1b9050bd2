package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/model"
	"github.com/radian-lsp/radian-lsp/internal/store"
)

// A Budget is an agent's lifetime meter and its cap. The agent and the budget
// command each write their own fields, so either may run while the other does.
type Budget struct {
	Name   string `json:"name"`
	Folder string `json:"folder"`
	// Total only ever grows. Forgiven is what it was at the last reset.
	Total    model.Usage `json:"total"`
	Forgiven model.Usage `json:"forgiven"`
	// Cap counts tokens, and is 0 for none.
	Cap int `json:"cap"`
}

// Spent is the meter.
func (b Budget) Spent() model.Usage {
	f := b.Forgiven
	return b.Total.Plus(model.Usage{Input: -f.Input, Cached: -f.Cached, Output: -f.Output, Cost: -f.Cost})
}

// Tokens is what the cap counts.
func (b Budget) Tokens() int { return tokens(b.Spent()) }

func tokens(u model.Usage) int { return u.Input + u.Output }

func agentsDir(home string) string { return filepath.Join(home, "rooms", "agents") }

// BudgetFile is where the agent with this id has its budget.
func BudgetFile(home, id string) store.File[Budget] {
	return store.File[Budget]{Path: filepath.Join(agentsDir(home), id, "budget.json"), Version: 1}
}

// IDs lists the agents that have run under this RADIAN_HOME.
func IDs(home string) (ids []string) {
	entries, _ := os.ReadDir(agentsDir(home))
	for _, entry := range entries {
		if _, err := os.Stat(BudgetFile(home, entry.Name()).Path); err == nil {
			ids = append(ids, entry.Name())
		}
	}
	return ids
}

// Find returns the id of the agent with this id, or of the only one with this name.
func Find(home, wanted string) (string, error) {
	var named []string
	var broken error
	for _, id := range IDs(home) {
		if id == wanted {
			return id, nil
		}
		budget, err := BudgetFile(home, id).Read()
		if broken = cmp.Or(broken, err); strings.EqualFold(budget.Name, wanted) {
			named = append(named, id)
		}
	}
	switch len(named) {
	case 0:
		return "", cmp.Or(broken, event.Errorf(event.CodeNotFound, "there is no agent %q; radian-room budget lists them", wanted))
	case 1:
		return named[0], nil
	}
	return "", event.Errorf(event.CodeConflict, "%d agents are named %s; give one of the ids %s", len(named), wanted, strings.Join(named, ", "))
}
