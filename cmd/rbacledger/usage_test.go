package main

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWrongCommandLinesSayWhatToWrite(t *testing.T) {
	t.Parallel()
	w := synced(t, roleFile+clusterRole("reader", "get pods"))
	site := filepath.Join(w.dir, "site")
	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{"diff"}, "Usage: rbacledger diff COMPONENT [FROM [TO]]"},
		{[]string{"page", "app", "--tag", "v1.0.0"}, "unknown flag: --tag\nUsage: rbacledger page COMPONENT [TAG]"},
		{[]string{"report", "roles", "--componnt", "app"}, `did you mean "--component"?`},
		{[]string{"report", "roles", "--format", "jsno"}, `rbacledger: unknown format "jsno"; did you mean "json"?`},
		{[]string{"page", "app", ""}, "an argument is empty"},
		{[]string{"page", "app", "--role", ""}, "--role is empty"},
		{[]string{"blame", "app", "get", "pods", "--role", ""}, "--role is empty"},
		{[]string{"verify-doc", "page.md", "app", "--role", "reader", "--role", ""}, "--role is empty"},
		{[]string{"site", "--out", site, "--component", ""}, "--component is empty"},
		{[]string{"sync", "--db", ""}, "--db is empty"},
		{[]string{"blame", "app", "get,list", "pods"}, "is not one verb"},
		{[]string{"blame", "app", "get", "pods,nodes"}, "is not one resource"},
		{[]string{"report", "roles", "--format", "sarif"}, "only findings"},
		{[]string{"report", "findings", "--format", "sarif"}, "--component"},
		{[]string{"report", "findings", "--format", "sarif", "--component", "app", "--role", "reader"}, "only --component and --tag"},
	} {
		contains(t, w.exits(exitUsage, c.args...).stderr, c.want)
	}
	if _, err := os.Stat(site); err == nil {
		t.Error("a refused command wrote a site")
	}
}

func TestEveryCommandReadsAPermissionAlike(t *testing.T) {
	t.Parallel()
	w := synced(t, roleFile+clusterRole("reader", "get secrets,pods/exec", "get deployments,deployments/scale apps")+boundTo("reader", "app"))
	for _, resource := range strings.Fields("Secrets secrets. deployments.v1.apps deployments/scale.apps deployments.apps/scale secret deploy deploy.apps/scale po/exec") {
		w.expectBlame("app GET "+resource, "v1.0.0 reader came: ")
		contains(t, w.ok("who-can", "GET", resource), "reader")
		contains(t, w.ok("report", "who-can", "--verb", "GET", "--resource", resource), "reader")
	}
	for _, resource := range strings.Fields("Secrets secrets. deployments.v1.apps deployments/scale.apps") {
		contains(t, w.ok("report", "permission-history", "--component", "app", "--verb", "GET", "--resource", resource), "reader")
	}
	w.expectBlame("app get secret.example.test")
	contains(t, w.exits(0, "who-can", "lsit", "secrets").stderr, `warning: unknown Kubernetes verb "lsit"; did you mean "list"?`)
}

func TestBlameDeniesNothingOfAComponentThatWasNeverRead(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.repo("app").commit("Begin", roleFile+clusterRole("reader", "get pods"))
	w.exits(exitPartial, "sync")
	contains(t, w.exits(exitFailed, "blame", "app", "get", "pods").stderr, "has no release")
}

func TestTheFindingsReportHasSARIF(t *testing.T) {
	t.Parallel()
	w := synced(t, roleFile+clusterRole("reader", "list secrets"), roleFile+clusterRole("reader", "get pods"))
	got := w.ok("report", "findings", "--component", "app", "--tag", "v1.0.0", "--format", "sarif")
	contains(t, got, `"secrets-list"`)
	if diff := cmp.Diff(w.ok("diff", "app@v1.0.0", "--format", "sarif"), got); diff != "" {
		t.Error(diff)
	}
}

func TestVerifyDocReadsStandardInput(t *testing.T) {
	t.Parallel()
	w := synced(t, roleFile+clusterRole("reader", "get pods"))
	var output bytes.Buffer
	root := newRoot(&app{stdout: &output, stderr: &output})
	root.SetIn(strings.NewReader(w.ok("page", "app")))
	root.SetArgs([]string{"--db", w.db, "verify-doc", "-", "app"})
	must(t, root.ExecuteContext(t.Context()))
	contains(t, output.String(), "standard input: no differences")
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	w := synced(t, "", roleFile+clusterRole("reader", "get pods")+clusterRole("two words", "get nodes"))
	for line, want := range map[string]string{
		"diff ":                           "app",
		"diff app ":                       "v2.0.0 v1.0.0",
		"diff app v2.0.0 v1":              "v1.0.0",
		"diff other ":                     "",
		"sync app a":                      "app",
		"forget app ":                     "",
		"verify-doc page.md ":             "app",
		"page app --role ":                "reader",
		"page app --style ":               "roles table purpose",
		"site --component ":               "app",
		"report gains --since ":           "v2.0.0 v1.0.0",
		"report --component other --tag ": "",
		"report overv":                    "overview",
		"check --format ":                 "table markdown csv json sarif github accept",
	} {
		var stdout, stderr bytes.Buffer
		execute(t.Context(), append([]string{"__completeNoDesc", "--db", w.db}, strings.Split(line, " ")...), &stdout, &stderr)
		if got, _, ended := strings.Cut("\n"+stdout.String(), "\n:"); !ended || strings.Join(strings.Fields(got), " ") != want {
			t.Errorf("%q completes to %q, want %q\n%s", line, &stdout, want, &stderr)
		}
	}
}

// stuckPipe interrupts the command at its first write, which lasts as long as the test.
type stuckPipe struct {
	interrupt context.CancelFunc
	test      context.Context
}

func (p stuckPipe) Write([]byte) (int, error) {
	p.interrupt()
	<-p.test.Done()
	return 0, os.ErrClosed
}

func TestAnInterruptEndsAStuckReader(t *testing.T) {
	t.Parallel()
	w := synced(t, roleFile+clusterRole("reader", "get pods"))
	page := filepath.Join(w.dir, "page.md")
	must(t, os.WriteFile(page, []byte(w.ok("page", "app")), 0o644))
	for _, args := range [][]string{{"query", "SELECT 1"}, {"report", "roles"}, {"verify-doc", page, "app"}} {
		ctx, interrupt := context.WithCancel(t.Context())
		var stderr bytes.Buffer
		if code := execute(ctx, append(args, "--db", w.db, "--format", "json"), stuckPipe{interrupt, t.Context()}, &stderr); code != exitInterrupted {
			t.Errorf("%s exits %d: %s", args[0], code, &stderr)
		}
	}
}
