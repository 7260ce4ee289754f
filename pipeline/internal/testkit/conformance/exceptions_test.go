//go:build conformance

package conformance

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac/builtin"
)

// The two tables are the only ways in which install_access may differ from a program's output.

// completions change the objects, as their installer is taken to.
var completions = []struct {
	name     string
	complete func(r *rendering, objects []object) []object
}{
	{"a namespace that is there to be replaced is unknown", replaceNamespaces},
	{"a RoleBinding without a namespace reaches its Role", bringRoles},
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

func replaceNamespaces(_ *rendering, objects []object) []object {
	replace := func(namespace *string) {
		isInvalid := *namespace != "" && len(validation.IsDNS1123Label(*namespace)) > 0
		if isInvalid || *namespace == "system" || strings.Contains(*namespace, "placeholder") {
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
	return objects
}

// bringRoles takes the installer to choose the namespace of the Role, since the binding works in no other.
func bringRoles(_ *rendering, objects []object) []object {
	for _, role := range objects {
		isThere := func(o object) bool { return o.is("Role", installNamespace, role.Metadata.Name) }
		if role.Kind == "Role" && !slices.ContainsFunc(objects, isThere) {
			role.Metadata.Namespace = installNamespace
			objects = append(objects, role)
		}
	}
	return objects
}

// placeAccounts completes a base that leaves an account's namespace open in some places.
func placeAccounts(r *rendering, objects []object) []object {
	if r.channel != "kustomize" {
		return objects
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
	return objects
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
	isBuiltIn := slices.ContainsFunc(builtin.Roles(), func(role rbac.Role) bool { return role.Name == name })
	return !isBuiltIn && !r.has("Role", name)
}
