package compare

import (
	"cmp"
	"slices"
	"sync"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// accessChanges returns what this side's subjects hold beyond the other side. An overlay, a chart or a loose file that
// has a subject in both releases is held against its own install, so that a wider one beside it hides nothing. All else
// is held against everything.
func (s *side) accessChanges(changes []Change) []AccessChange {
	type scope struct {
		subject   rbac.Ref
		namespace string
	}
	var all []AccessChange
	reported := map[scope]*rbac.Set{}
	_, everything := access.BySubject(s.other.Access.Holdings)
	droppedByInstalls := sync.OnceValue(s.droppedByInstalls)
	for _, install := range s.Access.Installs {
		sameInstall := s.other.holdingsOf(install)
		for _, h := range install.Holdings {
			subject := s.counterpart(h.Subject)
			baseline := sameInstall[subject]
			if baseline == nil || install.Source == nil && !s.wasLoose(h, baseline) {
				baseline = everything[subject]
			} else if install.Source == nil {
				baseline = slices.Concat(baseline, droppedByInstalls()[subject])
			}
			at := scope{h.Subject, h.Binding.Namespace}
			h.Set = s.beyond(h, baseline).Without(reported[at])
			if h.Set.Len() == 0 {
				continue
			}
			reported[at] = rbac.Union(reported[at], h.Set)
			change := AccessChange{Added: s.later, Holding: h, RoleID: s.idOf(h.Binding.Owner),
				Doubt: s.doubtHolding(h, baseline, changes), elsewhere: s.beyond(h, everything[subject]).Len() == 0}
			if !s.later {
				change.Subject = subject
			}
			all = append(all, change)
		}
	}
	return all
}

// holdingsOf returns this side's holdings in an install of the other side.
func (s *side) holdingsOf(install *access.Install) map[rbac.Ref][]access.Holding {
	own := s.matchingInstall(install)
	if own == nil {
		return nil
	}
	_, held := access.BySubject(own.Holdings)
	return held
}

// matchingInstall returns this side's form of an install of the other side, or nil.
func (s *side) matchingInstall(install *access.Install) *access.Install {
	for _, own := range s.Access.Installs {
		a, b := own.Source, install.Source
		if a == nil && b == nil || a != nil && b != nil && a.Channel == b.Channel && a.Name == b.Name {
			return own
		}
	}
	return nil
}

// wasLoose reports whether the manifest of a holding's binding or role gave its subject something on the other side
// too.
func (s *side) wasLoose(h access.Holding, others []access.Holding) bool {
	match := s.matchedDeclarations[h.From]
	return h.BoundIn.Channel.Verbatim && slices.ContainsFunc(others, func(other access.Holding) bool {
		return other.BoundIn.Name == h.BoundIn.Name || other.From == match
	})
}

// droppedByInstalls returns by subject what the other side's installs grant and this side's copies of them do not.
// That may have moved into the loose files.
func (s *side) droppedByInstalls() map[rbac.Ref][]access.Holding {
	left := map[rbac.Ref][]access.Holding{}
	for _, install := range s.other.Access.Installs {
		if install.Source == nil {
			continue
		}
		kept := s.holdingsOf(install)
		for _, h := range install.Holdings {
			h.Set = s.other.beyond(h, kept[s.other.counterpart(h.Subject)])
			if h.Set.Len() > 0 {
				left[h.Subject] = append(left[h.Subject], h)
			}
		}
	}
	return left
}

// beyond returns the part of a holding that the other side's holdings of its subject do not cover.
func (s *side) beyond(h access.Holding, others []access.Holding) *rbac.Set {
	others = slices.DeleteFunc(slices.Clone(others), func(other access.Holding) bool {
		return other.Binding.Namespace != "" && !s.sameScope(h.Subject, h.Binding.Namespace, other.Binding.Namespace)
	})
	if slices.ContainsFunc(others, func(other access.Holding) bool { return other.Set.Equal(h.Set) }) {
		return nil
	}
	set := h.Set
	for _, other := range others {
		set = set.Beyond(other.Set)
	}
	return set
}

// doubtHolding is certain where the role's own change is, or where both the binding's source and the role were read.
func (s *side) doubtHolding(h access.Holding, others []access.Holding, changes []Change) string {
	var doubt string
	if h.From.Owner != nil {
		doubt = s.doubtChange(h.From)
		if slices.ContainsFunc(changes, func(c Change) bool {
			return c.In.Owner == h.From.Owner && c.Doubt == "" && h.Set.Without(c.Set).Len() == 0
		}) {
			doubt = ""
		}
	}
	isSame := func(other *access.Binding) bool { return s.isSameBinding(h.Binding, other) }
	if slices.ContainsFunc(others, func(other access.Holding) bool { return isSame(other.Binding) }) {
		return doubt
	}
	// A binding that was read in the same place of the other release, and differs, has really changed.
	if slices.ContainsFunc(s.other.Access.Bindings, func(other *access.Binding) bool {
		return other.Name == h.Binding.Name && other.At.Path == h.Binding.At.Path && !isSame(other)
	}) {
		return doubt
	}
	return cmp.Or(doubt, s.doubtAbsence(cmp.Or(h.Install.Source, h.Binding.Source), h.Binding.At))
}
