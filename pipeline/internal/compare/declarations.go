package compare

import (
	"path"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// matchDeclarations matches declarations that one source states under one name, whatever roles they were sorted into.
// So a role that is joined to another in one release and not in the next never looks added or removed.
func (s *side) matchDeclarations() {
	type key struct {
		channel            rbac.Channel
		source, kind, name string
		share              string
	}
	keyOf := func(d *roles.Declaration) key {
		k := key{channel: d.Source.Channel, source: d.Source.Name, kind: d.AsWritten().Kind, name: d.AsWritten().Name}
		if d.Share {
			k.share = d.Owner.Name
		}
		return k
	}
	earlier := map[key][]*roles.Declaration{}
	for _, d := range s.other.declarations() {
		earlier[keyOf(d)] = append(earlier[keyOf(d)], d)
	}
	for _, same := range []func(a, b *roles.Declaration) bool{
		func(a, b *roles.Declaration) bool { return a.Ref == b.Ref && a.At.Path == b.At.Path },
		func(a, b *roles.Declaration) bool { return a.Ref == b.Ref },
		func(_, _ *roles.Declaration) bool { return true },
	} {
		for _, d := range s.declarations() {
			for _, was := range earlier[keyOf(d)] {
				if same(d, was) {
					s.matchDeclaration(d, was)
				}
			}
		}
	}
}

// matchWithinInstalls matches the declarations of an install that moved, and of files that moved within one.
func (s *side) matchWithinInstalls() {
	for _, install := range s.Access.Installs {
		earlier := s.matchedInstalls[install]
		for _, d := range install.Roles {
			if earlier == nil || s.matchedDeclarations[d] != nil || d.Source.Generated {
				continue
			}
			for _, was := range earlier.Roles {
				name, old := d.AsWritten(), was.AsWritten()
				if was.Source.Channel == d.Source.Channel && name.Kind == old.Kind && name.Name == old.Name {
					s.matchDeclaration(d, was)
				}
			}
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
	earlier := s.other.unmatchedDeclarations()
	for _, d := range s.unmatchedDeclarations() {
		for _, was := range earlier {
			sameSource := d.Source.Channel == was.Source.Channel && d.Source.Name == was.Source.Name
			cameOrWent := s.matchedRoles[d.Owner] == nil || s.other.matchedRoles[was.Owner] == nil
			if sameSource && cameOrWent && d.Kind == was.Kind && d.Set.Likeness(was.Set) > muchAlike {
				s.matchDeclaration(d, was)
			}
		}
	}
}

func (s *side) unmatchedDeclarations() []*roles.Declaration {
	return slices.DeleteFunc(s.declarations(), func(d *roles.Declaration) bool {
		return s.matchedDeclarations[d] != nil || d.Share
	})
}

func (s *side) matchDeclaration(now, was *roles.Declaration) {
	if s.matchedDeclarations[now] == nil && s.other.matchedDeclarations[was] == nil {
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
