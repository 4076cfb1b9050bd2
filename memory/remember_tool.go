package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/secret"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

type rememberInput struct {
	Text  string `json:"text"`
	Kind  string `json:"kind,omitzero"`
	Key   string `json:"key,omitzero"`
	Scope Scope  `json:"scope,omitzero"`
}

// optional names the optional arguments that were given.
func (in rememberInput) optional() string {
	var names []string
	for _, argument := range [][2]string{{"kind", in.Kind}, {"key", in.Key}, {"scope", string(in.Scope)}} {
		if argument[1] != "" {
			names = append(names, argument[0])
		}
	}
	return strings.Join(names, "+")
}

// RememberTool is remember. It writes to the scopes given, by default to the
// first. Neither its title, its result nor its errors repeat the text or the
// key, because those are journaled.
func (v *View) RememberTool(scopes []Scope, mask func() secret.Mask) tool.Tool {
	return tool.Tool{
		Name: "remember",
		Description: "Save one short, lasting fact for later sessions: a user preference, decision or lesson " +
			"that the files don't show. No secrets or task progress. Reuse a key to update.",
		Schema: jsontext.Value(`{"type":"object","properties":{"text":{"type":"string"},"kind":` + enum(Kinds()) +
			`,"key":{"type":"string"},"scope":` + enum(scopes) + `},"required":["text"]}`),
		Private: true,
		Prepare: func(_ context.Context, c *tool.Call) (*tool.Action, error) {
			var input rememberInput
			if err := c.Decode(&input); err != nil {
				return nil, err
			}
			draft := Draft{cmp.Or(input.Scope, scopes[0]), v.audience.Agent, input.Kind, input.Key, input.Text, c.Session.ID()}
			if !slices.Contains(scopes, draft.Scope) {
				return nil, fmt.Errorf("not stored: automatic memory is on only for the scopes %v", scopes)
			}
			if text := input.Key + ": " + input.Text; secret.Found(mask().Hide(text)) {
				return nil, errors.New("not stored: this looks like a secret; remember where it is kept instead")
			}
			r, err := draft.record(FromAgent)
			if err != nil {
				return nil, fmt.Errorf("not stored: %w", err)
			}
			return &tool.Action{
				Title:  "remember a " + r.Kind,
				Effect: tool.Effect{Stores: true},
				Run:    func(context.Context) (tool.Result, error) { return v.remember(r, input, c.Session) },
			}, nil
		},
	}
}

func enum[T ~string](words []T) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = `"` + string(word) + `"`
	}
	return `{"type":"string","enum":[` + strings.Join(quoted, ",") + `]}`
}

func (v *View) remember(r Record, input rememberInput, session tool.Session) (tool.Result, error) {
	var answer, notice string
	err := v.write(func(c *change) error {
		s := c.sight()
		if twin := s.twin(&r); twin != nil {
			r, answer = twin.Record, fmt.Sprintf("Not stored again: %s (%s) says the same.", twin.ID, twin.Status)
			return nil
		}
		old, err := s.replaceable(&r)
		if err != nil {
			return err
		}
		if old == nil {
			c.create(&r)
			answer = "Stored as " + r.ID + "."
			notice = fmt.Sprintf("Remembered a %s as %s (%s). Undo: /memory forget %[2]s", r.Kind, r.ID, r.Scope)
			return nil
		}
		next := old.Record
		next.Kind, next.Content = cmp.Or(strings.ToLower(input.Kind), old.Kind), r.Content
		c.advance(&next, old)
		r, answer = next, "Updated "+old.ID+"."
		notice = fmt.Sprintf("Updated memory %s (%s). Undo: /memory forget %[1]s, or /memory show %[1]s for the earlier text", r.ID, r.Scope)
		return nil
	})
	if err != nil {
		return tool.Result{}, err
	}
	if notice != "" {
		session.Notice(notice)
	}
	result := tool.Result{Text: answer}
	if r.Status == Active {
		result.InputRef = ref{r.ID, r.Revision, call, input.optional()}.issue()
	}
	return result, nil
}

// twin is a record that already says the same, wherever the new one would
// apply. An archived one counts, or the model would undo the archiving.
func (s sight) twin(r *Record) *entry {
	shelves := s.shelves("")
	if r.Scope == Global {
		shelves = s.shelves(Global)
	}
	for _, shelf := range shelves {
		for e := range shelf.labelled(r.textLabel()) {
			if s.tells(e) || e.Status == Archived && e.Agent == r.Agent {
				return e
			}
		}
	}
	return nil
}

// replaceable is the model's own earlier record under the key, or nil. A key
// that a person has used, here or in a record that this would hide, is refused.
func (s sight) replaceable(r *Record) (*entry, error) {
	own := s.shelves(r.Scope)[0].holder(r.slot())
	for _, holder := range []*entry{own, s.shelves(r.Scope)[0].holder(slot{key: r.Key}), s.global.holder(slot{key: r.Key})} {
		if holder != nil && !holder.automatic {
			return nil, fmt.Errorf("not stored: that key belongs to the user's own record %s; if it is wrong, tell the user", holder.ID)
		}
	}
	return own, nil
}
