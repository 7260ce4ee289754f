package gocode

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// namedRole is a role under its final name, with what a binding can find it by.
type namedRole struct {
	*instance
	written       rbac.Ref
	name, pattern string
}

// assemble makes one source of each file. An object that several files can build stands in only one of them.
func assemble(results []*fileResult) []rbac.Source {
	instances := choose(results)
	var roles []namedRole
	for _, i := range instances {
		for _, role := range i.Roles {
			roles = append(roles, namedRole{i, role.Ref, i.nameOf(role.Name), withoutLabels(role.Name)})
		}
	}
	byPath := map[string]*rbac.Objects{}
	for _, r := range results {
		byPath[r.path] = &rbac.Objects{}
		byPath[r.path].Add(r.rest)
	}
	for _, i := range instances {
		i.addTo(byPath[i.path], roles)
	}
	var sources []rbac.Source
	for _, r := range results {
		if objects := byPath[r.path]; !objects.Empty() {
			sources = append(sources, rbac.Source{Name: r.path, Path: r.path, Objects: *objects})
		}
	}
	return sources
}

// choose picks one instance of each object. The content is that which its outermost caller builds, but the place is the
// innermost function that already yields the same. So a role takes the name that callers give its helper, and a caller
// that adds nothing changes nothing.
func choose(results []*fileResult) []*instance {
	type variant struct{ chain, shapeHash string }
	var all []*instance
	called := map[string]bool{}
	used := map[string]bool{}
	variants := map[variant]*instance{}
	for _, r := range results {
		for _, chain := range r.used {
			used[chain] = true
		}
		for _, i := range r.instances {
			all = append(all, i)
			if len(i.callChains) == 0 {
				continue
			}
			for _, chain := range i.callChains[1:] {
				called[chain] = true
			}
			key := variant{i.callChains[0], i.shapeHash}
			if variants[key] == nil || variants[key].foreign && !i.foreign {
				variants[key] = i
			}
		}
	}
	chosen := map[*instance]bool{}
	for _, i := range all {
		if len(i.callChains) > 0 && (called[i.callChains[0]] || used[i.callChains[0]]) {
			continue
		}
		innermost := i
		for _, chain := range i.callChains {
			if same := variants[variant{chain, i.shapeHash}]; same != nil {
				innermost = same
			}
		}
		// Rules that one caller drops are not reported on their own if another caller puts them in a role.
		chosen[innermost] = !innermost.passThrough && (!innermost.unattached || !used[innermost.callChains[0]])
	}
	return slices.DeleteFunc(all, func(i *instance) bool { return !chosen[i] })
}

// addTo adds the instance to objects. It merges objects of the same name: the variants that different branches build,
// and the unattached rules of one function.
func (i *instance) addTo(objects *rbac.Objects, roles []namedRole) {
	for _, role := range i.Roles {
		role.Name = i.nameOf(role.Name)
		if i.unattached && role.Kind == rbac.KindRole {
			role.Namespace = rbac.UnknownNamespace
		}
		at := slices.IndexFunc(objects.Roles, func(other rbac.Role) bool { return other.Ref == role.Ref })
		if at < 0 {
			objects.Roles = append(objects.Roles, role)
			continue
		}
		first := &objects.Roles[at]
		first.Partial = first.Partial || role.Partial
		key := func(rule rbac.Rule) string { return fmt.Sprintf("%#v", rule) }
		first.Rules = appendNewBy(first.Rules, role.Rules, key)
	}
	for _, binding := range i.Bindings {
		binding.Name = i.nameOf(binding.Name)
		binding.Role.Name = i.roleNamed(binding.Role, roles)
		at := slices.IndexFunc(objects.Bindings, func(other rbac.Binding) bool {
			return other.Ref == binding.Ref && other.Role == binding.Role
		})
		if at < 0 {
			objects.Bindings = append(objects.Bindings, binding)
		} else {
			objects.Bindings[at].Subjects = appendNew(objects.Bindings[at].Subjects, binding.Subjects)
		}
	}
	for _, account := range i.Accounts {
		if !slices.ContainsFunc(objects.Accounts, func(other rbac.Account) bool { return other.Ref == account.Ref }) {
			objects.Accounts = append(objects.Accounts, account)
		}
	}
	objects.Gaps = appendNew(objects.Gaps, i.Gaps)
	objects.Add(rbac.Objects{Workloads: i.Workloads, Problems: i.Problems, ClusterScoped: i.ClusterScoped})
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
	place := path.Base(i.path) + ":" + i.owner
	switch {
	case name == "":
		return place
	case isOnlyPlaceholder(name):
		return name + " (" + place + ")"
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

func callChainsOf(o *origin) []string {
	callChains := make([]string, len(o.sites))
	chain := ""
	for i, s := range slices.Backward(o.sites) {
		chain = fmt.Sprint(s.at.Path, ":", s.offset, " ", chain)
		callChains[i] = chain
	}
	return callChains
}

func shapeHashOf(found rbac.Objects) string {
	found = found.Relocated(func(rbac.Location) rbac.Location { return rbac.Location{} })
	// Strings and lists always encode.
	content, _ := json.Marshal([]any{found.Roles, found.Bindings, found.Accounts, len(found.Gaps)})
	return tree.HashOf([]byte(withoutLabels(string(content)))).String()
}
