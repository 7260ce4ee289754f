package gocode

import (
	"cmp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// addBinding skips a binding without a role, which is a key or a decode target.
func (r *fileResult) addBinding(e *evaluator, built *record) {
	reference := built.get(kindRoleRef)
	roleNames := e.names(e.field(reference, "Name", "role"))
	if roleNames[0] == "" {
		return
	}
	kind := e.text(e.field(reference, "Kind", "kind"))
	if built.kind == rbac.KindClusterRoleBinding {
		kind = rbac.KindClusterRole
	}
	var subjects []rbac.Ref
	var unread []unknown
	for _, subject := range e.members(built.get("Subjects")) {
		u, _ := subject.(unknown)
		subjectKind := e.text(e.field(subject, "Kind", "kind"))
		if placeholder.In(subjectKind) {
			unread = append(unread, unknown{label: cmp.Or(u.label, "a subject's kind"), fromCaller: u.fromCaller})
			continue
		}
		for _, name := range e.names(e.namedByPurpose(e.field(subject, "Name", "name"), "name")) {
			ref := rbac.Ref{Kind: subjectKind, Name: name}
			if subjectKind == rbac.KindServiceAccount {
				ref.Namespace = namespaceOf(e, e.field(subject, "Namespace", "namespace"))
			}
			if e.spend(len(subjects)) && !slices.Contains(subjects, ref) {
				subjects = append(subjects, ref)
			}
		}
	}
	for _, object := range objectsOf(e, built) {
		if !e.spend(len(roleNames) * (1 + len(subjects))) {
			return
		}
		found := rbac.Objects{Gaps: gapsFor(object, "subjects", unread)}
		if placeholder.In(kind) {
			found.Gaps = append(found.Gaps, gapsFor(object, "roleRef", []unknown{{label: "its kind"}})...)
		} else {
			for _, name := range roleNames {
				role := rbac.Ref{Kind: kind, Name: name}
				found.Bindings = append(found.Bindings, rbac.Binding{Object: object, Role: role, Subjects: subjects})
			}
		}
		added := r.add(built.origin, found)
		added.unknowns = labelsOfAll(unread)
		for _, field := range []string{"Kind", "Name"} {
			if u, ok := e.force(e.field(reference, field, field)).(unknown); ok {
				added.unknowns = append(added.unknowns, u.label)
			}
		}
		added.passThrough = isOnlyPlaceholder(roleNames[0]) && len(subjects) == 0 && allFromCaller(unread)
	}
}
