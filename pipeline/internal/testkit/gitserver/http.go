package gitserver

import (
	"bytes"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
)

// Request is what an HTTP server was asked.
type Request struct {
	URI    string
	Header http.Header
}

// HTTP serves the repositories under root to anyone, and plain files too, such as a Helm repository's.
func HTTP(t testing.TB, root string) *Server {
	t.Helper()
	s, listener := listen(t, "http://", root)
	s.webServer(t, listener).Start()
	return s
}

// HTTPS is like HTTP, but has its own certificate (CAFile) and wants a password (Token).
func HTTPS(t testing.TB, root string) *Server {
	t.Helper()
	s, listener := listen(t, "https://", root)
	s.Token = "test-token-5f1c9a7e3b"
	web := s.webServer(t, listener)
	web.StartTLS()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw})
	s.CAFile = writeFile(t, "ca.pem", certificate)
	return s
}

func (s *Server) webServer(t testing.TB, listener net.Listener) *httptest.Server {
	web := &httptest.Server{
		Listener: listener,
		Config:   &http.Server{Handler: http.HandlerFunc(s.serveHTTP), ErrorLog: log.New(io.Discard, "", 0)},
	}
	web.Config.SetKeepAlivesEnabled(false) // so that a new mode holds from the next request
	t.Cleanup(web.Close)
	return web
}

func (s *Server) serveHTTP(w http.ResponseWriter, r *http.Request) {
	s.withLock(func() { s.requests = append(s.requests, Request{URI: r.RequestURI, Header: r.Header.Clone()}) })
	_, password, _ := r.BasicAuth()
	if s.inMode(Refusing) || s.Token != "" && password != s.Token {
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		// Careless servers quote what they refuse.
		http.Error(w, "wrong password "+password, http.StatusUnauthorized)
		return
	}
	if path, ok := strings.CutSuffix(r.URL.Path, "/info/refs"); ok && s.hasRepository(path) {
		w.Header().Set("Content-Type", "application/x-git-upload-pack-advertisement")
		_, _ = io.WriteString(w, "001e# service=git-upload-pack\n0000")
		_ = s.uploadPack(http.NoBody, w, nil, path, "--stateless-rpc", "--advertise-refs")
		return
	}
	if path, ok := strings.CutSuffix(r.URL.Path, "/git-upload-pack"); ok {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/x-git-upload-pack-result")
		_ = s.uploadPack(bytes.NewReader(body), w, nil, path, "--stateless-rpc")
		return
	}
	http.FileServer(http.Dir(s.root)).ServeHTTP(w, r)
}

func (s *Server) hasRepository(path string) bool {
	_, bareErr := os.Stat(s.repository(path + "/HEAD"))
	_, err := os.Stat(s.repository(path + "/.git"))
	return bareErr == nil || err == nil
}
