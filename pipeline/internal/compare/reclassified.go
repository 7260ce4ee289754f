package compare

import (
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// findReclassified finds the files that count on this side only, although both sides have them unchanged. What they
// state is neither granted nor removed.
func (s *side) findReclassified() []Reclassification {
	type key struct {
		channel       rbac.Channel
		path, content string
	}
	uncounted := map[key]*rbac.Source{}
	for i := range s.other.Sources {
		if source := &s.other.Sources[i]; source.Content != "" && !s.other.Counts(source.Class) {
			uncounted[key{source.Channel, source.Path, source.Content}] = source
		}
	}
	var found []Reclassification
	paths := map[string]bool{}
	for i := range s.Sources {
		source := &s.Sources[i]
		there := uncounted[key{source.Channel, source.Path, source.Content}]
		if there == nil || !s.Counts(source.Class) || there.Class == rbac.Historical && s.hasSuccessor(source) {
			continue
		}
		s.reclassified[source], paths[source.Path] = true, true
		if s.later {
			found = append(found, Reclassification{Now: source, Previous: there.Class, Counts: true})
		} else {
			found = append(found, Reclassification{Now: there, Previous: source.Class})
		}
	}
	for _, install := range s.unmatchedInstalls() {
		if install.Channel.Overlay && len(paths) > 0 {
			stated := (&rbac.Objects{Roles: install.Source.Roles, Bindings: install.Source.Bindings}).All()
			isOther := func(o *rbac.Object) bool { return !paths[o.At.Path] }
			s.reclassified[install.Source] = len(stated) > 0 && !slices.ContainsFunc(stated, isOther)
		}
	}
	return found
}

// hasSuccessor reports whether another version's bundle has taken the place of a source's. Those two are compared.
func (s *side) hasSuccessor(source *rbac.Source) bool {
	return slices.ContainsFunc(s.Access.InstallsOf(source), func(i *access.Install) bool {
		return s.matchedInstalls[i] != nil
	})
}

func (s *side) isReclassified(install *access.Install) bool {
	isOther := func(source *rbac.Source) bool {
		return len(source.Roles)+len(source.Bindings) > 0 && !s.reclassified[source]
	}
	isOne := func(source *rbac.Source) bool { return s.reclassified[source] }
	return slices.ContainsFunc(install.Sources, isOne) && !slices.ContainsFunc(install.Sources, isOther)
}

func (s *side) isReclassifiedRole(role *roles.Role) bool {
	return !slices.ContainsFunc(role.Declarations, func(d *roles.Declaration) bool { return !s.reclassified[d.Source] })
}

// isReclassifiedHolding is false for a role that has come to count because a new binding names it, which is a grant.
func (s *side) isReclassifiedHolding(h access.Holding) bool {
	b := h.Binding.Merged
	return s.reclassified[h.Binding.Source] || s.reclassified[h.From.Source] &&
		slices.ContainsFunc(s.merged.boundThere(b.Subject), func(other *access.Binding) bool {
			return other.Dangling && s.merged.isSameBinding(b, other)
		})
}
