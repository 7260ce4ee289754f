package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
)

// toldOnce returns a copy of a shown diff in which a role's changed rule names its holders, who then do not repeat it.
// What is left by subject comes from bindings and aggregation.
func (d *Diff) toldOnce() *Diff {
	once := *d
	once.Subjects, once.Roles = slices.Clone(d.Subjects), slices.Clone(d.Roles)
	for i := range once.Roles {
		role := &once.Roles[i]
		role.Grants = slices.Clone(role.Grants)
		for j := range role.Grants {
			once.takeHolders(role.ID, &role.Grants[j])
		}
	}
	once.Subjects = list.Filter(once.Subjects, func(s Subject) bool { return len(s.Access) > 0 })
	return &once
}

func (d *Diff) takeHolders(roleID string, g *Grant) {
	var holders []string
	for i := range d.Subjects {
		s := &d.Subjects[i]
		s.Access = list.Filter(s.Access, func(a Access) bool {
			same := a.RoleID == roleID && a.Change == g.Change && a.Target() == g.Target() &&
				slices.Equal(a.Verbs, g.Verbs) && a.Installs == g.Installs && a.Uncertain == g.Uncertain
			if same {
				holders = append(holders, join(" ", s.String(), parenthesized(s.Workloads), ledger.Scope(a.InNamespace)))
				g.NarrowedTo = cmp.Or(a.NarrowedTo, g.NarrowedTo)
			}
			return !same
		})
	}
	if len(holders) > 0 {
		g.Holders = "for " + strings.Join(holders, ", ")
	}
}
