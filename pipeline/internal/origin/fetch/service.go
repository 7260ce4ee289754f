package fetch

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp"

	"github.com/rbacledger/rbacledger/pipeline/internal/origin/git/gitconfig"
	"github.com/rbacledger/rbacledger/scheduler/retry"
)

// service is a server's git-upload-pack: it advertises its refs, and then answers at most one request.
type service interface {
	advertisement(ctx context.Context) (io.Reader, error)
	request(ctx context.Context, body []byte) (io.Reader, error)
	close()
}

// openService connects to the endpoint, as the user's git config rewrites it. The connection ends with ctx.
func openService(ctx context.Context, e Endpoint, hidden *secrets) (service, error) {
	configured, err := parseURL(e.URL)
	if err != nil {
		return nil, retry.Permanent(err)
	}
	config, err := gitconfig.ReadUser()
	if err != nil {
		return nil, retry.Permanent(err)
	}
	rewritten := config.RewriteURL(e.URL)
	u, err := parseURL(rewritten)
	if err != nil {
		return nil, permanentf("url.insteadOf in the git config leads to %s: %w", Redact(rewritten), err)
	}
	hidden.addURL(configured)
	hidden.addURL(u)
	access := e.Access
	switch u.Scheme {
	case "ssh":
		if isHTTP(configured) {
			access.Username = "" // it belongs to the token
		}
		return openSSH(ctx, u, access, hidden)
	case "git":
		return openDaemon(ctx, u, access, hidden)
	}
	if isHTTP(configured) && !sameServer(configured, u) {
		access.TokenEnv, access.Username = "", ""
	}
	access.Proxy = cmp.Or(access.Proxy, config.Get("http.proxy"))
	access.CAFile = cmp.Or(access.CAFile, os.Getenv("GIT_SSL_CAINFO"), config.Get("http.sslCAInfo"))
	client, err := newWebClient(u, access, hidden)
	if err != nil {
		return nil, err
	}
	return &httpService{client: client, base: client.home, tokenWithheld: access.TokenEnv != e.Access.TokenEnv}, nil
}

func openDaemon(ctx context.Context, u *url.URL, access Access, hidden *secrets) (service, error) {
	route, err := newRoute(access, hidden)
	if err != nil {
		return nil, err
	}
	conn, err := route.dial(ctx, u)
	if err != nil {
		return nil, err
	}
	hello := packp.GitProtoRequest{RequestCommand: "git-upload-pack", Pathname: u.Path, Host: u.Host}
	return &streamService{in: conn, out: conn, complaint: func() string { return "" }}, hello.Encode(conn)
}

// streamService speaks over one connection, by ssh or the git protocol.
type streamService struct {
	in        io.WriteCloser
	out       io.Reader
	complaint func() string // what the server wrote to standard error before it hung up
	asked     bool
}

func (s *streamService) advertisement(context.Context) (io.Reader, error) {
	buffered := bufio.NewReader(s.out)
	s.out = buffered
	if _, err := buffered.Peek(1); err != nil {
		if text := s.complaint(); text != "" {
			return nil, permanentf("the server says: %s", text)
		}
		return nil, fmt.Errorf("the server hung up: %w", err)
	}
	return buffered, nil
}

func (s *streamService) request(_ context.Context, body []byte) (io.Reader, error) {
	s.asked = true
	_, err := s.in.Write(body)
	return s.out, err
}

func (s *streamService) close() {
	if !s.asked {
		_, _ = io.WriteString(s.in, "0000") // or the server logs a broken connection
	}
	_ = s.in.Close()
}

// httpService speaks git's smart HTTP protocol.
type httpService struct {
	client        *webClient
	base          *url.URL
	tokenWithheld bool
	bodies        []io.Closer
}

func (s *httpService) advertisement(ctx context.Context) (io.Reader, error) {
	u := s.base.JoinPath("info/refs")
	u.RawQuery = strings.TrimPrefix(u.RawQuery+"&service=git-upload-pack", "&")
	resp, err := s.client.do(ctx, u, nil, nil) //nolint:bodyclose // closed with the service
	switch {
	case isNotFound(err):
		return nil, fmt.Errorf("%w (%w): check the address, and that the credentials may read it", ErrNoRepository, err)
	case s.tokenWithheld && errors.Is(err, ErrRefused):
		return nil, permanentf("%w by %s, where url.insteadOf leads: auth.token_env is only for the host in repo", ErrRefused, u.Host)
	case err != nil:
		return nil, err
	}
	s.bodies = append(s.bodies, resp.Body)
	if !strings.HasPrefix(resp.Header.Get("Content-Type"), "application/x-git-upload-pack-advertisement") {
		return nil, permanentf("%w: the server answered, but not in git's smart HTTP protocol", ErrNoRepository)
	}
	// A renamed repository redirects this request, and expects the next at its new address.
	moved := *resp.Request.URL
	moved.Path, moved.RawPath = strings.TrimSuffix(moved.Path, "/info/refs"), strings.TrimSuffix(moved.RawPath, "/info/refs")
	moved.RawQuery = ""
	if sameServer(s.base, &moved) {
		moved.RawQuery = s.base.RawQuery
	}
	s.base = &moved
	return bufio.NewReader(resp.Body), nil
}

func (s *httpService) request(ctx context.Context, body []byte) (io.Reader, error) {
	header := http.Header{
		"Content-Type": {"application/x-git-upload-pack-request"},
		"Accept":       {"application/x-git-upload-pack-result"},
	}
	resp, err := s.client.do(ctx, s.base.JoinPath("git-upload-pack"), header, body) //nolint:bodyclose // closed with the service
	if err != nil {
		return nil, err
	}
	s.bodies = append(s.bodies, resp.Body)
	return resp.Body, nil
}

func (s *httpService) close() {
	for _, body := range s.bodies {
		_ = body.Close()
	}
	s.client.close()
}
