package olm

import (
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// served is a webhook or an API service. OLM gives its deployment a certificate.
type served struct {
	DeploymentName string `json:"deploymentName"`
}

// addNamespaceReaders adds the rule that OLM appends to each Role that it lifts to the whole cluster. It lifts none if
// the clusterPermissions cover them all. The rule gets a role of its own, so that the authored one equals its copies.
func (f *file) addNamespaceReaders() {
	roles := slices.DeleteFunc(slices.Clone(f.Roles), func(role rbac.Role) bool { return role.Kind != rbac.KindRole })
	if !slices.ContainsFunc(roles, f.exceedsClusterRole) {
		return
	}
	for _, role := range roles {
		rule := rbac.Rule{Groups: []string{""}, Resources: []string{"namespaces"},
			Verbs: []string{"get", "list", "watch"}, Comment: "OLM adds this under AllNamespaces.", At: role.At}
		f.grantRule(rbac.KindClusterRole, rbac.KindClusterRoleBinding, role.Name+"-olm-namespaces", role.Name, rule)
	}
}

func (f *file) exceedsClusterRole(role rbac.Role) bool {
	var covering []rbac.Rule
	for _, other := range f.Roles {
		if other.Kind == rbac.KindClusterRole && other.Name == role.Name {
			covering = other.Rules
		}
	}
	return rbac.Expand(role.Rules).Beyond(rbac.Expand(covering)).Len() > 0
}

// addServingGrants adds what OLM grants to a deployment that serves a webhook or an API, under OLM's own names.
func (f *file) addServingGrants(deployment rbac.Workload) {
	service, line := deployment.Name+"-service", deployment.At.Line
	secret := service + "-cert"
	rule := rbac.Rule{Groups: []string{""}, Resources: []string{"secrets"}, Names: []string{secret},
		Verbs: []string{"get"}, Comment: "OLM adds this for the serving certificate.", At: deployment.At}
	f.grantRule(rbac.KindRole, rbac.KindRoleBinding, secret, deployment.Account, rule)

	delegator := rbac.Ref{Kind: rbac.KindClusterRole, Name: "system:auth-delegator"}
	f.grant(object(rbac.KindClusterRoleBinding, service+"-"+delegator.Name, line), delegator, deployment.Account)

	reader := object(rbac.KindRoleBinding, service+"-auth-reader", line)
	reader.Namespace = "kube-system"
	role := rbac.Ref{Kind: rbac.KindRole, Name: "extension-apiserver-authentication-reader"}
	f.grant(reader, role, deployment.Account)
}

// grantRule adds a role of one rule, and a binding of the same name.
func (f *file) grantRule(roleKind, bindingKind, name, account string, rule rbac.Rule) {
	f.Roles = append(f.Roles, rbac.Role{Object: object(roleKind, name, rule.At.Line), Rules: []rbac.Rule{rule}})
	f.grant(object(bindingKind, name, rule.At.Line), rbac.Ref{Kind: roleKind, Name: name}, account)
}

func (f *file) grant(binding rbac.Object, role rbac.Ref, account string) {
	subject := object(rbac.KindServiceAccount, account, 0).Ref
	f.Bindings = append(f.Bindings, rbac.Binding{Object: binding, Role: role, Subjects: []rbac.Ref{subject}})
}
