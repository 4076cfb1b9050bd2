package room

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"
)

// A Setback is a failure that may pass.
type Setback struct {
	Cause error
	// Wait, if set, is how long the other side asked for.
	Wait time.Duration
}

func (s *Setback) Error() string { return s.Cause.Error() }

// Persist repeats try for as long as it returns a [Setback], and tells of the
// first in each run of them. Its pauses grow from 0.1 to 10 seconds.
func Persist(ctx context.Context, tell func(error), try func() error) error {
	const least, most = 100 * time.Millisecond, 10 * time.Second
	for pause := least; ; pause = min(2*pause, most) {
		began := time.Now()
		err := try()
		setback, passing := errors.AsType[*Setback](err)
		switch {
		case err != nil && ctx.Err() != nil:
			return ctx.Err()
		case !passing:
			return err
		case time.Since(began) > most:
			pause = least
		}
		if pause == least {
			tell(err)
		}
		select {
		case <-time.After(max(setback.Wait, pause/2+rand.N(pause/2))):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
