package compare

import (
	"cmp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// wiring is that of one install, or of all together, with what its counterpart on the other side calls things.
type wiring struct {
	*access.Wiring
	side *side
	// other is nil for an install that the other side lacks.
	other *wiring
	// subjects and namespaces give the other's names for this one's.
	subjects   map[rbac.Ref]rbac.Ref
	namespaces map[string]string
	reasons    map[rbac.Ref]rbac.Reason
	// bindings and holdings go by subject.
	bindings map[rbac.Ref][]*access.Binding
	holdings map[rbac.Ref][]access.Holding
	// byRole finds the bindings by subject and role.
	byRole bindingIndex
	// covers and stated are the caches of the methods beyond and permissions.
	covers map[coverKey]*rbac.Set
	stated *rbac.Set
}

func (s *side) newWiring(of *access.Wiring) *wiring {
	w := &wiring{Wiring: of, side: s, subjects: map[rbac.Ref]rbac.Ref{}, namespaces: map[string]string{},
		reasons: map[rbac.Ref]rbac.Reason{}}
	w.bindings = groupBy(of.Bindings, func(b *access.Binding) rbac.Ref { return b.Subject })
	return w
}

// index prepares for the search for changes, which equal releases are spared.
func (w *wiring) index() {
	w.byRole, w.covers = indexBindings(w.Bindings, asItIs), map[coverKey]*rbac.Set{}
	_, w.holdings = access.BySubject(w.Holdings)
}

func asItIs(b *access.Binding) *access.Binding { return b }

func (w *wiring) pair(other *wiring) { w.other, other.other = other, w }

// permissions returns all that the wiring's install states or grants.
func (w *wiring) permissions(install *access.Install) *rbac.Set {
	if w.stated == nil {
		w.stated = rbac.Union(rbac.UnionOf(install.Roles, func(d *roles.Declaration) *rbac.Set { return d.Set }),
			rbac.UnionOf(install.Holdings, func(h access.Holding) *rbac.Set { return h.Set }))
	}
	return w.stated
}

// counterpart returns what the other wiring calls a subject.
func (w *wiring) counterpart(subject rbac.Ref) rbac.Ref { return cmp.Or(w.subjects[subject], subject) }

// named returns an install's binding under the wiring's names.
func (w *wiring) named(b *access.Binding) *access.Binding {
	if w == w.side.merged {
		return b.Merged
	}
	return b
}

// sameScope reports whether a namespace of this wiring, for one subject, is a namespace of the other.
// An account's own namespace stays its own when the account moves, and an unknown one is taken to be it.
func (w *wiring) sameScope(subject rbac.Ref, namespace, other string) bool {
	if namespace == other || namespace == "" || other == "" {
		return namespace == other
	}
	isHome := func(subject rbac.Ref, namespace string) bool {
		return namespace == subject.Namespace || rbac.IsUnknownNamespace(namespace)
	}
	return isHome(subject, namespace) && isHome(w.counterpart(subject), other) || w.namespaces[namespace] == other
}

// coverKey is all that decides which holdings of the other wiring count against one of this.
type coverKey struct {
	scope
	member string
}

// fewHoldings is how many are searched for an equal one, which spares most subjects the union of all.
const fewHoldings = 32

// beyond returns the part of a holding that the other wiring's holdings of its subject do not cover. In a platform, only
// those of the same member's bindings count. With a loose install, only those that may have moved from or to it do.
func (w *wiring) beyond(h access.Holding, others []access.Holding, loose *access.Install) *rbac.Set {
	counted := func(other access.Holding) *rbac.Set {
		inScope := other.Binding.Namespace == "" || w.sameScope(h.Subject, h.Binding.Namespace, other.Binding.Namespace)
		if !inScope || other.Binding.Member() != h.Binding.Member() ||
			loose != nil && !w.side.mayExchange(loose, other.Install) {
			return nil
		}
		return other.Set
	}
	isEqual := func(other access.Holding) bool { return counted(other).Equal(h.Set) }
	if slices.ContainsFunc(others[:min(len(others), fewHoldings)], isEqual) {
		return nil
	}
	key := coverKey{scope{loose, h.Subject, h.Binding.Namespace}, h.Binding.Member()}
	cover, known := w.covers[key]
	if !known {
		cover = rbac.UnionOf(others, counted)
		w.covers[key] = cover
	}
	return h.Set.Beyond(cover)
}

// heldThere returns what the other wiring gives a subject of this one.
func (w *wiring) heldThere(subject rbac.Ref) []access.Holding {
	return there(w, subject, func(subject rbac.Ref) []access.Holding { return w.other.holdings[subject] })
}

// boundThere returns the other wiring's bindings of a subject of this one.
func (w *wiring) boundThere(subject rbac.Ref) []*access.Binding {
	return there(w, subject, func(subject rbac.Ref) []*access.Binding { return w.other.bindings[subject] })
}

// sameThere returns the other wiring's bindings that do what one of this wiring does.
func (w *wiring) sameThere(b *access.Binding) []*access.Binding {
	alike := there(w, b.Subject, func(subject rbac.Ref) []*access.Binding {
		return w.other.byRole.find(w.side, subject, b)
	})
	return slices.DeleteFunc(alike, func(other *access.Binding) bool { return !w.isSameBinding(b, other) })
}

// there looks a subject up among the other wiring's. One whose namespace was a guess may be two accounts there.
func there[T any](w *wiring, subject rbac.Ref, of func(rbac.Ref) []T) []T {
	counterpart := w.counterpart(subject)
	if counterpart != subject && w.Account(subject) != nil && w.Account(subject).Open {
		return slices.Concat(of(counterpart), of(subject))
	}
	return of(counterpart)
}

// isSameBinding goes by what two bindings do.
func (w *wiring) isSameBinding(b, other *access.Binding) bool {
	sameSubject := other.Subject == b.Subject || other.Subject == w.counterpart(b.Subject) ||
		w.other.counterpart(other.Subject) == b.Subject
	return sameSubject && b.Member() == other.Member() && w.sameScope(b.Subject, b.Namespace, other.Namespace) &&
		w.side.sameRole(b.Owner, b.Role, other.Owner, other.Role)
}

// matchPlaceholderSubjects matches users and groups whose names differ only in what their placeholders are called.
func (w *wiring) matchPlaceholderSubjects() {
	for _, now := range w.Bindings {
		if now.Subject.Kind == rbac.KindServiceAccount || !placeholder.In(now.Subject.Name) ||
			w.other.bindings[now.Subject] != nil {
			continue
		}
		for _, was := range w.other.Bindings {
			if was.Subject.Kind == now.Subject.Kind && placeholder.SameShape(was.Subject.Name, now.Subject.Name) &&
				w.bindings[was.Subject] == nil {
				w.subjects[now.Subject], w.other.subjects[was.Subject] = was.Subject, now.Subject
				w.reasons[now.Subject] = rbac.Reason{Rule: placeholderRule, Evidence: was.Subject.Name}
			}
		}
	}
}
