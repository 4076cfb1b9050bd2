package model

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// limits reads the rate windows from x-ratelimit-FIELD-WINDOW and
// anthropic-ratelimit-WINDOW-FIELD headers.
func limits(provider string, header http.Header, now time.Time) (windows []Limit) {
	for name := range header {
		if !strings.Contains(name, "-Ratelimit-") || !strings.Contains(name, "-Remaining") {
			continue
		}
		field := func(field string) string { return header.Get(strings.Replace(name, "Remaining", field, 1)) }
		remaining, err := strconv.Atoi(field("Remaining"))
		if err != nil {
			continue
		}
		limit, _ := strconv.Atoi(field("Limit")) // Not every server says.
		_, window, _ := strings.Cut(strings.Replace(name, "-Remaining", "", 1), "-Ratelimit")
		window = strings.TrimSpace(strings.ToLower(strings.ReplaceAll(window, "-", " ")))
		if window == "" {
			window = "requests"
		}
		windows = append(windows, Limit{Provider: provider, Name: window, Limit: limit, Remaining: remaining, Reset: resetTime(field("Reset"), now)})
	}
	slices.SortFunc(windows, func(a, b Limit) int { return strings.Compare(a.Name, b.Name) })
	return windows
}

// resetTime takes a duration or a date, and is zero for anything else.
func resetTime(text string, now time.Time) time.Time {
	if wait, err := time.ParseDuration(text); err == nil {
		return now.Add(wait)
	}
	date, _ := time.Parse(time.RFC3339, text)
	return date
}
