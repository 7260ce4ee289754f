package read

import (
	"fmt"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

// load is what sources add to the cost of analysing a release.
type load struct {
	objects, aggregators int
	// stated counts the permissions of roles, and held those of subjects.
	stated, held float64
}

// limit keeps many objects that are each allowed from adding up to too much.
var limit = load{objects: 5000, aggregators: 200, stated: 250_000, held: 1_000_000}

// enforceLimits turns each source that would take the release over a limit into a gap.
func enforceLimits(inv *rbac.Inventory) {
	sizes, accounts := roleSizes(inv)
	var total load
	for i := range inv.Sources {
		source := &inv.Sources[i]
		if !inv.Counts(source.Class) {
			continue
		}
		next := total.with(source, sizes, accounts)
		if excess := next.excess(); excess != "" {
			source.Objects = rbac.Objects{Gaps: []rbac.Gap{{At: rbac.Location{Path: source.Path},
				Content: fmt.Sprintf("%x", memo.KeyOf(source.Objects).String()),
				Reason: "with it the release would have over " + excess +
					"; list what is not shipped under exclude: in the config"}}}
		} else {
			total = next
		}
	}
}

// roleSizes returns the most permissions that a role of each name can have, and the most accounts of any source.
func roleSizes(inv *rbac.Inventory) (sizes map[string]float64, accounts int) {
	sizes = map[string]float64{}
	for _, source := range inv.Sources {
		if !inv.Counts(source.Class) {
			continue
		}
		all := 0.0
		for _, role := range source.Roles {
			all += sizeOf(role)
		}
		for _, role := range source.Roles {
			sizes[role.Name] = max(sizes[role.Name], sizeOf(role))
			if len(role.Selectors) > 0 {
				sizes[role.Name] = max(sizes[role.Name], all)
			}
		}
		accounts = max(accounts, len(source.Accounts))
	}
	return sizes, accounts
}

func sizeOf(role rbac.Role) (size float64) {
	for _, rule := range role.Rules {
		size += rule.Size()
	}
	return size
}

func (l load) with(source *rbac.Source, sizes map[string]float64, accounts int) load {
	l.objects += len(source.Roles) + len(source.Accounts) + len(source.Workloads)
	for _, role := range source.Roles {
		l.stated += sizeOf(role)
		if len(role.Selectors) > 0 {
			l.aggregators++
		}
	}
	for _, binding := range source.Bindings {
		l.objects += max(1, len(binding.Subjects))
		for _, subject := range binding.Subjects {
			l.held += sizes[binding.Role.Name]
			if subject.Kind == rbac.KindGroup {
				l.held += sizes[binding.Role.Name] * float64(accounts)
			}
		}
	}
	return l
}

// excess names the limit that l is over, or is "".
func (l load) excess() string {
	switch {
	case l.objects > limit.objects:
		return fmt.Sprint(limit.objects, " roles, accounts, workloads and bound subjects")
	case l.aggregators > limit.aggregators:
		return fmt.Sprint(limit.aggregators, " aggregated roles")
	case l.stated > limit.stated:
		return fmt.Sprintf("%.0f permissions in its roles", limit.stated)
	case l.held > limit.held:
		return fmt.Sprintf("%.0f permissions held by its subjects", limit.held)
	}
	return ""
}
