package gocode

import (
	"path"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// namedRole is a role under its final name, with what a binding can find it by.
type namedRole struct {
	*instance
	written       rbac.Ref
	name, pattern string
}

// assemble makes one source of each file. An object that several files can build stands in only one of them.
func assemble(repo *repository, results []*fileResult) []rbac.Source {
	instances := withoutStrays(choose(repo, results))
	open := findOpenRoles(repo, results, instances)
	var roles []namedRole
	for _, i := range instances {
		for _, role := range i.Roles {
			roles = append(roles, namedRole{i, role.Ref, i.nameOf(role.Name), withoutLabels(role.Name)})
		}
	}
	byPath := map[string]*rbac.Objects{}
	var paths []string
	for _, r := range results {
		if byPath[r.path] == nil {
			byPath[r.path] = &rbac.Objects{}
			paths = append(paths, r.path)
		}
		byPath[r.path].Add(r.rest)
	}
	for _, i := range instances {
		objects := byPath[i.path]
		if !i.addRoles(objects, open) {
			continue
		}
		gaps := slices.Concat(i.Gaps, i.addBindings(objects, roles))
		for n, gap := range gaps {
			if gap.Content == "" && len(i.unknowns) > 0 {
				gaps[n].Content = repo.contentOf(gap.Reason, i.paths, i.unknowns)
			}
		}
		objects.Gaps = appendNew(objects.Gaps, gaps)
		i.addRest(objects)
	}
	var sources []rbac.Source
	for _, name := range paths {
		if objects := byPath[name]; !objects.Empty() {
			sources = append(sources, rbac.Source{Name: name, Path: name, Objects: *objects})
		}
	}
	return sources
}

// addRoles merges roles of the same name: the variants that different branches build, and the unattached rules of one
// function. It reports whether the instance counts.
func (i *instance) addRoles(objects *rbac.Objects, open openRoles) bool {
	counts := true
	for _, role := range i.Roles {
		role.Name = i.nameOf(role.Name)
		if i.deletion == maybeDeleted {
			role.Rules = doubtedRules(role.Rules, doubtDeleted)
		}
		if i.unattached {
			role = open.judge(i, role)
			counts = role.Class == ""
		}
		if i.unattached && role.Kind == rbac.KindRole {
			role.Namespace = rbac.UnknownNamespace
		}
		at := slices.IndexFunc(objects.Roles, func(other rbac.Role) bool {
			return other.Ref == role.Ref && other.Class == role.Class
		})
		if at < 0 {
			objects.Roles = append(objects.Roles, role)
			continue
		}
		first := &objects.Roles[at]
		first.Partial = first.Partial || role.Partial
		first.Rules = appendNewBy(first.Rules, role.Rules, memo.KeyOf)
	}
	return counts
}

// addBindings returns a gap for each binding whose role is unknown.
func (i *instance) addBindings(objects *rbac.Objects, roles []namedRole) []rbac.Gap {
	var gaps []rbac.Gap
	for _, binding := range i.Bindings {
		binding.Role.Name = i.roleNamed(binding.Role, roles)
		if isOnlyPlaceholder(binding.Role.Name) {
			gaps = append(gaps, gapsFor(binding.Object, "role", []unknown{{label: binding.Role.Name}})...)
		}
		binding.Name = i.nameOf(binding.Name)
		at := slices.IndexFunc(objects.Bindings, func(other rbac.Binding) bool {
			return other.Ref == binding.Ref && other.Role == binding.Role
		})
		if at < 0 {
			objects.Bindings = append(objects.Bindings, binding)
		} else {
			objects.Bindings[at].Subjects = appendNew(objects.Bindings[at].Subjects, binding.Subjects)
		}
	}
	return gaps
}

func (i *instance) addRest(objects *rbac.Objects) {
	for _, account := range i.Accounts {
		if !slices.ContainsFunc(objects.Accounts, func(other rbac.Account) bool { return other.Ref == account.Ref }) {
			objects.Accounts = append(objects.Accounts, account)
		}
	}
	for _, workload := range i.Workloads {
		workload.Name = i.nameOf(workload.Name)
		isSame := func(other rbac.Workload) bool {
			return other.Ref == workload.Ref && other.Account == workload.Account
		}
		if !slices.ContainsFunc(objects.Workloads, isSame) {
			objects.Workloads = append(objects.Workloads, workload)
		}
	}
	objects.Add(rbac.Objects{Problems: i.Problems, ClusterScoped: i.ClusterScoped, Namespaced: i.Namespaced})
}

func appendNew[T comparable](items, more []T) []T {
	return appendNewBy(items, more, func(item T) T { return item })
}

// appendNewBy appends the items of more whose key is new. It never writes into items, which may be shared.
func appendNewBy[T any, K comparable](items, more []T, key func(T) K) []T {
	if len(more) == 0 {
		return items
	}
	seen := map[K]bool{}
	return slices.DeleteFunc(slices.Concat(items, more), func(item T) bool {
		k := key(item)
		repeated := seen[k]
		seen[k] = true
		return repeated
	})
}

// nameOf adds the file and function to a name that is empty or only a placeholder.
func (i *instance) nameOf(name string) string {
	switch {
	case name == "":
		return path.Base(i.path) + ":" + i.owner
	case isOnlyPlaceholder(name):
		return name + " (" + i.nameOf("") + ")"
	}
	return name
}

// roleNamed finds the role that a binding means, though two functions may call the same unknown name differently.
func (i *instance) roleNamed(ref rbac.Ref, roles []namedRole) string {
	if !placeholder.In(ref.Name) {
		return ref.Name
	}
	pattern := withoutLabels(ref.Name)
	best, bestRank, tied := ref.Name, 0, false
	for _, role := range roles {
		if role.written.Kind != ref.Kind || role.pattern != pattern {
			continue
		}
		switch matchRank := i.matchRank(role, ref.Name); {
		case matchRank > bestRank:
			best, bestRank, tied = role.name, matchRank, false
		case matchRank == bestRank && bestRank > 0 && role.name != best:
			tied = true
		}
	}
	if tied {
		return ref.Name
	}
	return best
}

// matchRank ranks how surely a role is the one that i calls name. It is 0 if nothing suggests so.
func (i *instance) matchRank(role namedRole, name string) int {
	sameName := role.written.Name == name
	sameFile := role.path == i.path
	switch {
	case sameName && sameFile && role.owner == i.owner:
		return 6
	case sameName && sameFile:
		return 5
	case sameFile && role.owner == i.owner:
		return 4
	case sameName && path.Dir(role.path) == path.Dir(i.path):
		return 3
	case sameFile:
		return 2
	case !isOnlyPlaceholder(name):
		return 1
	}
	return 0
}

func isOnlyPlaceholder(name string) bool {
	return placeholder.In(name) && strings.Trim(placeholder.ReplaceAll(name, ""), "-_:. ") == ""
}

func withoutLabels(text string) string {
	return placeholder.ReplaceAll(text, "{{}}")
}
