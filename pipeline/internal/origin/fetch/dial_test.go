package fetch

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/gitserver"
)

func TestHTTPProxy(t *testing.T) {
	for _, protocol := range []serveFunc{gitserver.HTTPS, gitserver.SSH, gitserver.Git} {
		f := newFixture(t, protocol)
		var tunnels atomic.Int32
		proxy := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Proxy-Authorization") != "Basic bWU6c2VjcmV0" { // me:secret
				w.WriteHeader(http.StatusProxyAuthRequired)
				return
			}
			tunnels.Add(1)
			conn, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
			relay(conn, r.Host)
		})
		f.endpoint.Retries = 2
		f.endpoint.Access.Proxy = strings.Replace(proxy, "://", "://me:old-secret@", 1)
		if err := f.fails("proxy: HTTP 407"); strings.Contains(err.Error(), "secret") || strings.Contains(err.Error(), "attempts") {
			t.Error(err)
		}
		f.endpoint.Access.Proxy = strings.Replace(proxy, "://", "://me:secret@", 1)
		if f.check(); int(tunnels.Load()) != f.server.Connections() {
			t.Errorf("%s: %d of %d connections used the proxy", f.endpoint.URL, tunnels.Load(), f.server.Connections())
		}
	}
}

func TestSOCKSProxy(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	var tunnels atomic.Int32
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			tunnels.Add(1)
			var message [10]byte
			_, _ = io.ReadFull(conn, message[:3])
			_, _ = conn.Write([]byte{5, 0})
			_, _ = io.ReadFull(conn, message[:])
			_, _ = conn.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
			go relay(conn, fmt.Sprint("127.0.0.1:", binary.BigEndian.Uint16(message[8:])))
		}
	}()
	for name, protocol := range protocols {
		f := newFixture(t, protocol)
		f.endpoint.Access.Proxy = "socks5://" + listener.Addr().String()
		if f.check(); int(tunnels.Swap(0)) != f.server.Connections() {
			t.Errorf("%s went round the proxy", name)
		}
	}
}

func TestProxyFromTheEnvironment(t *testing.T) {
	emptyHome(t)
	t.Setenv("HTTPS_PROXY", "http://web.test")
	t.Setenv("ALL_PROXY", "socks5://all.test")
	t.Setenv("NO_PROXY", ".internal.test")
	for target, want := range map[string]string{
		"https://forge.test/a":          "http://web.test",
		"http://forge.test/a":           "socks5://all.test",
		"git@forge.test:a":              "socks5://all.test",
		"https://forge.internal.test/a": "<nil>",
		"git@forge.internal.test:a":     "<nil>",
	} {
		u, _ := parseURL(target)
		if got, err := (dialer{}).proxyFor(u); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s goes through %v (%v), want %s", target, got, err, want)
		}
	}
}

func relay(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}
