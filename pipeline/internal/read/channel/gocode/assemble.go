package gocode

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

var placeholders = regexp.MustCompile(`\{\{.*?\}\}`)

// namedRole is a role under its final name, with what a binding can find it by.
type namedRole struct {
	*instance
	written       rbac.Ref
	name, pattern string
}

// assemble makes one source of each file. An object that several files can build stands in only one of them.
func assemble(readings []*reading) []rbac.Source {
	instances := choose(readings)
	var roles []namedRole
	for _, i := range instances {
		for _, role := range i.Roles {
			roles = append(roles, namedRole{i, role.Ref, i.nameOf(role.Name), withoutLabels(role.Name)})
		}
	}
	byPath := map[string]*rbac.Objects{}
	for _, r := range readings {
		byPath[r.path] = &rbac.Objects{}
		byPath[r.path].Add(r.rest)
	}
	for _, i := range instances {
		i.addTo(byPath[i.path], roles)
	}
	var sources []rbac.Source
	for _, r := range readings {
		if objects := byPath[r.path]; !objects.Empty() {
			sources = append(sources, rbac.Source{Name: r.path, Path: r.path, Objects: *objects})
		}
	}
	return sources
}

// choose keeps each object as its outermost caller builds it, but from the innermost function that already knows as much.
// So a helper's role takes the names that its callers give it, and callers that add nothing change nothing.
func choose(readings []*reading) []*instance {
	type variant struct{ way, shape string }
	var all []*instance
	called, used, variants := map[string]bool{}, map[string]bool{}, map[variant]*instance{}
	for _, r := range readings {
		for _, way := range r.used {
			used[way] = true
		}
		for _, i := range r.instances {
			if all = append(all, i); len(i.ways) == 0 {
				continue
			}
			for _, way := range i.ways[1:] {
				called[way] = true
			}
			if key := (variant{i.ways[0], i.shape}); variants[key] == nil || variants[key].foreign && !i.foreign {
				variants[key] = i
			}
		}
	}
	chosen := map[*instance]bool{}
	for _, i := range all {
		if len(i.ways) > 0 && (called[i.ways[0]] || used[i.ways[0]]) {
			continue
		}
		innermost := i
		for _, way := range i.ways {
			if same := variants[variant{way, i.shape}]; same != nil {
				innermost = same
			}
		}
		// A caller that drops a helper's rules does not make them loose, if another puts them in a role.
		chosen[innermost] = !innermost.generic && (!innermost.loose || !used[innermost.ways[0]])
	}
	return slices.DeleteFunc(all, func(i *instance) bool { return !chosen[i] })
}

// addTo joins what has the same name: the variants that different paths build, and the loose rules of one function.
func (i *instance) addTo(objects *rbac.Objects, roles []namedRole) {
	for _, role := range i.Roles {
		if role.Name = i.nameOf(role.Name); i.loose && role.Kind == rbac.KindRole {
			role.Namespace = rbac.UnknownNamespace
		}
		at := slices.IndexFunc(objects.Roles, func(other rbac.Role) bool { return other.Ref == role.Ref })
		if at < 0 {
			objects.Roles = append(objects.Roles, role)
			continue
		}
		first := &objects.Roles[at]
		first.Partial = first.Partial || role.Partial
		first.Rules = appendNewBy(first.Rules, role.Rules, func(rule rbac.Rule) string { return fmt.Sprintf("%#v", rule) })
	}
	for _, binding := range i.Bindings {
		binding.Name, binding.Role.Name = i.nameOf(binding.Name), i.roleNamed(binding.Role, roles)
		at := slices.IndexFunc(objects.Bindings, func(other rbac.Binding) bool { return other.Ref == binding.Ref && other.Role == binding.Role })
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

// appendNewBy never writes into items, which a reading may own.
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

// nameOf adds the file and function to a name that says nothing.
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
	if !rbac.IsPlaceholder(ref.Name) {
		return ref.Name
	}
	pattern := withoutLabels(ref.Name)
	best, closest, tied := ref.Name, 0, false
	for _, role := range roles {
		if role.written.Kind != ref.Kind || role.pattern != pattern {
			continue
		}
		switch closeness := i.closeness(role, ref.Name); {
		case closeness > closest:
			best, closest, tied = role.name, closeness, false
		case closeness == closest && closest > 0 && role.name != best:
			tied = true
		}
	}
	if tied {
		return ref.Name
	}
	return best
}

// closeness ranks how surely a role is the one that i calls name. It is 0 where nothing speaks for it.
func (i *instance) closeness(role namedRole, name string) int {
	sameName, sameFile := role.written.Name == name, role.path == i.path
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
	return strings.Contains(name, "{{") && strings.Trim(placeholders.ReplaceAllString(name, ""), "-_:. ") == ""
}

func withoutLabels(text string) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	return placeholders.ReplaceAllString(text, "{{}}")
}

func waysOf(o *origin) []string {
	ways := make([]string, len(o.sites))
	way := ""
	for i, s := range slices.Backward(o.sites) {
		way = fmt.Sprint(s.at.Path, ":", s.offset, " ", way)
		ways[i] = way
	}
	return ways
}

func shapeOf(found rbac.Objects) string {
	found = found.Relocated(func(rbac.Location) rbac.Location { return rbac.Location{} })
	content, _ := json.Marshal([]any{found.Roles, found.Bindings, found.Accounts, len(found.Gaps)}) // strings and lists always encode
	return tree.HashOf([]byte(withoutLabels(string(content)))).String()
}
