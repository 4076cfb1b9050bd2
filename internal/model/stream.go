package model

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/tmaxmax/go-sse"
)

const (
	// Comments and pings show that the connection lives, but not that the model
	// does, so they stretch the idle limit by this factor and no further.
	keepaliveFactor = 3
	// usageGrace is how long the usage may trail a whole answer.
	usageGrace = 5 * time.Second
	// drainGrace is how long the end of a body is worth waiting for, to keep the connection.
	drainGrace = 100 * time.Millisecond
)

// A watchdog cancels a request that has stalled.
type watchdog struct {
	limit          time.Duration
	silence, stuck *time.Timer // since the last byte, and since the last real event
	cancel         context.CancelCauseFunc
	body           io.Reader
}

func watch(ctx context.Context, limit time.Duration) (context.Context, *watchdog) {
	ctx, cancel := context.WithCancelCause(ctx)
	after := func(wait time.Duration) *time.Timer {
		return time.AfterFunc(wait, func() {
			cancel(&failure{cause: stalled, transient: true, message: fmt.Sprintf("nothing came for %v", wait)})
		})
	}
	return ctx, &watchdog{limit: limit, silence: after(limit), stuck: after(limit * keepaliveFactor), cancel: cancel}
}

func (w *watchdog) Read(p []byte) (int, error) {
	w.silence.Reset(w.limit)
	return w.body.Read(p)
}

func (w *watchdog) stop() {
	w.silence.Stop()
	w.stuck.Stop()
	w.cancel(nil)
}

// readStream decodes a response into a. It returns nil only for a whole answer.
func readStream(response *http.Response, w *watchdog, a *answer, d decoder) error {
	if response.StatusCode != http.StatusOK {
		return rejection(response, response.Body)
	}
	w.body = response.Body
	body := bufio.NewReaderSize(w, 16<<10)
	if start, _ := body.Peek(1); string(start) == "{" || string(start) == "<" {
		return rejection(response, body)
	}
	cut := &failure{cause: interrupted, transient: true, message: "the connection closed"}
	var data []byte
	for e, err := range sse.Read(body, &sse.ReadConfig{MaxEventSize: maxAnswer}) {
		if errors.Is(err, bufio.ErrTooLong) || a.tooLarge(len(e.Data)) {
			return &failure{message: fmt.Sprintf("the answer is larger than the limit of %d MiB", maxAnswer>>20)}
		} else if err != nil {
			cut.message = err.Error()
			break
		}
		if e.Data == "" || e.Type == "ping" || e.Type == "keepalive" {
			continue
		}
		data = append(data[:0], e.Data...)
		if err := d.decode(e.Type, data); err != nil {
			return inStream(err)
		}
		if a.over {
			w.stuck.Reset(drainGrace)
			_, _ = io.Copy(io.Discard, body) // A failure here costs only the connection.
			break
		}
		if a.whole {
			w.stuck.Reset(usageGrace)
		} else {
			w.stuck.Reset(w.limit * keepaliveFactor)
		}
	}
	if !a.whole {
		return cut
	}
	return nil
}

// inStream passes on what a provider reported. Anything else is an event that
// did not parse, and skipping it could lose a piece of the answer.
func inStream(err error) error {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	return &failure{cause: interrupted, transient: true, message: "an event is unreadable: " + err.Error()}
}

// otherEvent is for protocols that name their events. It skips one of a new
// kind, whatever its form, but not an error, nor one too broken to have a kind.
func otherEvent(kind string, data []byte, unparsed error) error {
	switch {
	case kind == "error" || kind == "" && holds(string(data), `"error"`):
		return reported(data)
	case kind == "":
		return unparsed
	}
	return nil
}
