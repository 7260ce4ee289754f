package validate

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac/builtin"
)

func rule(t *testing.T, text string) rbac.Rule {
	t.Helper()
	var r rbac.Rule
	if err := yaml.Unmarshal([]byte("{"+text+"}"), &r); err != nil {
		t.Fatal(err)
	}
	return r
}

func expect(t *testing.T, input any, got, want string) {
	t.Helper()
	if (got == "") != (want == "") || !strings.Contains(got, want) {
		t.Errorf("%v: got %q, want %q", input, got, want)
	}
}

func TestRole(t *testing.T) {
	for _, c := range []struct{ kind, name, rule, want string }{
		{"Role", "system:a", `groups: [""], resources: [pods], verbs: [get]`, ""},
		{"ClusterRole", `{{ include "a/b" . }}`, "urls: [/a], verbs: [get]", ""},
		{"ClusterRole", "a/b", "urls: [/a], verbs: [get]", "URL path"},
		{"Role", "a", "urls: [/a], verbs: [get]", "only a ClusterRole"},
		{"ClusterRole", "a", "urls: [/a], names: [b], verbs: [get]", "mixes"},
		{"Role", "a", `groups: [""], resources: [pods]`, "rule 1 has no verbs"},
		{"Role", "a", "resources: [pods], verbs: [get]", "no apiGroups"},
		{"Role", "a", "groups: [apps], verbs: [get]", "no resources"},
	} {
		role := rbac.Role{Object: rbac.Object{Ref: rbac.Ref{Kind: c.kind, Name: c.name}}, Rules: []rbac.Rule{rule(t, c.rule)}}
		expect(t, c, Role(role), c.want)
	}
}

func TestBinding(t *testing.T) {
	for _, c := range []struct{ kind, roleKind, role, subjectKind, namespace, subject, want string }{
		{"RoleBinding", "Role", "a", "ServiceAccount", "", "a", ""},
		{"RoleBinding", "{{ .kind }}", "a", "${KIND}", "", "a", ""},
		{"ClusterRoleBinding", "ClusterRole", "a", "ServiceAccount", "$NS", "SERVICE_ACCOUNT", ""},
		{"ClusterRoleBinding", "ClusterRole", "a", "User", "", "Jo/Doe", ""},
		{"ClusterRoleBinding", "ClusterRole", "a", "ServiceAccount", "", "a", "without a namespace"},
		{"ClusterRoleBinding", "Role", "a", "User", "", "a", "cannot refer to a Role"},
		{"RoleBinding", "", "a", "User", "", "a", "no kind"},
		{"RoleBinding", "role", "a", "User", "", "a", `kind "role"`},
		{"RoleBinding", "Role", "", "User", "", "a", "roleRef is empty"},
		{"RoleBinding", "Role", "a", "serviceaccount", "", "a", `kind "serviceaccount"`},
		{"RoleBinding", "Role", "a", "Group", "", "", "subject 1 has no name"},
		{"RoleBinding", "Role", "a", "ServiceAccount", "", "system:a", "no ServiceAccount can have"},
	} {
		expect(t, c, Binding(rbac.Binding{Object: rbac.Object{Ref: rbac.Ref{Kind: c.kind, Name: "b"}}, Role: rbac.Ref{Kind: c.roleKind, Name: c.role},
			Subjects: []rbac.Ref{{Kind: c.subjectKind, Namespace: c.namespace, Name: c.subject}}}), c.want)
	}
}

func TestRule(t *testing.T) {
	for text, want := range map[string]string{
		`groups: [""], resources: [deployments]`:                              "wrong-api-group: deployments is in apps, not in the core group",
		`groups: [authentication.k8s.io], resources: [subjectaccessreviews]`:  "wrong-api-group: subjectaccessreviews is in authorization.k8s.io",
		`groups: [apps, batch], resources: [pods/exec]`:                       "pods/exec is in the core group, not in apps or batch",
		`groups: [extensions], resources: [statefulsets]`:                     "is in apps",
		`groups: ["", apps], resources: [pods, deployments]`:                  "",
		`groups: ["", example.com], resources: [deployments]`:                 "",
		`groups: ["*"], resources: [deployments, "*/scale", "*"]`:             "",
		`groups: [extensions], resources: [ingresses, podsecuritypolicies]`:   "",
		`groups: [""], resources: [users, groups, deployments/finalizers]`:    "",
		`groups: ["{{ .Values.Group }}"], resources: [pods, "${KIND}"]`:       "",
		`groups: [core], resources: [pods]`:                                   `matches-nothing: the API group "core"`,
		`groups: [v1]`:                                                        "without its version",
		`groups: [apps/v1]`:                                                   "without its version",
		`groups: ["*.k8s.io"]`:                                                "only on its own",
		`groups: ["''"]`:                                                      "quotes",
		`resources: [pods/*]`:                                                 "subresources have no wildcard",
		`resources: ["*/*"]`:                                                  "subresources have no wildcard",
		`resources: [Pods]`:                                                   "lower case",
		`resources: [deployments.apps]`:                                       "belongs in apiGroups",
		`resources: [userextras/example.com/Key]`:                             "",
		`groups: [a.example], resources: [tier.things], names: ["default.*"]`: "",
		`groups: [a.example], resources: [things.a.example]`:                  "belongs in apiGroups",
		`groups: ["*"], resources: [deployments.apps]`:                        "belongs in apiGroups",
		`groups: [""], resources: [tier.things]`:                              "belongs in apiGroups",
		`groups: [""], resources: ["https://Sts.example"], verbs: [request-serviceaccounts-token-audience]`: "",
		`verbs: ["get,list"]`: "one item",
		`verbs: [GET]`:        "lower case",
		`urls: [metrics]`:     "start with /",
		`urls: [/a/*/b]`:      "only at the end",
		`urls: ["*", /a/*]`:   "",
		`resources: [pods], names: ["*"], verbs: [get]`:               "names have no wildcard",
		`resources: [signers], names: [example.com/*], verbs: [sign]`: "",
		`resources: [pods], names: [a], verbs: [create]`:              "carries no name",
		`resources: [pods], names: [a], verbs: [create, patch]`:       "",
		`resources: [pods/exec], names: [a], verbs: [create]`:         "",
	} {
		got := ""
		for _, m := range Rule(rule(t, text)) {
			got += m.Rule + ": " + m.Message + "\n"
		}
		expect(t, text, got, want)
	}
}

func TestKubernetesOwnObjectsAreValid(t *testing.T) {
	for _, role := range builtin.Roles() {
		expect(t, role.Ref, Role(role), "")
		for _, r := range role.Rules {
			if mistakes := Rule(r); len(mistakes) > 0 {
				t.Errorf("%s: %v", role.Ref, mistakes)
			}
		}
	}
	for _, binding := range builtin.Bindings() {
		expect(t, binding.Ref, Binding(binding), "")
	}
}
