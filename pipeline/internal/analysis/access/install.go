package access

import (
	"path"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// Install is objects that reach a cluster together: an overlay, a chart, a bundle, or all the loose files and code.
type Install struct {
	// Source is nil for the loose files.
	Source   *rbac.Source
	Holdings []Holding

	sources []*rbac.Source
	roles   []*roles.Declaration
	// accounts finds each account by what this install calls it.
	accounts map[mentionKey]*Account
	// namespaces turns the install's namespaces into those that its accounts are shown in.
	namespaces map[string]string
}

// Names returns the names and namespaces that the install gives an account, in no order.
func (i *Install) Names(subject rbac.Ref) []rbac.Ref {
	var names []rbac.Ref
	for key, account := range i.accounts {
		if account.Ref == subject {
			names = append(names, rbac.Ref{Kind: subject.Kind, Namespace: key.namespace, Name: key.name})
		}
	}
	return names
}

// installsOf returns the installs with the most usual first, since the first gives names and namespaces.
func installsOf(s *roles.Surface) []*Install {
	loose := &Install{}
	installs := []*Install{loose}
	bySource := map[*rbac.Source]*Install{}
	for i := range s.Sources {
		source := &s.Sources[i]
		switch {
		case !s.Counts(source.Class) || source.Built || source.Channel.Generator:
		case source.Loose():
			loose.sources, bySource[source] = append(loose.sources, source), loose
		default:
			bySource[source] = &Install{Source: source, sources: []*rbac.Source{source}}
			installs = append(installs, bySource[source])
		}
	}
	for _, role := range s.Roles {
		for _, d := range role.Declarations {
			if install := bySource[d.Source]; install != nil {
				install.roles = append(install.roles, d)
			}
		}
	}
	slices.SortStableFunc(installs, func(a, b *Install) int { return a.rank() - b.rank() })
	return installs
}

// The order in which installs give accounts their names and namespaces.
const (
	defaultOverlay = iota
	otherOverlay
	looseFiles
	defaultValues
	bundleOrProfile
	mergedBundle
)

func (i *Install) rank() int {
	switch {
	case i.Source == nil:
		return looseFiles
	case i.Source.Channel.Overlay && path.Base(i.Source.Path) == "default":
		return defaultOverlay
	case i.Source.Channel.Overlay:
		return otherOverlay
	case i.Source.Channel.Templated && i.Source.Profile == "":
		return defaultValues
	case i.Source.Channel.MergesRoles:
		return mergedBundle
	}
	return bundleOrProfile
}

// shown returns the namespace that an object of the install is reported in.
func (i *Install) shown(namespace string) string {
	namespace = knownOr(namespace)
	// Being in kube-system is a risk of its own, which must not be renamed away.
	if mapped, found := i.namespaces[namespace]; found && namespace != "kube-system" {
		return mapped
	}
	return namespace
}

func knownOr(namespace string) string {
	if rbac.IsKnownNamespace(namespace) {
		return namespace
	}
	return rbac.UnknownNamespace
}
