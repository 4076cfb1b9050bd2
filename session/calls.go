package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/radian-lsp/radian-lsp/internal/event"
	"github.com/radian-lsp/radian-lsp/internal/model"
	"github.com/radian-lsp/radian-lsp/internal/tool"
)

// mostAtOnce bounds the calls that run in parallel.
const mostAtOnce = 8

// runCalls runs neighbouring parallel calls together and the others alone, and
// records their results in the order of the calls.
func (t *turn) runCalls(ctx context.Context, calls []request) {
	parallel := func(c request) bool { named, _ := t.gear.tool(c.Name); return named.Parallel }
	// Each result has a share of the room kept for it, and may also take what is spare.
	share := min(leastResult, t.room/max(len(calls), 1))
	spare := t.room - share*len(calls)
	for len(calls) > 0 && ctx.Err() == nil {
		n := 1
		for n < min(len(calls), mostAtOnce) && parallel(calls[0]) && parallel(calls[n]) {
			n++
		}
		results := make([]chan record, n)
		for i, c := range calls[:n] {
			results[i] = make(chan record, 1)
			run := t.startCall(ctx, c)
			go func() { results[i] <- run() }()
		}
		for _, result := range results {
			r := <-result
			spare += share - fit(r.Entry.Message, share+max(spare, 0))
			t.s.post(func() {
				r.Touched = t.s.untouched(r.Touched)
				t.s.keep(r)
			})
		}
		calls = calls[n:]
	}
}

// leastResult is the weight that is kept for a result, unless its step has too many.
const leastResult = 200

// fit shortens a result to the room that its step has left, and returns its
// weight. No compaction could help a step that fills the window by itself.
func fit(result *model.Message, room int) int {
	const cut = "\n[Cut: one step's results must fit the context window. Ask for less at a time.]"
	text := &result.Parts[0].Text
	if weight := weigh(*text); weight > max(room, weigh(cut)) {
		*text = head(*text, len(*text)*max(room-weigh(cut), 0)/weight) + cut
	}
	return weigh(*text)
}

// startCall shows a call, and returns the function that runs it. That returns
// the record of its result, whatever happens.
func (t *turn) startCall(ctx context.Context, c request) (run func() record) {
	s := t.s
	action, err := t.prepare(ctx, c)
	if err != nil {
		action = &tool.Action{Title: c.Name, Run: func(context.Context) (tool.Result, error) { return tool.Result{}, err }}
	}
	it := event.Item{
		ID: c.item, Kind: event.KindTool, Status: event.Running, Title: s.clean(cmp.Or(action.Title, c.Name)),
		Tool: &event.Tool{Name: c.Name, Input: c.input, Locations: action.Locations, Diff: s.clean(action.Diff)},
	}
	s.post(func() { s.show(it) })
	return func() record { return t.runCall(ctx, c, it, action) }
}

func (t *turn) runCall(ctx context.Context, c request, it event.Item, action *tool.Action) record {
	var result tool.Result
	failure := event.Survive(func() (err error) {
		if action.Effect.Mutates() {
			if err := t.s.sync(); err != nil {
				return err
			}
		}
		result, err = action.Run(ctx)
		return err
	})
	r := t.resultRecord(c.call, it, result, failure, ctx.Err() != nil)
	if failure == nil {
		r.Touched = Directories(slices.Concat(action.Effect.Reads, action.Effect.Writes)...)
	}
	return r
}

func (t *turn) prepare(ctx context.Context, c request) (action *tool.Action, err error) {
	named, known := t.gear.tool(c.Name)
	if !known {
		names := make([]string, len(t.gear.Tools))
		for i, offered := range t.gear.Tools {
			names[i] = offered.Name
		}
		return nil, fmt.Errorf("there is no tool named %q; the tools are %s", c.Name, strings.Join(names, ", "))
	}
	if c.fault != "" {
		return nil, errors.New(c.fault)
	}
	s := t.s
	err = event.Survive(func() (err error) {
		action, err = named.Prepare(ctx, &tool.Call{
			Name: c.Name, Input: c.input, Item: c.item, Turn: t.id, Session: s,
			Output: func(text string) { s.post(func() { s.grow(c.item, s.clean(text)) }) },
		})
		return err
	})
	return action, err
}

func (t *turn) resultRecord(c call, it event.Item, result tool.Result, failure error, cancelled bool) record {
	it.Status, result.Text = conclude(result, failure, cancelled)
	message := c.result(t.s.clean(result.Text), it.Status != event.Done)
	for _, image := range result.Images {
		message.Parts = append(message.Parts, model.Part{Kind: model.ImagePart, Image: &image})
	}
	described := *it.Tool
	described.Input = noInput
	it.Tool = &described
	return record{Entry: &entry{Message: message, Refs: result.Refs, InputRef: result.InputRef}, Items: []item{{Item: it}}}
}

// conclude says how a tool or a typed command ended.
func conclude(result tool.Result, failure error, cancelled bool) (event.Status, string) {
	if strings.TrimSpace(result.Text) == "" && failure == nil {
		result.Text = "(no output)"
	}
	switch {
	case cancelled && (failure != nil || result.Failed):
		return event.Cancelled, strings.TrimSpace(result.Text + "\nCancelled by the user.")
	case failure != nil:
		return event.Failed, strings.TrimSpace(result.Text + "\n" + failure.Error())
	case result.Failed:
		return event.Failed, result.Text
	}
	return event.Done, result.Text
}

// noInput is stored in a tool's item. The fold takes the input from the call.
var noInput = jsontext.Value("{}")

// closeCalls answers every open call, since no request may hold one without its result.
func (s *Session) closeCalls(text string) {
	for _, c := range s.Conversation.openCalls() {
		it := event.Item{ID: c.item, Kind: event.KindTool, Status: event.Cancelled, Title: c.Name, Tool: &event.Tool{Name: c.Name, Input: noInput}}
		s.keep(record{Entry: &entry{Message: c.result(text, true)}, Items: []item{{Item: it}}})
	}
}

// Directories returns each path that is a directory, and the directory of each other.
func Directories(paths ...string) []string {
	dirs := make([]string, len(paths))
	for i, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			path = filepath.Dir(path)
		}
		dirs[i] = path
	}
	return dirs
}
