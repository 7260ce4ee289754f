package compare

import (
	"cmp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// pairSubjects follows the release's own accounts through moves and renames. Users, groups and other people's
// accounts go by name alone: there a new name is somebody else.
func (s *side) pairSubjects() {
	single := slices.Clone(s.other.Access.Accounts)
	rolesNow, rolesBefore := s.bindingsBySubject(), s.other.bindingsBySubject()
	isOwn := func(a *access.Account) bool {
		return a.Declared != nil || a.Name == "default" || a.Namespace == rbac.UnknownNamespace || rbac.IsPlaceholder(a.Name)
	}
	for _, same := range []func(now, was *access.Account) bool{
		func(now, was *access.Account) bool { return now.Ref == was.Ref },
		func(now, was *access.Account) bool { return now.Name == was.Name && (isOwn(now) || isOwn(was)) },
		func(now, was *access.Account) bool {
			return isOwn(now) && isOwn(was) && now.Name != "default" && s.holdSameRole(rolesNow[now.Ref], rolesBefore[was.Ref])
		},
	} {
		for _, now := range s.Access.Accounts {
			if _, paired := s.subjects[now.Ref]; paired {
				continue
			}
			if i := slices.IndexFunc(single, func(was *access.Account) bool { return same(now, was) }); i >= 0 {
				was := single[i]
				s.subjects[now.Ref], s.other.subjects[was.Ref], single = was.Ref, now.Ref, slices.Delete(single, i, i+1)
				if now.Namespace != was.Namespace {
					s.namespaces[now.Namespace], s.other.namespaces[was.Namespace] = was.Namespace, now.Namespace
				}
			}
		}
	}
}

func (s *side) holdSameRole(now, was []*access.Binding) bool {
	return slices.ContainsFunc(now, func(b *access.Binding) bool {
		return slices.ContainsFunc(was, func(other *access.Binding) bool { return s.sameRole(b.Owner, b.Role, other.Owner, other.Role) })
	})
}

func (s *side) bindingsBySubject() map[rbac.Ref][]*access.Binding {
	bindings := map[rbac.Ref][]*access.Binding{}
	for _, b := range s.Access.Bindings {
		bindings[b.Subject] = append(bindings[b.Subject], b)
	}
	return bindings
}

// counterpart returns what the other side calls a subject.
func (s *side) counterpart(subject rbac.Ref) rbac.Ref { return cmp.Or(s.subjects[subject], subject) }

// pairRespelt pairs users and groups whose names differ only in what their placeholders are called.
func (s *side) pairRespelt() {
	for _, now := range s.Access.Bindings {
		if now.Subject.Kind == rbac.KindServiceAccount || !rbac.IsPlaceholder(now.Subject.Name) || s.other.binds(now.Subject) {
			continue
		}
		for _, was := range s.other.Access.Bindings {
			if was.Subject.Kind == now.Subject.Kind && rbac.SameShape(was.Subject.Name, now.Subject.Name) && !s.binds(was.Subject) {
				s.subjects[now.Subject], s.other.subjects[was.Subject] = was.Subject, now.Subject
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

// bindingChanges goes by what a binding does, and by its subject's own name, so that a renamed account shows here.
func (s *side) bindingChanges() []BindingChange {
	var changes []BindingChange
	others := s.other.bindingsBySubject()
	for _, b := range s.Access.Bindings {
		if b.Subject == (rbac.Ref{}) {
			continue
		}
		existed := slices.ContainsFunc(others[s.counterpart(b.Subject)], func(other *access.Binding) bool {
			return s.isSameBinding(b, other) && rbac.SameShape(other.Subject.Name, b.Subject.Name) && mayBeSame(other.Subject.Namespace, b.Subject.Namespace)
		})
		if !existed {
			changes = append(changes, BindingChange{s.later, b, s.idOf(b.Owner), s.doubtAbsence(b.Source, b.At)})
		}
	}
	return changes
}

func mayBeSame(a, b string) bool {
	return a == b || a == rbac.UnknownNamespace || b == rbac.UnknownNamespace
}

func (s *side) isSameBinding(b, other *access.Binding) bool {
	return other.Subject == s.counterpart(b.Subject) && s.sameScope(b.Subject, b.Namespace, other.Namespace) && s.sameRole(b.Owner, b.Role, other.Owner, other.Role)
}
