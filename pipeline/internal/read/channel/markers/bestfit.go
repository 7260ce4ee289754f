package markers

import (
	"cmp"
	"slices"
	"sync"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// target is a role that markers may have generated.
type target struct {
	rbac.Ref
	operator string
	set      *rbac.Set
}

// unnamed is the role of one Go package whose generator command was not found.
type unnamed struct {
	source *rbac.Source
	role   rbac.Role
	set    *rbac.Set
}

// fitMarkers ties markers that no generator command claims to the role that they fit best.
// Packages that fit the same role become one source; those that fit none are gathered under rbac.UnnamedRole.
func fitMarkers(inv *rbac.Inventory, own rbac.Channel) {
	var packages []unnamed
	for i := range inv.Sources {
		source := &inv.Sources[i]
		if source.Channel != own {
			continue
		}
		var named []rbac.Role
		for _, role := range source.Roles {
			switch {
			case role.Name != "":
				named = append(named, role)
			case inv.Counts(source.Class):
				packages = append(packages, unnamed{source, role, rbac.Expand(role.Rules)})
			}
		}
		source.Roles = named
	}
	var runs []rbac.Source
	targets := sync.OnceValue(func() []target { return targetsOf(inv) })
	for _, p := range packages {
		best := bestFit(p, packages, targets())
		run := rbac.Source{Channel: own, Name: "markers:" + best.Name, Path: cmp.Or(best.operator, "."), Class: p.source.Class, Operator: best.operator}
		if run.Path != "." {
			run.Name = run.Path + "/" + run.Name
		}
		at := slices.IndexFunc(runs, func(s rbac.Source) bool { return s.Name == run.Name })
		if at < 0 {
			at, runs = len(runs), append(runs, run)
		}
		addRules(&runs[at], best.Ref, p.role)
		for i := range inv.Markers {
			if m := &inv.Markers[i]; m.Source == p.source.Name && m.Role == p.role.Ref {
				m.Source, m.Role = run.Name, best.Ref
			}
		}
	}
	inv.Sources = slices.DeleteFunc(append(inv.Sources, runs...), func(s rbac.Source) bool { return s.Empty() && len(s.Notes) == 0 })
}

func targetsOf(inv *rbac.Inventory) []target {
	var targets []target
	for _, source := range inv.Sources {
		for _, role := range source.Roles {
			if inv.Counts(source.Class) && role.Class == "" && !source.Channel.Generator && !source.Channel.Code {
				targets = append(targets, target{role.AsWritten(), source.Operator, rbac.Expand(role.Rules)})
			}
		}
	}
	return targets
}

// bestFit prefers the role with most of the package's permissions, then with most of those of all the operator's packages.
// The second test keeps an editor role, which has some of the same permissions, from winning over the manager's.
func bestFit(p unnamed, packages []unnamed, targets []target) target {
	var all *rbac.Set
	for _, other := range packages {
		if other.source.Operator == p.source.Operator && other.role.Kind == p.role.Kind {
			all = rbac.Union(all, other.set)
		}
	}
	best := target{Ref: rbac.Ref{Kind: p.role.Kind, Namespace: p.role.Namespace, Name: rbac.UnnamedRole}, operator: p.source.Operator}
	for _, t := range targets {
		elsewhere := p.source.Operator != "" && t.operator != "" && t.operator != p.source.Operator
		if t.Kind != p.role.Kind || elsewhere || 2*t.set.Shared(all) < t.set.Len() {
			continue
		}
		if cmp.Or(t.set.Shared(p.set)-best.set.Shared(p.set), t.set.Shared(all)-best.set.Shared(all)) > 0 {
			best = t
		}
	}
	return best
}

func addRules(run *rbac.Source, name rbac.Ref, role rbac.Role) {
	at := slices.IndexFunc(run.Roles, func(r rbac.Role) bool { return r.Ref == name })
	if at < 0 {
		at, run.Roles = len(run.Roles), append(run.Roles, rbac.Role{Object: rbac.Object{Ref: name, At: role.At}})
	}
	run.Roles[at].Rules = append(run.Roles[at].Rules, role.Rules...)
	run.Roles[at].Partial = run.Roles[at].Partial || role.Partial
}
