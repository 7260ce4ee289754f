//go:build conformance

package conformance

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac/builtin"
)

// The two tables are the only ways in which install_access may differ from a program's output.

// completions change the objects, as their installer is taken to.
var completions = []struct {
	name     string
	complete func(r *rendering, objects []object)
}{
	{"a scaffold's namespace is unknown", replaceScaffoldNamespaces},
	{"an account takes the one namespace that is named for it", placeAccounts},
}

// exceptions excuse a grant that only one side has.
var exceptions = []struct {
	name string
	// stored says that it is install_access that has the grant.
	stored  bool
	excuses func(r *rendering, g grant, via string) bool
}{
	{"no effect through a RoleBinding", false, func(r *rendering, g grant, _ string) bool { return r.hasNoEffect(g) }},
	{"role from another install", true, func(r *rendering, g grant, _ string) bool {
		return r.has("Binding", g.Binding) && r.lacksRole(g.Role)
	}},
	{"aggregated into another install", true, func(r *rendering, g grant, via string) bool {
		return !r.has("Binding", g.Binding) && r.has("ClusterRole", via)
	}},
}

func replaceScaffoldNamespaces(_ *rendering, objects []object) {
	replace := func(namespace *string) {
		if *namespace == "system" || strings.Contains(*namespace, "placeholder") {
			*namespace = installNamespace
		}
	}
	for i := range objects {
		o := &objects[i]
		replace(&o.Metadata.Namespace)
		o.Subjects = slices.Clone(o.Subjects)
		for j := range o.Subjects {
			replace(&o.Subjects[j].Namespace)
		}
	}
}

// placeAccounts completes a base that leaves an account's namespace open in some places.
func placeAccounts(r *rendering, objects []object) {
	if r.channel != "kustomize" {
		return
	}
	named := map[string][]string{}
	for _, account := range accountsOf(objects) {
		if account.namespace != "" && account.namespace != installNamespace && account.name != "default" {
			named[account.name] = append(named[account.name], account.namespace)
		}
	}
	for i := range objects {
		o := &objects[i]
		o.Subjects = slices.Clone(o.Subjects)
		for j, who := range o.identities() {
			if who.kind != rbacv1.ServiceAccountKind || who.namespace != "" && who.namespace != installNamespace {
				continue
			}
			who.namespace = installNamespace
			if len(named[who.name]) == 1 {
				who.namespace = named[who.name][0]
			}
			o.Subjects[j] = who.subject()
		}
	}
}

// hasNoEffect reports whether no client can make a request that the grant allows.
func (r *rendering) hasNoEffect(g grant) bool {
	parent, _, _ := strings.Cut(g.Resource, "/")
	switch {
	case g.InNamespace == "", g.Resource == "clusterroles" && (g.Verb == "bind" || g.Verb == "*"):
		return false
	case g.Group == "" && parent == "namespaces":
		isAnother := g.Name != "" && g.Name != g.InNamespace
		return isAnother || slices.Contains([]string{"list", "watch", "create", "deletecollection"}, g.Verb)
	}
	return g.URL != "" || r.isClusterScoped(g.Group, parent) ||
		builtin.IsClusterScoped(rbac.GroupResource{Group: g.Group, Resource: parent})
}

func (r *rendering) lacksRole(name string) bool {
	return !r.has("Role", name) && !slices.ContainsFunc(builtin.Roles(), func(role rbac.Role) bool { return role.Name == name })
}
