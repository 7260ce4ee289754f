package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestStableInTheConfig(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	r := w.repo("app")
	r.release("v1.0.0-beta", "-- rbac.yaml --\n"+clusterRole("app", "get pods"))
	r.release("v1.1.0-beta", "-- rbac.yaml --\n"+clusterRole("app", "get,list pods"))
	const query = "SELECT prerelease, previous, (SELECT count(*) FROM changes) FROM releases WHERE latest"
	w.ok("sync")
	w.expect(query, "1|-|0")
	w.configure("    stable: -beta$\n")
	w.ok("sync")
	w.expect(query, "0|v1.0.0-beta|1")

	w.configure("    stable: '('\n")
	contains(t, w.exits(2, "sync").stderr, "stable must be a regular expression")
	w.configure("    installs: ['[']\n")
	contains(t, w.exits(2, "sync").stderr, `"[" is not a glob such as *@prod`)
}

func TestStaleTags(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	r := w.repo("app")
	files := "-- rbac.yaml --\n" + clusterRole("app", "get pods")
	r.release("v1.0.0", files)
	r.clock = r.clock.AddDate(3, 0, 0)
	r.release("nightly", files)
	const note, query = "the last version tag is of 2024-01-02, and the default branch went on until 2027",
		"SELECT tag, kind, source FROM source_notes"
	for range 2 {
		synced := w.exits(0, "sync")
		contains(t, synced.stdout+synced.stderr, "v1.0.0 may not be what people install: "+note)
	}
	w.expect(query, "v1.0.0|stale|-")
	contains(t, w.ok("report", "source-notes"), "stale", "2024-01-02")
	site := filepath.Join(w.dir, "site")
	w.ok("site", "--out", site)
	page, err := os.ReadFile(filepath.Join(site, "components", "app", "v1.0.0.html"))
	must(t, err)
	contains(t, string(page), note)

	w.configure("    branches: [main]\n")
	w.ok("sync")
	w.expect(query)

	// A series that rests is not stale while the repository tags others.
	r.git("tag", "other-2.0.0")
	w.configure("    tags: ^v\n")
	w.ok("sync")
	w.expect(query)
}
