package scheduler

import (
	"context"
	"time"
)

// clock lets tests suspend the machine and set the time back, which testing/synctest cannot do.
type clock interface {
	now() time.Time
	// sleep returns early when ctx ends.
	sleep(ctx context.Context, d time.Duration)
}

func orSystemClock(c clock) clock {
	if c == nil {
		return systemClock{}
	}
	return c
}

type systemClock struct{}

// now drops the monotonic reading, which stands still while the machine sleeps.
func (systemClock) now() time.Time { return time.Now().Round(0) }

func (systemClock) sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
