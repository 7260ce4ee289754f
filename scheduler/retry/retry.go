// Package retry repeats a network operation that failed, with exponential backoff.
// It is shared by fetches and webhooks, and is not meant for other programs.
package retry

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Policy says how often and how long to try.
type Policy struct {
	Retries    int           // attempts after the first
	Timeout    time.Duration // of each attempt
	FirstPause time.Duration // doubles with each retry
	MaxPause   time.Duration // a server that asks for a longer pause is not tried again
}

// Do calls attempt until it succeeds, the retries are used up, or it fails with a Permanent error or a StatusError
// other than 408, 429 and 5xx. It returns the last error, with the number of attempts if there were several.
// When ctx ends, the error is ctx.Err().
func (p Policy) Do(ctx context.Context, attempt func(context.Context) error) error {
	pauses := &serverBackOff{ExponentialBackOff: backoff.ExponentialBackOff{
		InitialInterval: p.FirstPause,
		Multiplier:      2,
		MaxInterval:     p.MaxPause,
	}}
	attempts := 0
	operation := func() (struct{}, error) {
		attempts++
		pauses.lastErr = p.withTimeout(ctx, attempt)
		return struct{}{}, pauses.lastErr
	}
	_, err := backoff.Retry(ctx, operation,
		backoff.WithBackOff(pauses),
		backoff.WithMaxTries(uint(max(p.Retries, 0))+1),
		backoff.WithMaxElapsedTime(0), // the default of 15 minutes would leave a slow clone no retry
	)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case attempts > 1:
		return fmt.Errorf("%w (%d attempts)", err, attempts)
	}
	return err
}

// Permanent marks an error that another attempt would only repeat. It may be wrapped further, unlike
// backoff.Permanent, whose wrappers the library drops from the message.
func Permanent(err error) error { return permanentError{err} }

type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

// withTimeout reports a timeout in place of whatever error the interruption caused, unless the server had answered.
func (p Policy) withTimeout(ctx context.Context, attempt func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, p.Timeout)
	defer cancel()
	err := attempt(ctx)
	_, answered := errors.AsType[*StatusError](err)
	if err != nil && !answered && ctx.Err() != nil {
		return fmt.Errorf("timed out after %s", p.Timeout)
	}
	return err
}

// serverBackOff makes each pause at least as long as the server asked. backoff.RetryAfter is not used because it
// can shorten a pause, and starts the doubling again.
type serverBackOff struct {
	backoff.ExponentialBackOff
	lastErr error
}

func (b *serverBackOff) NextBackOff() time.Duration {
	pause := b.ExponentialBackOff.NextBackOff()
	if status, ok := errors.AsType[*StatusError](b.lastErr); ok {
		pause = max(pause, status.RetryAfter)
	}
	if !isRetryable(b.lastErr) || pause > b.MaxInterval {
		return backoff.Stop
	}
	return pause
}

func isRetryable(err error) bool {
	if _, ok := errors.AsType[permanentError](err); ok {
		return false
	}
	if status, ok := errors.AsType[*StatusError](err); ok {
		return status.isRetryable()
	}
	return true
}
