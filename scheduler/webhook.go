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
	"strings"
	"time"

	"github.com/rbacledger/rbacledger/scheduler/retry"
)

const (
	defaultTimeout   = 30 * time.Second
	maxPause         = 2 * time.Minute
	maxRedirects     = 5
	maxErrorCodeSize = 80
)

// errorCode matches an answer such as Slack's "channel_not_found". Any other may quote the URL, and is not shown.
var errorCode = regexp.MustCompile(`^[a-z]+(_[a-z]+)+$`)

// Webhook posts messages to a URL. The URL is a secret: no error shows any part of it, and neither does printing
// or logging a Webhook.
type Webhook struct {
	URL     string
	Timeout time.Duration // per attempt; 0 means 30 seconds
	Retries int           // further attempts after a network error, a timeout, or the status 408, 429 or 5xx

	transport http.RoundTripper // nil except in tests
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
	if err := w.deliver(ctx, target, encoded); err != nil {
		return fmt.Errorf("webhook: %w", err)
	}
	return nil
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

func (w Webhook) deliver(ctx context.Context, target *url.URL, body []byte) error {
	policy := retry.Policy{
		Retries:    w.Retries,
		Timeout:    cmp.Or(w.Timeout, defaultTimeout),
		FirstPause: time.Second,
		MaxPause:   maxPause,
	}
	var lastErr error
	err := policy.Do(ctx, func(ctx context.Context) error {
		lastErr = w.post(ctx, target, body)
		return lastErr
	})
	if status, ok := errors.AsType[*retry.StatusError](err); ok && status.RetryAfter > maxPause {
		return fmt.Errorf("%w, and the receiver asks to wait %s", lastErr, status.RetryAfter.Round(time.Second))
	}
	return err
}

// post makes one attempt.
func (w Webhook) post(ctx context.Context, target *url.URL, body []byte) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(body))
	if err != nil {
		return retry.Permanent(errors.New("the address is malformed"))
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "rbacledger")
	client := http.Client{Transport: w.transport, CheckRedirect: checkRedirect}
	resp, err := client.Do(req)
	if err != nil {
		return describeNetworkError(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 == 2 {
		return nil
	}
	return w.describeStatus(resp)
}

func (w Webhook) describeStatus(resp *http.Response) error {
	var err error = retry.NewStatusError(resp)
	if resp.StatusCode/100 == 3 {
		err = fmt.Errorf("%w: only a redirect that keeps the host and the POST is followed", err)
	}
	answer, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorCodeSize))
	if errorCode.Match(answer) && !strings.Contains(w.URL, string(answer)) {
		err = fmt.Errorf("%w: %s", err, answer)
	}
	return err
}

// checkRedirect stays on the server, and keeps the POST: a GET would lose the message and still succeed.
func checkRedirect(req *http.Request, via []*http.Request) error {
	first := via[0].URL
	sameServer := req.URL.Scheme == first.Scheme && req.URL.Host == first.Host
	if len(via) > maxRedirects || req.Method != http.MethodPost || !sameServer {
		return http.ErrUseLastResponse
	}
	return nil
}

// describeNetworkError replaces an error of net/http, whose messages name the URL or its host.
func describeNetworkError(err error) error {
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, isDNS := errors.AsType[*net.DNSError](err)
	op, isOp := errors.AsType[*net.OpError](err)
	switch {
	case isUntrusted:
		return retry.Permanent(errors.New("the receiver's certificate is not trusted"))
	case isDNS:
		return errors.New("the host name could not be resolved")
	case isOp && op.Op == "proxyconnect":
		return errors.New("the proxy could not be reached")
	case isOp && op.Op == "dial":
		return errors.New("the receiver could not be reached")
	}
	return errors.New("the connection ended without a valid answer")
}
