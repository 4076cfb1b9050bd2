package memory

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
)

func labelsOf(shelf string) string           { return "l/" + shelf + "/" }
func labelPrefix(shelf, label string) string { return labelsOf(shelf) + label + "/" }

const (
	archivedLabel = "x"
	agentsLabel   = "a" // an active record of any subagent
	slotLabels    = "k" // how they start
)

// labels lists the ways in which a record can be looked up.
func (r *Record) labels() []string {
	if !r.kept() {
		return nil
	} else if r.Status == Archived {
		return []string{r.textLabel(), archivedLabel}
	}
	labels := []string{r.textLabel(), tierLabel(r.tier(), r.Agent)}
	if r.Agent != "" {
		labels = append(labels, agentsLabel)
	}
	if r.Key != "" {
		labels = append(labels, r.slot().label())
	}
	return labels
}

// The tiers of active records, by their claim on the model's attention.
const preferred, verified, unverified, tiers = 0, 1, 2, 3

func (r *Record) tier() int {
	switch {
	case r.Kind == preference:
		return preferred
	case r.Verified:
		return verified
	}
	return unverified
}

func tierLabel(tier int, agent string) string { return "t" + strconv.Itoa(tier) + ownerTag(agent) }

// tierLabels lists, in order of their claim, the labels of what an agent may be told.
func tierLabels(agent string) (labels []string) {
	for tier := range tiers {
		if agent != "" {
			labels = append(labels, tierLabel(tier, agent))
		}
		labels = append(labels, tierLabel(tier, ""))
	}
	return labels
}

// ownerTag keeps a subagent's records apart in an index, so that no other agent has to pass over them.
func ownerTag(agent string) string {
	if agent == "" {
		return ""
	}
	return ":" + digest(agent)
}

func (s slot) label() string { return slotLabels + digest(s.agent+"\x00"+s.key) }

// textLabel is the same for records that differ only in case, spacing and a full stop.
func (r *Record) textLabel() string {
	return "=" + digest(strings.TrimRight(strings.Join(strings.Fields(fold(r.Content)), " "), ".!。"))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:10])
}
