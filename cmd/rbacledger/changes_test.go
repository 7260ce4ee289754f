package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	roleFile         = "-- config/rbac/role.yaml --\n"
	allChanges       = "SELECT tag, role, channel, change, " + permissionText + ", uncertain FROM changes ORDER BY 1, 2, 4, 5"
	allRoleChanges   = "SELECT tag, change, role, other_role, uncertain FROM role_changes ORDER BY 1, 2, 3"
	allAccessChanges = "SELECT tag, subject, in_namespace, change, " + permissionText + ", uncertain FROM access_changes ORDER BY 1, 2, 3, 4, 5"
	newFindings      = "SELECT tag, rule, severity, subject FROM findings WHERE is_new AND NOT implied ORDER BY 1, 2, 4"
	brokenRole       = "---\napiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: reader\nrules: []\n"
)

// chartOf writes a chart named app with one template.
func chartOf(template string) string {
	return "-- chart/Chart.yaml --\n{apiVersion: v2, name: app, version: 1.0.0}\n-- chart/templates/rbac.yaml --\n" + template
}

// namespaced turns what clusterRole and boundTo write into a Role and a RoleBinding.
func namespaced(text, namespace string) string {
	return strings.NewReplacer("kind: ClusterRole\nmetadata:\n", "kind: Role\nmetadata:\n  namespace: "+namespace+"\n",
		"kind: ClusterRoleBinding\nmetadata: {", "kind: RoleBinding\nmetadata: {namespace: "+namespace+", ", "kind: ClusterRole,", "kind: Role,").Replace(text)
}

func TestChangesGoByMeaning(t *testing.T) {
	t.Parallel()
	w := synced(t, roleFile+clusterRole("reader", "get pods"), roleFile+clusterRole("reader", "* pods"), roleFile+clusterRole("reader", "list pods"))
	w.expect(allChanges, "v2.0.0|reader|manifest|added|* pods|0", "v3.0.0|reader|manifest|removed|* pods|0")
}

func TestRenameAndMoveKeepHistory(t *testing.T) {
	t.Parallel()
	w := synced(t,
		roleFile+clusterRole("old", "get,list,watch secrets")+boundTo("old", "worker"),
		"-- deploy/rbac.yaml --\n"+clusterRole("new", "get,list,watch secrets", "get pods")+boundTo("new", "runner"),
		chartOf(clusterRole("new", "get,list,watch secrets", "get pods")+boundTo("new", "runner")))
	w.expect("SELECT DISTINCT role_id FROM roles", "ClusterRole/old")
	w.expect(allRoleChanges, "v2.0.0|renamed|new|old|0")
	w.expect(allChanges, "v2.0.0|new|manifest|added|get pods|0")
	w.expect(allAccessChanges, "v2.0.0|runner|-|added|get pods|0")
	w.expect("SELECT tag, change, subject FROM binding_changes ORDER BY 2", "v2.0.0|added|runner", "v2.0.0|removed|worker")
	w.expect(newFindings)
}

func TestRenameOfResourceNamesIsStillARename(t *testing.T) {
	t.Parallel()
	role := func(name string) string {
		return roleFile + clusterRole(name+"-serving", "get,update secrets") + "  resourceNames: [" + name + "-ca]\n"
	}
	synced(t, role("a"), role("b")).expect(allRoleChanges, "v2.0.0|renamed|b-serving|a-serving|0")
}

func TestUnreadIsNotRemoved(t *testing.T) {
	t.Parallel()
	reader := clusterRole("reader", "get pods") + boundTo("reader", "worker")
	w := synced(t,
		roleFile+reader+clusterRole("other", "get nodes"),
		roleFile+brokenRole+boundTo("reader", "worker")+clusterRole("other", "get,list nodes"),
		roleFile+reader+clusterRole("other", "get,list nodes"))
	w.expect("SELECT tag, path, line, channel, class, is_new FROM gaps", "v2.0.0|config/rbac/role.yaml|4|manifest|shipped|1")
	w.expect(allChanges, "v2.0.0|other|manifest|added|list nodes|0", "v2.0.0|reader|manifest|removed|get pods|1", "v3.0.0|reader|manifest|added|get pods|1")
	w.expect(allAccessChanges, "v2.0.0|worker|-|removed|get pods|1", "v3.0.0|worker|-|added|get pods|1")
}

func TestOnlyAGapThatCouldExplainAChangeMakesItUncertain(t *testing.T) {
	t.Parallel()
	standing := "-- deploy/broken.yaml --\n" + brokenRole + roleFile + clusterRole("kept", "get nodes")
	w := synced(t, standing+clusterRole("gone", "get pods"),
		standing+"-- test/broken.yaml --\n"+brokenRole+"#\n-- deploy/other.yaml --\nkind: Deployment\nspec: {\n")
	w.expect(allChanges, "v2.0.0|gone|manifest|removed|get pods|0")
	w.expect("SELECT path, class, counts, is_new FROM gaps WHERE tag = 'v2.0.0' ORDER BY 1", "deploy/broken.yaml|shipped|1|0", "test/broken.yaml|test|0|0")
}

func TestExamplesDoNotStandInForAnUnreadRoleAsCertain(t *testing.T) {
	t.Parallel()
	example := "-- examples/role.yaml --\n" + clusterRole("sample", "list secrets")
	w := synced(t, example+roleFile+clusterRole("reader", "get pods"), example+roleFile+brokenRole)
	w.expect("SELECT count(*) > 0, sum(NOT uncertain) FROM changes", "1|0")
}

func TestMissingObjectIsAGapUntilItIsBack(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	r := w.repo("app")
	r.release("v1.0.0", roleFile+clusterRole("reader", "get pods"))
	r.release("v2.0.0", roleFile+clusterRole("reader", "get,list pods"))
	for _, name := range []string{"HEAD:config/rbac/role.yaml", "HEAD:config"} {
		hash := r.git("rev-parse", name)
		object := filepath.Join(r.dir, ".git", "objects", hash[:2], hash[2:])
		must(t, os.Rename(object, object+".away"))
		w.ok("sync", "--reread")
		w.expect("SELECT path FROM gaps", strings.TrimPrefix(name, "HEAD:"))
		w.expect(allChanges, "v2.0.0|reader|manifest|removed|get pods|1")
		must(t, os.Rename(object+".away", object))
		w.ok("sync")
		w.expect(allChanges, "v2.0.0|reader|manifest|added|list pods|0")
	}
}

func TestEverySourceIsComparedWithItself(t *testing.T) {
	t.Parallel()
	release := func(manifest, chart string) string {
		return roleFile + clusterRole("reader", manifest) + boundTo("reader", "worker") + chartOf(clusterRole("app-reader", chart)+boundTo("app-reader", "app-worker"))
	}
	w := synced(t, release("get pods", "get pods"), release("get,list pods", "get,list pods"),
		release("get,list pods,secrets", "get,list pods"), release("get,list pods,secrets", "get,list pods"), release("get,list pods,secrets", "get,list pods,secrets"))
	w.expect("SELECT DISTINCT roles FROM surface", "1")
	w.expect(allChanges, "v2.0.0|reader|manifest|added|list pods|0",
		"v3.0.0|reader|manifest|added|get secrets|0", "v3.0.0|reader|manifest|added|list secrets|0",
		"v5.0.0|reader|helm|added|get secrets|0", "v5.0.0|reader|helm|added|list secrets|0")
	w.expect("SELECT DISTINCT tag, present_in, absent_in, since FROM drift ORDER BY 1", "v3.0.0|manifest|helm|v3.0.0", "v4.0.0|manifest|helm|v3.0.0")
	w.expect("SELECT tag, subject FROM findings WHERE is_new AND rule = 'secrets-list' ORDER BY 1", "v3.0.0|worker", "v5.0.0|worker")
}

func TestAccessChangesWithoutARuleChanging(t *testing.T) {
	t.Parallel()
	wide := clusterRole("reader", "get secrets")
	named := wide + "  resourceNames: [tls]\n"
	bound := boundTo("reader", "worker")
	w := synced(t, roleFile+namespaced(named+bound, "ops"), roleFile+namespaced(wide+bound, "ops"), roleFile+wide+bound,
		roleFile+wide+bound+boundTo("reader", "guest"))
	w.expect(allAccessChanges, "v2.0.0|worker|ops|added|get secrets|0", "v3.0.0|worker|-|added|get secrets|0", "v4.0.0|guest|-|added|get secrets|0")
	w.expect("SELECT DISTINCT tag FROM changes", "v2.0.0")
	w.expect(newFindings, "v2.0.0|secrets-get|medium|worker", "v3.0.0|secrets-get|high|worker", "v4.0.0|secrets-get|high|guest")
}

func TestWhatMakesAFindingNew(t *testing.T) {
	t.Parallel()
	bound := func(rule string) string { return roleFile + clusterRole("r", rule) + boundTo("r", "worker") }
	for name, c := range map[string]struct {
		before, after string
		want          []string
	}{
		"another verb of the same rule": {bound("list secrets"), bound("list,watch secrets"), nil},
		"a narrowed wildcard":           {bound("* * *"), bound("* * apps"), nil},
		"a split role":                  {bound("list secrets,pods"), bound("list pods") + clusterRole("s", "list secrets") + boundTo("s", "worker"), nil},
		"an unbound role":               {bound("list secrets"), roleFile + clusterRole("r", "list secrets"), nil},
		"a first binding":               {roleFile + clusterRole("r", "list secrets"), bound("list secrets"), []string{"v2.0.0|secrets-list|critical|worker"}},
		"a role that nothing binds":     {roleFile + clusterRole("r", "get pods"), roleFile + clusterRole("r", "list secrets"), []string{"v2.0.0|secrets-list|high|-"}},
		"another resource":              {bound("create jobs batch"), bound("create jobs,cronjobs batch"), []string{"v2.0.0|workloads-write-batch|critical|worker"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synced(t, c.before, c.after).expect(newFindings, c.want...)
		})
	}
}

func TestSomebodyElsesAccountIsNoRename(t *testing.T) {
	t.Parallel()
	release := func(namespace string) string {
		_, binding, _ := strings.Cut(strings.TrimPrefix(boundTo("r", "scraper"), "---\n"), "---\n")
		return roleFile + clusterRole("r", "get pods") + "---\n" + strings.ReplaceAll(binding, "ops", namespace)
	}
	w := synced(t, release("monitoring"), release("tenant"))
	w.expect("SELECT change, subject_namespace FROM access_changes ORDER BY 1", "added|tenant", "removed|monitoring")
}

func TestRenamingAPlaceholderChangesNothing(t *testing.T) {
	t.Parallel()
	release := func(placeholder string) string {
		return roleFile + clusterRole("agent-"+placeholder, "get secrets") + "  resourceNames: [" + placeholder + "]\n" +
			"---\napiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRoleBinding\nmetadata: {name: b}\nroleRef:\n  kind: ClusterRole\n  name: agent-" + placeholder +
			"\nsubjects:\n- kind: User\n  name: " + placeholder + "\n"
	}
	w := synced(t, release("{{cluster}}"), release("{{ .Member }}"), release("${CLUSTER}"), release("{CLUSTER}"))
	w.expect("SELECT resource_name FROM access ORDER BY tag", "{{cluster}}", "{{ .Member }}", "${CLUSTER}", "{CLUSTER}")
	for _, query := range []string{allChanges, allRoleChanges, allAccessChanges, newFindings, "SELECT * FROM binding_changes"} {
		w.expect(query)
	}
}

func TestBracketsAloneMakeNoPlaceholder(t *testing.T) {
	t.Parallel()
	release := func(name string) string {
		return roleFile + clusterRole("agent", "get secrets") + "  resourceNames: ['{" + name + "-1}']\n" +
			"---\napiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRoleBinding\nmetadata: {name: b}\n" +
			"roleRef: {kind: ClusterRole, name: agent}\nsubjects: [{kind: User, name: 'Ops <" + name + "@corp.example>'}]\n"
	}
	w := synced(t, release("a"), release("b"))
	w.expect("SELECT change, resource_name FROM changes ORDER BY 1", "added|{b-1}", "removed|{a-1}")
	w.expect("SELECT change, subject FROM binding_changes ORDER BY 1", "added|Ops <b@corp.example>", "removed|Ops <a@corp.example>")
}

func TestAnUnreadExampleThatCountedIsNotRemoved(t *testing.T) {
	t.Parallel()
	w := synced(t, "-- example/role.yaml --\n"+clusterRole("reader", "get pods"), "-- example/role.yaml --\n"+brokenRole)
	w.expect(allChanges, "v2.0.0|reader|manifest|removed|get pods|1")
}

func TestAPrefixedResourceNameIsNoDrift(t *testing.T) {
	t.Parallel()
	role := func(prefix, names string) string {
		return clusterRole(prefix+"manager", "get configmaps") + "  resourceNames: [" + names + "]\n"
	}
	w := synced(t, roleFile+role("", "settings")+chartOf(strings.Replace(role("app-", "app-settings, other"), "rules:\n", "rules:\n- {nonResourceURLs: [/x], verbs: [get]}\n", 1))+
		"-- config/rbac/kustomization.yaml --\nnamePrefix: app-\nresources: [role.yaml]\n")
	w.expect("SELECT DISTINCT present_in, ifnull(resource_name, url) FROM drift ORDER BY 2", "helm|/x", "helm|other")
}

func TestAcceptingAWildcardAcceptsWhatItImplies(t *testing.T) {
	t.Parallel()
	w := synced(t, roleFile+clusterRole("r", "* * *")+boundTo("r", "worker")+clusterRole("s", "list secrets")+boundTo("s", "reader"))
	w.configure("accept: [{rule: wildcard-all, reason: It is an installer.}]\n")
	w.ok("sync", "--offline")
	w.expect("SELECT subject, implied, accepted FROM findings WHERE rule = 'secrets-list' ORDER BY 1", "reader|0|0", "worker|1|1")
}
