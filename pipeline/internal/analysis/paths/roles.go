package paths

import (
	"cmp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// clusterRoles leads to the ClusterRole that a step can bind: the one that it names, or cluster-admin.
func (g *graph) clusterRoles(from *vertex, s *step) {
	namespace := s.place
	if s.Scope != scopeCluster {
		namespace = cmp.Or(namespace, everyNamespace)
	}
	name := cmp.Or(s.name, string(ClusterAdmin))
	for _, declarations := range [][]*roles.Declaration{access.BuiltinRoles(), g.statedRoles()} {
		for _, d := range declarations {
			if d.Kind == rbac.KindClusterRole && d.Name == name {
				from.link(s, arc{to: g.holder(d, namespace)})
				return
			}
		}
	}
}

// roles has each Role, in its own namespace.
func (g *graph) roles() []candidate {
	var found []candidate
	for _, d := range slices.Concat(g.statedRoles(), access.BuiltinRoles()) {
		if d.Kind == rbac.KindRole {
			namespace := g.placeIn(d.Source, d.Namespace)
			found = append(found, candidate{arc{to: g.holder(d, namespace)}, namespace, d.Name})
		}
	}
	return found
}

// ownRoles leads to every right wherever the holder is bound to a role that it can rewrite.
func (g *graph) ownRoles(from *vertex, s *step, kind string) {
	if kind == rbac.KindClusterRole && (s.name == "" || isHeldByEveryone(s.name)) {
		from.link(s, arc{to: g.end(ClusterAdmin)})
		return
	}
	for _, h := range from.held {
		isNamed := s.name == "" || s.name == h.from.Name || h.binding != nil && s.name == h.binding.Role.Name
		if h.from.Kind == kind && isNamed && (s.place == "" || s.place == h.namespace) {
			from.link(s, arc{to: g.holder(clusterAdmin(), h.namespace)})
		}
	}
}

// isHeldByEveryone reports whether Kubernetes binds a ClusterRole, cluster-wide, to all who are signed in.
func isHeldByEveryone(role string) bool {
	for _, d := range access.Bootstrap() {
		if d.Subject.Name == access.GroupAuthenticated && d.Binding.Namespace == "" && d.Role.Name == role {
			return true
		}
	}
	return false
}
