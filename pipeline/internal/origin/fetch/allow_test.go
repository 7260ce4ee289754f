package fetch

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

func TestAllowList(t *testing.T) {
	allow := AllowList{"https://charts.example/team", "oci://registry.example/", "ssh://git@git.example/team/"}
	for address, want := range map[string]bool{
		"https://charts.example/team":                 true,
		"https://CHARTS.example:443/team/a/b.tgz":     true,
		"oci://registry.example/any/chart":            true,
		"git@git.example:team/mill.git":               true,
		"https://charts.example/teammate":             false,
		"https://charts.example/":                     false,
		"http://charts.example/team":                  false,
		"https://charts.example:8443/team":            false,
		"https://charts.example.other.example/team":   false,
		"https://charts.example@other.example/team":   false,
		"https://charts.example/team/../other":        false,
		"https://charts.example/team/%2e%2e/other":    false,
		"https://charts.example/team/%252e%252e/more": false,
		"https://charts.example/team%2Fother":         false,
		"https://registry.example/any":                false,
		"file:///team":                                false,
		"/team":                                       false,
	} {
		if err := allow.Check(address); (err == nil) != want {
			t.Errorf("%s: allowed should be %v, got %v", address, want, err)
		}
	}
	for _, entry := range []string{"charts.example", "https://*.example", "https://u:p@a.example",
		"https://a.example/.."} {
		if CheckEntry(entry) == nil {
			t.Errorf("%s passes as an entry", entry)
		}
	}
}

func TestSamePlace(t *testing.T) {
	const home = "https://git.example/team/mill"
	for address, want := range map[string]bool{
		"git@git.example:team/mill.git": true, "ssh://git@git.example:2222/team/mill": true, home + "/": true,
		home + "er": false, "https://git.example:8443/team/mill": false, "": false,
	} {
		if SamePlace(home, address) != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
}

func TestNoLoginFollowsARedirectOutOfTheAllowList(t *testing.T) {
	var logins sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _, hasLogin := r.BasicAuth()
		logins.Store(r.URL.Path, hasLogin)
		if strings.HasPrefix(r.URL.Path, "/team/") {
			http.Redirect(w, r, "/storage/rbac.yaml", http.StatusFound)
		}
	}))
	defer server.Close()
	t.Setenv("ALLOW_TEST_TOKEN", "flour")
	e := Endpoint{URL: server.URL + "/team/rbac.yaml", Access: Access{TokenEnv: "ALLOW_TEST_TOKEN"},
		Allow: AllowList{server.URL + "/team"}}
	if _, err := File(t.Context(), e); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"/team/rbac.yaml": true, "/storage/rbac.yaml": false} {
		if got, _ := logins.Load(name); got != want {
			t.Errorf("a login for %s: got %v, want %v", name, got, want)
		}
	}
}
