package access

import (
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// Narrow drops the installs that keep refuses, and from the surface every declaration that the others neither state nor
// borrow. It returns the sources that still matter.
func (a *Access) Narrow(s *roles.Surface, keep func(*Install) bool) map[*rbac.Source]bool {
	a.Installs = slices.DeleteFunc(a.Installs, func(install *Install) bool { return !keep(install) })
	a.Strays = nil
	sources, declarations := map[*rbac.Source]bool{}, map[*roles.Declaration]bool{}
	for _, install := range a.Installs {
		install.Holdings = slices.DeleteFunc(install.Holdings, func(h Holding) bool {
			return !slices.Contains(a.Installs, h.Binding.Install)
		})
		for _, source := range install.Sources {
			sources[source] = true
		}
		for _, d := range install.Roles {
			declarations[d] = true
		}
		for _, b := range install.Bindings {
			for _, d := range b.declarations {
				declarations[d] = true
			}
		}
		for _, h := range install.Holdings {
			declarations[h.From] = true
		}
	}
	isDropped := func(d *roles.Declaration) bool { return d.Owner != nil && !declarations[d] }
	a.aggregations = slices.DeleteFunc(a.aggregations, func(pair Aggregation) bool {
		return isDropped(pair.Part) || isDropped(pair.Whole)
	})
	a.Overwritten = slices.DeleteFunc(a.Overwritten, isDropped)
	a.Rejected = slices.DeleteFunc(a.Rejected, func(r Rejection) bool { return !sources[r.Source] })
	s.Narrow(func(d *roles.Declaration) bool { return declarations[d] })
	a.index(s)
	a.merge()
	for d := range declarations {
		sources[d.Source] = true
	}
	return sources
}
