package fetch

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"

	"github.com/rbacledger/rbacledger/pipeline/internal/origin/homedir"
	"github.com/rbacledger/rbacledger/scheduler/retry"
)

var proxySchemes = []string{"http", "https", "socks5", "socks5h"}

// dialer connects through the proxy of one endpoint, and holds the certificates that it trusts.
type dialer struct {
	proxy *url.URL       // nil leaves the choice to the environment
	roots *x509.CertPool // nil means the system's
}

func newDialer(access Access, secrets *redactor) (dialer, error) {
	var d dialer
	var err error
	if access.Proxy != "" {
		d.proxy, err = parseProxy(access.Proxy)
		if err != nil {
			return dialer{}, err
		}
		secrets.addURL(d.proxy)
	}
	if access.CAFile != "" {
		d.roots, err = loadRoots(access.CAFile)
	}
	return d, err
}

func parseProxy(rawURL string) (*url.URL, error) {
	if !strings.Contains(rawURL, "://") {
		rawURL = "http://" + rawURL
	}
	u, err := url.Parse(rawURL)
	if err != nil || u.Hostname() == "" || !slices.Contains(proxySchemes, u.Scheme) {
		return nil, permanentf("proxy %s is not an http, https or socks5 URL", Redact(rawURL))
	}
	return u, nil
}

// loadRoots returns the system's certificates and those in caFile.
func loadRoots(caFile string) (*x509.CertPool, error) {
	pem, err := os.ReadFile(homedir.Expand(caFile))
	if err != nil {
		return nil, permanentf("CA file: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, permanentf("CA file %s holds no PEM certificate", caFile)
	}
	return roots, nil
}

// proxyFor returns the proxy for a connection to target, or nil.
func (d dialer) proxyFor(target *url.URL) (*url.URL, error) {
	if d.proxy != nil {
		return d.proxy, nil
	}
	env := httpproxy.FromEnvironment()
	all := cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	env.HTTPProxy = cmp.Or(env.HTTPProxy, all)
	env.HTTPSProxy = cmp.Or(env.HTTPSProxy, all)
	if !isHTTP(target) {
		// Only ALL_PROXY applies. The library knows only HTTP, so it is asked as if for https, to honour NO_PROXY.
		env.HTTPSProxy = all
		target = &url.URL{Scheme: "https", Host: hostPort(target)}
	}
	return env.ProxyFunc()(target)
}

// dial opens a stream for ssh or the git protocol. It is closed when ctx ends, whatever is then waiting on it.
func (d dialer) dial(ctx context.Context, target *url.URL) (net.Conn, error) {
	proxyURL, err := d.proxyFor(target)
	if err != nil {
		return nil, err
	}
	if proxyURL != nil && !isHTTP(proxyURL) {
		socks, err := proxy.FromURL(proxyURL, contextDialer{ctx})
		if err != nil {
			return nil, retry.Permanent(err)
		}
		return socks.Dial("tcp", hostPort(target))
	}
	conn, err := contextDialer{ctx}.Dial("tcp", hostPort(cmp.Or(proxyURL, target)))
	if err != nil || proxyURL == nil {
		return conn, err
	}
	if proxyURL.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{RootCAs: d.roots, ServerName: proxyURL.Hostname()})
	}
	return tunnel(conn, proxyURL, hostPort(target))
}

// tunnel asks an HTTP proxy to connect conn to address.
func tunnel(conn net.Conn, proxyURL *url.URL, address string) (net.Conn, error) {
	req := &http.Request{
		Method: http.MethodConnect,
		URL:    &url.URL{Opaque: address},
		Host:   address,
		Header: http.Header{},
	}
	if proxyURL.User != nil {
		password, _ := proxyURL.User.Password()
		req.Header.Set("Proxy-Authorization", "Basic "+basicAuth(proxyURL.User.Username(), password))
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
