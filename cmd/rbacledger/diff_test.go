package main

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const agentDaemonSet = `---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: node-agent, namespace: ops}
spec: {template: {spec: {serviceAccountName: agent}}}
`

// agentWith is a release in which the account "agent" holds a role "reader" with these rules.
func agentWith(rules ...string) string {
	return "-- rbac.yaml --\n" + clusterRole("reader", rules...) + boundTo("reader", "agent")
}

func lacksAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("unwanted %q in:\n%s", part, text)
		}
	}
}

// inSequence holds that parts appear in this order, whatever the spacing.
func inSequence(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := strings.Join(strings.Fields(text), " ")
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("missing or misplaced %q in:\n%s", part, text)
		}
	}
}

func TestDiffReadsLikeAReview(t *testing.T) {
	w := synced(t, agentWith("get,delete configmaps")+agentDaemonSet,
		agentWith("get configmaps", "create pods", "watch,list,get secrets")+agentDaemonSet)
	inSequence(t, w.ok("diff", "app"), "app v1.0.0 → v2.0.0:", "4 permissions added, 1 permission removed",
		"NEW FINDINGS critical secrets-list:", "rbac.yaml:13", "Used by: DaemonSet node-agent", "Why:", "To do:", "critical pods-create", "high",
		"BY ROLE ClusterRole reader: 1 → 3 resources for ServiceAccount ops/agent (DaemonSet node-agent) cluster-wide:",
		"+ create pods rbac.yaml:10 + get, list, watch secrets rbac.yaml:13 - delete configmaps rbac.yaml:7")
}

func TestDiffOfRolesAndBindings(t *testing.T) {
	viewer := strings.Replace(clusterRole("viewer", "get widgets a.test", "get widgets b.test"), "rules:",
		"  labels: {rbac.authorization.k8s.io/aggregate-to-view: 'true'}\nrules:", 1)
	w := synced(t,
		"-- a.yaml --\n"+clusterRole("old", "get,list pods,nodes")+boundTo("old", "first")+"-- gone.yaml --\n"+clusterRole("gone", "get events"),
		"-- a.yaml --\n"+clusterRole("new", "get,list pods,nodes")+boundTo("new", "first")+boundTo("new", "second")+"-- b.yaml --\n"+viewer)
	inSequence(t, w.ok("diff", "app"), "BY SUBJECT ServiceAccount ops/second cluster-wide, through new: + get, list nodes, pods BY ROLE")
	contains(t, w.ok("diff", "app", "--format", "markdown"), "`-` **ClusterRole** `gone` removed", "`~` **ClusterRole** `new` was ClusterRole old",
		"`viewer` added, 2 resources, narrow", "`+` aggregated into `view`", "duplicates (namesake) `widgets.a.test, widgets.b.test`",
		"`+` **ClusterRoleBinding** `new-second` ServiceAccount ops/second to ClusterRole new, cluster-wide")
}

func TestDiffNamesTheInstallThatAloneHasAChange(t *testing.T) {
	files := func(rules ...string) string {
		return "-- rbac.yaml --\n" + clusterRole("reader", "get pods") + "-- chart/Chart.yaml --\napiVersion: v2\nname: app\nversion: 1.0.0\n" +
			"-- chart/templates/role.yaml --\n" + clusterRole("reader", rules...)
	}
	inSequence(t, synced(t, files("get pods"), files("get pods,nodes")).ok("diff", "app"), "ClusterRole reader (in chart)", "+ get nodes chart/templates/role.yaml:7")
}

func TestDiffSaysWhatIsUncertain(t *testing.T) {
	w := synced(t, agentWith("get pods"), "-- rbac.yaml --\n"+clusterRole("reader", "get pods")+"  broken: [\n"+boundTo("reader", "agent"))
	inSequence(t, w.ok("diff", "app"), "1 new gap", "- get pods rbac.yaml:7 (uncertain [1])", "UNCERTAIN [1] rbac.yaml was not fully read", "NEW GAPS")
	contains(t, w.exits(exitGate, "diff", "app", "--fail-on-gaps").stderr, "1 new gap")
	w.ok("diff", "app", "--fail-on", "critical")
}

func TestDiffChoosesItsSides(t *testing.T) {
	w := synced(t, agentWith("get pods"), agentWith("get,list pods"), agentWith("list pods", "get pods"))
	w.repo("fork").release("v3.0.0", agentWith("get,list,watch pods"))
	w.repos[0].release("v2.0.0", agentWith("get,list pods,nodes"))
	w.repos[0].release("v4.0.0", agentWith("get,list pods,nodes"))
	w.ok("sync")
	moved := "v2.0.0~" + w.rows("SELECT revision FROM retired_releases")[0][:8]
	for args, want := range map[string]string{
		"app v1.0.0":               "app v1.0.0 → v4.0.0: 3 permissions added",
		"app v4.0.0 v1.0.0":        "app v4.0.0 → v1.0.0: 3 permissions removed",
		"app v2.0.0 v4.0.0":        "app v2.0.0 → v4.0.0: no change\n",
		"app v4.0.0":               "app v4.0.0 → v4.0.0: no change\n",
		"app@v1.0.0":               "app v1.0.0: a baseline with 1 role and 1 permission;",
		"fork --fail-on info":      "fork v3.0.0: a baseline",
		"app@v3.0.0 fork@v3.0.0":   "app v3.0.0 → fork v3.0.0: 1 permission added",
		"app " + moved + " v2.0.0": "app " + moved + " → v2.0.0: 2 permissions added",
		"app v3.0.0 " + moved:      "app v3.0.0 → " + moved + ": no change\n",
	} {
		if got := w.ok(append([]string{"diff"}, strings.Fields(args)...)...); !strings.HasPrefix(got, want) {
			t.Errorf("diff %s starts with\n%s\nwant %q", args, got, want)
		}
	}
	for args, want := range map[string]string{
		"ap": `did you mean "app"`, "app v1.0.1": `did you mean "v1.0.0"`, "app v1.0.0 v4.0.1": `did you mean "v4.0.0"`,
		"app@v1.0.0 fork": "COMPONENT@TAG", "app --fail-on hihg": `did you mean "high"`, "app@" + moved: "no predecessor",
	} {
		contains(t, w.exits(exitUsage, append([]string{"diff"}, strings.Fields(args)...)...).stderr, want)
	}
}

func TestDiffAsData(t *testing.T) {
	w := synced(t, agentWith("get pods"), agentWith("list,watch pods"))
	type grant struct {
		Change, Resource string
		Verbs            []string
		Line             int
	}
	var got struct {
		From  struct{ Tag string }
		Roles []struct{ Permissions []grant }
	}
	must(t, json.Unmarshal([]byte(w.ok("diff", "app", "--format", "json")), &got))
	want := []grant{{"added", "pods", []string{"list", "watch"}, 7}, {"removed", "pods", []string{"get"}, 7}}
	if diff := cmp.Diff(want, got.Roles[0].Permissions); diff != "" || got.From.Tag != "v1.0.0" {
		t.Errorf("from %q (-want +got):\n%s", got.From.Tag, diff)
	}
	contains(t, w.ok("diff", "app@v1.0.0", "--format", "json"), `"from": null`, `"findings": []`)
	contains(t, w.ok("diff", "app", "--format", "csv"), "app,v2.0.0,v1.0.0,permission,added,,,,,,,,reader,ClusterRole/reader,,,pods,,,list watch,,,rbac.yaml,7,,,,,reader,,.,0\n")
	if records, err := csv.NewReader(strings.NewReader(w.ok("diff", "app@v1.0.0", "--format", "csv"))).ReadAll(); err != nil || len(records) != 1 {
		t.Errorf("a baseline gave %v, %v; want only the header", records, err)
	}
}

func TestDiffKeepsTextText(t *testing.T) {
	w := synced(t, agentWith("get pods"), agentWith("get pods", `=cmd,<b>\e[2J pods`))
	for _, format := range []string{"table", "markdown", "csv", "json", "sarif"} {
		lacksAll(t, w.ok("diff", "app", "--format", format), "\x1b")
	}
	contains(t, w.ok("diff", "app", "--format", "markdown"), `\<b\>`)
}

func TestGateIsTheSameInEveryFormat(t *testing.T) {
	w := synced(t, agentWith("get pods"), agentWith("get pods,secrets"), agentWith("get pods,secrets,nodes"))
	for _, format := range []string{"table", "markdown", "csv", "json", "sarif"} {
		got := w.exits(exitGate, "diff", "app@v2.0.0", "--fail-on", "high", "--format", format)
		contains(t, got.stdout, "secrets-get")
		contains(t, got.stderr, "app v2.0.0 has 1 new finding rated high or above")
		w.ok("diff", "app@v2.0.0", "--fail-on", "critical", "--fail-on-gaps", "--format", format)
		w.ok("diff", "app", "--fail-on", "info", "--format", format)
	}
	must(t, os.Remove(w.config))
	var output strings.Builder
	if code := execute(t.Context(), []string{"--db", w.db, "diff", "app@v2.0.0", "--fail-on", "high"}, &output, &output); code != exitGate {
		t.Errorf("without a config: exit code %d\n%s", code, &output)
	}
}

func TestGateUsesTodaysConfig(t *testing.T) {
	w := synced(t, agentWith("get pods"), agentWith("get pods,secrets"))
	w.repo("other")
	w.configure(`accept:
  - {rule: secrets-get, subject: agent, reason: It pulls images.}
  - {rule: pods-exec, role: reader, reason: Old.}
  - {rule: escalate, component: other, reason: Not here.}
`)
	got := w.exits(0, "diff", "app", "--fail-on", "high")
	inSequence(t, got.stdout, "1 new finding (1 accepted)", "high (accepted) secrets-get", "Accepted: It pulls images.")
	contains(t, got.stderr, "pods-exec in role reader is unused")
	lacksAll(t, got.stderr, "escalate", "secrets-get")

	w.configure("accept: [{rule: secrets-get, reason: For now., expires: 2020-01-31}]\n")
	contains(t, w.exits(exitGate, "diff", "app", "--fail-on", "high").stderr, "secrets-get expired after 2020-01-31")
	w.configure("risks: [{id: secrets-get, severity: low}]\n")
	w.ok("diff", "app", "--fail-on", "medium")
}

func TestAWildcardStandsForWhatItImplies(t *testing.T) {
	w := synced(t, agentWith("get pods"), agentWith("* * *"))
	got := w.exits(exitGate, "diff", "app", "--fail-on", "critical")
	inSequence(t, got.stdout, "NEW FINDINGS critical wildcard-all", "Implies: secrets-list,", "more")
	contains(t, got.stderr, "has 1 new finding ")
	w.configure("accept: [{rule: wildcard-all, reason: It installs anything.}]\n")
	w.ok("diff", "app", "--fail-on", "high")
	w.configure("accept: [{rule: secrets-list, reason: Only this.}]\n")
	w.exits(exitGate, "diff", "app", "--fail-on", "high")
}
