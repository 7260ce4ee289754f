package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rbacledger/rbacledger/pipeline"
)

func (w *workspace) published(name string) string {
	w.t.Helper()
	text, err := os.ReadFile(filepath.Join(w.dir, name))
	must(w.t, err)
	return string(text)
}

func TestPublishWritesAFailedDiffNextTime(t *testing.T) {
	w, r := nightly(t, "publish:\n  diffs: {dir: diffs}\n  reports: [{name: roles, file: roles.csv, component: app, flags: {tag: v1.0.0}}]\n")
	obstacle := filepath.Join(w.dir, "diffs")
	must(t, os.WriteFile(obstacle, nil, 0o644))
	r.release("v1.1.0", manager("get pods", "get services"))
	r.git("tag", "v1.2.0")
	failed := w.exits(exitFailed, "run")
	contains(t, failed.stdout+failed.stderr, "2 new releases", "cannot publish", "v1.1.0.md")
	contains(t, w.published("roles.csv"), "app,v1.0.0,")

	must(t, os.Remove(obstacle))
	r.git("tag", "-d", "v1.2.0")
	w.ok("run")
	if got, want := w.published("diffs/app/v1.1.0.md"), w.ok("diff", "app", "--format", "markdown"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	must(t, os.RemoveAll(obstacle))
	w.quietNight()
	if _, err := os.Stat(obstacle); err == nil {
		t.Error("a diff was published twice")
	}
}

func TestPublishCopiesTheDatabaseWithoutItsMemo(t *testing.T) {
	w, _ := nightly(t, "publish: {database: out/copy.db}\n")
	w.expect("SELECT count(*) > 0 FROM _memo", "1")
	must(t, os.WriteFile(filepath.Join(w.dir, "out", ".copy.db.draft"), []byte("left by a kill"), 0o644))
	w.quietNight()
	w.db = filepath.Join(w.dir, "out", "copy.db")
	w.expect("SELECT count(*) FROM _memo", "0")
	w.expect("SELECT tag, verb, resource FROM permissions", "v1.0.0|get|pods")
	w.expect("SELECT * FROM pragma_journal_mode, pragma_freelist_count", "delete|0")
	if entries, err := os.ReadDir(filepath.Dir(w.db)); err != nil || len(entries) != 1 {
		t.Errorf("the folder holds %v (%v)", entries, err)
	}
}

func TestPublishBuildsTheSiteOnlyWhenItWouldDiffer(t *testing.T) {
	const config = "publish: {site: site}\n"
	w, r := nightly(t, config)
	// A build puts back any file that is missing, and only a missing front page brings one about.
	probe := filepath.Join(w.dir, "site", "assets", "site.css")
	for _, night := range []struct {
		name   string
		change func()
		built  bool
	}{
		{"nothing", func() {}, false},
		{"a release that a plain sync read", func() { r.release("v1.1.0", manager("list secrets")); w.ok("sync") }, true},
		{"nothing again", func() {}, false},
		{"an acceptance", func() { w.configure(config + "accept: [{rule: secrets-list, reason: Reviewed.}]\n") }, true},
		{"a deleted tag", func() { r.git("tag", "-d", "v1.1.0") }, true},
		{"a deleted site", func() { must(t, os.RemoveAll(filepath.Join(w.dir, "site"))) }, true},
	} {
		must(t, os.RemoveAll(probe))
		night.change()
		w.ok("run")
		if _, err := os.Stat(probe); (err == nil) != night.built {
			t.Errorf("after %s: want built %v, got %v", night.name, night.built, err)
		}
	}
}

func TestPublishWritesPagesAsThePageCommandDoes(t *testing.T) {
	w, _ := nightly(t, "    descriptions: [{resource: pods, text: To find its leader.}]\npublish: {pages: [{file: page.md, style: table}]}\n")
	contains(t, w.published("page.md"), "To find its leader.", w.ok("page", "app", "--style", "table"))
}

func TestPublishIsCheckedBeforeAnyWork(t *testing.T) {
	w := newWorkspace(t)
	w.repo("app")
	for publish, want := range map[string]string{
		"reports: [{name: overveiw, file: a}]":                    `rbacledger.yaml:6: unknown report "overveiw"; did you mean "overview"?`,
		"reports: [{name: status, file: a, flags: {role: boss}}]": "rbacledger.yaml:6: report status does not take --role",
		"database: rbacledger.db":                                 "would overwrite " + w.db,
		"pages: [{file: rbacledger.yaml}]":                        "would overwrite " + w.config,
	} {
		w.configure("publish:\n  " + publish + "\n")
		contains(t, w.exits(exitUsage, "run").stderr, want)
	}
	w.configure("")
	contains(t, w.exits(exitUsage, "schedule").stderr, "there is no schedule")
	contains(t, w.exits(exitUsage, "schedule", "--log-format", "xml").stderr, "unknown log format")
	if _, err := os.Stat(w.db); err == nil {
		t.Error("a database was created")
	}
}

func TestPublishExamplesOfTheStarterConfigWork(t *testing.T) {
	examples := regexp.MustCompile(`(?ms)^# notify:.*`).FindString(pipeline.StarterConfig())
	examples = regexp.MustCompile(`(?m)^# ([ a-z])`).ReplaceAllString(examples, "$1")
	w := newWorkspace(t)
	w.repo("app").release("v1.0.0", manager("get pods"))
	w.configure(examples)
	t.Setenv("WEBHOOK_URL", "")
	contains(t, w.exits(exitFailed, "run").stderr, "WEBHOOK_URL is empty")
	for _, file := range []string{"overview.md", "rbacledger.db", "pages/app.md", "site/index.html"} {
		contains(t, w.published("public/"+file), "v1.0.0")
	}
}
