package compare

import (
	"path"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// declarationKey is what two declarations have in common. Each step of matching fills in some of it.
type declarationKey struct {
	channel                   rbac.Channel
	kind, name, source, share string
	installed                 rbac.Ref
	path                      string
}

func writtenKey(d *roles.Declaration) declarationKey {
	return declarationKey{channel: d.Source.Channel, kind: d.AsWritten().Kind, name: d.AsWritten().Name}
}

// matchDeclarations matches declarations that one source states under one name, whatever roles they were sorted into.
// So a role that is joined to another in one release and not in the next never looks added or removed.
func (s *side) matchDeclarations() {
	later, earlier := s.declarations(), s.other.declarations()
	for _, same := range []struct{ installed, path bool }{{true, true}, {true, false}, {false, false}} {
		s.matchByKey(later, earlier, func(d *roles.Declaration) declarationKey {
			key := writtenKey(d)
			key.source = d.Source.Name
			if d.Share {
				key.share = d.Owner.Name
			}
			if same.installed {
				key.installed = d.Ref
			}
			if same.path {
				key.path = d.At.Path
			}
			return key
		})
	}
}

// matchWithinInstalls matches the declarations of an install that moved, and of files that moved within one.
func (s *side) matchWithinInstalls() {
	isGenerated := func(d *roles.Declaration) bool { return d.Source.Generated }
	for _, install := range s.Access.Installs {
		if earlier := s.matchedInstalls[install]; earlier != nil {
			s.matchByKey(slices.DeleteFunc(slices.Clone(install.Roles), isGenerated), earlier.Roles, writtenKey)
		}
	}
}

// matchByKey gives each free declaration the first free earlier one that has its key.
func (s *side) matchByKey(later, earlier []*roles.Declaration, keyOf func(*roles.Declaration) declarationKey) {
	free := groupBy(slices.DeleteFunc(slices.Clone(earlier), s.isMatchedDeclaration), keyOf)
	for _, d := range later {
		if len(free) == 0 || s.matchedDeclarations[d] != nil {
			continue
		}
		if key := keyOf(d); len(free[key]) > 0 {
			s.matchDeclaration(d, free[key][0])
			free[key] = free[key][1:]
		}
	}
}

// matchMovedDeclarations matches a role's declarations that were renamed within their source, or whose source moved.
// A bundle's path changes with each version, and it is held against the whole role instead.
func (s *side) matchMovedDeclarations(now, was *roles.Role) {
	unmatched := func(of *side, role *roles.Role, channel rbac.Channel) []*roles.Declaration {
		return slices.DeleteFunc(slices.Clone(role.Declarations), func(d *roles.Declaration) bool {
			return of.matchedDeclarations[d] != nil || d.Source.Channel != channel
		})
	}
	for _, d := range now.Declarations {
		for _, old := range unmatched(s.other, was, d.Source.Channel) {
			if old.Source.Name == d.Source.Name {
				s.matchDeclaration(d, old)
			}
		}
	}
	for _, d := range now.Declarations {
		old := unmatched(s.other, was, d.Source.Channel)
		if len(old) != 1 || len(unmatched(s, now, d.Source.Channel)) != 1 || d.Source.Generated ||
			old[0].Source.Generated {
			continue
		}
		// Two overlays or profiles with different names are two things, not one that moved.
		if !d.Source.Channel.Overlay && d.Source.Profile == old[0].Source.Profile ||
			path.Base(d.Source.Name) == path.Base(old[0].Source.Name) {
			s.matchDeclaration(d, old[0])
		}
	}
}

// matchRenamedCopies follows a declaration that was a role of its own and whose new name makes it a copy of another
// role, and the reverse. Its source keeps what it had, so no role came or went.
func (s *side) matchRenamedCopies() {
	isUnmatched := func(role *roles.Role) bool { return !s.isMatchedRole(role) }
	if !slices.ContainsFunc(s.Roles, isUnmatched) && !slices.ContainsFunc(s.other.Roles, isUnmatched) {
		return
	}
	keys := func(d *roles.Declaration) []string {
		all := permissionKeys(d.Set)
		for i := range all {
			all[i] += " in " + d.Source.Name
		}
		return all
	}
	isShare := func(d *roles.Declaration) bool { return d.Share }
	search[*roles.Declaration]{
		slices.DeleteFunc(s.declarations(), isShare), slices.DeleteFunc(s.other.declarations(), isShare), keys, keys,
	}.match(s.isMatchedDeclaration, func(found []candidate[*roles.Declaration]) {
		for _, c := range found {
			d, was := c.ours, c.theirs
			sameSource := d.Source.Channel == was.Source.Channel && d.Source.Name == was.Source.Name
			cameOrWent := isUnmatched(d.Owner) || isUnmatched(was.Owner)
			if sameSource && cameOrWent && d.Kind == was.Kind && d.Set.Likeness(was.Set) > muchAlike {
				s.matchDeclaration(d, was)
			}
		}
	})
}

// isMatchedDeclaration takes one of either side.
func (s *side) isMatchedDeclaration(d *roles.Declaration) bool {
	return s.matchedDeclarations[d] != nil || s.other.matchedDeclarations[d] != nil
}

func (s *side) matchDeclaration(now, was *roles.Declaration) {
	if !s.isMatchedDeclaration(now) && !s.isMatchedDeclaration(was) {
		s.matchedDeclarations[now], s.other.matchedDeclarations[was] = was, now
	}
}

func (s *side) declarations() []*roles.Declaration {
	var all []*roles.Declaration
	for _, role := range s.Roles {
		all = append(all, role.Declarations...)
	}
	return all
}
