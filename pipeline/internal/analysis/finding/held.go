package finding

import (
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// heldBy returns all that some holdings give a subject, in whichever namespace.
func heldBy(holdings []access.Holding, subject rbac.Ref) *rbac.Set {
	var sets []*rbac.Set
	for _, h := range holdings {
		if h.Subject == subject {
			sets = append(sets, h.Set)
		}
	}
	return rbac.Union(sets...)
}

// heldWith returns all that the holders of a role have, in any install.
func (f *finder) heldWith(role *roles.Role) *rbac.Set {
	var holders []rbac.Ref
	var held *rbac.Set
	for _, b := range f.access.Bindings {
		if b.Owner == role && !slices.Contains(holders, b.Subject) {
			holders = append(holders, b.Subject)
			held = rbac.Union(held, heldBy(f.access.Holdings, b.Subject))
		}
	}
	return held
}

// isKnown reports whether all roles of a merged subject were read in full, so that what it lacks can be told.
func (f *finder) isKnown(subject rbac.Ref) bool {
	isUnknown := func(b *access.Binding) bool { return !b.RoleIsKnown() || b.Install.HasGaps() }
	return !slices.ContainsFunc(f.access.Bindings, func(b *access.Binding) bool {
		return b.Subject == subject && slices.ContainsFunc(b.Installed, isUnknown)
	})
}
