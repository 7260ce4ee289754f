package compare

import (
	"cmp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

func (s *side) bindingsBySubject() map[rbac.Ref][]*access.Binding {
	bindings := map[rbac.Ref][]*access.Binding{}
	for _, b := range s.Access.Bindings {
		bindings[b.Subject] = append(bindings[b.Subject], b)
	}
	return bindings
}

// counterpart returns what the other side calls a subject.
func (s *side) counterpart(subject rbac.Ref) rbac.Ref { return cmp.Or(s.subjects[subject], subject) }

// matchPlaceholderSubjects matches users and groups whose names differ only in what their placeholders are called.
func (s *side) matchPlaceholderSubjects() {
	for _, now := range s.Access.Bindings {
		if now.Subject.Kind == rbac.KindServiceAccount || !placeholder.In(now.Subject.Name) ||
			s.other.binds(now.Subject) {
			continue
		}
		for _, was := range s.other.Access.Bindings {
			if was.Subject.Kind == now.Subject.Kind && placeholder.SameShape(was.Subject.Name, now.Subject.Name) &&
				!s.binds(was.Subject) {
				s.subjects[now.Subject], s.other.subjects[was.Subject] = was.Subject, now.Subject
				s.subjectReasons[now.Subject] = rbac.Reason{Rule: placeholderRule, Evidence: was.Subject.Name}
			}
		}
	}
}

func (s *side) binds(subject rbac.Ref) bool {
	return slices.ContainsFunc(s.Access.Bindings, func(b *access.Binding) bool { return b.Subject == subject })
}

// sameScope reports whether a namespace of this side, for one subject, is a namespace of the other.
// An account's own namespace stays its own when the account moves, and an unknown one is taken to be it.
func (s *side) sameScope(subject rbac.Ref, namespace, other string) bool {
	if namespace == other || namespace == "" || other == "" {
		return namespace == other
	}
	isHome := func(subject rbac.Ref, namespace string) bool {
		return namespace == subject.Namespace || namespace == rbac.UnknownNamespace
	}
	return isHome(subject, namespace) && isHome(s.counterpart(subject), other) || s.namespaces[namespace] == other
}

// bindingChanges goes by what a binding does, and by the name that its subject is written or installed under, so
// that a renamed account shows here.
func (s *side) bindingChanges() []BindingChange {
	var changes []BindingChange
	others := s.other.bindingsBySubject()
	for _, b := range s.Access.Bindings {
		if b.Subject == (rbac.Ref{}) {
			continue
		}
		existed := slices.ContainsFunc(others[s.counterpart(b.Subject)], func(other *access.Binding) bool {
			sameName := placeholder.SameShape(other.Subject.Name, b.Subject.Name) &&
				rbac.MayBeSameNamespace(other.Subject.Namespace, b.Subject.Namespace)
			return s.isSameBinding(b, other) && (sameName || s.staysInstalled(b.Subject, other.Subject))
		})
		if !existed {
			changes = append(changes, BindingChange{s.later, b, s.idOf(b.Owner), s.doubtAbsence(b.Source, b.At)})
		}
	}
	return changes
}

func (s *side) isSameBinding(b, other *access.Binding) bool {
	sameSubject := other.Subject == s.counterpart(b.Subject) || s.other.counterpart(other.Subject) == b.Subject
	return sameSubject && s.sameScope(b.Subject, b.Namespace, other.Namespace) &&
		s.sameRole(b.Owner, b.Role, other.Owner, other.Role)
}
