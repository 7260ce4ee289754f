package retry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

type attempt = func(context.Context) error

func fail(err error) attempt { return func(context.Context) error { return err } }

func answer(code int, retryAfter string) attempt {
	return func(context.Context) error {
		return NewStatusError(&http.Response{StatusCode: code, Header: http.Header{"Retry-After": {retryAfter}}})
	}
}

// late lets the attempt's time run out first.
func late(next attempt) attempt {
	return func(ctx context.Context) error {
		<-ctx.Done()
		return next(ctx)
	}
}

func TestDo(t *testing.T) {
	reset, ok := fail(errors.New("reset")), fail(nil)
	permanent := fail(fmt.Errorf("proxy: %w", Permanent(errors.New("no"))))
	for name, c := range map[string]struct {
		retries      int
		attempts     []attempt // the last one repeats
		pauses, want string
	}{
		"succeeds":          {2, []attempt{ok}, "[]", "<nil>"},
		"recovers":          {3, []attempt{answer(408, ""), answer(429, ""), answer(500, ""), ok}, "[1s 2s 4s]", "<nil>"},
		"no retries":        {0, []attempt{reset}, "[]", "reset"},
		"negative retries":  {-1, []attempt{reset}, "[]", "reset"},
		"pause has a limit": {8, []attempt{reset}, "[1s 2s 4s 8s 16s 32s 1m0s 1m0s]", "reset (9 attempts)"},
		"permanent":         {2, []attempt{permanent}, "[]", "proxy: no"},
		"permanent later":   {2, []attempt{reset, answer(404, "1")}, "[1s]", "HTTP 404 Not Found (2 attempts)"},
		"seconds":           {2, []attempt{answer(429, "60"), reset, ok}, "[1m0s 2s]", "<nil>"},
		"date":              {1, []attempt{answer(503, "Sat, 01 Jan 2000 00:00:45 GMT"), ok}, "[45s]", "<nil>"},
		"never shorter":     {3, []attempt{answer(503, "soon"), answer(503, "-5"), answer(503, "1"), ok}, "[1s 2s 4s]", "<nil>"},
		"will not wait":     {2, []attempt{answer(429, "61")}, "[]", "HTTP 429 Too Many Requests"},
		"timeouts":          {2, []attempt{late(permanent)}, "[1s 2s]", "timed out after 1h0m0s (3 attempts)"},
		"late success":      {2, []attempt{late(ok)}, "[]", "<nil>"},
		"late answer":       {2, []attempt{late(answer(404, ""))}, "[]", "HTTP 404 Not Found"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				policy := Policy{Retries: c.retries, Timeout: time.Hour, FirstPause: time.Second, MaxPause: time.Minute}
				var pauses []time.Duration
				var ended time.Time
				err := policy.Do(t.Context(), func(ctx context.Context) error {
					if !ended.IsZero() {
						pauses = append(pauses, time.Since(ended))
					}
					defer func() { ended = time.Now() }()
					return c.attempts[min(len(pauses), len(c.attempts)-1)](ctx)
				})
				if fmt.Sprint(err) != c.want || fmt.Sprint(pauses) != c.pauses || time.Since(ended) > 0 {
					t.Errorf("%v after pauses %v and %s; want %s after %s", err, pauses, time.Since(ended), c.want, c.pauses)
				}
			})
		})
	}
}

func TestDoEndsWithItsContext(t *testing.T) {
	reset := fail(errors.New("reset"))
	for name, attempt := range map[string]attempt{"in a pause": reset, "in an attempt": late(reset)} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancelCause(t.Context())
			time.AfterFunc(1500*time.Millisecond, func() { cancel(errors.New("signal")) })
			start := time.Now()
			err := Policy{Retries: 9, Timeout: time.Hour, FirstPause: time.Second, MaxPause: time.Minute}.Do(ctx, attempt)
			if !errors.Is(err, context.Canceled) || time.Since(start) != 1500*time.Millisecond {
				t.Errorf("%s: %v after %s", name, err, time.Since(start))
			}
		})
	}
}
