package compare

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// pairRoles finds, from the later side, what each role and declaration was before. The surest evidence goes first.
func (s *side) pairRoles() {
	s.pairTwins()
	if s.RoleIDs != nil {
		s.pairBy(func(now, was *roles.Role) float64 {
			return score(s.RoleIDs[now.Number] == s.other.RoleIDs[was.Number])
		})
	}
	s.pairBy(func(now, was *roles.Role) float64 {
		i := slices.IndexFunc(now.Declarations, func(d *roles.Declaration) bool { return s.twins[d] != nil && s.twins[d].Owner == was })
		return score(i >= 0) * (1 + score(now.Ref == was.Ref) + 1/float64(i+2))
	})
	s.pairBy(func(now, was *roles.Role) float64 {
		if !was.Answers(now.Name) && !now.Answers(was.Name) {
			return 0
		}
		return 1 + 4*score(now.Kind == was.Kind) + score(now.Namespace == was.Namespace) + score(now.Operator() == was.Operator()) + now.All.Likeness(was.All)
	})
	s.pairBy(renamed)
	for _, role := range s.Roles {
		if was := s.heirs[role]; was != nil {
			s.relate(role, was)
			s.pairLeftovers(role, was)
		}
		for _, d := range role.Declarations {
			if twin := s.twins[d]; twin != nil {
				s.relate(role, twin.Owner)
			}
		}
	}
}

// renamed rates the chance that a new role is a vanished one. The less alike their permissions, the more clues it takes:
// the same file, the same subject, a related name.
func renamed(now, was *roles.Role) float64 {
	alike := max(now.All.Likeness(was.All), now.Counted().Set.Likeness(was.Counted().Set), 0.7*anyName(now.All).Likeness(anyName(was.All)))
	if now.All.Len()+was.All.Len() == 0 {
		alike = 0.5
	}
	clues := score(now.Counted().At.Path == was.Counted().At.Path) + score(now.SharesSubject(was)) + score(rbac.SameUpToPrefix(now.Name, was.Name))
	if alike > 0.7 && now.Kind == was.Kind || alike >= 0.5 && clues > 0 || clues == 3 {
		return alike + clues/10
	}
	return 0
}

// anyName drops resource names, which are often renamed along with their role.
func anyName(set *rbac.Set) *rbac.Set {
	if !slices.ContainsFunc(set.Grants(), func(g rbac.Grant) bool { return g.Named }) {
		return set
	}
	grants := slices.Clone(set.Grants())
	for i := range grants {
		grants[i].Name, grants[i].Named = "", false
	}
	return rbac.NewSet(grants)
}

// pairBy pairs the roles that are still single, best score first.
func (s *side) pairBy(rate func(now, was *roles.Role) float64) {
	type pair struct {
		now, was *roles.Role
		score    float64
	}
	var pairs []pair
	for _, now := range s.Roles {
		for _, was := range s.other.Roles {
			if s.heirs[now] != nil || s.other.heirs[was] != nil {
				continue
			}
			if score := rate(now, was); score > 0 {
				pairs = append(pairs, pair{now, was, score})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.score, a.score) })
	for _, p := range pairs {
		if s.heirs[p.now] == nil && s.other.heirs[p.was] == nil {
			s.heirs[p.now], s.other.heirs[p.was] = p.was, p.now
		}
	}
}

// pairTwins pairs declarations that one source states under one name, whatever roles they were sorted into.
// So a role that is joined to another in one release and not in the next never looks added or removed.
func (s *side) pairTwins() {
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
					s.twin(d, was)
				}
			}
		}
	}
}

// pairLeftovers pairs a role's declarations that were renamed within their source, or whose source moved.
// A bundle's path changes with each version, and it is held against the whole role instead.
func (s *side) pairLeftovers(now, was *roles.Role) {
	single := func(of *side, role *roles.Role, channel rbac.Channel) []*roles.Declaration {
		return slices.DeleteFunc(slices.Clone(role.Declarations), func(d *roles.Declaration) bool {
			return of.twins[d] != nil || d.Source.Channel != channel
		})
	}
	for _, d := range now.Declarations {
		for _, old := range single(s.other, was, d.Source.Channel) {
			if old.Source.Name == d.Source.Name {
				s.twin(d, old)
			}
		}
	}
	for _, d := range now.Declarations {
		old := single(s.other, was, d.Source.Channel)
		if len(old) != 1 || len(single(s, now, d.Source.Channel)) != 1 || d.Source.Generated || old[0].Source.Generated {
			continue
		}
		// Two overlays or profiles with different names are two things, not one that moved.
		if !d.Source.Channel.Overlay && d.Source.Profile == old[0].Source.Profile || path.Base(d.Source.Name) == path.Base(old[0].Source.Name) {
			s.twin(d, old[0])
		}
	}
}

func (s *side) twin(now, was *roles.Declaration) {
	if s.twins[now] == nil && s.other.twins[was] == nil {
		s.twins[now], s.other.twins[was] = was, now
	}
}

func (s *side) relate(now, was *roles.Role) {
	if !slices.Contains(s.kin[now], was) {
		s.kin[now], s.other.kin[was] = append(s.kin[now], was), append(s.other.kin[was], now)
	}
}

// assignIDs hands ids down. A new role's id comes from its name, so that release branches that each add it agree.
func (s *side) assignIDs() {
	s.RoleIDs = make([]string, len(s.Roles))
	for _, role := range s.Roles {
		if was := s.heirs[role]; was != nil {
			s.RoleIDs[role.Number] = s.other.RoleIDs[was.Number]
		}
	}
	for _, role := range s.Roles {
		if s.heirs[role] != nil {
			continue
		}
		base := role.Kind + "/" + role.Name
		if slices.ContainsFunc(s.Roles, func(r *roles.Role) bool { return r != role && r.Kind == role.Kind && r.Name == role.Name }) {
			if where := path.Join(role.Operator(), role.Namespace); where != "" && where != "." {
				base += "@" + where
			}
		}
		id := base
		for n := 2; slices.Contains(s.RoleIDs, id) || slices.Contains(s.other.RoleIDs, id); n++ {
			id = fmt.Sprintf("%s~%d", base, n)
		}
		s.RoleIDs[role.Number] = id
	}
}

// current returns the role as the later release has it, or as the earlier had it if it is gone.
func (s *side) current(role *roles.Role) (rbac.Ref, string) {
	if kin := s.kin[role]; !s.later && len(kin) > 0 {
		return s.other.current(cmp.Or(s.heirs[role], kin[0]))
	}
	return role.Ref, s.RoleIDs[role.Number]
}

// idOf is "" for a built-in or absent role.
func (s *side) idOf(role *roles.Role) string {
	if role == nil {
		return ""
	}
	_, id := s.current(role)
	return id
}

// sameRole reports whether a role of this side is one of the other. Those without an owner go by name.
func (s *side) sameRole(owner *roles.Role, name rbac.Ref, otherOwner *roles.Role, otherName rbac.Ref) bool {
	if owner == nil || otherOwner == nil {
		return name.Kind == otherName.Kind && name.Name == otherName.Name
	}
	return slices.Contains(s.kin[owner], otherOwner)
}

func (s *side) declarations() []*roles.Declaration {
	var all []*roles.Declaration
	for _, role := range s.Roles {
		all = append(all, role.Declarations...)
	}
	return all
}

func score(evidence bool) float64 {
	if evidence {
		return 1
	}
	return 0
}
