package scheduler

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	defaultTimeout = 30 * time.Second
	longestPause   = 2 * time.Minute
	mostRedirects  = 5
)

// errorCode matches an answer such as Slack's "channel_not_found". Any other may quote the URL, and is not shown.
var errorCode = regexp.MustCompile(`^[a-z]+(_[a-z]+)+$`)

// Webhook posts messages to a URL. The URL is a secret: no error shows any part of it, and neither does printing
// or logging a Webhook.
type Webhook struct {
	URL     string
	Timeout time.Duration // per attempt; 0 means 30 seconds
	Retries int           // further attempts after a network error, a timeout, or the status 408, 429 or 5xx

	clock clock
}

// PostJSON delivers the JSON encoding of body. It waits as long as Retry-After asks, but gives up rather than wait
// more than two minutes. A receiver that takes a message and fails to say so may get it twice.
func (w Webhook) PostJSON(ctx context.Context, body any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return fmt.Errorf("webhook: %w", err)
	}
	target, err := url.Parse(strings.TrimSpace(w.URL))
	if err != nil || target.Host == "" || target.Scheme != "https" && target.Scheme != "http" {
		return errors.New("webhook: the address is not an https or http URL")
	}
	w.clock = orSystemClock(w.clock)
	for attempt, pause := 1, time.Second; ; attempt, pause = attempt+1, min(2*pause, longestPause) {
		failed := w.post(ctx, target, encoded)
		switch {
		case failed == nil:
			return nil
		case ctx.Err() != nil:
			return fmt.Errorf("webhook: %w", ctx.Err())
		case failed.retryAfter > longestPause:
			return fmt.Errorf("webhook: %s, and the receiver asks to wait %s", failed.reason, failed.retryAfter.Round(time.Second))
		case failed.mayPass && attempt <= w.Retries:
			w.clock.sleep(ctx, max(pause, failed.retryAfter))
		case attempt > 1:
			return fmt.Errorf("webhook: %s (%d attempts)", failed.reason, attempt)
		default:
			return fmt.Errorf("webhook: %s", failed.reason)
		}
	}
}

// PostSlack delivers a title and lines of plain text as a Slack message. What does not fit is cut from the end,
// and the message says how much.
func (w Webhook) PostSlack(ctx context.Context, title string, lines []string) error {
	return w.PostJSON(ctx, newSlackMessage(title, lines))
}

// MarshalText keeps the URL out of structured logs.
func (w Webhook) MarshalText() ([]byte, error) { return []byte(w.String()), nil }

// String keeps the URL out of formatted text.
func (Webhook) String() string { return "webhook" }

// failure is why one attempt failed.
type failure struct {
	reason     string
	mayPass    bool
	retryAfter time.Duration
}

func (w Webhook) post(ctx context.Context, target *url.URL, body []byte) *failure {
	timeout := cmp.Or(w.Timeout, defaultTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(body))
	if err != nil {
		return &failure{reason: "the address is malformed"}
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "rbacledger")
	resp, err := (&http.Client{CheckRedirect: stayOnServer}).Do(req)
	if err != nil {
		if ctx.Err() != nil {
			return &failure{reason: "timed out after " + timeout.String(), mayPass: true}
		}
		return networkFailure(err)
	}
	defer resp.Body.Close()
	code := resp.StatusCode
	if code/100 == 2 {
		return nil
	}
	failed := &failure{
		reason:  fmt.Sprintf("HTTP %d %s", code, http.StatusText(code)),
		mayPass: code >= 500 || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout,
	}
	if code/100 == 3 {
		failed.reason += ": only a redirect that keeps the host and the POST is followed"
	}
	if answer, _ := io.ReadAll(io.LimitReader(resp.Body, 80)); errorCode.Match(answer) && !strings.Contains(w.URL, string(answer)) {
		failed.reason += ": " + string(answer)
	}
	after := resp.Header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(after, 10, 32); err == nil {
		failed.retryAfter = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(after); err == nil {
		failed.retryAfter = at.Sub(w.clock.now())
	}
	return failed
}

// stayOnServer also stops at a redirect that turns the POST into a GET, which would lose the message and succeed.
func stayOnServer(req *http.Request, via []*http.Request) error {
	first := via[0].URL
	if len(via) > mostRedirects || req.Method != http.MethodPost || req.URL.Scheme != first.Scheme || req.URL.Host != first.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

// networkFailure words the cause itself, because the library's messages name the URL or its host.
func networkFailure(err error) *failure {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &failure{reason: "the receiver's certificate is not trusted"}
	}
	failed := &failure{reason: "the connection ended without a valid answer", mayPass: true}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		failed.reason = "the host name could not be resolved"
	} else if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "proxyconnect" {
		failed.reason = "the proxy could not be reached"
	} else if ok && op.Op == "dial" {
		failed.reason = "the receiver could not be reached"
	}
	return failed
}
