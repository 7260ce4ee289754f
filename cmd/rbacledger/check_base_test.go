package main

import (
	"path/filepath"
	"testing"
)

func TestCheckTakesTheReleaseThatBranchedLast(t *testing.T) {
	t.Parallel()
	r := newWorkspace(t).repo("app")
	branchOff := func(files string, tags ...string) {
		r.commit("Work", files)
		r.git("checkout", "-q", "-b", "release-"+tags[0])
		for _, tag := range tags {
			r.release(tag, files)
		}
		r.git("checkout", "-q", "main")
	}
	r.commit("First", manager("get nodes"))
	branchOff(manager("get nodes"), "v9.0.0")
	r.release("v1.0.0", manager("get pods"))
	branchOff(manager("get,list pods"), "v1.1.0", "v1.1.1")
	r.commit("Work", manager("get,list pods"))
	r.git("branch", "old-work")
	branchOff(manager("list secrets"), "v1.2.0", "v1.2.1", "v1.3.0-rc.1")
	r.commit("Work", manager("list secrets"))
	if got := checkIn(t, 0, r.dir, "--fail-on", "info").stdout; got != "app v1.2.1 → work tree: no change\n" {
		t.Errorf("an untouched main gave:\n%s", got)
	}
	for start, want := range map[string]string{"old-work": "v1.1.1", "release-v1.1.0": "v1.1.1", "v1.0.0": "v1.0.0"} {
		r.git("checkout", "-q", "--detach", start)
		r.commit("Propose", manager("get services"))
		contains(t, checkIn(t, 0, r.dir).stdout, "app "+want+" → work tree")
	}
}

func TestCheckTakesAReleaseThatBranchedAtHead(t *testing.T) {
	t.Parallel()
	r := newWorkspace(t).repo("app")
	r.release("v1.0.0", manager("get pods"))
	r.commit("Work", manager("list secrets"))
	r.git("checkout", "-q", "-b", "release-1.1")
	r.release("v1.1.0", manager("list secrets"))
	r.commit("Mend", manager("get pods"))
	r.release("v1.1.1", manager("list secrets"))
	r.git("checkout", "-q", "main")
	contains(t, checkIn(t, 0, r.dir, "--fail-on", "info").stdout, "app v1.1.1 → work tree: no change\n")
	for _, start := range []string{"v1.1.0", "v1.1.1~1"} {
		r.git("checkout", "-q", "--detach", start)
		contains(t, checkIn(t, 0, r.dir).stdout, "app v1.1.0 → work tree")
	}
}

func TestCheckShowsWhatTheConfigsChangeHides(t *testing.T) {
	t.Parallel()
	const component = "-- rbacledger.yaml --\ncomponents:\n  - name: app\n    repo: .\n"
	const reviewed = "accept: [{rule: pods-exec, reason: Reviewed.}]\n"
	const hidden = "Hidden by the change to the config\n  critical: ServiceAccount helper can list secrets cluster-wide " +
		"[secrets-list] (extra/rbac.yaml:7)\n"
	w := newWorkspace(t)
	r := w.repo("app")
	contains(t, w.exits(exitUsage, "check", r.dir, "--config-from-base").stderr, "outside the work tree")
	w.config = filepath.Join(r.dir, "rbacledger.yaml")
	r.release("v0.9.0", manager("get pods"))
	r.release("v1.0.0", manager("get pods")+component+reviewed)
	change := manager("create pods/exec") + extra("list secrets") + component
	for _, edit := range []string{
		excludeExtra + reviewed,
		reviewed + "accept: [{rule: secrets-list, reason: Trust me.}]\n",
		reviewed + "risks: [{id: secrets-list, severity: low}]\n",
	} {
		r.write(change + edit)
		contains(t, w.ok("check", r.dir, "--fail-on", "high"), hidden)
		contains(t, w.exits(0, "check", r.dir, "--format", "json").stderr, hidden)
		got := w.exits(exitGate, "check", r.dir, "--fail-on", "high", "--config-from-base")
		contains(t, got.stderr, "leaves that change out", "has 1 new finding")
	}
	contains(t, w.ok("check", r.dir, "--format", "markdown"), "\n## Hidden by the change to the config\n\n- critical: ")
	contains(t, w.exits(exitGate, "check", r.dir, "--against", "v0.9.0", "--fail-on", "high", "--config-from-base").stderr,
		"has 2 new findings")
	r.write(change + reviewed + "# A comment.\n")
	lacksAll(t, w.ok("check", r.dir), "Hidden")

	r.release("v1.1.0", manager("get pods")+component+"    excludes: []\n")
	r.write(manager("get pods") + component)
	contains(t, w.exits(0, "check", r.dir, "--fail-on", "info").stderr, "what the change to the config hides is not known: in v1.1.0: ")
	contains(t, w.exits(exitUsage, "check", r.dir, "--config-from-base").stderr, "in v1.1.0: ", "rbacledger.yaml:4: ")
}

func TestCheckTakesFilesOfValuesAsPartOfTheConfig(t *testing.T) {
	t.Parallel()
	files := func(resource, on string) string {
		return "-- rbacledger.yaml --\ncomponents: [{name: app, repo: ., profiles: [{name: prod, values_files: [prod.yaml]}]}]\n" +
			"-- prod.yaml --\nresource: " + on + "\n-- chart/Chart.yaml --\napiVersion: v2\nname: app\nversion: 1.0.0\n" +
			"-- chart/templates/rbac.yaml --\n" + clusterRole("manager", "list "+resource) + boundTo("manager", "operator")
	}
	w := newWorkspace(t)
	r := w.repo("app")
	w.config = filepath.Join(r.dir, "rbacledger.yaml")
	r.release("v1.0.0", files("pods", "secrets"))
	r.write(files("{{.Values.resource}}", "pods"))
	contains(t, w.ok("check", r.dir, "--fail-on", "high"), "Hidden by the change to the config\n  critical: ")
	w.exits(exitGate, "check", r.dir, "--fail-on", "high", "--config-from-base")
}

func TestTheBasesConfigConnectsOnlyWhenAskedFor(t *testing.T) {
	t.Parallel()
	server := serveFiles(t)
	chart := "-- chart/Chart.yaml --\napiVersion: v2\nname: app\nversion: 1.0.0\n" +
		"dependencies: [{name: sifter, version: 1.0.0, repository: '" + server.URL + "/stable'}]\n" +
		"-- chart/templates/rbac.yaml --\n" + clusterRole("manager", "get pods")
	w := newWorkspace(t)
	r := w.repo("app")
	w.config = filepath.Join(r.dir, "rbacledger.yaml")
	r.release("v1.0.0", chart+"-- rbacledger.yaml --\ncache: ../cache\nfetch: {allow: ['"+server.URL+"/']}\n")
	r.write(chart + "-- rbacledger.yaml --\ncache: ../cache\n")
	w.ok("check", r.dir)
	if asked := server.requests(); len(asked) > 0 {
		t.Errorf("check asked for %q", asked)
	}
	w.ok("check", r.dir, "--config-from-base")
	if len(server.requests()) == 0 {
		t.Error("--config-from-base left out fetch.allow")
	}
}
