package fetch

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/gitserver"
)

// These tests pin what go-git's HTTP session does not do; see the package comment.

// behindFront puts a server before the fixture's, which forwards the requests that intercept does not answer.
func behindFront(t *testing.T, f *fixture, intercept func(http.ResponseWriter, *http.Request) (answered bool)) string {
	backend, err := url.Parse(f.server.URL(""))
	must(t, err)
	forward := httputil.NewSingleHostReverseProxy(backend)
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if !intercept(w, r) {
			r.Body = io.NopCloser(bytes.NewReader(body))
			forward.ServeHTTP(w, r)
		}
	})
}

func TestServerThatRequiresMultiAck(t *testing.T) {
	f := newFixture(t, gitserver.HTTP)
	f.endpoint.URL = behindFront(t, f, func(w http.ResponseWriter, r *http.Request) bool {
		body, _ := io.ReadAll(r.Body)
		refused := r.Method == http.MethodPost && !bytes.Contains(body, []byte("multi_ack"))
		if refused {
			w.WriteHeader(http.StatusBadRequest)
		}
		return refused
	}) + "/operator"
	f.check()
	f.release("v2.0.0")
	f.check()
}

func TestSignedQueryGoesWithEveryRequest(t *testing.T) {
	f := newFixture(t, gitserver.HTTP)
	f.endpoint.URL += "?sig=signed"
	f.check()
	for _, request := range f.server.Requests() {
		if !strings.Contains(request.URI, "?sig=signed") {
			t.Errorf("the server got %s", request.URI)
		}
	}
}

func TestStatusOfThePackRequestDecidesOnRetries(t *testing.T) {
	f := newFixture(t, gitserver.HTTP)
	var status atomic.Int32
	f.endpoint.Retries = 2
	f.endpoint.URL = behindFront(t, f, func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost {
			w.WriteHeader(int(status.Load()))
		}
		return r.Method == http.MethodPost
	}) + "/operator"
	status.Store(http.StatusBadGateway)
	_ = f.fails("HTTP 502 Bad Gateway (3 attempts)")
	status.Store(http.StatusBadRequest)
	if err := f.fails("HTTP 400"); strings.Contains(err.Error(), "attempts") {
		t.Error(err)
	}
}
