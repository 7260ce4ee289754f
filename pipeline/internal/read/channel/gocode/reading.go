package gocode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// maxFilePermissions bounds what the rules of one file may expand to.
const maxFilePermissions = 10 * rbac.MaxRulePermissions

// reading is what evaluating one file gave. It is shared between releases and never changed.
type reading struct {
	path      string
	consulted map[query]blob
	instances []*instance
	// used holds the keys of the rules that reached a role.
	used []string
	// rest is what needs no weighing against other files.
	rest rbac.Objects
	size float64
}

// instance is an object or a loose rule, as one way through the code builds it.
type instance struct {
	path, owner string
	// ways identifies the calls that lead to the literal, then the same without the first call, and so on.
	ways []string
	// shape is the content without places and the names of placeholders.
	shape string
	// foreign marks a variable of another file, and generic a helper that only passes on what it is given.
	foreign, generic bool
	loose            bool
	rbac.Objects
}

// addBuilt converts the records that evaluation made. Doing so can make more.
func (r *reading) addBuilt(e *evaluator) {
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
				r.add(built.origin, rbac.Objects{Accounts: []rbac.Account{{Object: object}}}).generic = isOnlyPlaceholder(object.Name)
			}
		default:
			r.addBinding(e, built)
		}
	}
	for _, built := range rules {
		if used[built] {
			r.used = append(r.used, waysOf(built.origin)...)
			continue
		}
		var found rbac.Objects
		role := rbac.Role{Object: rbac.Object{Ref: rbac.Ref{Kind: cmp.Or(kinds[built], rbac.KindClusterRole)}, At: built.origin.sites[0].at}}
		if r.addRule(e, &role, built, &found); len(role.Rules) > 0 && len(role.Rules[0].Verbs) > 0 || role.Partial {
			found.Roles = []rbac.Role{role}
			i := r.add(built.origin, found)
			i.loose, i.generic = true, !role.Partial && !statesAnything(role.Rules[0])
		}
	}
}

// open returns the functions whose callers decide what a role is called or holds, or which role is bound.
func (r *reading) open() []string {
	var names []string
	for _, i := range r.instances {
		if len(i.ways) > 0 && len(i.Accounts) == 0 && (i.generic || len(i.Gaps) > 0 ||
			slices.ContainsFunc(i.Roles, func(role rbac.Role) bool { return isOnlyPlaceholder(role.Name) }) ||
			slices.ContainsFunc(i.Bindings, func(b rbac.Binding) bool { return isOnlyPlaceholder(b.Role.Name) })) {
			names = appendNew(names, []string{i.owner[strings.LastIndex(i.owner, ".")+1:]})
		}
	}
	return names
}

func statesAnything(rule rbac.Rule) bool {
	return slices.ContainsFunc(slices.Concat(rule.Verbs, rule.Resources, rule.URLs), func(item string) bool { return !isOnlyPlaceholder(item) })
}

// addRole skips a role without rules, which is a key or a decode target. The rules of one without a name stay loose.
func (r *reading) addRole(e *evaluator, built *record, used map[*record]bool, kinds map[*record]string) {
	if e.force(built.get("Rules")) == nil && e.force(built.get("AggregationRule")) == nil {
		return
	}
	objects := objectsOf(e, built)
	var role rbac.Role
	var unread []unknown
	var found rbac.Objects
	for _, rule := range e.members(built.get("Rules")) {
		if known, ok := rule.(*record); !ok {
			u, _ := rule.(unknown)
			unread = append(unread, u)
		} else if kinds[known] = built.kind; len(objects) > 0 {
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
		role.Object, role.Partial = object, role.Partial || len(unread) > 0
		gaps := slices.Concat(found.Gaps, gapsFor(object, "rules", unread))
		r.add(built.origin, rbac.Objects{Roles: []rbac.Role{role}, Gaps: gaps}).generic =
			len(role.Rules) == 0 && allGiven(unread) && rbac.IsPlaceholder(object.Name)
	}
}

func (r *reading) addRule(e *evaluator, role *rbac.Role, built *record, found *rbac.Objects) {
	rule := rbac.Rule{Groups: e.strings(built.get("APIGroups"), "group"), Resources: e.strings(built.get("Resources"), "resource"),
		Names: e.strings(built.get("ResourceNames"), "name"), URLs: e.strings(built.get("NonResourceURLs"), "url"),
		Verbs: e.strings(built.get("Verbs"), "verb")}
	// A restriction that only some paths set restricts nothing, if it is certain what those paths set.
	if slices.Contains(e.options(built.get("ResourceNames")), nil) && !slices.ContainsFunc(rule.Names, rbac.IsPlaceholder) {
		rule.Names = nil
	}
	if o := built.origin; o != nil {
		rule.Comment, rule.At = o.comment, o.sites[len(o.sites)-1].at
	}
	err := rule.CheckSize()
	if err == nil && r.size+rule.Size() > maxFilePermissions {
		err = fmt.Errorf("the file's rules expand to over %d permissions; this one was not read", maxFilePermissions)
	}
	if err != nil {
		role.Partial, found.Gaps = true, append(found.Gaps, rbac.Gap{At: rule.At, Reason: err.Error()})
		return
	}
	r.size += rule.Size()
	role.Rules = append(role.Rules, rule)
}

// addBinding skips a binding without a role, which is a key or a decode target.
func (r *reading) addBinding(e *evaluator, built *record) {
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
		if rbac.IsPlaceholder(subjectKind) {
			unread = append(unread, unknown{label: cmp.Or(u.label, "a subject's kind"), given: u.given})
			continue
		}
		for _, name := range e.names(e.plainly(e.field(subject, "Name", "name"), "name")) {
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
		if rbac.IsPlaceholder(kind) {
			found.Gaps = append(found.Gaps, gapsFor(object, "roleRef", []unknown{{label: "its kind"}})...)
		} else {
			for _, name := range roleNames {
				found.Bindings = append(found.Bindings, rbac.Binding{Object: object, Role: rbac.Ref{Kind: kind, Name: name}, Subjects: subjects})
			}
		}
		r.add(built.origin, found).generic = isOnlyPlaceholder(roleNames[0]) && len(subjects) == 0 && allGiven(unread)
	}
}

func (r *reading) add(o *origin, found rbac.Objects) *instance {
	i := &instance{path: r.path, owner: o.owner, ways: waysOf(o), shape: shapeOf(found), foreign: o.sites[0].at.Path != r.path, Objects: found}
	r.instances = append(r.instances, i)
	return i
}

func (r *reading) count() int {
	count := 0
	for _, i := range r.instances {
		count += len(i.Roles) + len(i.Bindings) + len(i.Accounts)
	}
	return count
}

// giveUp keeps only the objects that were complete before evaluation stopped: the manifests.
func (r *reading) giveUp(reason string) {
	r.instances = slices.DeleteFunc(r.instances, func(i *instance) bool { return len(i.ways) > 0 })
	r.used = nil
	r.rest.Gaps = append(r.rest.Gaps, rbac.Gap{At: rbac.Location{Path: r.path}, Reason: reason})
}

func allGiven(unread []unknown) bool {
	return !slices.ContainsFunc(unread, func(u unknown) bool { return !u.given })
}

// gapsFor gives a gap a content that stays the same while the same thing is unknown, whatever else its file changes.
func gapsFor(object rbac.Object, part string, unread []unknown) []rbac.Gap {
	if len(unread) == 0 {
		return nil
	}
	reason := fmt.Sprintf("%s takes its %s from %s, which only running the code would tell", object.Ref, part, cmp.Or(unread[0].label, "a value"))
	return []rbac.Gap{{At: object.At, Reason: reason, Content: tree.HashOf([]byte(reason)).String()}}
}
