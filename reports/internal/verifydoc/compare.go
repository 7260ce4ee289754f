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

// pagePermission is a permission on a page.
type pagePermission struct {
	scopedPermission
	claim *claim
}

// sides are the permissions of a page and of a release.
type sides struct {
	page            []pagePermission
	release         []grant
	onPage, granted index
}

func compare(claims []*claim, holders []*holder) []mismatch {
	s := newSides(claims, holders)
	var found []mismatch
	restricted := map[mismatch]bool{}
	// Report a restriction once. Both loops below can find it, and each name or namespace would repeat it.
	restrict := func(p pagePermission, g *grant) {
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
		if s.findGrant(p.scopedPermission, scopedPermission.covers) != nil {
			continue
		}
		if g := s.findGrant(p.scopedPermission, sameIgnoringLimits); g != nil {
			restrict(p, g)
		} else {
			found = append(found, mismatch{kind: NotGranted, scopedPermission: p.scopedPermission, claim: p.claim})
		}
	}
	for i := range s.release {
		g := &s.release[i]
		if s.findOnPage(g.scopedPermission, scopedPermission.covers).claim != nil {
			continue
		}
		if p := s.findOnPage(g.scopedPermission, scopedPermission.coversIgnoringLimits); p.claim != nil {
			restrict(p, g)
		} else {
			row := s.findOnPage(g.scopedPermission, scopedPermission.coversTarget).claim
			found = append(found, mismatch{kind: Undocumented, scopedPermission: g.scopedPermission,
				claim: row, grant: g})
		}
	}
	return found
}

// sameIgnoringLimits reports whether two permissions differ at most in names and namespaces.
func sameIgnoringLimits(p, q scopedPermission) bool {
	return p.coversIgnoringLimits(q) && q.coversIgnoringLimits(p)
}

// countShared counts the grants of a holder that the claims state. A match through a wildcard on only one side does not
// count.
func countShared(claims []*claim, h *holder) int {
	s := newSides(claims, []*holder{h})
	count := 0
	for _, g := range s.release {
		if s.findOnPage(g.scopedPermission, sameIgnoringLimits).claim != nil {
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
				s.page = append(s.page, pagePermission{p, c})
			}
		}
	}
	return s
}

// withGroups limits a resource "*" that has no group to the groups in which the release grants "*". Otherwise it would
// cover every other grant.
func (s *sides) withGroups(p scopedPermission) []scopedPermission {
	if !p.anyGroup || p.target != permission.All {
		return []scopedPermission{p}
	}
	var confined []scopedPermission
	for _, i := range s.granted.patterns {
		q := p
		q.anyGroup, q.group = false, s.release[i].group
		if s.release[i].coversIgnoringLimits(q) && !slices.Contains(confined, q) {
			confined = append(confined, q)
		}
	}
	if confined == nil {
		return []scopedPermission{p}
	}
	return confined
}

func (s *sides) findGrant(p scopedPermission, matches func(holding, wanted scopedPermission) bool) *grant {
	for _, i := range s.granted.candidates(p) {
		if matches(s.release[i].scopedPermission, p) {
			return &s.release[i]
		}
	}
	return nil
}

func (s *sides) findOnPage(p scopedPermission, matches func(holding, wanted scopedPermission) bool) pagePermission {
	for _, i := range s.onPage.candidates(p) {
		if matches(s.page[i].scopedPermission, p) {
			return s.page[i]
		}
	}
	return pagePermission{}
}

// restrictions spells the names and namespaces to which each side limits p.
func (s *sides) restrictions(p scopedPermission) string {
	var page, release []string
	withScope := false
	for _, i := range s.onPage.candidates(p) {
		if q := s.page[i]; q.coversIgnoringLimits(p) {
			page = append(page, limit(q.named, q.name, q.scope))
			withScope = withScope || q.known
		}
	}
	for _, i := range s.granted.candidates(p) {
		if g := s.release[i]; g.coversIgnoringLimits(p) {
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
	case where.namespace == anyPlaceholder:
		return name + " in one namespace"
	}
	return name + " in " + where.namespace
}
