package compare

import (
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/finding"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// addUpgradeFindings adds those that take both releases to find. All are new.
func (s *side) addUpgradeFindings(result *Result) {
	upgrade := finding.Upgrade{Earlier: s.other.Inventory, RoleRefs: s.changedRoleRefs()}
	result.Findings = finding.FindInUpgrade(s.Book, s.Surface, s.Access, upgrade)
	for i, f := range result.Findings {
		result.NewFindings = append(result.NewFindings,
			NewFinding{Number: len(s.Findings) + i, Installs: access.Names(f.Installs), Instance: *f.Instance})
	}
}

// changedRoleRefs returns the bindings that an upgrade cannot apply. Code and OLM replace theirs.
func (s *side) changedRoleRefs() []finding.RoleRefChange {
	var changes []finding.RoleRefChange
	for _, install := range s.Access.Installs {
		match := s.matchedInstalls[install]
		if match == nil {
			continue
		}
		earlier := groupBy(match.Bindings, func(b *access.Binding) rbac.Ref { return b.Ref })
		for _, b := range install.Bindings {
			if !b.Source.Channel.Exact() || !b.Valid {
				continue
			}
			if was, changed := earlierRoleRef(b, earlier[b.Ref]); changed {
				changes = append(changes, finding.RoleRefChange{Binding: b, Was: was})
			}
		}
	}
	return changes
}

// earlierRoleRef returns the role that the earlier forms of a binding named, unless one of them had today's.
func earlierRoleRef(b *access.Binding, earlier []*access.Binding) (was rbac.Ref, changed bool) {
	same := slices.DeleteFunc(slices.Clone(earlier), func(other *access.Binding) bool { return !other.Valid })
	isKept := func(other *access.Binding) bool {
		mayBeSame := other.Role.Name == b.Role.Name || placeholder.MayBeIn(other.Role.Name+" "+b.Role.Name)
		return other.Role.Kind == b.Role.Kind && mayBeSame
	}
	if len(same) == 0 || slices.ContainsFunc(same, isKept) {
		return rbac.Ref{}, false
	}
	return same[0].Role, true
}
