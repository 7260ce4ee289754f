package markers

import (
	"cmp"
	"slices"
	"sync"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// generatedShare is the share of a role's permissions that markers must state, for it to count as generated from them.
const generatedShare = 0.5

// candidate is a role that markers may have generated.
type candidate struct {
	rbac.Ref
	operator string
	set      *rbac.Set
}

// packageRole is the role of one Go package whose generator command was not found.
type packageRole struct {
	source *rbac.Source
	role   rbac.Role
	set    *rbac.Set
}

// fitMarkers ties markers that no generator command claims to the role that they fit best.
// Packages that fit the same role become one source; those that fit none are gathered under rbac.UnnamedRole.
func fitMarkers(inv *rbac.Inventory, own rbac.Channel) {
	var packages []packageRole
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
				packages = append(packages, packageRole{source, role, rbac.Expand(role.Rules)})
			}
		}
		source.Roles = named
	}
	var runs []rbac.Source
	candidates := sync.OnceValue(func() []candidate { return candidatesOf(inv) })
	for _, p := range packages {
		best := bestFit(p, packages, candidates())
		run := rbac.Source{
			Channel:  own,
			Name:     "markers:" + best.Name,
			Path:     cmp.Or(best.operator, "."),
			Class:    p.source.Class,
			Operator: best.operator,
		}
		if run.Path != "." {
			run.Name = run.Path + "/" + run.Name
		}
		at := slices.IndexFunc(runs, func(s rbac.Source) bool { return s.Name == run.Name })
		if at < 0 {
			at = len(runs)
			runs = append(runs, run)
		}
		addRules(&runs[at], best.Ref, p.role)
		for i := range inv.Markers {
			if m := &inv.Markers[i]; m.Source == p.source.Name && m.Role == p.role.Ref {
				m.Source, m.Role = run.Name, best.Ref
			}
		}
	}
	inv.Sources = append(inv.Sources, runs...)
	inv.Sources = slices.DeleteFunc(inv.Sources, func(s rbac.Source) bool {
		return s.Channel == own && s.Empty() && len(s.Notes) == 0
	})
}

func candidatesOf(inv *rbac.Inventory) []candidate {
	var candidates []candidate
	for _, source := range inv.Sources {
		for _, role := range source.Roles {
			if inv.Counts(source.Class) && role.Class == "" && !source.Channel.Generator && !source.Channel.Code {
				candidates = append(candidates, candidate{role.AsWritten(), source.Operator, rbac.Expand(role.Rules)})
			}
		}
	}
	return candidates
}

// bestFit prefers the role with most of the package's permissions, and then the one with most of those of all the
// operator's packages. The second test keeps an editor role, which has some of the same permissions,
// from winning over the manager's.
func bestFit(p packageRole, packages []packageRole, candidates []candidate) candidate {
	var all *rbac.Set
	for _, other := range packages {
		if other.source.Operator == p.source.Operator && other.role.Kind == p.role.Kind {
			all = rbac.Union(all, other.set)
		}
	}
	fallback := rbac.Ref{Kind: p.role.Kind, Namespace: p.role.Namespace, Name: rbac.UnnamedRole}
	best := candidate{Ref: fallback, operator: p.source.Operator}
	for _, t := range candidates {
		elsewhere := p.source.Operator != "" && t.operator != "" && t.operator != p.source.Operator
		// A generated role has at least half of its permissions from markers.
		mostlyFromMarkers := float64(t.set.Shared(all)) >= generatedShare*float64(t.set.Len())
		if t.Kind != p.role.Kind || elsewhere || !mostlyFromMarkers {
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
		at = len(run.Roles)
		run.Roles = append(run.Roles, rbac.Role{Object: rbac.Object{Ref: name, At: role.At}})
	}
	run.Roles[at].Rules = append(run.Roles[at].Rules, role.Rules...)
	run.Roles[at].Partial = run.Roles[at].Partial || role.Partial
}
