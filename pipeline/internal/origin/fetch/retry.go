package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"time"
)

const longestPause = time.Minute

// firstPause is the wait before the first retry. It doubles with each further one.
var firstPause = time.Second

// permanentError marks a failure that another attempt would only repeat.
type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

func permanentf(format string, args ...any) error {
	return permanentError{fmt.Errorf(format, args...)}
}

// retry calls attempt, each time under the endpoint's timeout, until it succeeds or trying again is of no use.
func (e Endpoint) retry(ctx context.Context, attempt func(context.Context) error) error {
	timeout := cmp.Or(e.Timeout, DefaultTimeout)
	pause := firstPause
	for n := 1; ; n++ {
		limited, cancel := context.WithTimeout(ctx, timeout)
		err := attempt(limited)
		expired := limited.Err() != nil
		cancel()
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case expired:
			err = fmt.Errorf("timed out after %s", timeout)
		}
		wait := pause
		if status, ok := errors.AsType[*statusError](err); ok {
			wait = max(wait, status.retryAfter)
		}
		if n > e.Retries || !mayPass(err) || wait > longestPause {
			if n > 1 {
				return fmt.Errorf("%w (%d attempts)", err, n)
			}
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
		pause = min(2*pause, longestPause)
	}
}

func mayPass(err error) bool {
	if status, ok := errors.AsType[*statusError](err); ok {
		return status.code >= 500 || status.code == http.StatusTooManyRequests || status.code == http.StatusRequestTimeout
	}
	_, permanent := errors.AsType[permanentError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, disk := errors.AsType[*fs.PathError](err)
	_, rename := errors.AsType[*os.LinkError](err)
	return !permanent && !untrusted && !disk && !rename
}
