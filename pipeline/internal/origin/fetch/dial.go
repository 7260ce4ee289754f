package fetch

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"

	"github.com/rbacledger/rbacledger/pipeline/internal/origin/homedir"
	"github.com/rbacledger/rbacledger/scheduler/retry"
)

// longestSilence ends a stalled connection long before a timeout that has to allow for a large clone.
// A busy git server sends keep-alives every few seconds.
const longestSilence = 2 * time.Minute

// route is the proxy and the trusted certificates of one endpoint.
type route struct {
	proxy *url.URL // nil leaves the choice to the environment
	roots *x509.CertPool
}

func newRoute(access Access, hidden *secrets) (route, error) {
	var r route
	if raw := access.Proxy; raw != "" {
		if !strings.Contains(raw, "://") {
			raw = "http://" + raw
		}
		u, err := url.Parse(raw)
		if err != nil || u.Hostname() == "" || !isHTTP(u) && u.Scheme != "socks5" && u.Scheme != "socks5h" {
			return r, permanentf("proxy %s is not an http, https or socks5 URL", Redact(raw))
		}
		hidden.addURL(u)
		r.proxy = u
	}
	if access.CAFile != "" {
		pem, err := os.ReadFile(homedir.Expand(access.CAFile))
		if err != nil {
			return r, permanentf("CA file: %w", err)
		}
		if r.roots, err = x509.SystemCertPool(); err != nil {
			r.roots = x509.NewCertPool()
		}
		if !r.roots.AppendCertsFromPEM(pem) {
			return r, permanentf("CA file %s holds no PEM certificate", access.CAFile)
		}
	}
	return r, nil
}

// proxyFor returns the proxy for a connection to target, or nil.
func (r route) proxyFor(target *url.URL) (*url.URL, error) {
	if r.proxy != nil {
		return r.proxy, nil
	}
	env := httpproxy.FromEnvironment()
	all := cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	env.HTTPProxy, env.HTTPSProxy = cmp.Or(env.HTTPProxy, all), cmp.Or(env.HTTPSProxy, all)
	if !isHTTP(target) {
		env.HTTPSProxy = all
		target = &url.URL{Scheme: "https", Host: hostPort(target)}
	}
	return env.ProxyFunc()(target)
}

// dial opens a stream for ssh or the git protocol. It is closed when ctx ends, whatever is then waiting on it.
func (r route) dial(ctx context.Context, target *url.URL) (net.Conn, error) {
	via, err := r.proxyFor(target)
	if err != nil {
		return nil, err
	}
	if via != nil && !isHTTP(via) {
		socks, err := proxy.FromURL(via, boundDialer{ctx})
		if err != nil {
			return nil, retry.Permanent(err)
		}
		return socks.Dial("tcp", hostPort(target))
	}
	conn, err := boundDialer{ctx}.Dial("tcp", hostPort(cmp.Or(via, target)))
	if err != nil || via == nil {
		return conn, err
	}
	if via.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{RootCAs: r.roots, ServerName: via.Hostname()})
	}
	return tunnel(conn, via, hostPort(target))
}

// tunnel asks an HTTP proxy to connect conn to address.
func tunnel(conn net.Conn, via *url.URL, address string) (net.Conn, error) {
	req := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if via.User != nil {
		password, _ := via.User.Password()
		req.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
	if err := req.Write(conn); err != nil {
		return nil, fmt.Errorf("proxy: %w", err)
	}
	reader := bufio.NewReader(conn)
	resp, err := http.ReadResponse(reader, req) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return nil, fmt.Errorf("proxy: %w", err)
	}
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("proxy: %w", retry.NewStatusError(resp))
	}
	return bufferedConn{conn, reader}, nil
}

type bufferedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// boundDialer makes connections that last no longer than its context.
type boundDialer struct{ ctx context.Context }

func (d boundDialer) Dial(network, address string) (net.Conn, error) {
	conn, err := dialWatched(d.ctx, network, address)
	if err == nil {
		context.AfterFunc(d.ctx, func() { _ = conn.Close() })
	}
	return conn, err
}

func dialWatched(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: longestSilence}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return watchedConn{conn}, nil
}

// watchedConn fails after longestSilence without traffic.
type watchedConn struct{ net.Conn }

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(longestSilence))
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(longestSilence))
	return c.Conn.Write(p)
}
