package model

import (
	"slices"
	"strings"
)

// Levels lists every thinking level, lowest first.
var Levels = []string{off, "minimal", "low", "medium", "high", "xhigh", "max"}

const off = "off"

// commonLevels are offered where we know no better.
var commonLevels = []string{off, "low", "medium", "high"}

// claudeLevels are those that every Claude takes from 4.6 on.
var claudeLevels = []string{"low", "medium", "high", "max"}

// Clamp returns the offered level that is nearest to the one asked for: the
// lower of two, but never "off" unless that was asked or is all there is. A
// word that names no level counts as "medium".
func (i Info) Clamp(level string) string {
	rank := slices.Index(Levels, strings.ToLower(level))
	if rank < 0 {
		rank = slices.Index(Levels, "medium")
	}
	nearest, least := off, len(Levels)
	for _, offered := range i.Levels {
		distance := slices.Index(Levels, offered) - rank
		if distance = max(distance, -distance); distance < least && (offered != off || rank == 0) {
			nearest, least = offered, distance
		}
	}
	return nearest
}

// reasons is false only for a model that is known not to.
func (c *client) reasons() bool { return !slices.Equal(c.info.Levels, []string{off}) }

// level is the level to send, or "" for none.
func (c *client) level(r *Request) string {
	level := c.info.Clamp(r.Thinking)
	if r.Thinking == "" || !c.reasons() || c.refused(level) {
		return ""
	}
	return level
}

// effort is OpenAI's word for a level.
func effort(level string) string { return strings.Replace(level, off, "none", 1) }

// budgets give the levels in tokens, for models that take no level.
var budgets = map[string]int{"minimal": 1024, "low": 2048, "medium": 8192, "high": 24576, "xhigh": 24576, "max": 24576}
