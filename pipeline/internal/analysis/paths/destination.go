package paths

import (
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

const (
	kubeSystem    = "kube-system"
	unguardedNode = "unguarded-node"
	groupMasters  = "system:masters"
)

type poolKey struct{ destination, place string }

// follow gives a holder the arcs of one of its steps.
func (g *graph) follow(from *vertex, s *step) {
	switch s.Leads {
	case string(ClusterAdmin), string(AllSecrets), string(Node):
		from.link(s, arc{to: g.end(End(s.Leads))})
	case unguardedNode:
		g.unguardedNode(from, s)
	case "guarded-node":
		if (s.name == "" || s.name == s.place) && isGuard(g.podSecurity(s.place)) {
			from.link(s, arc{to: g.end(Node)})
		}
	case "own-cluster-roles":
		g.ownRoles(from, s, rbac.KindClusterRole)
	case "own-roles":
		g.ownRoles(from, s, rbac.KindRole)
	case "cluster-roles":
		g.clusterRoles(from, s)
	default:
		g.among(from, s)
	}
}

// among leads to the candidates of the step's destination.
func (g *graph) among(from *vertex, s *step) {
	all := g.candidatesOf(s.Leads)
	if s.name != "" {
		named := all.named(s.name)
		// The name of a StatefulSet's pod ends in an ordinal.
		if stem := strings.TrimRight(s.name, "0123456789"); stem != s.name && strings.HasSuffix(stem, "-") {
			named = slices.Concat(named, all.named(stem+"#"))
		}
		for _, c := range named {
			if s.place == "" || s.place == c.namespace || c.namespace == everyNamespace {
				from.link(s, c.arc)
			}
		}
		return
	}
	key := poolKey{s.Leads, s.place}
	if g.pools[key] == nil {
		g.pools[key] = &vertex{arcs: all.reachedFrom(s.place)}
	}
	a := arc{to: g.pools[key]}
	if s.place == rbac.UnknownNamespaceOf(g.install.Member) && g.install.Channel.Code {
		a.assumes = "the namespaces that the code computes are one"
	}
	from.link(s, a)
}

func (g *graph) candidatesOf(destination string) *candidates {
	if g.candidates[destination] == nil {
		g.candidates[destination] = &candidates{all: g.list(destination)}
	}
	return g.candidates[destination]
}

func (g *graph) list(destination string) []candidate {
	switch destination {
	case "accounts":
		return append(g.identities(rbac.KindServiceAccount), g.accountGroups()...)
	case "users":
		return g.identities(rbac.KindUser)
	case "groups":
		return g.identities(rbac.KindGroup)
	case "anyone":
		// Admission refuses a certificate for system:masters.
		return slices.DeleteFunc(g.identities(rbac.KindServiceAccount, rbac.KindUser, rbac.KindGroup),
			func(c candidate) bool { return c.to.Kind == rbac.KindGroup && c.name == groupMasters })
	case "roles":
		return g.roles()
	case "token-secrets":
		return g.tokenSecrets()
	case "pods":
		return g.pods(func(access.Workload) bool { return true })
	case "daemonsets":
		return g.pods(isDaemonSet)
	case "privileged-pods":
		return g.privilegedPods()
	}
	return nil
}

func (g *graph) identities(kinds ...string) []candidate {
	var found []candidate
	if slices.Contains(kinds, rbac.KindServiceAccount) {
		found = make([]candidate, 0, len(g.withBuiltIns())) // as most are
	}
	for _, v := range g.withBuiltIns() {
		if !slices.Contains(kinds, v.Kind) {
			continue
		}
		c := candidate{arc{to: v}, everyNamespace, v.Name}
		if v.Kind == rbac.KindServiceAccount {
			c.namespace = g.place(v.Namespace)
			if v.builtIn {
				c.assumes = "Kubernetes' controllers have their accounts in kube-system, as they usually do"
			}
		}
		found = append(found, c)
	}
	return found
}

// accountGroups has the groups that an account is in, since every namespace has at least the default one.
func (g *graph) accountGroups() []candidate {
	var found []candidate
	for _, c := range g.identities(rbac.KindGroup) {
		namespace, isOfOne := strings.CutPrefix(c.name, access.GroupAccounts+":")
		switch {
		case isOfOne:
			found = append(found, candidate{c.arc, g.place(namespace), rbac.DefaultAccount})
		case c.name == access.GroupAccounts || c.name == access.GroupAuthenticated:
			found = append(found, candidate{c.arc, everyNamespace, ""})
		}
	}
	return found
}

func (g *graph) isOfMember(account *vertex, member string) bool {
	merged := g.access.Account(account.merged)
	return merged == nil || merged.Member == member
}

func (g *graph) tokenSecrets() []candidate {
	var found []candidate
	for _, source := range g.statedSources() {
		for _, secret := range source.TokenSecrets {
			for _, account := range g.candidatesOf("accounts").named(secret.Account) {
				// A file without a namespace is applied where its account is.
				isOpen := !rbac.IsKnownNamespace(secret.Namespace) && !source.Channel.Templated && !account.to.builtIn &&
					g.isOfMember(account.to, source.Member)
				if isOpen || account.namespace == g.placeIn(source, secret.Namespace) {
					found = append(found, candidate{arc{to: account.to, object: &secret.Object}, account.namespace, secret.Name})
				}
			}
		}
	}
	return found
}
