package read

import (
	"fmt"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

// load is what sources add to the cost of analysing a release.
type load struct {
	objects, context, aggregators int
	// stated counts the permissions of roles, and held those of subjects.
	stated, held float64
}

// limit keeps many objects that are each allowed from adding up to too much.
var limit = load{objects: 5000, context: 5000, aggregators: 200, stated: 250_000, held: 1_000_000}

// parts are what a source adds to the load, the most needed first.
var parts = []struct {
	// lacks names what is lost, where the rest of the source is kept.
	lacks string
	of    func(*rbac.Objects) rbac.Objects
	drop  func(*rbac.Objects)
}{
	{"", func(o *rbac.Objects) rbac.Objects { return rbac.Objects{Roles: o.Roles, Bindings: o.Bindings} },
		func(o *rbac.Objects) { *o = rbac.Objects{} }},
	{"its accounts and workloads are left out: ",
		func(o *rbac.Objects) rbac.Objects { return rbac.Objects{Accounts: o.Accounts} },
		func(o *rbac.Objects) { o.Accounts, o.Workloads = nil, nil }},
	{"its workloads are left out: ",
		func(o *rbac.Objects) rbac.Objects { return rbac.Objects{Workloads: o.Workloads} },
		func(o *rbac.Objects) { o.Workloads = nil }},
	{"its Namespaces and token Secrets are left out: ",
		func(o *rbac.Objects) rbac.Objects {
			return rbac.Objects{Namespaces: o.Namespaces, TokenSecrets: o.TokenSecrets}
		},
		func(o *rbac.Objects) { o.Namespaces, o.TokenSecrets = nil, nil }},
}

// enforceLimits turns what would take the release over a limit into a gap. Roles and bindings are admitted first, and
// small sources before large ones, so that bulk pushes no grant out.
func enforceLimits(inv *rbac.Inventory) {
	sizes, accounts := roleSizes(inv)
	var sources []*rbac.Source
	for i := range inv.Sources {
		if inv.Counts(inv.Sources[i].Class) {
			sources = append(sources, &inv.Sources[i])
		}
	}
	var all, total load
	for _, source := range sources {
		all = all.with(source.Objects, sizes, accounts)
	}
	if all.excess() == "" {
		return
	}
	for _, part := range parts {
		size := func(s *rbac.Source) int {
			alone := load{}.with(part.of(&s.Objects), sizes, accounts)
			return alone.objects + alone.context
		}
		slices.SortStableFunc(sources, func(a, b *rbac.Source) int { return size(a) - size(b) })
		for _, source := range sources {
			next := total.with(part.of(&source.Objects), sizes, accounts)
			excess := next.excess()
			if excess == "" {
				total = next
				continue
			}
			gap := rbac.Gap{At: rbac.Location{Path: source.Path},
				Content: fmt.Sprintf("%x", memo.KeyOf(source.Objects).String()),
				Reason: part.lacks + "with it the release would have over " + excess +
					"; list what is not shipped under exclude: in the config"}
			part.drop(&source.Objects)
			source.Gaps = append(slices.Clip(source.Gaps), gap)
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
		if len(source.Accounts) <= limit.objects { // more are never admitted
			accounts = max(accounts, len(source.Accounts))
		}
	}
	return sizes, accounts
}

func sizeOf(role rbac.Role) (size float64) {
	for _, rule := range role.Rules {
		size += rule.Size()
	}
	return size
}

func (l load) with(source rbac.Objects, sizes map[string]float64, accounts int) load {
	l.objects += len(source.Roles) + len(source.Accounts) + len(source.Workloads)
	l.context += len(source.Namespaces) + len(source.TokenSecrets)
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
	case l.context > limit.context:
		return fmt.Sprint(limit.context, " Namespaces and token Secrets")
	case l.aggregators > limit.aggregators:
		return fmt.Sprint(limit.aggregators, " aggregated roles")
	case l.stated > limit.stated:
		return fmt.Sprintf("%.0f permissions in its roles", limit.stated)
	case l.held > limit.held:
		return fmt.Sprintf("%.0f permissions held by its subjects", limit.held)
	}
	return ""
}
