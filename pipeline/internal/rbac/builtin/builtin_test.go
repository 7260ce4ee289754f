package builtin

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

func TestVersion(t *testing.T) {
	if !strings.HasPrefix(Version(), "v1.") || strings.ContainsAny(Version(), " \r\n") {
		t.Errorf("Version() = %q", Version())
	}
}

func TestAggregatedRolesHoldOnlySelectors(t *testing.T) {
	edit := role(t, rbac.Ref{Kind: rbac.KindClusterRole, Name: "edit"})
	if len(edit.Rules) != 0 || len(edit.Selectors) != 1 {
		t.Fatalf("edit = %+v", edit)
	}
	selector, err := rbac.ParseSelector(edit.Selectors[0])
	if err != nil {
		t.Fatal(err)
	}
	part := role(t, rbac.Ref{Kind: rbac.KindClusterRole, Name: "system:aggregate-to-edit"})
	if !selector.Matches(labels.Set(part.Labels)) || !rbac.Expand(part.Rules).Covers(rbac.Permission{Resource: "secrets", Verb: "list"}) {
		t.Errorf("edit does not get secrets from %+v", part)
	}
}

func TestBindingsNameBuiltInRoles(t *testing.T) {
	if len(Bindings()) < 40 {
		t.Fatalf("only %d bindings", len(Bindings()))
	}
	for _, binding := range Bindings() {
		ref := binding.Role
		if ref.Kind == rbac.KindRole {
			ref.Namespace = binding.Namespace
		}
		role(t, ref)
	}
}

func TestIsClusterScoped(t *testing.T) {
	for resource, want := range map[rbac.GroupResource]bool{
		{Resource: "nodes"}:         true,
		{Resource: "nodes/metrics"}: true,
		{Resource: "users"}:         true,
		{Group: "admissionregistration.k8s.io", Resource: "mutatingadmissionpolicies"}: true,
		{Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions"}:         true,
		{Resource: "pods/exec"}:                   false,
		{Resource: "*"}:                           false,
		{Group: "example.com", Resource: "nodes"}: false,
	} {
		if got := IsClusterScoped(resource); got != want {
			t.Errorf("IsClusterScoped(%s) = %t", resource, got)
		}
	}
}

func TestWorksInNamespace(t *testing.T) {
	const rbacGroup = "rbac.authorization.k8s.io"
	for p, want := range map[rbac.Permission]bool{
		{Resource: "pods", Verb: "list"}:                               true,
		{Resource: "nodes", Verb: "*"}:                                 false,
		{Resource: "namespaces", Verb: "patch"}:                        true,
		{Resource: "namespaces", Verb: "list"}:                         false,
		{Group: rbacGroup, Resource: "clusterroles", Verb: "bind"}:     true,
		{Group: rbacGroup, Resource: "clusterroles", Verb: "escalate"}: false,
		{URL: "*", NonResource: true, Verb: "*"}:                       false,
	} {
		if got := WorksInNamespace(p); got != want {
			t.Errorf("WorksInNamespace(%s) = %t", p, got)
		}
	}
}

func role(t *testing.T, ref rbac.Ref) rbac.Role {
	t.Helper()
	i := slices.IndexFunc(Roles(), func(r rbac.Role) bool { return r.Ref == ref })
	if i < 0 {
		t.Fatalf("no built-in %s", ref)
	}
	return Roles()[i]
}
