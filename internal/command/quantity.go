package command

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/radian-lsp/radian-lsp/session"
)

func parseDuration(word string) (session.Seconds, bool) {
	duration, err := time.ParseDuration(word)
	if err != nil || duration <= 0 {
		return 0, false
	}
	return session.Seconds(duration.Seconds()), true
}

func parseCount(word string) (int, bool) {
	n, err := strconv.Atoi(word)
	return n, err == nil && n > 0
}

// spokenUnits are those that people put after a number, though no flag takes them.
const spokenUnits = "sec second min minute hr hour d day w week turn time k token"

// isQuantity reports whether text is a bare number or duration, well formed or
// not. Taken for a task, it would spend a whole budget of turns on nothing.
func isQuantity(text string) bool {
	if _, err := time.ParseDuration(text); err == nil {
		return true
	}
	unit := strings.TrimLeft(text, "+-0123456789.,")
	if !strings.ContainsAny(strings.TrimSuffix(text, unit), "0123456789") {
		return false
	}
	unit = strings.ToLower(strings.TrimSpace(unit))
	return unit == "" || slices.Contains(strings.Fields(spokenUnits), strings.TrimSuffix(unit, "s"))
}
