package access

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/surface"
)

// pool is the ClusterRoles that aggregation can select in one install.
type pool struct {
	// own are the release's; roles adds the built-in ones.
	own, roles []*surface.Declaration
	selected   map[*surface.Declaration][]*surface.Declaration
}

// poolOf adds the roles that the install lacks, since labels reach across whatever is installed together.
func (r *resolver) poolOf(install *Install) *pool {
	p := &pool{selected: map[*surface.Declaration][]*surface.Declaration{}, own: slices.Clone(install.roles)}
	for _, role := range r.surface.Roles {
		if !slices.ContainsFunc(install.roles, func(d *surface.Declaration) bool { return d.Owner == role }) {
			p.own = append(p.own, role.Counted())
		}
	}
	p.own = slices.DeleteFunc(p.own, func(d *surface.Declaration) bool { return d.Kind != rbac.KindClusterRole || r.rejected[d] })
	p.roles = slices.Clone(p.own)
	for _, d := range builtinRoles() {
		if d.Kind == rbac.KindClusterRole {
			p.roles = append(p.roles, d)
		}
	}
	return p
}

// effective returns the declarations whose written rules a role ends up with.
// A role keeps its own when its selectors bring in no rule, and in a cycle, where they may go round for ever.
func (p *pool) effective(role *surface.Declaration) []*surface.Declaration {
	if len(role.Selectors) == 0 {
		return []*surface.Declaration{role}
	}
	var from []*surface.Declaration
	for _, d := range append([]*surface.Declaration{role}, p.reachable(role)...) {
		if d.Set.Len() > 0 && !p.isOverwritten(d) && !slices.Contains(from, d) {
			from = append(from, d)
		}
	}
	return from
}

func (p *pool) isOverwritten(role *surface.Declaration) bool {
	reached := p.reachable(role)
	return !slices.Contains(reached, role) && slices.ContainsFunc(reached, func(d *surface.Declaration) bool { return d.Set.Len() > 0 })
}

// reachable returns what a role selects, what those select, and so on.
func (p *pool) reachable(role *surface.Declaration) []*surface.Declaration {
	reached := slices.Clone(p.selects(role))
	for i := 0; i < len(reached); i++ {
		for _, d := range p.selects(reached[i]) {
			if !slices.Contains(reached, d) {
				reached = append(reached, d)
			}
		}
	}
	return reached
}

func (p *pool) selects(role *surface.Declaration) []*surface.Declaration {
	selected, known := p.selected[role]
	if known || len(role.Selectors) == 0 {
		return selected
	}
	for _, text := range role.Selectors {
		selector, err := rbac.ParseSelector(text)
		if err != nil {
			continue
		}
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

// recordAggregation notes each pair of roles once, leaving out those that every cluster has.
func (r *resolver) recordAggregation(p *pool) {
	if !slices.ContainsFunc(p.own, func(d *surface.Declaration) bool { return len(d.Labels)+len(d.Selectors) > 0 }) {
		return
	}
	same := func(a, b *surface.Declaration) bool { return a == b || a.Owner != nil && a.Owner == b.Owner }
	for _, whole := range p.roles {
		if len(whole.Rules) > 0 && p.isOverwritten(whole) && !slices.ContainsFunc(r.access.Overwritten, func(d *surface.Declaration) bool { return same(d, whole) }) {
			r.access.Overwritten = append(r.access.Overwritten, whole)
		}
		for _, part := range p.reachable(whole) {
			isKnown := func(a Aggregation) bool { return same(a.Part, part) && same(a.Whole, whole) }
			if (part.Owner != nil || whole.Owner != nil) && part != whole && !slices.ContainsFunc(r.access.Aggregation, isKnown) {
				r.access.Aggregation = append(r.access.Aggregation, Aggregation{part, whole})
			}
		}
	}
}
