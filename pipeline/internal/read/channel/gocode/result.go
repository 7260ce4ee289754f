package gocode

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// fileResult is what evaluating one file gave. It is shared between releases and never changed.
type fileResult struct {
	path      string
	inputs    inputs
	instances []*instance
	// used holds the keys of the rules that reached a role.
	used []string
	// rest is what assemble takes as it is, without comparing it with other files.
	rest rbac.Objects
	size float64
	// deletedCalls has the private functions whose result the file seems to delete somewhere.
	deletedCalls map[string]bool
	helpers      []string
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
	// reach tells how near such a rule comes to a role.
	reach reach
	// takesRules marks a role with rules that were not read.
	takesRules bool
	// exported marks such a rule that other packages can get.
	exported bool
	deletion deletion
	// escapes marks an object that its function does not only return, and written one that goes to a call like Create.
	escapes, written bool
	// paths are the files that build it, and unknowns the labels of the values that its gaps are about.
	paths, unknowns []string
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
				account := rbac.Account{Object: object, NoToken: e.mount(built.get(automountField)) == rbac.NotMounted}
				added := r.add(built.origin, rbac.Objects{Accounts: []rbac.Account{account}})
				added.passThrough = isOnlyPlaceholder(object.Name)
			}
		case rbac.KindRoleBinding, rbac.KindClusterRoleBinding:
			r.addBinding(e, built)
		default:
			r.addWorkload(e, built)
		}
	}
	patched, handed := e.rulesIn(e.patched), e.rulesIn(e.handed)
	var exported map[*record]bool
	// The search evaluates code that nothing else needs, so it is kept to the files that have loose rules.
	if slices.ContainsFunc(rules, func(rule *record) bool { return !used[rule] }) {
		exported = e.rulesWithin(e.exported)
	}
	for _, built := range rules {
		if used[built] {
			r.used = append(r.used, callChainsOf(built.origin)...)
			continue
		}
		var found rbac.Objects
		ref := rbac.Ref{Kind: cmp.Or(kinds[built], rbac.KindClusterRole)}
		role := rbac.Role{Object: rbac.Object{Ref: ref, At: built.origin.sites[0].at()}}
		unknowns := r.addRule(e, &role, built, "", &found)
		if len(role.Rules) > 0 && len(role.Rules[0].Verbs) > 0 || role.Partial {
			found.Roles = []rbac.Role{role}
			i := r.add(built.origin, found)
			i.unattached = true
			i.exported = exported[built]
			i.unknowns = unknowns
			i.passThrough = len(role.Rules) > 0 && !slices.ContainsFunc(role.Rules, hasLiteralItem)
			switch {
			case kinds[built] != "" || patched[built]:
				i.reach = reachesRole
			case handed[built] || exported[built]:
				i.reach = mayReachRole
			}
		}
	}
}

// findHelpers returns the functions whose callers may decide what a role is called or holds, or which role is bound.
func (r *fileResult) findHelpers() []string {
	var names []string
	bindsUnknownRole := func(b rbac.Binding) bool { return isOnlyPlaceholder(b.Role.Name) }
	for _, i := range r.instances {
		isOpen := len(i.Roles)+len(i.Gaps) > 0 || i.passThrough || slices.ContainsFunc(i.Bindings, bindsUnknownRole)
		if isOpen && len(i.callChains) > 0 && len(i.Accounts) == 0 && !slices.Contains(names, i.function()) {
			names = append(names, i.function())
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
	var unknowns []string
	doubts := e.doubts(built.get("Rules"))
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
			doubt := cmp.Or(built.origin.doubt, doubts[rule])
			unknowns = append(unknowns, r.addRule(e, &role, known, doubt, &found)...)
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
		added.takesRules = len(unread) > 0
		added.unknowns = append(labelsOfAll(unread), unknowns...)
		added.passThrough = len(role.Rules) == 0 && allFromCaller(unread) && placeholder.In(object.Name)
	}
}

func (r *fileResult) add(o *origin, found rbac.Objects) *instance {
	i := &instance{
		path:       r.path,
		owner:      o.owner,
		callChains: callChainsOf(o),
		shapeHash:  shapeHashOf(found),
		foreign:    o.sites[0].file.path != r.path,
		Objects:    found,
	}
	i.deletion, i.escapes, i.written = deletionOf(o.sites)
	for _, s := range o.sites {
		if !slices.Contains(i.paths, s.file.path) {
			i.paths = append(i.paths, s.file.path)
		}
	}
	r.instances = append(r.instances, i)
	return i
}

func (r *fileResult) count() int {
	count := 0
	for _, i := range r.instances {
		count += len(i.Roles) + len(i.Bindings) + len(i.Accounts) + len(i.Workloads)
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

func labelsOfAll(unread []unknown) []string {
	var labels []string
	for _, u := range unread {
		labels = append(labels, u.label)
	}
	return labels
}

// gapsFor returns the gap for an unknown part of an object.
func gapsFor(object rbac.Object, part string, unread []unknown) []rbac.Gap {
	if len(unread) == 0 {
		return nil
	}
	reason := fmt.Sprintf("%s takes its %s from %s, which only running the code would tell",
		object.Ref, part, cmp.Or(unread[0].label, "a value"))
	return []rbac.Gap{{At: object.At, Reason: reason}}
}
