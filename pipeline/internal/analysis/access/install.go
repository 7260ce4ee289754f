package access

import (
	"cmp"
	"path"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// Install is objects that reach a cluster together: an overlay, a chart with one set of values, a bundle, or a folder
// of loose files or code with what they refer to.
type Install struct {
	// Name tells it from the release's others, and Number is its index among them.
	Name   string
	Number int
	// Member is the member of a platform that it belongs to, or "".
	Member string
	// Source is nil for loose files.
	Source  *rbac.Source
	Channel rbac.Channel
	Path    string
	Profile string
	// Unreferenced says that nothing in the release refers to it.
	Unreferenced bool
	// Reason is why its sources are one install.
	Reason  rbac.Reason
	Sources []*rbac.Source
	Roles   []*roles.Declaration
	// Wiring has the names that a cluster would know.
	Wiring

	// spellings finds each of its accounts by any namespace that the install writes it with.
	spellings map[rbac.Ref]*Account
	// namespaces turns the install's namespaces into those that its accounts are merged in.
	namespaces map[string]string
	pool       *pool
	// alternatives remembers IsAlternativeTo.
	alternatives map[*Install]bool
}

// Loose reports whether the install is files or code that nothing ties together but their place.
func (i *Install) Loose() bool { return i.Source == nil }

// IsAlternativeTo reports whether people choose between two installs: both declare one role, or one account and a binding
// or workload. An add-on may repeat the account alone.
func (i *Install) IsAlternativeTo(other *Install) bool {
	is, known := i.alternatives[other]
	if known || i.Member != other.Member {
		return is
	}
	sharesRole := slices.ContainsFunc(i.Roles, func(d *roles.Declaration) bool { return other.Has(d.Owner) })
	sharesAccount := func(a *Account) bool {
		return a.Declared != nil && slices.ContainsFunc(other.Accounts, a.isDeclaredAs)
	}
	is = sharesRole || slices.ContainsFunc(i.Accounts, sharesAccount) && i.repeats(other)
	i.alternatives[other] = is
	return is
}

// repeats reports whether both installs have a binding or a workload of one name, up to a prefix.
func (i *Install) repeats(other *Install) bool {
	wiring := func(install *Install) (objects []*rbac.Object) {
		for _, s := range install.Sources {
			objects = append(objects, (&rbac.Objects{Bindings: s.Bindings, Workloads: namedWorkloads(s)}).All()...)
		}
		return objects
	}
	theirs := wiring(other)
	return slices.ContainsFunc(wiring(i), func(o *rbac.Object) bool {
		return slices.ContainsFunc(theirs, func(their *rbac.Object) bool {
			return o.Kind == their.Kind && rbac.SameUpToPrefix(o.AsWritten().Name, their.AsWritten().Name)
		})
	})
}

// Has reports whether the install declares a role.
func (i *Install) Has(role *roles.Role) bool {
	return slices.ContainsFunc(i.Roles, func(d *roles.Declaration) bool { return d.Owner == role })
}

// HasGaps reports whether a part of the install could not be read.
func (i *Install) HasGaps() bool {
	return slices.ContainsFunc(i.Sources, (*rbac.Source).HasGaps)
}

// Merged returns what the merged wiring calls a subject of the install.
func (i *Install) Merged(subject rbac.Ref) rbac.Ref {
	if account := i.Account(subject); account != nil {
		return account.merged.Ref
	}
	return subject
}

// InstallsOf returns the installs that a source is part of. A file is part of the overlays that build it.
func (a *Access) InstallsOf(source *rbac.Source) []*Install { return a.bySource[source] }

// InstallsWith returns the installs that declare a role.
func (a *Access) InstallsWith(role *roles.Role) []*Install {
	var installs []*Install
	for _, d := range role.Declarations {
		installs = append(installs, a.bySource[d.Source]...)
	}
	return InOrder(installs)
}

// InstalledName returns the name that a role has in the first install that declares it. Installs with the preferred
// names come first.
func (a *Access) InstalledName(role *roles.Role, preferred ...string) rbac.Ref {
	installs := a.InstallsWith(role)
	isOther := func(i *Install) bool { return !slices.Contains(preferred, i.Name) }
	for _, install := range append(slices.DeleteFunc(slices.Clone(installs), isOther), installs...) {
		for _, d := range install.Roles {
			if d.Owner == role && !d.Source.Channel.MergesRoles {
				return d.Ref
			}
		}
	}
	return role.Ref
}

// InOrder sorts one release's installs and drops repeats.
func InOrder(installs []*Install) []*Install {
	slices.SortFunc(installs, func(a, b *Install) int { return a.Number - b.Number })
	return slices.Compact(installs)
}

// Names returns the names of installs.
func Names(installs []*Install) []string {
	names := make([]string, len(installs))
	for n, install := range installs {
		names[n] = install.Name
	}
	return names
}

func (a *Access) all() []*Install { return slices.Concat(a.Installs, a.Strays) }

// The order of installs. The first that has an account gives it its name and namespace in the merged wiring.
const (
	defaultOverlay = iota
	otherOverlay
	looseFiles
	looseCode
	defaultValues
	bundleOrProfile
	mergedBundle
)

func compareInstalls(a, b *Install) int {
	return cmp.Or(rbac.FalseFirst(a.Unreferenced, b.Unreferenced), cmp.Compare(a.Member, b.Member), a.rank()-b.rank())
}

func (i *Install) rank() int {
	switch {
	case i.Channel.Code:
		return looseCode
	case i.Loose():
		return looseFiles
	case i.Channel.Overlay && path.Base(i.Path) == "default":
		return defaultOverlay
	case i.Channel.Overlay:
		return otherOverlay
	case i.Channel.Templated && i.Profile == "":
		return defaultValues
	case i.Channel.MergesRoles:
		return mergedBundle
	}
	return bundleOrProfile
}

// knownOr returns a namespace if it is a real one, and else the unknown one of a member.
func knownOr(namespace, member string) string {
	if rbac.IsKnownNamespace(namespace) || rbac.IsMemberNamespace(namespace) {
		return namespace
	}
	return rbac.UnknownNamespaceOf(member)
}
