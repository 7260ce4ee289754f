package audit

import (
	"maps"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/cluster"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/schema/record"
)

// narrower gathers what each role must keep, over all accounts that hold it.
type narrower map[rbac.Ref]*narrowed

type narrowed struct {
	labels map[string]string
	kept   []rbac.Grant
	notes  []string
	// usedIn has the namespaces of the requests that a cluster-wide binding allowed.
	usedIn []string
}

// add keeps what was used of a holding, and what no request would show. A role keeps everything for a holder of whom
// the log says nothing.
func (n narrower) add(a *account, h access.Holding, g granting, unheard string) {
	role := n.roleOf(a, h)
	keep := func(p rbac.Permission) {
		if p.Named {
			p.Name = a.naming.Likeliest(p.Name)
		}
		role.kept = append(role.kept, rbac.Grant{Permission: p})
	}
	if unheard != "" {
		role.notes = append(role.notes, "Not narrowed: the log says nothing of "+unheard+", who holds it.")
		role.usedIn = append(role.usedIn, "")
		for _, grant := range h.From.Set.Grants() {
			keep(grant.Permission)
		}
		return
	}
	for _, grant := range h.Set.Grants() {
		p := grant.Permission
		for _, r := range a.through(h, p) {
			if !p.Named {
				r.Name, r.Named = "", false
			}
			role.kept = append(role.kept, rbac.Grant{Permission: r.Permission})
			if h.Binding.Namespace == "" {
				role.usedIn = append(role.usedIn, r.namespace)
			}
		}
		if whyUnseen(p, granting{anything: g.anything}) != "" {
			keep(p)
			role.usedIn = append(role.usedIn, "")
		}
		for _, needed := range slices.Concat(g.needs, permissionsIn(g.known)) {
			if p.Covers(needed) {
				role.kept = append(role.kept, rbac.Grant{Permission: needed})
				role.usedIn = append(role.usedIn, "")
			}
		}
	}
}

// roleOf returns the role that states a holding. One of Kubernetes' own cannot be edited, so a new one takes its place.
func (n narrower) roleOf(a *account, h access.Holding) *narrowed {
	held := a.holding(h)
	ref, role := rbac.Ref{Kind: h.From.Kind, Name: a.naming.Likeliest(h.From.Name)}, &narrowed{}
	switch {
	case h.From.Owner == nil:
		ref = rbac.Ref{Kind: held.Role.Kind, Name: held.Binding.Name + "-narrowed"}
		role.notes = []string{"Bind this in place of " + held.Role.Name + "."}
	case slices.ContainsFunc(slices.Collect(maps.Keys(h.From.Labels)), isAggregationLabel), h.Aggregated:
		role.labels = h.From.Labels
	}
	if ref.Kind == rbac.KindRole {
		ref.Namespace = held.Namespace
	}
	if n[ref] == nil {
		n[ref] = role
	}
	return n[ref]
}

func isAggregationLabel(key string) bool { return rbac.MayBeSelected(key, "") }

// unheardHolder returns who else gets the rules of a holding's role and makes no request that was counted, or "".
func (a *account) unheardHolder(h access.Holding, release *access.Access, counted []*account) string {
	if !a.isSeen() {
		return a.caller.Name
	}
	for _, install := range append(release.OfOtherMembers(a.install), a.install) {
		for _, other := range install.Holdings {
			sharesRules := other.From.Owner == h.From.Owner && other.From.Ref == h.From.Ref &&
				(h.From.Owner != nil || other.Binding.Ref == h.Binding.Ref)
			isCounted := func(c *account) bool { return c.installAccount.Ref == other.Subject }
			if sharesRules && !slices.ContainsFunc(counted, isCounted) {
				return other.Subject.Name
			}
		}
	}
	return ""
}

func (n narrower) roles() (all []record.NarrowedRole) {
	for _, ref := range slices.SortedFunc(maps.Keys(n), rbac.CompareRefs) {
		role := n[ref]
		notes := sortedOnce(role.notes)
		if usedIn := sortedOnce(role.usedIn); len(usedIn) > 0 && usedIn[0] != "" {
			notes = append(notes, "It is bound cluster-wide, and was used only in: "+cluster.SomeOf(usedIn)+".")
		}
		all = append(all, record.NarrowedRole{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name,
			Labels: role.labels, Permissions: permissionsIn(rbac.NewSet(role.kept)), Notes: notes})
	}
	return all
}

func permissionsIn(set *rbac.Set) (all []rbac.Permission) {
	for _, g := range set.Grants() {
		all = append(all, g.Permission)
	}
	return all
}
