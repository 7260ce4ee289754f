package finding

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/risk"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// boundSets returns what of each role some install gives to someone.
func boundSets(a *access.Access) map[*roles.Role]*rbac.Set {
	bound := map[*roles.Role]*rbac.Set{}
	for _, install := range a.Installs {
		for _, h := range install.Holdings {
			if owner := h.From.Owner; owner != nil {
				bound[owner] = rbac.Union(bound[owner], h.From.Set)
			}
		}
	}
	return bound
}

// unboundRoles rates, a level lower, what a source states and no install gives to anyone.
func (f *finder) unboundRoles() {
	for _, role := range f.surface.Roles {
		holding := risk.Holding{Grants: f.inForce(role).Beyond(f.bound[role]).Without(f.ungenerated(role))}
		if holding.Grants.Len() == 0 {
			continue
		}
		if role.Kind == rbac.KindRole {
			holding.Namespace = cmp.Or(role.Namespace, rbac.UnknownNamespace)
		}
		state := "which nothing in the release binds"
		if f.bound[role] != nil {
			state = "in a source that no install uses"
		}
		for _, hit := range f.book.Match([]risk.Holding{holding}) {
			found := f.aboutRole(hit.Rule, role, firstPlace(hit.Evidence))
			found.Severity, found.Implied, found.Doubt = hit.Severity.Lower(), hit.Implied, hit.Evidence.Doubt()
			found.Message += fmt.Sprintf(", %s, %s", state, hit.Summary)
			found.Evidence = []Evidence{evidenceOf(hit, nil, found.Message)}
			f.add(found)
		}
	}
}

// inForce returns a role's permissions without those that aggregation overwrites.
func (f *finder) inForce(role *roles.Role) *rbac.Set {
	if !slices.ContainsFunc(f.access.Overwritten, func(d *roles.Declaration) bool { return d.Owner == role }) {
		return role.All
	}
	var set *rbac.Set
	for _, d := range role.Declarations {
		if len(d.Selectors) == 0 {
			set = rbac.Union(set, d.Set)
		}
	}
	return set
}

// ungenerated returns what markers state of a bound role, and its generated file does not have yet.
func (f *finder) ungenerated(role *roles.Role) *rbac.Set {
	var set *rbac.Set
	for _, d := range role.Declarations {
		if d.Source.Channel.Generator && f.bound[role] != nil {
			set = rbac.Union(set, d.Set.Beyond(f.bound[role]))
		}
	}
	return set
}

// ungeneratedMarkers rates such markers as they will be rated once the file is generated.
func (f *finder) ungeneratedMarkers() {
	for _, role := range f.surface.Roles {
		set := f.ungenerated(role)
		if set.Len() == 0 {
			continue
		}
		for _, install := range f.access.Installs {
			subjects, held := access.BySubject(install.Holdings)
			for _, subject := range subjects {
				for _, h := range held[subject] {
					if h.From.Owner == role && h.Binding.Subject == subject {
						f.rateUngenerated(set, h.Binding, held[subject])
					}
				}
			}
		}
	}
}

// rateUngenerated leaves the instance without an install and its evidence without a binding, since it is the role that
// has gained it.
func (f *finder) rateUngenerated(set *rbac.Set, b *access.Binding, held []access.Holding) {
	holdings := []risk.Holding{{Namespace: b.Namespace, Grants: set}}
	for _, h := range held {
		holdings = append(holdings, risk.Holding{Namespace: h.Binding.Namespace, Grants: h.Set})
	}
	for _, hit := range f.book.Match(holdings) {
		if hit.Holding > 0 {
			continue
		}
		found := aboutBinding(hit.Rule, b)
		found.Install, found.Installs = nil, []*access.Install{b.Install}
		found.Severity, found.Implied, found.At = hit.Severity, hit.Implied, firstPlace(hit.Evidence)
		found.Message = fmt.Sprintf("%s %s %s, once its role is generated from the markers", b.Subject.Kind,
			b.Subject.Name, hit.Summary)
		found.Evidence = []Evidence{evidenceOf(hit, nil, found.Message)}
		f.add(found)
	}
}
