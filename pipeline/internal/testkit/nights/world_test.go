//go:build unix

package nights

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/gitserver"
)

const hookSecret = "T0K3N-of-the-webhook"

// webhook receives digests.
type webhook struct {
	env  string
	down atomic.Bool

	mu    sync.Mutex
	texts []string
}

func newWebhook(t testing.TB) *webhook {
	hook := &webhook{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var digest struct{ Text string }
		if hook.down.Load() || r.URL.Path != "/"+hookSecret || json.NewDecoder(r.Body).Decode(&digest) != nil {
			http.Error(w, "cannot take "+r.URL.Path, http.StatusServiceUnavailable)
			return
		}
		hook.mu.Lock()
		defer hook.mu.Unlock()
		hook.texts = append(hook.texts, digest.Text)
	}))
	t.Cleanup(server.Close)
	hook.env = "WEBHOOK_URL=" + server.URL + "/" + hookSecret
	return hook
}

// received returns the text of each digest so far.
func (h *webhook) received() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.texts)
}

// component returns the config's entry for a served repository.
func component(name string, server *gitserver.Server) string {
	entry := fmt.Sprintf("  - name: %s\n    repo: %s\n", name, server.URL(name))
	if server.Token != "" {
		entry += fmt.Sprintf("    auth: {token_env: GIT_TOKEN, ca_file: %q}\n", server.CAFile)
	} else if server.KeyFile != "" {
		entry += fmt.Sprintf("    auth: {ssh_key: %q, known_hosts: %q}\n", server.KeyFile, server.KnownHosts)
	}
	return entry
}

// release tags a commit of one bound role, and returns the commit as a digest spells it.
func release(repo *gitserver.Repo, tag string, rules ...string) string {
	repo.Commit("rbac.yaml", rbac("manager", rules...))
	repo.Git("tag", "--force", "--annotate", "--message", tag, tag)
	return repo.Git("rev-parse", "HEAD")[:9]
}

// rbac writes a role with its binding. Each rule is "VERB RESOURCE", and the first stands on line 5.
func rbac(name string, rules ...string) string {
	text := "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: " + name + "}\nrules:\n"
	for _, rule := range rules {
		verb, resource, _ := strings.Cut(rule, " ")
		text += fmt.Sprintf("- {apiGroups: [''], resources: [%s], verbs: [%s]}\n", resource, verb)
	}
	return text + fmt.Sprintf(`---
apiVersion: v1
kind: ServiceAccount
metadata: {name: %[1]s, namespace: ops}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s}
subjects: [{kind: ServiceAccount, name: %[1]s, namespace: ops}]
`, name)
}

// grow adds the releases v1.FROM.0 to v1.TO.0, in each of which a manifest, an overlay and a chart change.
func grow(t testing.TB, repo *gitserver.Repo, from, to int) {
	write(t, filepath.Join(repo.Dir, "deploy/kustomization.yaml"), "namePrefix: app-\nresources: [role.yaml]\n")
	write(t, filepath.Join(repo.Dir, "chart/Chart.yaml"), "apiVersion: v2\nname: agent\nversion: 1.0.0\n")
	for n := from; n <= to; n++ {
		rules := []string{"get pods"}
		for i := range 10 {
			rules = append(rules, fmt.Sprintf("get,list,watch things%d", n+i))
		}
		write(t, filepath.Join(repo.Dir, "deploy/role.yaml"), rbac("worker", rules[:4]...))
		write(t, filepath.Join(repo.Dir, "chart/templates/role.yaml"), rbac("'{{ .Chart.Name }}'", rules[6:]...))
		repo.Commit("rbac.yaml", rbac("manager", rules...))
		repo.Git("tag", fmt.Sprintf("v1.%d.0", n))
	}
}

func write(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}
