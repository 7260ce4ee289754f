package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// ruleCase is a release that fires a rule at a severity, and a nearly equal one that does not fire it.
type ruleCase struct{ rule, severity, fires, misses string }

func TestRulesAboutObjects(t *testing.T) {
	cases := slices.Concat(bindingCases(), objectCases(), mistakeCases(), codeCases())
	w := newWorkspace(t)
	r := w.repo("app")
	for i, c := range cases {
		if c.rule == "roleref-changed" {
			r.release(fmt.Sprintf("v%d.2.0", i), "-- rbac.yaml --\n"+boundTo("view", "app"))
		}
		r.release(fmt.Sprintf("v%d.0.0", i+1), "-- rbac.yaml --\n"+c.fires)
		r.release(fmt.Sprintf("v%d.1.0", i+1), "-- rbac.yaml --\n"+c.misses)
	}
	w.ok("sync")
	for i, c := range cases {
		const query = "SELECT DISTINCT severity FROM findings WHERE tag = 'v%d.%d.0' AND rule = '%s'"
		w.expect(fmt.Sprintf(query, i+1, 0, c.rule), c.severity)
		w.expect(fmt.Sprintf(query, i+1, 1, c.rule))
	}
	// Rules about permissions have their cases beside their data.
	for _, rule := range w.rows("SELECT id FROM _risk_rule WHERE definition ->> 'Scope' IS NULL") {
		if !slices.ContainsFunc(cases, func(c ruleCase) bool { return c.rule == rule }) {
			t.Errorf("%s needs a firing case and a near miss", rule)
		}
	}
}

func bindingCases() []ruleCase {
	reader := clusterRole("reader", "list secrets")
	toGroup := func(name string) string { return reader + bindingOf("", "reader", "Group", name) }
	binder := func(verb string) string {
		return clusterRole("binder", verb+" clusterroles rbac.authorization.k8s.io", "create rolebindings rbac.authorization.k8s.io") +
			bindingOf("ops", "binder", "User", "ci")
	}
	return []ruleCase{
		// ClusterRoles are cluster-scoped, yet the right to bind them is checked in the namespace of the new binding.
		{"bind", "high", binder("bind"), binder("get")},
		{"bound-cluster-admin", "critical", boundTo("cluster-admin", "app"), boundTo("view", "app")},
		{"bound-cluster-admin", "high", bindingOf("ops", "cluster-admin", "User", "ci"), bindingOf("ops", "admin", "User", "ci")},
		{"bound-admin-edit", "critical", boundTo("edit", "app"), clusterRole("editor", "get pods") + boundTo("editor", "app")},
		{"subject-anonymous", "critical", toGroup("system:unauthenticated"), toGroup("unauthenticated")},
		{"subject-anonymous", "critical", reader + bindingOf("", "reader", "User", "system:anonymous"), toGroup("system:anonymous")},
		{"subject-authenticated", "high", toGroup("system:authenticated"), reader + bindingOf("", "reader", "User", "system:authenticated")},
		{"subject-all-serviceaccounts", "high", toGroup("system:serviceaccounts:ops"), toGroup("system:serviceaccount:ops")},
		{"subject-masters", "medium", toGroup("system:masters"), toGroup("masters")},
		{"subject-default-sa", "medium", reader + boundTo("reader", "default"), reader + bindingOf("", "reader", "User", "default")},
		{"dangling-role", "low", reader + boundTo("writer", "app"), reader + boundTo("system:auth-delegator", "app")},
		{"dangling-subject", "low", reader + bindingOf("ops", "reader", "ServiceAccount", "other") + boundTo("reader", "app"),
			reader + bindingOf("ops", "reader", "ServiceAccount", "app") + boundTo("reader", "app")},
	}
}

func objectCases() []ruleCase {
	labelled := func(label string) string {
		return strings.Replace(clusterRole("part", "get widgets example.com"), "rules:", "  labels: {"+label+": 'true'}\nrules:", 1)
	}
	whole := clusterRole("whole", "get pods") + "aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: 'true'}}]}\n"
	agent := func(kind, rule string) string {
		return clusterRole("agent", rule) + boundTo("agent", "agent") + "---\napiVersion: apps/v1\nkind: " + kind +
			"\nmetadata: {name: agent, namespace: ops}\nspec: {template: {spec: {serviceAccountName: agent}}}\n"
	}
	annotated := func(key string) string {
		return strings.Replace(boundTo("view", "app"), "namespace: ops}", "namespace: ops, annotations: {"+key+": 'arn:aws:iam::1:role/app'}}", 1)
	}
	return []ruleCase{
		{"aggregate-to-builtin", "medium", labelled("rbac.authorization.k8s.io/aggregate-to-view"), labelled("rbac.authorization.kubernetes.io/aggregate-to-view")},
		{"overwritten-rules", "low", whole + labelled("part"), whole + labelled("other")},
		{"powerful-daemonset", "high", agent("DaemonSet", "list secrets"), agent("Deployment", "list secrets")},
		{"powerful-daemonset", "high", agent("DaemonSet", "get nodes/proxy"), agent("DaemonSet", "get nodes")},
		{"sa-cloud-identity", "low", annotated("eks.amazonaws.com/role-arn"), annotated("example.com/owner")},
	}
}

func mistakeCases() []ruleCase {
	role := clusterRole("app", "get pods")
	metrics := role + "- {nonResourceURLs: [/metrics], verbs: [get]}\n"
	code := func(marker string) string {
		return role + "-- go.mod --\nmodule example.com/app\n-- main.go --\npackage main\n\n// +kubebuilder:rbac:groups=core,resources=pods," + marker + "func main() {}\n"
	}
	chart := func(rule string) string {
		return role + "-- chart/Chart.yaml --\n{apiVersion: v2, name: app, version: 1.0.0}\n-- chart/templates/role.yaml --\n" + clusterRole("app", rule)
	}
	return []ruleCase{
		{"wrong-api-group", "low", clusterRole("app", "get deployments"), clusterRole("app", "get deployments extensions")},
		{"matches-nothing", "low", clusterRole("app", "get pods/*"), clusterRole("app", "get */status")},
		{"matches-nothing", "low", metrics + bindingOf("ops", "app", "User", "ci"), metrics + bindingOf("", "app", "User", "ci")},
		{"invalid-object", "medium", strings.Replace(metrics, "ClusterRole", "Role", 1), metrics},
		{"invalid-object", "medium", role + "  resourceName: [a]\n", role + "  resourceNames: [a]\n"},
		{"invalid-object", "medium", role + bindingOf("", "app", "ServiceAccount", "app"), role + bindingOf("ops", "app", "ServiceAccount", "app")},
		{"ambiguous-yaml", "medium", role + "  verbs: [list]\n", role + "  # verbs: [list]\n"},
		{"removed-api-version", "low", strings.Replace(role, "/v1", "/v1beta1", 1), role},
		{"ignored-marker", "low", code("verbs=get\n"), code("verbs=get\n\n")},
		{"malformed-marker", "medium", code("verbs=get,list\n\n"), code("verbs=get;list\n\n")},
		{"drift", "low", chart("get,list pods"), chart("get pods")},
	}
}

func codeCases() []ruleCase {
	code := func(text string) string {
		return "-- go.mod --\nmodule example.com/app\n-- app.go --\npackage app\n\n" +
			"import (\nrbacv1 \"k8s.io/api/rbac/v1\"\nmetav1 \"k8s.io/apimachinery/pkg/apis/meta/v1\"\n)\n\n" + text
	}
	tenant := func(namespace string) string {
		return code(`func Bind(name, namespace string) *rbacv1.ClusterRoleBinding {
			return &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: name},
				RoleRef:  rbacv1.RoleRef{Kind: "ClusterRole", Name: "view"},
				Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Name: name, Namespace: ` + namespace + "}}}\n}\n")
	}
	creator := func(verbs string) string {
		return clusterRole("app", "get pods", verbs+" roles rbac.authorization.k8s.io") + boundTo("app", "app") +
			code(`func Role() *rbacv1.Role {
			return &rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Name: "made"}, Rules: []rbacv1.PolicyRule{
				{APIGroups: []string{""}, Resources: []string{"pods", "endpoints"}, Verbs: []string{"get"}}}}`+"\n}\n")
	}
	lister := func(client string) string {
		return clusterRole("app", "list pods") + code("// +kubebuilder:rbac:groups=core,resources=pods,verbs=list\n\n"+
			"func count(pods *v1.PodList) { "+client+".List(ctx, pods) }\n")
	}
	repointed := strings.Replace(boundTo("view", "app"), "kind: ClusterRole, name: view", "kind: ClusterRole, name: edit", 1)
	return []ruleCase{
		{"tenant-cluster-binding", "medium", tenant("namespace"), tenant(`"ops"`)},
		{"cannot-grant", "medium", creator("create"), creator("create,escalate")},
		{"likely-missing", "low", lister("client"), lister("apiReader")},
		{"roleref-changed", "medium", repointed, repointed + "# unchanged\n"},
	}
}

// bindingOf writes a binding of a ClusterRole: in a namespace, or cluster-wide for "".
func bindingOf(namespace, role, subjectKind, subject string) string {
	kind := "RoleBinding"
	if namespace == "" {
		kind = "ClusterRoleBinding"
	}
	return fmt.Sprintf(`---
apiVersion: rbac.authorization.k8s.io/v1
kind: %s
metadata: {name: "%[3]s-%[5]s", namespace: %[2]q}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[3]q}
subjects: [{kind: %[4]s, name: %[5]q}]
`, kind, namespace, role, subjectKind, subject)
}
