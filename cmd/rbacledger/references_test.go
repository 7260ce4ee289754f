package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/txtar"
)

const latestResources = "SELECT DISTINCT resource FROM permissions WHERE component = 'app' ORDER BY 1"

// sifterChart is a chart in dir whose role lists one resource, and any that its values add.
func sifterChart(dir, version, resource string) string {
	return fmt.Sprintf(`-- %[1]s/Chart.yaml --
{apiVersion: v2, name: sifter, version: %[2]s}
-- %[1]s/values.yaml --
more: []
-- %[1]s/templates/rbac.yaml --
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "{{ .Release.Name }}-sifter"}
rules:
- {apiGroups: [""], resources: [%[3]s{{ range .Values.more }}, {{ . }}{{ end }}], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "{{ .Release.Name }}-sifter"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "{{ .Release.Name }}-sifter"}
subjects: [{kind: ServiceAccount, name: sifter, namespace: "{{ .Release.Namespace }}"}]
`, dir, version, resource)
}

func dependingChart(name, on, version, url string) string {
	return fmt.Sprintf("-- charts/%s/Chart.yaml --\napiVersion: v2\nname: %[1]s\nversion: 1.0.0\ndependencies:\n"+
		"- {name: %s, version: %q, repository: %q}\n", name, on, version, url)
}

// fileServer serves files on 127.0.0.1, and records what it is asked for.
type fileServer struct {
	*httptest.Server
	mu    sync.Mutex
	files map[string]string
	asked []string
}

func serveFiles(t *testing.T) *fileServer {
	s := &fileServer{files: map[string]string{"/stable/index.yaml": "entries:\n  sifter:\n"}}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.asked = append(s.asked, r.URL.Path)
		if content, found := s.files[r.URL.Path]; found {
			_, _ = w.Write([]byte(content))
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *fileServer) edit(name string, change func(string) string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[name] = change(s.files[name])
}

func (s *fileServer) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.asked)
}

// publish adds a version of sifter to the Helm repository under /stable.
func (s *fileServer) publish(t *testing.T, version, date, files string) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for _, f := range txtar.Parse([]byte(files)).Files {
		must(t, archive.WriteHeader(&tar.Header{Name: f.Name, Size: int64(len(f.Data)), Mode: 0o644}))
		_, err := archive.Write(f.Data)
		must(t, err)
	}
	must(t, archive.Close())
	must(t, zipped.Close())
	s.edit("/stable/"+version+".tgz", func(string) string { return packed.String() })
	s.edit("/stable/index.yaml", func(index string) string {
		return index + fmt.Sprintf("  - {version: %s, created: '%sT00:00:00Z', digest: '%x', urls: [%[1]s.tgz]}\n",
			version, date, sha256.Sum256(packed.Bytes()))
	})
}

func serveSifter(t *testing.T) *fileServer {
	s := serveFiles(t)
	s.publish(t, "1.0.0", "2023-01-01", sifterChart("sifter", "1.0.0", "pods"))
	s.publish(t, "1.1.0", "2023-06-01", sifterChart("sifter", "1.1.0", "nodes"))
	s.publish(t, "1.2.0", "2025-01-01", sifterChart("sifter", "1.2.0", "secrets"))
	return s
}

func allowing(urls ...string) string {
	return "fetch:\n  retries: 0\n  allow: ['" + strings.Join(urls, "', '") + "']\n"
}

func (w *workspace) expectGap(part string) {
	w.t.Helper()
	reasons := w.rows("SELECT DISTINCT reason FROM gaps WHERE component = 'app'")
	if len(reasons) != 1 || !strings.Contains(reasons[0], part) {
		w.t.Errorf("want one gap with %q, got %q", part, reasons)
	}
}

func TestNoRequestLeavesForWhatIsNotAllowed(t *testing.T) {
	t.Parallel()
	s := serveSifter(t)
	w := newWorkspace(t)
	w.repo("app").release("v1.0.0", dependingChart("miller", "sifter", "1.0.0", s.URL+"/stable")+
		dependingChart("climber", "sifter", "1.0.0", s.URL+"/stab/../stable")+`-- deploy/kustomization.yaml --
resources: ["`+s.URL+`/files/rbac.yaml", "`+s.URL+`/team/oven//config?ref=v1.0.0"]
helmCharts: [{name: sifter, version: 1.0.0, repo: "`+s.URL+`/stable"}]
`)
	for _, config := range []string{"", allowing(s.URL+"/stab", s.URL+"/stable/deeper", s.URL+"/team/ove",
		strings.Replace(s.URL, "http", "https", 1), "http://127.0.0.1/")} {
		w.configure(config)
		w.ok("sync")
		w.expect("SELECT count(*), sum(reason LIKE '%add "+s.URL+"/stable to fetch.allow%') FROM gaps", "5|2")
	}
	if asked := s.requests(); len(asked) > 0 {
		t.Errorf("the server was asked for %q", asked)
	}
}

func TestDependencyVersions(t *testing.T) {
	t.Parallel()
	const lock = "-- charts/miller/Chart.lock --\ndependencies: [{name: sifter, version: 1.0.0}]\n"
	for name, c := range map[string]struct{ version, more, resource, note string }{
		"exact, whatever its date":  {"1.2.0", "", "secrets", "sha256:"},
		"range at the date":         {"1.x", "", "nodes", "the highest that matched"},
		"locked":                    {"1.x", lock, "pods", "as the lock file says"},
		"lock that is out of date":  {"~1.1", lock, "nodes", "the highest that matched"},
		"range that is dated later": {">1.1.0", "", "secrets", "the lowest that matches"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := serveSifter(t)
			w := newWorkspace(t)
			w.repo("app").release("v1.0.0", dependingChart("miller", "sifter", c.version, s.URL+"/stable")+c.more)
			w.configure(allowing(s.URL))
			w.ok("sync")
			w.expect(latestResources, c.resource)
			w.expect("SELECT count(*) FROM gaps", "0")
			w.expect("SELECT count(*) FROM source_notes WHERE note LIKE '%"+c.note+"%'", "1")
		})
	}
}

func TestUnresolvedReferenceIsTriedAgain(t *testing.T) {
	t.Parallel()
	s := serveSifter(t)
	w := newWorkspace(t)
	w.repo("app").release("v1.0.0", dependingChart("miller", "sifter", "2.0.0", s.URL+"/stable"))
	w.ok("sync")
	w.expectGap("fetch.allow")
	w.configure(allowing(s.URL + "/stable/"))
	w.ok("sync")
	w.expectGap(`no version matches "2.0.0"`)
	w.ok("sync")
	w.expect("SELECT releases_read FROM _component_run ORDER BY run_id", "1", "1", "0")

	s.publish(t, "2.0.0", "2025-02-01", sifterChart("sifter", "2.0.0", "events"))
	w.ok("sync")
	w.expect(latestResources, "events")
	asked := len(s.requests())
	w.ok("sync")
	if more := s.requests()[asked:]; len(more) > 0 {
		t.Errorf("what was resolved is asked for again: %q", more)
	}
}

func TestBadDependenciesAreGaps(t *testing.T) {
	t.Parallel()
	other := serveSifter(t)
	for want, spoil := range map[string]func(s *fileServer){
		"but the index says": func(s *fileServer) {
			s.publish(t, "3.0.0", "2023-01-01", sifterChart("sifter", "3.0.0", "pods"))
			s.edit("/stable/3.0.0.tgz", func(archive string) string { return archive + "x" })
		},
		"expands past the limit": func(s *fileServer) {
			endless := "-- sifter/big --\n" + strings.Repeat("0", 101<<20)
			s.publish(t, "3.0.0", "2023-01-01", sifterChart("sifter", "3.0.0", "pods")+endless)
		},
		`holds the chart "other"`: func(s *fileServer) {
			s.publish(t, "3.0.0", "2023-01-01", "-- other/Chart.yaml --\n{name: other, version: 3.0.0}\n")
		},
		"add " + other.URL + "/stable/ to fetch.allow": func(s *fileServer) {
			s.edit("/stable/index.yaml", func(index string) string {
				return index + "  - {version: 3.0.0, urls: ['" + other.URL + "/stable/1.0.0.tgz']}\n"
			})
		},
	} {
		s := serveFiles(t)
		spoil(s)
		w := newWorkspace(t)
		w.repo("app").release("v1.0.0", dependingChart("miller", "sifter", "3.0.0", s.URL+"/stable"))
		w.configure(allowing(s.URL))
		w.ok("sync")
		w.expectGap(want)
	}
	if asked := other.requests(); len(asked) > 0 {
		t.Errorf("an index led to %q", asked)
	}
}

func TestDependencyFromARegistry(t *testing.T) {
	t.Parallel()
	s := serveSifter(t)
	const api = "/v2/team/sifter/"
	s.files[api+"tags/list"] = `{"tags": ["1.0.0", "1.1.0", "1.2.0", "latest"]}`
	for version, year := range map[string]int{"1.0.0": 2022, "1.1.0": 2023, "1.2.0": 2025} {
		archive := s.files["/stable/"+version+".tgz"]
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(archive)))
		s.files[api+"blobs/"+digest] = archive
		s.files[api+"manifests/"+version] = fmt.Sprintf(`{"schemaVersion": 2, "layers": [{"digest": %q, "size": %d,
			"mediaType": "application/vnd.cncf.helm.chart.content.v1.tar+gzip"}],
			"annotations": {"org.opencontainers.image.created": "%d-01-01T00:00:00Z"}}`, digest, len(archive), year)
	}
	registry := strings.Replace(s.URL, "http", "oci", 1)
	w := newWorkspace(t)
	w.repo("app").release("v1.0.0", dependingChart("miller", "sifter", "1.x", registry+"/team"))
	w.configure(allowing(registry+"/other", s.URL))
	w.ok("sync")
	w.expectGap("add " + registry + "/team/sifter to fetch.allow")
	if asked := s.requests(); len(asked) > 0 {
		t.Errorf("the registry was asked for %q", asked)
	}
	w.configure(allowing(registry + "/team/"))
	w.ok("sync")
	w.expect("SELECT reason FROM gaps")
	w.expect(latestResources, "nodes")
}

func TestDependenciesInTheTree(t *testing.T) {
	t.Parallel()
	const url = "https://charts.mill.test"
	w := synced(t, dependingChart("bakery", "miller", "1.x", url)+dependingChart("miller", "sifter", "1.0.0", url)+
		sifterChart("charts/sifter", "1.0.0", "pods"))
	w.expect("SELECT install, role FROM install_access ORDER BY 1",
		"charts/bakery|bakery-sifter", "charts/miller|miller-sifter", "charts/sifter|sifter-sifter")

	w = synced(t, dependingChart("a", "b", "1.0.0", url)+dependingChart("b", "a", "1.0.0", url))
	w.expect("SELECT count(*), sum(reason LIKE '%break the cycle') FROM gaps", "2|2")

	// A chart that wraps another of its name and version is not that one.
	synced(t, dependingChart("sifter", "sifter", "1.0.0", url)).expectGap("add " + url + " to fetch.allow")
}

func TestScanFollowsReferences(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	r := w.repo("app")
	r.release("sifter-1.0.0", sifterChart("charts/sifter", "1.0.0", "nodes"))
	r.release("miller-1.0.0", dependingChart("miller", "sifter", "1.0.0", "https://charts.mill.test"))
	for _, input := range []string{r.dir + "@miller-1.0.0", r.dir + "/charts/miller"} {
		contains(t, w.ok("scan", input, "--fail-on-gaps"), "miller-sifter")
	}
}

func TestAllowListIsChecked(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.repo("app")
	for allow, want := range map[string]string{"[charts.mill.test]": "not an https", "everything": "must be a list"} {
		w.configure("fetch:\n  allow: " + allow + "\n")
		contains(t, w.exits(exitUsage, "sync").stderr, "rbacledger.yaml:6", want)
	}
}

func TestDependencyFromAnotherComponent(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.repo("app").release("v1.0.0", dependingChart("miller", "sifter", "1.0.0", "@flour"))
	sifter := w.repo("sifter")
	sifter.release("v1.0.0", sifterChart("chart", "1.0.0", "pods"))
	sifter.release("v2.0.0", sifterChart("chart", "2.0.0", "nodes"))
	w.ok("sync")
	w.expect(latestResources, "pods")
}

func TestRemoteBasesAndCharts(t *testing.T) {
	t.Parallel()
	role := func(name, resource string) string {
		return "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: " + name + "}\n" +
			"rules: [{apiGroups: [''], resources: [" + resource + "], verbs: [get]}]\n"
	}
	s := serveSifter(t)
	s.edit("/files/rbac.yaml", func(string) string { return role("file", "events") })
	w := newWorkspace(t)
	w.repo("app").release("v1.0.0", `-- deploy/kustomization.yaml --
namePrefix: my-
resources:
- https://git.mill.test/team/oven//config/default?ref=v1.0.0
- `+s.URL+`/files/rbac.yaml
helmCharts:
- {name: sifter, version: 1.1.0, releaseName: fine, repo: "`+s.URL+`/stable", valuesInline: {more: [services]}}
`)
	oven := w.repo("oven")
	const base = "-- config/default/kustomization.yaml --\nresources: [../role.yaml]\n-- config/role.yaml --\n"
	oven.release("v1.0.0", base+role("oven", "pods"))
	oven.release("v2.0.0", base+role("oven", "secrets"))
	w.configure("    web_url: https://git.mill.test/team/oven\n" + allowing(s.URL))
	w.ok("sync")
	w.expect("SELECT resource, path, line FROM permissions WHERE component = 'app' ORDER BY 1",
		"events|deploy/kustomization.yaml|4", "nodes|deploy/kustomization.yaml|6", "pods|deploy/kustomization.yaml|3",
		"services|deploy/kustomization.yaml|6")
	w.expect("SELECT count(*) FROM gaps", "0")
}
