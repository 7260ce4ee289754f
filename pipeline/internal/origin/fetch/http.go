package fetch

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/rbacledger/rbacledger/scheduler/retry"
)

const (
	mostRedirects = 10
	// Some git servers speak the smart protocol only to an agent whose name begins so.
	userAgent = "git/2.0 (rbacledger)"
)

// webClient makes the requests of one endpoint, and gives its credentials to that server alone.
type webClient struct {
	home      *url.URL
	user      string
	login     *login
	fallbacks []func(context.Context, *url.URL, string) *login // asked in turn when the server wants a login
	transport *http.Transport
	hidden    *secrets
}

func newWebClient(u *url.URL, access Access, hidden *secrets) (*webClient, error) {
	hidden.addURL(u)
	route, err := newRoute(access, hidden)
	if err != nil {
		return nil, err
	}
	home := *u
	home.User = nil
	c := &webClient{home: &home, user: cmp.Or(access.Username, u.User.Username()), hidden: hidden}
	if c.login, err = configuredLogin(u, access); err != nil {
		return nil, err
	}
	if c.login == nil || c.login.password == "" {
		c.fallbacks = append(c.fallbacks, netrcLogin, helperLogin)
	}
	c.transport = &http.Transport{
		Proxy:           func(req *http.Request) (*url.URL, error) { return route.proxyFor(req.URL) },
		DialContext:     dialWatched,
		TLSClientConfig: &tls.Config{RootCAs: route.roots},
		OnProxyConnectResponse: func(_ context.Context, _ *url.URL, _ *http.Request, resp *http.Response) error {
			if resp.StatusCode != http.StatusOK {
				return fmt.Errorf("proxy: %w", retry.NewStatusError(resp))
			}
			return nil
		},
	}
	return c, nil
}

// RoundTrip adds the login hop by hop, so that no redirect can carry it elsewhere.
func (c *webClient) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Del("Referer") // it would repeat a signed query
	if c.login != nil && sameServer(c.home, req.URL) {
		c.hidden.addLogin(c.login.user, c.login.password)
		req.SetBasicAuth(c.login.user, c.login.password)
	}
	return c.transport.RoundTrip(req)
}

func (c *webClient) close() { c.transport.CloseIdleConnections() }

// do sends a GET, or a POST when there is a body, and returns only a 200 response.
func (c *webClient) do(ctx context.Context, u *url.URL, header http.Header, body []byte) (*http.Response, error) {
	for {
		resp, err := c.send(ctx, u, header, body)
		if err != nil || resp.StatusCode == http.StatusOK {
			return resp, err
		}
		_ = resp.Body.Close()
		status := retry.NewStatusError(resp)
		switch {
		case status.Code != http.StatusUnauthorized && status.Code != http.StatusForbidden:
			return nil, status
		case !sameServer(c.home, resp.Request.URL):
			return nil, fmt.Errorf("%w (%w) by %s, which gets no credentials meant for %s",
				ErrRefused, status, resp.Request.URL.Host, c.home.Host)
		case c.nextLogin(ctx):
			continue
		case ctx.Err() != nil: // a credential helper was interrupted
			return nil, ctx.Err()
		case c.login == nil:
			return nil, fmt.Errorf("%w (%w): if the address is right, set auth.token_env, or use .netrc or a git credential helper",
				ErrRefused, status)
		}
		return nil, fmt.Errorf("%w (%w): the server did not accept %s", ErrRefused, status, c.login.source)
	}
}

func (c *webClient) send(ctx context.Context, u *url.URL, header http.Header, body []byte) (*http.Response, error) {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(ctx, method, u.String(), bytes.NewReader(body))
	if err != nil {
		return nil, permanentf("malformed URL %s", Redact(u.String()))
	}
	if header != nil {
		req.Header = header.Clone()
	}
	req.Header.Set("User-Agent", userAgent)
	resp, err := (&http.Client{Transport: c, CheckRedirect: checkRedirect}).Do(req)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if isUntrustedCertificate(err) {
		err = fmt.Errorf("%w; for a private CA, set auth.ca_file", err)
	}
	return resp, err
}

func (c *webClient) nextLogin(ctx context.Context) bool {
	for len(c.fallbacks) > 0 {
		found := c.fallbacks[0](ctx, c.home, c.user)
		c.fallbacks = c.fallbacks[1:]
		if found != nil {
			c.login = found
			return true
		}
	}
	return false
}

func checkRedirect(req *http.Request, via []*http.Request) error {
	if len(via) > mostRedirects {
		return permanentf("more than %d redirects", mostRedirects)
	}
	if via[len(via)-1].URL.Scheme == "https" && req.URL.Scheme != "https" {
		return permanentf("refusing a redirect from https to %s", Redact(req.URL.String()))
	}
	return nil
}

func isNotFound(err error) bool {
	status, ok := errors.AsType[*retry.StatusError](err)
	return ok && (status.Code == http.StatusNotFound || status.Code == http.StatusGone)
}
