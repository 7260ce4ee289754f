package retry

import (
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// StatusError is an unwanted HTTP status. It leaves out the URL and the body, which may hold secrets.
type StatusError struct {
	Code       int
	RetryAfter time.Duration // zero or less if the server asked for no pause
}

// NewStatusError takes the status and the Retry-After header from a response.
func NewStatusError(resp *http.Response) *StatusError {
	return &StatusError{Code: resp.StatusCode, RetryAfter: parseRetryAfter(resp.Header.Get("Retry-After"))}
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("HTTP %d %s", e.Code, http.StatusText(e.Code))
}

func (e *StatusError) isRetryable() bool {
	return e.Code >= 500 || e.Code == http.StatusTooManyRequests || e.Code == http.StatusRequestTimeout
}

// parseRetryAfter reads both forms of the header: seconds and a date.
func parseRetryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseInt(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	return 0
}
