package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	defaultRetries = 4
	firstBackoff   = 500 * time.Millisecond
	longestBackoff = 30 * time.Second
	// A provider that asks for a longer wait has run out of quota, not of capacity.
	longestWait = 5 * time.Minute
)

// A client is a model at a link. Once it is made, only what it learns from
// the server changes.
type client struct {
	*link
	traits
	info   Info
	quirks quirks
	// reached: a request has got through, so the address is right.
	reached atomic.Bool
	// outdated: a local server has failed, and may come back with another model or window.
	outdated atomic.Bool
	// refusals holds what the server has turned down: a thinking level, or the cause
	// that stands for a field. The catalog may be wrong or silent, and accounts differ.
	refusals sync.Map
}

func (c *client) refused(what any) bool {
	_, found := c.refusals.Load(what)
	return found
}

// traits are what the catalog or the server tells of a model.
type traits struct {
	id        string // the provider's name for it
	listed    bool   // in the catalog
	window    int
	maxOutput int
	levels    []string
	// graded: it takes a level, where others only turn thinking on or off.
	graded bool
	blind  bool
	prices prices
}

func (c *client) Info() Info { return c.info }

func (c *client) Stream(ctx context.Context, request *Request, progress func(Progress)) (Reply, error) {
	retries := *cmp.Or(c.Retries, new(defaultRetries))
	tried := map[cause]bool{}
	var spent Usage
	for try := 1; ; {
		a := &answer{progress: progress}
		err := c.attempt(ctx, request, a)
		reply := c.reply(request, a, err == nil)
		spent = spent.Plus(reply.Usage)
		reply.Size, reply.Usage = reply.Usage.Input, spent
		f, failed := errors.AsType[*failure](err)
		if !failed {
			return reply, err
		}
		var wait time.Duration
		switch {
		case !tried[f.cause] && c.mend(ctx, f, request):
			tried[f.cause] = true
			progress(Progress{Retry: c.summary(f) + "; " + remedies[f.cause]})
		case try <= retries && f.wait <= longestWait && (f.transient || f.cause == unreachable && c.reached.Load()):
			wait = cmp.Or(f.wait, backoff(try))
			progress(Progress{Retry: fmt.Sprintf("%s; retry %d of %d in %v", c.summary(f), try, retries, wait.Round(100*time.Millisecond))})
			try++
		default:
			c.outdated.Store(c.server != noServer)
			return reply, c.explain(f)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return reply, ctx.Err()
		}
	}
}

var remedies = map[cause]string{
	badKey:         "trying a fresh key from apiKeyCommand",
	badImage:       "going on without the images",
	badLevel:       "going on with the model's own level",
	noSummaries:    "going on without it",
	needsResponses: "trying with no thinking level",
	noEncryption:   "going on without it",
	oldLimit:       "sending max_completion_tokens",
	malformedCall:  "asking once more",
}

// mend reports whether it has removed the cause, so that one more try is worth it.
func (c *client) mend(ctx context.Context, f *failure, request *Request) bool {
	switch f.cause {
	case badKey:
		return c.key.refresh(ctx)
	case badImage:
		return c.dropImages(request)
	case badLevel, needsResponses: // Over chat, GPT-5.4 takes tools only with no level.
		c.refusals.Store(c.level(request), true)
		return request.Thinking != ""
	case noSummaries, noEncryption, oldLimit:
		c.refusals.Store(f.cause, true)
		return true
	default:
		return f.cause == malformedCall
	}
}

func backoff(try int) time.Duration {
	wait := min(firstBackoff<<min(try-1, 10), longestBackoff)
	return wait*3/4 + rand.N(wait/2)
}

func (c *client) attempt(ctx context.Context, r *Request, a *answer) error {
	body := c.protocol.request(c, r, c.history(r))
	watched, w := watch(ctx, c.idleLimit())
	defer w.stop()
	response, err := c.send(watched, http.MethodPost, c.BaseURL+"/"+c.protocol.path(c.id), body)
	if err == nil {
		defer response.Body.Close()
		c.reached.Store(true)
		a.limits = limits(c.name, response.Header, time.Now())
		err = readStream(response, w, a, c.protocol.decoder(a))
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case watched.Err() != nil:
		return context.Cause(watched)
	}
	return err
}

func (c *client) reply(r *Request, a *answer, whole bool) Reply {
	if !whole {
		return Reply{Usage: a.tokens.usage(c.prices), Limits: a.limits}
	}
	// llama.cpp calls a response completed even where the limit has cut it.
	if c.Protocol == "responses" && a.stop == Finished && c.info.MaxOutput > 0 && a.tokens.output >= c.info.MaxOutput {
		a.stop = Truncated
	}
	m := a.message(c.info.Name, r.Messages)
	// A replay is stored as it came and cannot be masked, so one that quotes our key is let go.
	for i, part := range m.Parts {
		if replay := string(part.Replay); replay != "" && c.hide(replay) != replay {
			m.Parts[i].Replay = nil
		}
	}
	if a.tokens.input == 0 {
		a.tokens.input = estimate(r.Messages...) + estimate(Say(User, r.System+string(marshal(r.Tools))))
	}
	if a.tokens.output == 0 {
		a.tokens.output = estimate(m)
	}
	return Reply{Message: m, Stop: a.stop, Reason: plain(a.reason), Usage: a.tokens.usage(c.prices), Limits: a.limits}
}
