package helm

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm/solve"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

// fact is one thing that a role or a binding gives: a permission, a subject of a role, or a part in aggregation.
type fact struct {
	object        rbac.Ref
	permission    rbac.Permission
	role, subject rbac.Ref
	aggregation   string
}

func factsOf(o rbac.Objects) map[fact]bool {
	facts, byName := map[fact]bool{}, map[string][]rbac.Permission{}
	for _, role := range o.Roles {
		for _, rule := range role.Rules {
			for p := range rule.Permissions() {
				facts[fact{object: role.Ref, permission: p}] = true
				byName[role.Name] = append(byName[role.Name], p)
			}
		}
		for _, selector := range role.Selectors {
			facts[fact{object: role.Ref, aggregation: selector}] = true
		}
		for key, value := range role.Labels {
			facts[fact{object: role.Ref, aggregation: key + "=" + value}] = true
		}
	}
	for _, b := range o.Bindings {
		for _, subject := range b.Subjects {
			facts[fact{object: b.Ref, role: b.Role, subject: subject}] = true
		}
		for _, p := range byName[b.Role.Name] {
			facts[fact{object: b.Ref, permission: p}] = true
		}
	}
	return facts
}

func (t *trial) statesMoreThan(others []*trial) bool {
	for f := range t.facts {
		if !slices.ContainsFunc(others, func(other *trial) bool { return other.facts[f] }) {
			return true
		}
	}
	return false
}

// widens reports whether the trial binds a role that another changes, where the other does not.
func (t *trial) widens(other *trial) bool {
	return slices.ContainsFunc(t.Bindings, func(b rbac.Binding) bool {
		changed := slices.ContainsFunc(other.Roles, func(r rbac.Role) bool {
			return r.Name == b.Role.Name && slices.Contains(other.Without, r.Ref)
		})
		return changed && !slices.ContainsFunc(other.stated.Bindings, func(same rbac.Binding) bool {
			return same.Role.Name == b.Role.Name && (same.Kind == rbac.KindClusterRoleBinding || same.Kind == b.Kind)
		})
	})
}

// subtract fills the option with what differs from the defaults. Objects of one name differ or stay together.
func (t *trial) subtract(defaults rbac.Objects) {
	was, is := contentByRef(defaults), contentByRef(t.stated)
	for _, object := range defaults.All() {
		if was[object.Ref] != is[object.Ref] {
			t.Without = append(t.Without, object.Ref)
		}
	}
	t.Roles = slices.DeleteFunc(slices.Clone(t.stated.Roles), func(r rbac.Role) bool { return was[r.Ref] == is[r.Ref] })
	t.Bindings = slices.DeleteFunc(slices.Clone(t.stated.Bindings), func(b rbac.Binding) bool {
		return was[b.Ref] == is[b.Ref]
	})
}

func contentByRef(o rbac.Objects) map[rbac.Ref]string {
	content := map[rbac.Ref]string{}
	for _, role := range o.Roles {
		content[role.Ref] += memo.KeyOf(role).String()
	}
	for _, binding := range o.Bindings {
		content[binding.Ref] += memo.KeyOf(binding).String()
	}
	return content
}

// withoutPlaceholders drops what only a setting's placeholder grants, and marks the names that hold it.
// Of the labels it keeps those that aggregation may select, since the others name the version.
func withoutPlaceholders(o rbac.Objects) rbac.Objects {
	text, _ := json.Marshal(o) // the model encodes
	o = rbac.Objects{}
	_ = json.Unmarshal([]byte(strings.ReplaceAll(string(text), solve.Placeholder, rbac.UnknownValue)), &o)
	var selectors string
	for _, role := range o.Roles {
		selectors += strings.Join(role.Selectors, "")
	}
	isUnknown := func(word string) bool { return strings.Contains(word, rbac.UnknownValue) }
	for _, role := range o.Roles {
		for i := range role.Rules {
			rule := &role.Rules[i]
			words := []*[]string{&rule.Groups, &rule.Resources, &rule.URLs, &rule.Verbs}
			for _, list := range words {
				*list = slices.DeleteFunc(*list, isUnknown)
			}
		}
		for key := range role.Labels {
			if !strings.Contains(key, "aggregate-to-") && !strings.Contains(selectors, `"`+key+`"`) {
				delete(role.Labels, key)
			}
		}
	}
	// A rule with nothing left would make the API server refuse its role.
	for i, role := range o.Roles {
		o.Roles[i].Rules = slices.DeleteFunc(role.Rules, func(rule rbac.Rule) bool { return rule.Size() == 0 })
	}
	o.Bindings = slices.DeleteFunc(o.Bindings, func(b rbac.Binding) bool { return b.Role.Name == rbac.UnknownValue })
	return o
}
