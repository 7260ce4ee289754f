package site

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/diff"
	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
	"github.com/rbacledger/rbacledger/schema/plural"
)

// A role that is bound but not shipped has one of these in place of a width.
const (
	builtIn = "built-in"
	absent  = "absent"
)

// role is a role that a release ships or binds, with its part of the matrix.
type role struct {
	ID, Name, Kind, Namespace, Channel, Width string
	Resources, Permissions                    int
	diff.Place
	At place
	// Holders are its subjects, each with its scope.
	Holders []string
	// AggregatedHolders hold a role that it is aggregated into.
	AggregatedHolders []string
	// Into names the roles that it is aggregated into, and From those that it aggregates.
	Into, From []string
	// Wildcard is set by a wildcard group or resource, and Everything by both at once.
	Wildcard, Everything bool
	Rows                 []matrixRow
}

type binding struct {
	diff.Account
	Binding, InNamespace, Role, RoleID, RoleKind string
}

// roles returns the shipped roles, widest first, and then the others that are bound.
func (r *reader) roles(bindings []binding, drift []driftRow, d *diff.Diff, ageOf func(id string) age) []*role {
	roles := rows[*role](r, `SELECT`+ledger.RoleColumns+`FROM roles`+ledger.InRelease)
	grants := map[string][]grant{}
	origins := map[grant]origin{}
	const permissions = `SELECT role_id AS roleid,` + permissionColumns + `,` + ledger.PlaceColumns +
		`FROM permissions` + ledger.InRelease
	for _, g := range rows[placedGrant](r, permissions) {
		grants[g.RoleID] = append(grants[g.RoleID], g.grant)
		origins[g.grant] = origin{g.Place, ageOf(g.id())}
	}
	for _, d := range drift {
		if _, isCounted := origins[d.grant]; !isCounted {
			origins[d.grant] = origin{Place: d.Place}
		}
	}
	roles = append(roles, r.unshippedRoles(bindings, grants)...)
	byID := map[string]*role{}
	for _, role := range roles {
		byID[role.ID] = role
		role.At = r.place(role.Place)
		role.fillMatrix(grants[role.ID], drift, d)
		role.addOrigins(origins, r.release)
	}
	for _, b := range bindings {
		if role := byID[b.RoleID]; role != nil && !slices.Contains(role.Holders, b.holder()) {
			role.Holders = append(role.Holders, b.holder())
		}
	}
	for _, a := range rows[ledger.Aggregation](r, ledger.AggregationQuery) {
		if part := byID[a.RoleID]; part != nil {
			part.Into = append(part.Into, a.Into)
		}
		if whole := byID[a.IntoID]; whole != nil {
			whole.From = append(whole.From, a.Role)
		}
	}
	for _, role := range roles {
		role.AggregatedHolders = aggregatedHolders(role, roles)
	}
	slices.SortFunc(roles, widestFirst)
	return roles
}

// aggregatedHolders follows aggregation through any number of roles.
func aggregatedHolders(part *role, roles []*role) (holders []string) {
	wholes := []*role{part}
	for i := 0; i < len(wholes); i++ {
		for _, r := range roles {
			if r.Kind == "ClusterRole" && slices.Contains(wholes[i].Into, r.Name) && !slices.Contains(wholes, r) {
				wholes, holders = append(wholes, r), append(holders, r.Holders...)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(holders)))
}

// bindings makes up an id for each role that the release does not ship.
func (r *reader) bindings() []binding {
	return rows[binding](r, `SELECT DISTINCT`+ledger.ShownSubjectColumns+`, installed_binding AS binding,
		ifnull(installed_namespace, '') AS innamespace, installed_role AS role, role_kind AS rolekind,
		ifnull(role_id, `+unshippedID+`) AS roleid
		FROM bindings`+ledger.InRelease+`AND subject IS NOT NULL AND role IS NOT NULL ORDER BY 3, 2, 1, 6, 5, 4, 8`)
}

const (
	unshippedPrefix = "unshipped "
	unshippedID     = `'` + unshippedPrefix + `' || role_kind || '/' || role`
)

// unshippedRoles returns the roles that are bound but not shipped. It adds the permissions of built-in ones to grants,
// so that a binding to cluster-admin does not look empty.
func (r *reader) unshippedRoles(bindings []binding, grants map[string][]grant) (roles []*role) {
	unshipped := list.Filter(bindings, func(b binding) bool { return strings.HasPrefix(b.RoleID, unshippedPrefix) })
	if len(unshipped) == 0 {
		return nil
	}
	type row struct {
		Role, Binding string
		grant
	}
	held := rows[row](r, `SELECT DISTINCT role, binding,`+permissionColumns+
		`FROM install_access`+ledger.InRelease+`AND role_id IS NULL`)
	for _, same := range list.GroupBy(unshipped, func(b binding) string { return b.RoleID }) {
		role := &role{ID: same[0].RoleID, Name: same[0].Role, Kind: same[0].RoleKind, Width: absent}
		for _, h := range held {
			isItsBinding := func(b binding) bool { return b.Binding == h.Binding }
			if h.Role == role.Name && slices.ContainsFunc(same, isItsBinding) {
				role.Width = builtIn
				grants[role.ID] = append(grants[role.ID], h.grant)
			}
		}
		roles = append(roles, role)
	}
	return roles
}

func widestFirst(a, b *role) int {
	rank := func(r *role) int {
		if r.Everything && r.Shipped() {
			return -1
		}
		return slices.Index([]string{"wide", "medium", "narrow", builtIn, absent}, r.Width)
	}
	return cmp.Or(rank(a)-rank(b), b.Resources-a.Resources,
		strings.Compare(a.Name, b.Name), strings.Compare(a.ID, b.ID))
}

func (r *role) Shipped() bool { return r.Width != builtIn && r.Width != absent }

func (r *role) Anchor() string { return roleAnchor(r.ID) }

// Size says in a few words how much the role covers. A count would understate a wildcard.
func (r *role) Size() string {
	switch {
	case r.Everything:
		return "all resources"
	case r.Width == absent:
		return "rules unknown"
	case r.Width == builtIn:
		return "part of Kubernetes"
	case r.Wildcard:
		return plural.Count(r.Resources, "resource") + ", wildcard"
	case r.Resources == 0 && len(r.From) > 0:
		return "aggregates " + plural.Count(len(r.From), "role")
	case r.Resources == 0 && r.Permissions > 0:
		return "URLs only"
	}
	return plural.Count(r.Resources, "resource")
}

// Aggregates names the first few roles that it aggregates.
func (r *role) Aggregates() string { return ledger.SomeOf(r.From, 5) }

func (b binding) holder() string { return b.String() + " " + ledger.Scope(b.InNamespace) }
