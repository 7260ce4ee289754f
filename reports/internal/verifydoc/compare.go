package verifydoc

import (
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/schema/permission"
)

// The kinds of difference.
const (
	Undocumented = "granted but not documented"
	NotGranted   = "documented but not granted"
	Restricted   = "restricted differently"
	Unreadable   = "not understood"
)

// mismatch is a difference in one permission.
type mismatch struct {
	kind string
	scopedPermission
	claim  *claim // the row that is wrong or should say more; nil when the page has none for the resource
	grant  *grant // nil for NotGranted
	detail string
}

// stated is a permission on a page.
type stated struct {
	scopedPermission
	claim *claim
}

// sides are the permissions of a page and of a release.
type sides struct {
	page            []stated
	release         []grant
	onPage, granted index
}

func compare(claims []*claim, holders []*holder) []mismatch {
	s := newSides(claims, holders)
	var found []mismatch
	restricted := map[mismatch]bool{}
	// Both directions can see the same restriction, and each name or namespace would repeat it.
	restrict := func(p stated, g *grant) {
		m := mismatch{kind: Restricted, scopedPermission: g.scopedPermission, claim: p.claim}
		if g.verb == permission.All {
			m.verb = p.verb
		}
		m.name, m.named, m.scope = "", false, scope{}
		if !restricted[m] {
			restricted[m] = true
			m.grant = g
			m.detail = s.restrictions(m.scopedPermission)
			found = append(found, m)
		}
	}
	for _, p := range s.page {
		if s.granting(p.scopedPermission, scopedPermission.covers) != nil {
			continue
		}
		if g := s.granting(p.scopedPermission, sameBut); g != nil {
			restrict(p, g)
		} else {
			found = append(found, mismatch{kind: NotGranted, scopedPermission: p.scopedPermission, claim: p.claim})
		}
	}
	for i := range s.release {
		g := &s.release[i]
		if s.stating(g.scopedPermission, scopedPermission.covers).claim != nil {
			continue
		}
		if p := s.stating(g.scopedPermission, scopedPermission.reaches); p.claim != nil {
			restrict(p, g)
		} else {
			row := s.stating(g.scopedPermission, scopedPermission.concerns).claim
			found = append(found, mismatch{kind: Undocumented, scopedPermission: g.scopedPermission,
				claim: row, grant: g})
		}
	}
	return found
}

// sameBut reports whether two permissions differ at most in names and namespaces.
func sameBut(p, q scopedPermission) bool { return p.reaches(q) && q.reaches(p) }

// shared counts the grants of a holder that the claims spell out. A wildcard on one side alone is no likeness.
func shared(claims []*claim, h *holder) int {
	s := newSides(claims, []*holder{h})
	count := 0
	for _, g := range s.release {
		if s.stating(g.scopedPermission, sameBut).claim != nil {
			count++
		}
	}
	return count
}

func newSides(claims []*claim, holders []*holder) *sides {
	s := &sides{}
	for _, h := range holders {
		for _, g := range h.grants {
			s.granted.add(len(s.release), g.scopedPermission)
			s.release = append(s.release, g)
		}
	}
	for _, c := range claims {
		for _, written := range c.permissions {
			for _, p := range s.withGroups(written) {
				s.onPage.add(len(s.page), p)
				s.page = append(s.page, stated{p, c})
			}
		}
	}
	return s
}

// withGroups confines a "*" without a group to the groups that have one, or it would pass for every other grant.
func (s *sides) withGroups(p scopedPermission) []scopedPermission {
	if !p.anyGroup || p.target != permission.All {
		return []scopedPermission{p}
	}
	var confined []scopedPermission
	for _, i := range s.granted.loose {
		q := p
		q.anyGroup, q.group = false, s.release[i].group
		if s.release[i].reaches(q) && !slices.Contains(confined, q) {
			confined = append(confined, q)
		}
	}
	if confined == nil {
		return []scopedPermission{p}
	}
	return confined
}

func (s *sides) granting(p scopedPermission, matches func(holding, wanted scopedPermission) bool) *grant {
	for _, i := range s.granted.candidates(p) {
		if matches(s.release[i].scopedPermission, p) {
			return &s.release[i]
		}
	}
	return nil
}

func (s *sides) stating(p scopedPermission, matches func(holding, wanted scopedPermission) bool) stated {
	for _, i := range s.onPage.candidates(p) {
		if matches(s.page[i].scopedPermission, p) {
			return s.page[i]
		}
	}
	return stated{}
}

// restrictions spells the names and namespaces to which each side limits p.
func (s *sides) restrictions(p scopedPermission) string {
	var page, release []string
	withScope := false
	for _, i := range s.onPage.candidates(p) {
		if q := s.page[i]; q.reaches(p) {
			page = append(page, limit(q.named, q.name, q.scope))
			withScope = withScope || q.known
		}
	}
	for _, i := range s.granted.candidates(p) {
		if g := s.release[i]; g.reaches(p) {
			where := scope{g.known && withScope, g.row.InNamespace.String}
			release = append(release, limit(g.named, g.row.ResourceName.String, where))
		}
	}
	join := func(limits []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(limits))), ", ")
	}
	return "page: " + join(page) + "; release: " + join(release)
}

func limit(named bool, name string, where scope) string {
	if !named {
		name = "any name"
	}
	switch {
	case !where.known:
		return name
	case where.namespace == "":
		return name + " cluster-wide"
	case where.namespace == anything:
		return name + " in one namespace"
	}
	return name + " in " + where.namespace
}
