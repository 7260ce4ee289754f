package access

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// pool is the ClusterRoles that aggregation can select in one install.
type pool struct {
	// own are the release's; roles adds the built-in ones.
	own, roles []*roles.Declaration
	// selected and reached remember selects and reachable.
	selected, reached map[*roles.Declaration][]*roles.Declaration
}

// poolOf adds the roles that other installs lend, since labels reach across whatever is installed together.
func (r *resolver) poolOf(install *Install) *pool {
	p := &pool{selected: map[*roles.Declaration][]*roles.Declaration{},
		reached: map[*roles.Declaration][]*roles.Declaration{}, own: slices.Clone(install.Roles)}
	for _, role := range r.aggregating {
		if install.Has(role) {
			continue
		}
		if lent := r.lent(install, role); lent != nil {
			p.own = append(p.own, lent)
		}
	}
	for _, d := range r.shared {
		if d.Source.Member != install.Member && takesPartInAggregation(d) {
			p.own = append(p.own, d)
		}
	}
	p.own = slices.DeleteFunc(p.own, func(d *roles.Declaration) bool {
		return d.Kind != rbac.KindClusterRole || r.rejected[d]
	})
	p.roles = slices.Concat(p.own, builtinClusterRoles())
	return p
}

var builtinClusterRoles = sync.OnceValue(func() []*roles.Declaration {
	isRole := func(d *roles.Declaration) bool { return d.Kind != rbac.KindClusterRole }
	return slices.DeleteFunc(slices.Clone(BuiltinRoles()), isRole)
})

func takesPartInAggregation(d *roles.Declaration) bool { return len(d.Labels)+len(d.Selectors) > 0 }

// contributor returns the install that a grant through an aggregated part belongs to. An add-on's part grants nothing
// until the add-on is installed. Loose files take in the parts that lie in folders without bindings. The members of a
// platform are all installed.
func (r *resolver) contributor(binder *Install, part *roles.Declaration) *Install {
	lenders := r.access.bySource[part.Source]
	if len(lenders) == 0 || slices.Contains(lenders, binder) || part.Source.Member != binder.Member {
		return binder
	}
	hasBindings := func(s *rbac.Source) bool { return len(s.Bindings) > 0 }
	if binder.Loose() && lenders[0].Loose() && !slices.ContainsFunc(lenders[0].Sources, hasBindings) {
		return binder
	}
	beside := slices.IndexFunc(lenders, func(lender *Install) bool { return !binder.IsAlternativeTo(lender) })
	return lenders[max(beside, 0)]
}

// Effective returns the declarations whose written rules a role would end up with in the install.
func (i *Install) Effective(role *roles.Declaration) []*roles.Declaration {
	return i.pool.effective(role)
}

// effective returns the declarations whose written rules a role ends up with.
// A role keeps its own when its selectors bring in no rule, and in a cycle, where they may go round for ever.
func (p *pool) effective(role *roles.Declaration) []*roles.Declaration {
	if len(role.Selectors) == 0 {
		return []*roles.Declaration{role}
	}
	var from []*roles.Declaration
	for i, d := range append([]*roles.Declaration{role}, p.reachable(role)...) {
		if d.Set.Len() > 0 && !p.isOverwritten(d) && (i == 0 || d != role) {
			from = append(from, d)
		}
	}
	return from
}

func (p *pool) isOverwritten(role *roles.Declaration) bool {
	reached := p.reachable(role)
	return !slices.Contains(reached, role) && slices.ContainsFunc(reached, func(d *roles.Declaration) bool {
		return d.Set.Len() > 0
	})
}

// reachable returns what a role selects, what those select, and so on.
func (p *pool) reachable(role *roles.Declaration) []*roles.Declaration {
	reached, known := p.reached[role]
	if known || len(role.Selectors) == 0 {
		return reached
	}
	seen := map[*roles.Declaration]bool{}
	for queue := []*roles.Declaration{role}; len(queue) > 0; queue = queue[1:] {
		for _, d := range p.selects(queue[0]) {
			if !seen[d] {
				seen[d], reached, queue = true, append(reached, d), append(queue, d)
			}
		}
	}
	p.reached[role] = reached
	return reached
}

var selectors rbac.Recent[labels.Selector]

func (p *pool) selects(role *roles.Declaration) []*roles.Declaration {
	selected, known := p.selected[role]
	if known || len(role.Selectors) == 0 {
		return selected
	}
	for _, text := range role.Selectors {
		selector := selectors.Get(rbac.HashOf(func(h *rbac.Hasher) { h.Strings(text) }), 1, func() labels.Selector {
			if parsed, err := rbac.ParseSelector(text); err == nil {
				return parsed
			}
			return labels.Nothing()
		})
		for _, d := range p.roles {
			isSelf := d == role || d.Owner != nil && d.Owner == role.Owner
			if !isSelf && selector.Matches(labels.Set(d.Labels)) && !slices.Contains(selected, d) {
				selected = append(selected, d)
			}
		}
	}
	p.selected[role] = selected
	return selected
}

// recordAggregation notes each pair of declarations once, leaving out those that every cluster has.
func (r *resolver) recordAggregation(p *pool) {
	if !slices.ContainsFunc(p.own, takesPartInAggregation) {
		return
	}
	for _, whole := range p.roles {
		sameRole := func(d *roles.Declaration) bool { return d.Owner == whole.Owner }
		if len(whole.Rules) > 0 && p.isOverwritten(whole) && !slices.ContainsFunc(r.access.Overwritten, sameRole) {
			r.access.Overwritten = append(r.access.Overwritten, whole)
		}
		for _, part := range p.reachable(whole) {
			pair := Aggregation{part, whole}
			if (part.Owner != nil || whole.Owner != nil) && part != whole && !r.aggregated[pair] {
				r.aggregated[pair], r.access.aggregations = true, append(r.access.aggregations, pair)
			}
		}
	}
}

// distinctPairs keeps the first of each pair of roles.
func distinctPairs(pairs []Aggregation) []Aggregation {
	counted := func(d *roles.Declaration) *roles.Declaration {
		if d.Owner == nil {
			return d
		}
		return d.Owner.Counted()
	}
	var distinct []Aggregation
	seen := map[Aggregation]bool{}
	for _, pair := range pairs {
		if key := (Aggregation{counted(pair.Part), counted(pair.Whole)}); !seen[key] {
			seen[key], distinct = true, append(distinct, pair)
		}
	}
	return distinct
}
