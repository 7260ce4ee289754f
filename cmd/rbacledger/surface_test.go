package main

import (
	"fmt"
	"strings"
	"testing"
)

const allRoles = "SELECT role, namespace, channel, path FROM roles ORDER BY 1, 2, 4"

func TestClasses(t *testing.T) {
	t.Parallel()
	files := "-- config/default/kustomization.yaml --\nresources: [../rbac/role.yaml]\npatches: [{path: patch.yaml}]\n-- config/default/patch.yaml --\n" +
		clusterRole("shipped", "get pods") + roleFile + clusterRole("shipped", "get pods")
	for _, path := range []string{"docs/a.yaml", "hack/b.yaml", "install/v0.9.0/c.yaml", "install/v1.0.0/d.yaml", "test/e2e/e.yaml", "vendor/x/f.yaml"} {
		files += "-- " + path + " --\n" + clusterRole(path[len(path)-6:len(path)-5], "get nodes")
	}
	w := synced(t, files)
	w.expect("SELECT path, class FROM declarations WHERE channel = 'manifest' ORDER BY 1", "config/default/patch.yaml|patch", "config/rbac/role.yaml|shipped",
		"docs/a.yaml|example", "hack/b.yaml|tooling", "install/v0.9.0/c.yaml|historical", "install/v1.0.0/d.yaml|shipped", "test/e2e/e.yaml|test")
	w.expect("SELECT role FROM roles ORDER BY 1", "d", "shipped")

	w.configure("    include: ['hack/**']\n    exclude: [install]\n")
	w.ok("sync")
	w.expect("SELECT role FROM roles ORDER BY 1", "b", "shipped")
	w.expect("SELECT DISTINCT class FROM declarations WHERE path LIKE 'install/%'", "excluded")
}

func TestExamplesCountOnlyWhenNothingIsShipped(t *testing.T) {
	t.Parallel()
	example := "-- example/rbac.yaml --\n" + clusterRole("sample", "get pods")
	w := synced(t, example, example+roleFile+clusterRole("real", "get nodes"))
	w.expect("SELECT tag, role FROM roles ORDER BY 1", "v1.0.0|sample", "v2.0.0|real")
}

func TestCopiesCountOnce(t *testing.T) {
	t.Parallel()
	rules := []string{"get,list,watch pods,nodes,services"}
	proxy := "create tokenreviews authentication.k8s.io"
	_, csvRules, _ := strings.Cut(clusterRole("x", rules[0], proxy), "rules:\n")
	w := synced(t, roleFile+clusterRole("manager-role", rules...)+boundTo("manager-role", "manager")+clusterRole("proxy-role", proxy)+boundTo("proxy-role", "manager2")+
		strings.ReplaceAll(boundTo("proxy-role", "manager"), "kind: ServiceAccount\nmeta", "kind: Secret\nmeta")+
		"-- config/rbac/kustomization.yaml --\nresources: [role.yaml]\n"+
		"-- config/default/kustomization.yaml --\nnamespace: kiln-system\nnamePrefix: kiln-\nresources: [../rbac]\n"+
		"-- dist/install.yaml --\n"+clusterRole("kiln-manager-role", rules...)+
		chartOf(clusterRole("app-controller", rules...)+boundTo("app-controller", "app-manager"))+
		"-- bundle/kiln.clusterserviceversion.yaml --\napiVersion: operators.coreos.com/v1alpha1\nkind: ClusterServiceVersion\nspec:\n install:\n  spec:\n"+
		"   clusterPermissions:\n   - serviceAccountName: kiln-manager\n     rules:\n     "+strings.ReplaceAll(csvRules, "\n", "\n     ")+"\n")
	w.expect(allRoles, "manager-role|-|manifest|config/rbac/role.yaml", "proxy-role|-|manifest|config/rbac/role.yaml")
	w.expect("SELECT channel, role, counted FROM declarations WHERE role_id = 'ClusterRole/manager-role' ORDER BY 1, 2", "helm|app-controller|0",
		"kustomize|kiln-manager-role|0", "manifest|kiln-manager-role|0", "manifest|manager-role|1", "olm|kiln-manager|0")
	w.expect("SELECT count(*) FROM drift", "0")
	w.expect("SELECT subject_namespace, subject, count(*) FROM access GROUP BY 1, 2", "kiln-system|manager|10", "kiln-system|manager2|1")
}

func TestWhatStaysApart(t *testing.T) {
	t.Parallel()
	role := clusterRole("reader", "get pods")
	for name, c := range map[string]struct {
		files string
		roles int
	}{
		"equal roles with two names":   {roleFile + role + clusterRole("viewer", "get pods"), 2},
		"two namespaces":               {"-- a.yaml --\n" + namespaced(role, "east") + "-- b.yaml --\n" + namespaced(role, "west"), 2},
		"a placeholder namespace":      {"-- a.yaml --\n" + namespaced(role, "east") + "-- b.yaml --\n" + namespaced(role, "system"), 1},
		"a bundle's namespace":         {"-- a.yaml --\n" + namespaced(role, "east") + "-- dist/all.yaml --\n" + namespaced(role, "west"), 1},
		"two operators":                {"-- a/config/rbac/role.yaml --\n" + role + "-- b/config/rbac/role.yaml --\n" + role, 2},
		"two roles of one render":      {chartOf(namespaced(role, "east") + namespaced(role, "west")), 2},
		"a prefix that nothing adds":   {roleFile + role + "-- deploy/b.yaml --\n" + clusterRole("my-reader", "get pods"), 2},
		"an unbound role's copy":       {roleFile + role + chartOf(clusterRole("viewer", "get pods")), 1},
		"a kind that an overlay turns": {roleFile + role + "-- config/kustomization.yaml --\nresources: [rbac/role.yaml]\npatches:\n- target: {kind: ClusterRole}\n  patch: '[{op: replace, path: /kind, value: Role}]'\n", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synced(t, c.files).expect("SELECT count(*), count(DISTINCT role_id) FROM roles", fmt.Sprintf("%d|%[1]d", c.roles))
		})
	}
}

func TestWidth(t *testing.T) {
	t.Parallel()
	files := roleFile + clusterRole("any-group", "get pods *") + clusterRole("any-resource", "get * apps") + clusterRole("any-verb", "* pods")
	for _, n := range []int{9, 10, 30, 31} {
		resources := make([]string, n)
		for i := range resources {
			resources[i] = fmt.Sprint("things/", i)
		}
		files += clusterRole(fmt.Sprintf("n%02d", n), "get "+strings.Join(resources, ","))
	}
	synced(t, files).expect("SELECT role, width FROM roles ORDER BY 1",
		"any-group|wide", "any-resource|wide", "any-verb|narrow", "n09|narrow", "n10|medium", "n30|medium", "n31|wide")
}

func TestDuplicates(t *testing.T) {
	t.Parallel()
	w := synced(t, roleFile+clusterRole("r", "get,list secrets", "list,watch secrets", "get pods", "list pods",
		"get podgroups a.example", "get podgroups b.example", "get * apps", "get deployments apps", "list daemonsets apps"))
	w.expect("SELECT api_group, resource, reason FROM duplicates ORDER BY 1, 2",
		"|secrets|repeated", "a.example|podgroups|namesake", "apps|deployments|covered", "b.example|podgroups|namesake")
}

func TestRulesKeepTheirPlaceAndComment(t *testing.T) {
	t.Parallel()
	w := synced(t, roleFile+`apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: r}
rules:
  # For leader election.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get]
  - nonResourceURLs: [/healthz] # To probe the server.
    verbs: [get]

  # Named on purpose.
  - {apiGroups: [""], resources: [secrets], resourceNames: [tls], verbs: [get]}
`)
	w.expect("SELECT position, line, comment, api_groups, resource_names, urls FROM rules ORDER BY 1",
		`1|6|For leader election.|["coordination.k8s.io"]|[]|[]`, `2|9|To probe the server.|[]|[]|["/healthz"]`, `3|13|Named on purpose.|[""]|["tls"]|[]`)
	w.expect("SELECT api_group, resource, resource_name, url, line FROM permissions ORDER BY line",
		"coordination.k8s.io|leases|-|-|6", "-|-|-|/healthz|9", "|secrets|tls|-|13")
}

func TestRoleFromMarkersCountsWhenItsFileIsNotCommitted(t *testing.T) {
	t.Parallel()
	project := "-- go.mod --\nmodule kiln.example/kiln\n-- Makefile --\nmanifests:\n\tcontroller-gen rbac:roleName=manager-role paths=./...\n" +
		"-- main.go --\npackage main\n\n// +kubebuilder:rbac:groups=core,resources=pods,verbs=get\n" +
		"-- config/default/kustomization.yaml --\nnamespace: kiln\nresources: [../rbac/role.yaml, ../rbac/binding.yaml, ../crd/bases]\n" +
		"-- config/rbac/binding.yaml --\n" + boundTo("manager-role", "manager")
	w := synced(t, project+roleFile+clusterRole("manager-role", "get pods"), project)
	w.expect("SELECT tag, channel, role_id FROM roles ORDER BY 1", "v1.0.0|manifest|ClusterRole/manager-role", "v2.0.0|markers|ClusterRole/manager-role")
	w.expect("SELECT count(*) FROM access", "2")
	w.expect(allChanges)
	w.expect(allGaps)
}

func TestInstallModes(t *testing.T) {
	t.Parallel()
	release := func(allNamespaces bool) string {
		return fmt.Sprintf(`-- bundle/csv.yaml --
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
spec:
  installModes: [{type: OwnNamespace, supported: true}, {type: AllNamespaces, supported: %t}]
  install:
    spec:
      deployments: [{name: kiln, spec: {template: {spec: {serviceAccountName: potter}}}}]
      permissions:
      - serviceAccountName: potter
        rules: [{apiGroups: [""], resources: [secrets], verbs: [list]}]
`, allNamespaces)
	}
	w := synced(t, release(false), release(true))
	w.expect("SELECT tag, subject, in_namespace, line, resource FROM access WHERE verb = 'list' ORDER BY 1, 4",
		"v1.0.0|potter|{{namespace}}|10|secrets", "v2.0.0|potter|-|9|namespaces", "v2.0.0|potter|-|10|secrets")
	w.expect("SELECT DISTINCT workload, subject FROM workloads", "kiln|potter")
	w.expect(newFindings, "v2.0.0|secrets-list|critical|potter")
}

func TestAccountsAreInTheirGroups(t *testing.T) {
	t.Parallel()
	binding := func(group string) string {
		return "---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: '" + group +
			"'}, roleRef: {kind: ClusterRole, name: all}, subjects: [{kind: Group, name: '" + group + "'}]}\n"
	}
	w := synced(t, roleFile+clusterRole("all", "get pods")+clusterRole("none")+boundTo("none", "worker")+
		binding("system:serviceaccounts:ops")+binding("system:serviceaccounts:other")+binding("system:authenticated"))
	w.expect("SELECT via_group FROM access WHERE subject = 'worker' ORDER BY 1", "system:authenticated", "system:serviceaccounts:ops")
}

func TestSymlinks(t *testing.T) {
	t.Parallel()
	w := synced(t, roleFile+clusterRole("real", "get pods")+"-- examples/role.yaml --\n"+clusterRole("linked", "get nodes")+
		"-- deploy/same.yaml -> ../config/rbac/role.yaml --\n-- deploy/linked.yaml -> ../examples/role.yaml --\n"+
		"-- deploy/out.yaml -> ../../etc/role.yaml --\n-- deploy/loop.yaml -> loop.yaml --\n")
	w.expect("SELECT role, path FROM declarations WHERE class = 'shipped' ORDER BY 1", "linked|deploy/linked.yaml", "real|config/rbac/role.yaml")
	w.expect(allGaps, "deploy/loop.yaml|-", "deploy/out.yaml|-")
}

func TestAnUnlistedPatchIsNoWorkload(t *testing.T) {
	t.Parallel()
	const deployment = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s}, spec: {template: {spec: {}}}}\n"
	w := synced(t, fmt.Sprintf("-- config/manager.yaml --\n"+deployment+"-- config/metrics_patch.yaml --\n"+deployment, "manager", "patch"))
	w.expect("SELECT workload, subject FROM workloads", "manager|default")
}
