package main

import (
	"fmt"
	"strings"
	"testing"
)

// allNews has one line for everything that a release is said to have changed. A "?" marks what is uncertain.
const allNews = `SELECT 'rule ' || change || ' ' || role || ': ' || verb || ' ' || resource || iif(uncertain, '?', '') FROM changes
UNION SELECT 'role ' || change || ' ' || role || iif(uncertain, '?', '') FROM role_changes
UNION SELECT 'binding ' || change || ' ' || role || ': ' || subject || iif(uncertain, '?', '') FROM binding_changes
UNION SELECT 'access ' || change || ' ' || subject || ': ' || verb || ' ' || resource || iif(uncertain, '?', '') FROM access_changes WHERE role <> 'cluster-admin'
UNION SELECT 'new ' || rule || ifnull(' ' || subject, '') FROM findings WHERE is_new AND NOT implied AND rule <> 'drift'
ORDER BY 1`

type twoReleases struct {
	before, after string
	want          []string
}

func expectNews(t *testing.T, histories map[string]twoReleases) {
	t.Helper()
	for name, h := range histories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synced(t, h.before, h.after).expect(allNews, h.want...)
		})
	}
}

// scaffold writes an operator as kubebuilder lays it out, below dir.
func scaffold(dir, overlay string, rules ...string) string {
	return "-- " + dir + "config/rbac/role.yaml --\n" + clusterRole("manager-role", rules...) +
		"-- " + dir + "config/rbac/binding.yaml --\n" + strings.ReplaceAll(boundTo("manager-role", "manager"), "ops", "system") +
		"-- " + dir + "config/rbac/kustomization.yaml --\nresources: [role.yaml, binding.yaml]\n" +
		"-- " + dir + "config/default/kustomization.yaml --\nresources: [../rbac]\n" + overlay + "\n"
}

// bindingTo writes a ClusterRoleBinding to an account, without the account.
func bindingTo(role, namespace, account string) string {
	return fmt.Sprintf("---\napiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRoleBinding\nmetadata: {name: %[1]s-%[3]s}\n"+
		"roleRef: {kind: ClusterRole, name: %[1]s}\nsubjects: [{kind: ServiceAccount, name: %[3]s, namespace: '%[2]s'}]\n", role, namespace, account)
}

func TestInstallsThatComeGoAndMove(t *testing.T) {
	t.Parallel()
	const (
		kiln  = "namespace: kiln\nnamePrefix: kiln-"
		patch = "\npatches: [{path: more.yaml, target: {kind: ClusterRole}}]\n-- config/default/more.yaml --\n"
		more  = "- {op: add, path: /rules/-, value: {apiGroups: [''], resources: [secrets], verbs: [list]}}"
	)
	reader := clusterRole("reader", "list secrets") + boundTo("reader", "worker")
	base := "-- base/all.yaml --\n" + reader + "-- base/kustomization.yaml --\nresources: [all.yaml]\n"
	admin := clusterRole("admin-role", "list secrets") + bindingTo("admin-role", "ops", "worker")
	overlay := func(name string) string {
		return "-- overlays/" + name + "/kustomization.yaml --\nresources: [../../base]\nnamespace: " + name + "\n"
	}
	both := func(loose, chart string) string {
		return "-- deploy/rbac.yaml --\n" + clusterRole("reader", loose) + boundTo("reader", "worker") + chartOf(clusterRole("reader", chart)+boundTo("reader", "worker"))
	}
	expectNews(t, map[string]twoReleases{
		"a new prefix":            {scaffold("", kiln, "list secrets"), scaffold("", "namespace: kiln\nnamePrefix: oven-", "list secrets"), nil},
		"an overlay is added":     {base + overlay("prod"), base + overlay("prod") + overlay("edge"), nil},
		"an overlay is removed":   {base + overlay("prod") + overlay("edge"), base + overlay("prod"), nil},
		"a base becomes a chart":  {base, chartOf(reader), nil},
		"loose files get a base":  {roleFile + reader, base, nil},
		"a base is dissolved":     {base, roleFile + reader, nil},
		"the operator moves":      {scaffold("", kiln, "list secrets"), scaffold("operator/", kiln, "list secrets"), nil},
		"a test overlay is added": {roleFile + reader, roleFile + reader + "-- test/kustomization.yaml --\nresources: [../config/rbac/role.yaml]\nnamespace: e2e\n", nil},
		"an overlay fails":        {scaffold("", kiln, "list secrets"), scaffold("", kiln+"\npatches: [{path: absent.yaml}]", "list secrets"), nil},
		"an overlay is mended":    {scaffold("", kiln+"\nbroken: [", "list secrets"), scaffold("", kiln, "list secrets"), nil},
		"a patch breaks":          {scaffold("", kiln+patch+more, "get pods"), scaffold("", kiln+patch+more+"}", "get pods"), []string{"access removed manager: list secrets?", "rule removed manager-role: list secrets?"}},
		"a patch is added":        {scaffold("", kiln, "get pods"), scaffold("", kiln+patch+more, "get pods"), []string{"access added manager: list secrets", "new secrets-list manager", "rule added manager-role: list secrets"}},
		"a prefix is written out": {scaffold("", kiln, "list secrets"), strings.ReplaceAll(scaffold("", "namespace: kiln", "list secrets"), "name: manager", "name: kiln-manager"), []string{"role renamed kiln-manager-role"}},
		"a file catches up":       {both("list pods", "list pods,secrets"), both("list pods,secrets", "list pods,secrets"), []string{"access added worker: list secrets", "new secrets-list worker", "rule added reader: list secrets"}},
		"a file binds what the chart binds": {both("get pods", "get pods") + bindingTo("cluster-admin", "ops", "worker"),
			strings.Replace(both("get pods", "get pods"), "---", bindingTo("cluster-admin", "ops", "worker")+"---", 1) + bindingTo("cluster-admin", "ops", "worker"),
			[]string{"binding added cluster-admin: worker", "new bound-cluster-admin worker", "new wildcard-all worker", "new wildcard-urls worker"}},
		"a role moves from the chart to a file": {both("get pods", "get pods") + admin, strings.Replace(both("get pods", "get pods"), "---", admin+"---", 1),
			[]string{"access added worker: list secrets", "access removed worker: list secrets", "binding added admin-role: worker",
				"binding removed admin-role: worker", "new secrets-list worker"}},
		"one overlay of two moves": {base + overlay("edge") + overlay("prod"), base + strings.Replace(overlay("edge"), ": edge", ": rim", 1) + overlay("prod"),
			[]string{"binding added reader: worker", "binding removed reader: worker"}},
		"a file drops what stays": {both("list pods,secrets", "list pods,secrets"), both("list pods", "list pods,secrets"), []string{"access removed worker: list secrets", "rule removed reader: list secrets"}},
	})
}

func TestOperatorsWithTheSameNames(t *testing.T) {
	t.Parallel()
	apart := func(name, rule string) string {
		return scaffold(name+"/", "namespace: "+name+"\nnamePrefix: "+name+"-", rule)
	}
	together := func(name, rule string) string {
		return scaffold(name+"/", "namespace: ops\nnamePrefix: "+name+"-", rule)
	}
	moved := func(name, namespace, rule string) string { return scaffold(name+"/", "namespace: "+namespace, rule) }
	expectNews(t, map[string]twoReleases{
		"one gains what the other has": {apart("a", "list secrets") + apart("b", "list pods"), apart("a", "list secrets") + apart("b", "list pods,secrets"),
			[]string{"access added manager: list secrets", "new secrets-list manager", "rule added manager-role: list secrets"}},
		"a second one comes": {apart("b", "list secrets"), apart("a", "list secrets") + apart("b", "list secrets"),
			[]string{"access added manager: list secrets", "binding added manager-role: manager", "new secrets-list manager", "role added manager-role", "rule added manager-role: list secrets"}},
		"a second one comes to the namespace": {together("b", "list secrets"), together("a", "list secrets") + together("b", "list secrets"),
			[]string{"access added a-manager: list secrets", "binding added manager-role: a-manager", "new secrets-list a-manager", "role added manager-role", "rule added manager-role: list secrets"}},
		"one leaves the namespace": {together("a", "list pods") + together("b", "list secrets"), together("b", "list secrets"),
			[]string{"access removed a-manager: list pods", "binding removed manager-role: a-manager", "role removed manager-role", "rule removed manager-role: list pods"}},
		"one goes and the other moves": {moved("a", "a", "list pods") + moved("b", "b", "list secrets"), moved("b", "c", "list secrets"),
			[]string{"access removed manager: list pods", "binding added manager-role: manager", "binding removed manager-role: manager", "role removed manager-role", "rule removed manager-role: list pods"}},
	})
}

func TestWhichAccountsAreRenamed(t *testing.T) {
	t.Parallel()
	roles := roleFile + clusterRole("leader", "get leases coordination.k8s.io") + clusterRole("reader", "list secrets") + clusterRole("viewer", "get pods")
	account := func(name, role string) string { return boundTo("leader", name) + bindingTo(role, "ops", name) }
	runsIn := func(namespace string) string {
		return bindingTo("reader", namespace, "default") + "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: app, namespace: " + namespace + "}}\n"
	}
	runsAs := func(name string) string {
		return "---\n{apiVersion: v1, kind: Pod, metadata: {name: app, namespace: ops}, spec: {serviceAccountName: " + name + "}}\n"
	}
	rebound := []string{"binding added reader: default", "binding removed reader: default"}
	expectNews(t, map[string]twoReleases{
		"two at once": {roles + account("a", "reader") + account("b", "viewer"), roles + account("c", "viewer") + account("d", "reader"), []string{
			"binding added leader: c", "binding added leader: d", "binding added reader: d", "binding added viewer: c",
			"binding removed leader: a", "binding removed leader: b", "binding removed reader: a", "binding removed viewer: b"}},
		"a stranger with one role in common": {roles + account("installer", "cluster-admin"), roles + account("backup", "reader"), []string{
			"access added backup: get leases", "access added backup: list secrets", "access removed installer: get leases", "binding added leader: backup",
			"binding added reader: backup", "binding removed cluster-admin: installer", "binding removed leader: installer", "new secrets-list backup"}},
		"one role and the workload in common": {roles + account("a", "viewer") + runsAs("a"), roles + account("b", "reader") + runsAs("b"), []string{
			"access added b: list secrets", "access removed b: get pods", "binding added leader: b", "binding added reader: b",
			"binding removed leader: a", "binding removed viewer: a", "new secrets-list b"}},
		"the default account moves with its pods": {roles + runsIn("east"), roles + runsIn("west"), rebound},
		"another namespace's default account": {roles + runsIn("east"), roles + strings.Replace(runsIn("east"), "'east'", "'tenant'", 1),
			[]string{"access added default: list secrets", "access removed default: list secrets", rebound[0], rebound[1], "new secrets-list default", "new subject-default-sa default"}},
	})
}

func TestBindingsThatGrantNothing(t *testing.T) {
	t.Parallel()
	reader := roleFile + clusterRole("reader", "get pods")
	const account = "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: worker, namespace: ops}}\n"
	anonymous := func(kind string) string {
		return reader + "---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: b}, roleRef: {kind: ClusterRole, name: reader}," +
			" subjects: [{kind: User, name: 'system:anonymous'}, {kind: " + kind + ", name: x}]}\n"
	}
	bound := reader + account + bindingTo("reader", "ops", "worker")
	expectNews(t, map[string]twoReleases{
		"a rejected one comes": {reader, reader + bindingTo("cluster-admin", "", "default"), []string{"binding added cluster-admin: default", "new invalid-object"}},
		"a rejected one is mended": {anonymous("user"), anonymous("User"), []string{"access added system:anonymous: get pods", "access added x: get pods",
			"binding added reader: x", "binding removed reader: x", "new subject-anonymous system:anonymous"}},
		"one loses its apiVersion": {bound, strings.Replace(bound, "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRoleBinding", "kind: ClusterRoleBinding", 1),
			[]string{"access removed worker: get pods?", "binding removed reader: worker?", "new invalid-object"}},
		"one moves into a playbook": {bound, reader + account + "-- tasks/main.yml --\n- k8s:\n    definition:" + strings.ReplaceAll(bindingTo("reader", "ops", "worker")[3:], "\n", "\n      ") + "\n",
			[]string{"access removed worker: get pods?", "binding removed reader: worker?"}},
	})
}

func TestAggregationHistories(t *testing.T) {
	t.Parallel()
	const whole = "---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: whole}, aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: 'yes'}}]}}\n"
	part := func(label string) string {
		return strings.Replace(clusterRole("part", "list secrets"), "metadata:\n", "metadata:\n  labels: {"+label+"}\n", 1)
	}
	bound := roleFile + boundTo("whole", "worker")
	expectNews(t, map[string]twoReleases{
		"a label is added": {bound + whole + part(""), bound + whole + part("part: 'yes'"), []string{"access added worker: list secrets", "new secrets-list worker", "role aggregated part"}},
		"a role is taken apart": {bound + clusterRole("whole", "list secrets"), bound + whole + part("part: 'yes'"),
			[]string{"role added part", "role aggregated part", "rule added part: list secrets", "rule removed whole: list secrets"}},
		"the whole is unread": {bound + whole + part("part: 'yes'"), bound + whole[:len(whole)-2] + "\n" + part("part: 'yes'"),
			[]string{"access removed worker: list secrets?", "new dangling-role worker", "role disaggregated part?", "role removed whole?"}},
	})
}

func TestSpellingsOfOneRole(t *testing.T) {
	t.Parallel()
	plain := clusterRole("reader", "list secrets")
	const (
		json = `{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "reader"}, "rules": [{"apiGroups": [""], "resources": ["secrets"], "verbs": ["list"]}]}`
		csv  = "apiVersion: operators.coreos.com/v1alpha1\nkind: ClusterServiceVersion\nspec: {install: {spec: {clusterPermissions: [{serviceAccountName: reader, rules: [{apiGroups: [''], resources: [secrets], verbs: [list]}]}]}}}\n"
	)
	kind := func(spelling string) string { return strings.Replace(plain, "kind: ClusterRole", spelling, 1) }
	indented := func(text string) string {
		return "  " + strings.ReplaceAll(strings.TrimPrefix(text, "---\n"), "\n", "\n  ") + "\n"
	}
	spellings := []string{kind(`"kind": 'ClusterRole' # x`), kind("kind: !!str ClusterRole"), kind("kind:\n  # why\n  ClusterRole"), kind("kind: >-\n  ClusterRole"),
		kind("? kind\n: ClusterRole"), kind("kind : ClusterRole"), indented(plain), "%YAML 1.1\n" + plain, "--- " + json, "# a comment\n" + json, "[" + json + "]",
		"[\n\t" + json + "\n]", `{"kind": "List", "items": [` + json + `]}`, json + "\n---\n" + json, "kind: ConfigMap\n" + plain, strings.ReplaceAll(plain, "\n", "\r\n"),
		strings.Replace(json, `"reader"`, `"reader", "annotations": {"a": "\ud83d\ude00"}`, 1),
		strings.Replace(plain, "metadata:\n  name: reader\n", "# {{ if\nmetadata:\n  name: reader\n# }}\n", 1),
		csv, indented(csv), strings.Replace(csv, "kind:", "'kind':", 1), strings.Replace(csv, "kind: ", "kind:\n  ", 1), "{" + strings.ReplaceAll(csv, "\n", ", ") + "}",
		"apiVersion: v1\nkind: List\nitems:\n-" + indented(csv)[1:]}
	var files string
	for i, text := range spellings {
		files += fmt.Sprintf("-- %02d.yaml --\n%s\n", i, strings.ReplaceAll(text, "reader", fmt.Sprint("r", i)))
	}
	w := synced(t, files)
	for i := range spellings {
		w.expect(fmt.Sprintf("SELECT DISTINCT role FROM declarations WHERE path = '%02d.yaml'", i), fmt.Sprint("r", i))
	}
	w.expect(allGaps)
}

func TestAPrereleaseShipsTheBundleThatItLeadsTo(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	r := w.repo("app")
	first := "-- deploy/v1.0.0/rbac.yaml --\n" + clusterRole("reader", "get pods")
	r.release("v1.0.0", first)
	r.release("v1.1.0-rc.1", first+"-- deploy/v1.1.0/rbac.yaml --\n"+clusterRole("reader", "get pods,secrets"))
	w.ok("sync")
	w.expect(allChanges, "v1.1.0-rc.1|reader|manifest|added|get secrets|0")
}

func TestUnreleasedWorkShipsTheNextBundle(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	r := w.repo("app")
	first := "-- deploy/v1.0.0/rbac.yaml --\n" + clusterRole("reader", "get pods") + "-- deploy/other-v3.2.1.yaml --\n" + clusterRole("other", "get nodes")
	r.release("v1.0.0", first)
	r.commit("Prepare the next release", first+"-- deploy/v1.1.0/rbac.yaml --\n"+clusterRole("reader", "get pods", "list secrets"))
	w.configure("    branches: [main]\n")
	w.ok("sync")
	w.expect(allChanges, "main|reader|manifest|added|list secrets|0")
	w.exits(3, "check", r.dir, "--fail-on", "high")
}

func TestAnotherChannelsNameForAnAccount(t *testing.T) {
	t.Parallel()
	chart := chartOf(clusterRole("reader", "list secrets") + boundTo("reader", "kiln-worker"))
	file := func(account, rule string) string {
		return "-- deploy/rbac.yaml --\n" + clusterRole("reader", rule) + boundTo("reader", account)
	}
	expectNews(t, map[string]twoReleases{
		"comes": {chart, chart + file("worker", "list secrets"), []string{"binding added reader: worker"}},
		"goes":  {chart + file("worker", "list secrets"), chart, []string{"binding removed reader: worker"}},
		"comes with more": {chart, chart + file("worker", "list secrets,pods"),
			[]string{"access added worker: list pods", "binding added reader: worker", "rule added reader: list pods"}},
		"is somebody else": {chart, chart + file("agent", "list secrets"),
			[]string{"access added agent: list secrets", "binding added reader: agent", "new secrets-list agent"}},
	})
}

func TestAPatchReleaseShipsTheLastBundleOfItsMinorVersion(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	r := w.repo("app")
	files := "-- deploy/1.0.0/rbac.yaml --\n" + clusterRole("reader", "get pods")
	r.release("v1.0.0", files)
	files += "-- deploy/1.0.1/rbac.yaml --\n" + clusterRole("reader", "get nodes")
	r.release("v1.0.1", files)
	r.release("v1.0.2", files)
	r.release("v2.0.0", files)
	w.ok("sync")
	w.expect("SELECT tag, path FROM roles ORDER BY 1", "v1.0.0|deploy/1.0.0/rbac.yaml", "v1.0.1|deploy/1.0.1/rbac.yaml", "v1.0.2|deploy/1.0.1/rbac.yaml")
}
