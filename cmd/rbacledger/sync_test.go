package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/rbacledger/rbacledger/pipeline"
)

const history = "SELECT tag, previous, prerelease, latest FROM releases ORDER BY seq"

func TestReleaseOrder(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	r := w.repo("app")
	for _, tag := range []string{"0.9.0", "v0.10.0", "v1.0.0-rc.1", "v1.0.0", "v0.10.1", "v1.1.0-rc1", "odh-v3.4", "stable", "api/v1.2.0"} {
		r.release(tag, roleFile+clusterRole("r", "get pods"))
	}
	r.commit("Ask for more", roleFile+clusterRole("r", "get,list pods"))
	w.configure("    branches: [main]\n")
	contains(t, w.exits(0, "sync").stderr, "app: 8 releases, 8 read")
	w.expect(history, "odh-v3.4|-|0|0", "0.9.0|-|0|0", "v0.10.0|0.9.0|0|0", "v0.10.1|v0.10.0|0|0", "v1.0.0-rc.1|v0.10.0|1|0",
		"v1.0.0|v0.10.0|0|1", "v1.1.0-rc1|v1.0.0|1|0", "main|v1.0.0|1|0")
	w.expect("SELECT tag FROM ignored_tags ORDER BY 1", "api/v1.2.0", "stable")
	w.expect(allChanges, "main|r|manifest|added|list pods|0")
	contains(t, w.exits(0, "sync").stderr, "app: 8 releases, 0 read")

	w.configure("    tags: '^api/'\n")
	w.ok("sync")
	w.expect(history, "api/v1.2.0|-|0|1")
}

func TestMovedAndDeletedTagsAreKeptApart(t *testing.T) {
	t.Parallel()
	w := synced(t, roleFile+clusterRole("r", "get pods"), roleFile+clusterRole("r", "get,list pods"), roleFile+clusterRole("r", "get,list pods"))
	r := w.repos[0]
	r.git("tag", "-d", "v2.0.0")
	r.release("v3.0.0", roleFile+clusterRole("r", "get,watch pods"))
	contains(t, w.exits(0, "sync").stderr, "2 releases, 1 read, 1 moved, 1 deleted")
	w.expect(allChanges, "v3.0.0|r|manifest|added|watch pods|0")
	w.expect("SELECT tag, permissions FROM retired_releases ORDER BY 1", "v2.0.0|2", "v3.0.0|2")
	w.expect("SELECT event, tag FROM events ORDER BY event_id", "baseline|v3.0.0", "moved|v3.0.0", "deleted|v2.0.0")
}

func TestChangedRulesRateHistoryAgainWithoutTheRepository(t *testing.T) {
	t.Parallel()
	w := synced(t, roleFile+clusterRole("r", "get pods")+boundTo("r", "worker"), roleFile+clusterRole("r", "get pods", "list secrets")+boundTo("r", "worker"))
	must(t, os.RemoveAll(w.repos[0].dir))
	w.configure(`risks:
  - {id: secrets-list, severity: low}
  - {id: reads-pods, severity: high, why: Ours are secret., advice: Do not., api_groups: [""], resources: [pods], verbs: [get]}
accept:
  - {rule: reads-pods, subject: worker, reason: Known.}
  - {rule: secrets-list, reason: Was known., expires: 2020-01-01}
`)
	const findings = "SELECT tag, rule, severity, is_new, accepted FROM findings ORDER BY 1, 2"
	w.ok("sync", "--offline")
	w.expect(findings, "v1.0.0|reads-pods|high|0|1", "v2.0.0|reads-pods|high|0|1", "v2.0.0|secrets-list|low|1|0")

	w.configure("risks: [{id: secrets-list, disabled: true}]\n")
	contains(t, w.exits(exitPartial, "sync").stderr, "not a git repository")
	w.expect(findings)
	w.expect("SELECT count(*) FROM _snapshot", "2")
	w.expect("PRAGMA foreign_key_check")
}

func TestPackagedChartsAreReleases(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	r := w.repo("app")
	var commits []string
	for _, c := range []struct{ version, verbs string }{{"1.0.10", "get,list"}, {"1.0.9", "get"}} {
		content := pack(t, "-- app/Chart.yaml --\n{apiVersion: v2, name: app, version: "+c.version+"}\n-- app/templates/r.yaml --\n"+clusterRole("r", c.verbs+" pods"))
		must(t, os.WriteFile(filepath.Join(r.dir, "app-"+c.version+".tgz"), content, 0o644))
		r.git("add", "-A")
		r.git("commit", "-qm", "Publish "+c.version)
		commits = append(commits, r.git("rev-parse", "HEAD"))
	}
	w.ok("sync")
	w.expect("SELECT tag, previous, commit_sha FROM releases ORDER BY seq", "1.0.9|-|"+commits[1], "1.0.10|1.0.9|"+commits[0])
	w.expect(allChanges, "1.0.10|r|helm|added|list pods|0")
}

func pack(t *testing.T, files string) []byte {
	t.Helper()
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for _, file := range txtar.Parse([]byte(files)).Files {
		must(t, archive.WriteHeader(&tar.Header{Name: file.Name, Mode: 0o644, Size: int64(len(file.Data))}))
		_, err := archive.Write(file.Data)
		must(t, err)
	}
	must(t, archive.Close())
	must(t, zipped.Close())
	return packed.Bytes()
}

func TestAFailingComponentStopsNoOther(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.repo("untagged").commit("Start", roleFile+clusterRole("r", "get pods"))
	w.repo("app").release("v1.0.0", roleFile+clusterRole("r", "get pods"))
	contains(t, w.exits(exitPartial, "sync").stderr, "untagged: failed: the repository has no tags", "branches:", "1 of 2 components failed")
	w.expect("SELECT component, tag, failing FROM components ORDER BY 1", "app|v1.0.0|0", "untagged|-|1")
}

func TestOnlyForgetDeletes(t *testing.T) {
	t.Parallel()
	w := synced(t, roleFile+clusterRole("first", "get pods"))
	w.repos = nil
	w.repo("other").release("v1.0.0", roleFile+clusterRole("second", "get nodes"))
	w.ok("sync")
	w.expect("SELECT component FROM roles ORDER BY 1", "app", "other")
	contains(t, w.exits(exitUsage, "forget", "ap").stderr, `did you mean "app"`)
	w.ok("forget", "app")
	w.expect(allPermissions, "second|get nodes")
	w.expect("SELECT count(*) FROM _object WHERE name = 'first'", "0")
	w.expect("PRAGMA foreign_key_check")
}

func TestLocalRepositoriesAreNeverWritten(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	r := w.repo("app")
	r.release("v1.0.0", roleFile+clusterRole("r", "get pods"))
	r.git("config", "extensions.worktreeConfig", "true")
	r.git("gc", "-q")
	r.git("worktree", "add", "-q", "../linked")
	r.git("clone", "-q", "--bare", "--shared", ".", "../shared.git")
	w.configure("  - {name: linked, repo: linked}\n  - {name: shared, repo: 'file://" + filepath.ToSlash(w.dir) + "/shared.git'}\n")
	before := listing(t, r.dir)
	w.ok("sync")
	w.expect("SELECT component FROM permissions ORDER BY 1", "app", "linked", "shared")
	if diff := cmp.Diff(before, listing(t, r.dir)); diff != "" {
		t.Error(diff)
	}
}

func listing(t *testing.T, dir string) []string {
	t.Helper()
	var lines []string
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && path != dir {
			lines = append(lines, fmt.Sprint(path, info.Size(), info.ModTime()))
		}
		return err
	}))
	return lines
}

func TestOtherDatabasesAreRefusedUntouched(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ setup, message string }{
		"foreign": {"PRAGMA journal_mode = WAL; CREATE TABLE notes (text)", "not an rbacledger database"},
		"newer":   {"PRAGMA application_id = 1380076615; PRAGMA user_version = 99", "upgrade rbacledger"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.repo("app").release("v1.0.0", "")
			db, err := sql.Open("sqlite", w.db)
			must(t, err)
			_, err = db.ExecContext(t.Context(), c.setup)
			must(t, err)
			must(t, db.Close())
			before := listing(t, w.dir)
			contains(t, w.exits(exitFailed, "sync").stderr, w.db, c.message)
			contains(t, w.exits(exitFailed, "query", "SELECT 1").stderr, c.message)
			if diff := cmp.Diff(before, listing(t, w.dir)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestASecondWriterIsTurnedAway(t *testing.T) {
	t.Parallel()
	w := synced(t, roleFile+clusterRole("r", "get pods"))
	ledger, err := pipeline.Open(t.Context(), w.db)
	must(t, err)
	w.exits(exitLocked, "sync")
	w.expect("SELECT count(*) FROM roles", "1")
	must(t, ledger.Close())
	w.ok("sync")
}

func TestBadInputChangesNothing(t *testing.T) {
	t.Parallel()
	const component = "components:\n  - name: app\n    repo: app\n"
	for config, message := range map[string]string{
		"componets: []\n":                                         `:1: unknown key "componets"; did you mean "components"?`,
		component + "    brnches: [main]\n":                       `:4: unknown key "brnches"; did you mean "branches"?`,
		component + "  - {name: App, repo: x}\n":                  `:4: the component name "App" is already used on line 2`,
		component + "    branches: main\n":                        ":4: branches must be a list",
		component + "    tags: '('\n":                             ":4: tags must be a regular expression",
		component + "    exclude: ['[']\n":                        `:4: "[" is not a glob`,
		component + "    repo: again\n":                           `:4: mapping key "repo" already defined`,
		component + "fetch: {timeout: soon}\n":                    ":4: timeout must be a duration",
		component + "accept: [{rule: secret-list, reason: x}]\n":  `did you mean "secrets-list"?`,
		component + "accept: [{rule: secrets-list}]\n":            ":4: an accepted finding needs a reason",
		component + "risks: [{id: secrets-list, severity: x}]\n":  ":4: ",
		component + "    profiles: [{name: p, values: [a]}]\n":    ":4: values must be a mapping",
		component + "---\ncache: x\n":                             "must be one YAML document",
		"components:\n\t- name: app\n":                            ":2: YAML cannot be indented with tabs",
		"components:\n  - name: app\n    repo:\u00a0app\n":        ":3: a no-break space",
		"components:\n  - name: app\n":                            ":2: a component needs a name and a repo",
		"components:\n  - {name: ../x, repo: app}\n":              ":2: the name",
		"# nothing yet\n":                                         "there is nothing under components",
		strings.ReplaceAll("\ufeff"+component, "\n", "\r\n") + "": `unknown component "ap"; did you mean "app"?`,
	} {
		w := newWorkspace(t)
		must(t, os.WriteFile(w.config, []byte(config), 0o644))
		contains(t, w.exits(exitUsage, "sync", "ap").stderr, message)
		if files := listing(t, w.dir); len(files) != 1 {
			t.Errorf("%q left %v", config, files)
		}
	}
	w := newWorkspace(t)
	contains(t, w.exits(exitUsage, "sync").stderr, "rbacledger init")
	contains(t, w.exits(exitFailed, "report", "overview").stderr, "no such database", "rbacledger sync")
	contains(t, w.exits(exitUsage, "snyc").stderr, "sync")
	contains(t, w.exits(exitUsage, "sync", "--ofline").stderr, "--help")
}

func TestInitWritesAValidConfigOnce(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.ok("init")
	config, err := pipeline.LoadConfig(w.config)
	must(t, err)
	must(t, config.Select([]string{"kserve", "codeflare-operator", "karmada", "stackbooster"}))
	contains(t, w.exits(exitUsage, "init").stderr, "was left as it is")
}

func TestSyncNamesTheKeyThatMayBeNeeded(t *testing.T) {
	t.Parallel()
	role := clusterRole("r", "get pods")
	w := newWorkspace(t)
	w.repo("tooling").release("v1.0.0", "-- hack/role.yaml --\n"+role)
	w.repo("examples").release("v1.0.0", "-- examples/role.yaml --\n"+role)
	w.repo("hidden").release("v1.0.0", chartOf("{{ if .Values.rbac }}\n"+role+"{{ end }}\n"))
	r := w.repo("families")
	for _, tag := range []string{"chart-1.0.0", "chart-1.0.1", "v1.0.0"} {
		r.release(tag, roleFile+role+brokenRole)
	}
	for component, advice := range map[string][]string{
		"tooling": {"do not count", "include:"}, "examples": {"only in examples", "include:"}, "hidden": {"profiles:"}, "families": {"like v1.0.0", "tags:", "report gaps"},
	} {
		contains(t, w.exits(0, "sync", component).stderr, advice...)
	}
	if again := w.exits(0, "sync").stderr; strings.Contains(again, "config") {
		t.Errorf("a sync with nothing new gave advice:\n%s", again)
	}
}
