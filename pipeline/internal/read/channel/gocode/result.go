package gocode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// maxFilePermissions bounds what the rules of one file may expand to.
const maxFilePermissions = 10 * rbac.MaxRulePermissions

// fileResult is what evaluating one file gave. It is shared between releases and never changed.
type fileResult struct {
	path      string
	lookups   map[query]blob
	instances []*instance
	// used holds the keys of the rules that reached a role.
	used []string
	// rest is what assemble takes as it is, without comparing it with other files.
	rest rbac.Objects
	size float64
}

// instance is an object, or a rule outside any role, as one chain of calls builds it.
type instance struct {
	path, owner string
	// callChains identifies the calls that lead to the literal, then the same without the first call, and so on.
	callChains []string
	// shapeHash hashes the content without locations and without the names of placeholders.
	shapeHash string
	// foreign marks a variable of another file.
	foreign bool
	// passThrough marks the object of a helper that only passes on its parameters.
	passThrough bool
	// unattached marks a rule that reaches no named role.
	unattached bool
	rbac.Objects
}

// addBuilt converts the records that evaluation made. Doing so can make more.
func (r *fileResult) addBuilt(e *evaluator) {
	used, kinds := map[*record]bool{}, map[*record]string{}
	var rules []*record
	for i := 0; i < len(e.built) && e.spend(1); i++ {
		switch built := e.built[i]; built.kind {
		case kindRule:
			rules = append(rules, built)
		case rbac.KindRole, rbac.KindClusterRole:
			r.addRole(e, built, used, kinds)
		case rbac.KindServiceAccount:
			for _, object := range objectsOf(e, built) {
				added := r.add(built.origin, rbac.Objects{Accounts: []rbac.Account{{Object: object}}})
				added.passThrough = isOnlyPlaceholder(object.Name)
			}
		default:
			r.addBinding(e, built)
		}
	}
	for _, built := range rules {
		if used[built] {
			r.used = append(r.used, callChainsOf(built.origin)...)
			continue
		}
		var found rbac.Objects
		ref := rbac.Ref{Kind: cmp.Or(kinds[built], rbac.KindClusterRole)}
		role := rbac.Role{Object: rbac.Object{Ref: ref, At: built.origin.sites[0].at}}
		r.addRule(e, &role, built, &found)
		if len(role.Rules) > 0 && len(role.Rules[0].Verbs) > 0 || role.Partial {
			found.Roles = []rbac.Role{role}
			i := r.add(built.origin, found)
			i.unattached = true
			i.passThrough = !role.Partial && !hasLiteralItem(role.Rules[0])
		}
	}
}

// incompleteHelpers returns the functions whose callers decide what a role is called or holds, or which role is bound.
func (r *fileResult) incompleteHelpers() []string {
	var names []string
	for _, i := range r.instances {
		if len(i.callChains) > 0 && len(i.Accounts) == 0 && (i.passThrough || len(i.Gaps) > 0 ||
			slices.ContainsFunc(i.Roles, func(role rbac.Role) bool { return isOnlyPlaceholder(role.Name) }) ||
			slices.ContainsFunc(i.Bindings, func(b rbac.Binding) bool { return isOnlyPlaceholder(b.Role.Name) })) {
			names = appendNew(names, []string{i.owner[strings.LastIndex(i.owner, ".")+1:]})
		}
	}
	return names
}

func hasLiteralItem(rule rbac.Rule) bool {
	items := slices.Concat(rule.Verbs, rule.Resources, rule.URLs)
	return slices.ContainsFunc(items, func(item string) bool { return !isOnlyPlaceholder(item) })
}

// addRole skips a role without rules, which is a key or a decode target.
// The rules of one without a name stay unattached.
func (r *fileResult) addRole(e *evaluator, built *record, used map[*record]bool, kinds map[*record]string) {
	if e.force(built.get("Rules")) == nil && e.force(built.get("AggregationRule")) == nil {
		return
	}
	objects := objectsOf(e, built)
	var role rbac.Role
	var unread []unknown
	var found rbac.Objects
	for _, rule := range e.members(built.get("Rules")) {
		known, ok := rule.(*record)
		if !ok {
			u, _ := rule.(unknown)
			unread = append(unread, u)
			continue
		}
		kinds[known] = built.kind
		if len(objects) > 0 {
			used[known] = true
			r.addRule(e, &role, known, &found)
		}
	}
	if built.kind == rbac.KindClusterRole && len(objects) > 0 {
		role.Labels = labelsOf(e, built.get("Labels"))
		role.Selectors, unread = selectorsOf(e, built.get("AggregationRule"), unread)
	}
	for _, object := range objects {
		if !e.spend(len(role.Rules) + len(found.Gaps)) {
			return
		}
		role.Object = object
		role.Partial = role.Partial || len(unread) > 0
		gaps := slices.Concat(found.Gaps, gapsFor(object, "rules", unread))
		added := r.add(built.origin, rbac.Objects{Roles: []rbac.Role{role}, Gaps: gaps})
		added.passThrough = len(role.Rules) == 0 && allFromCaller(unread) && placeholder.In(object.Name)
	}
}

func (r *fileResult) addRule(e *evaluator, role *rbac.Role, built *record, found *rbac.Objects) {
	rule := rbac.Rule{
		Groups:    e.strings(built.get("APIGroups"), "group"),
		Resources: e.strings(built.get("Resources"), "resource"),
		Names:     e.strings(built.get("ResourceNames"), "name"),
		URLs:      e.strings(built.get("NonResourceURLs"), "url"),
		Verbs:     e.strings(built.get("Verbs"), "verb"),
	}
	mayBeUnset := slices.Contains(e.options(built.get("ResourceNames")), nil)
	// If some branch leaves the resource names unset, the rule holds for all names. Unknown names are kept as they are.
	if mayBeUnset && !slices.ContainsFunc(rule.Names, placeholder.In) {
		rule.Names = nil
	}
	if o := built.origin; o != nil {
		rule.Comment = o.comment
		rule.At = o.sites[len(o.sites)-1].at
	}
	err := rule.CheckSize()
	if err == nil && r.size+rule.Size() > maxFilePermissions {
		err = fmt.Errorf("the file's rules expand to over %d permissions; this one was not read", maxFilePermissions)
	}
	if err != nil {
		role.Partial = true
		found.Gaps = append(found.Gaps, rbac.Gap{At: rule.At, Reason: err.Error()})
		return
	}
	r.size += rule.Size()
	role.Rules = append(role.Rules, rule)
}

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
		added.passThrough = isOnlyPlaceholder(roleNames[0]) && len(subjects) == 0 && allFromCaller(unread)
	}
}

func (r *fileResult) add(o *origin, found rbac.Objects) *instance {
	i := &instance{
		path:       r.path,
		owner:      o.owner,
		callChains: callChainsOf(o),
		shapeHash:  shapeHashOf(found),
		foreign:    o.sites[0].at.Path != r.path,
		Objects:    found,
	}
	r.instances = append(r.instances, i)
	return i
}

func (r *fileResult) count() int {
	count := 0
	for _, i := range r.instances {
		count += len(i.Roles) + len(i.Bindings) + len(i.Accounts)
	}
	return count
}

// abort keeps only the objects that were complete before evaluation stopped: the manifests.
func (r *fileResult) abort(reason string) {
	r.instances = slices.DeleteFunc(r.instances, func(i *instance) bool { return len(i.callChains) > 0 })
	r.used = nil
	r.rest.Gaps = append(r.rest.Gaps, rbac.Gap{At: rbac.Location{Path: r.path}, Reason: reason})
}

func allFromCaller(unread []unknown) bool {
	return !slices.ContainsFunc(unread, func(u unknown) bool { return !u.fromCaller })
}

// gapsFor returns the gap for an unknown part of an object. Its content depends only on what is unknown, so other edits
// to the file do not make it a new gap.
func gapsFor(object rbac.Object, part string, unread []unknown) []rbac.Gap {
	if len(unread) == 0 {
		return nil
	}
	reason := fmt.Sprintf("%s takes its %s from %s, which only running the code would tell",
		object.Ref, part, cmp.Or(unread[0].label, "a value"))
	return []rbac.Gap{{At: object.At, Reason: reason, Content: tree.HashOf([]byte(reason)).String()}}
}
