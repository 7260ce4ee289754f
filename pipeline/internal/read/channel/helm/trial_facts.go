package helm

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm/solve"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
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
func (t *trial) subtract(defaults *trial) {
	was, is := defaults.content, t.content
	for _, object := range defaults.stated.All() {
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

// withUnknownValues drops what only a setting's placeholder grants, and marks the names that hold it.
func withUnknownValues(o rbac.Objects) rbac.Objects {
	text, _ := json.Marshal(o) // the model encodes
	if !search.Has(text, solve.Placeholder, rbac.UnknownValue) && !slices.ContainsFunc(o.Roles, hasEmptyRule) {
		return o
	}
	o = rbac.Objects{}
	_ = json.Unmarshal(bytes.ReplaceAll(text, []byte(solve.Placeholder), []byte(rbac.UnknownValue)), &o)
	isUnknown := func(word string) bool { return strings.Contains(word, rbac.UnknownValue) }
	for i, role := range o.Roles {
		for j := range role.Rules {
			rule := &role.Rules[j]
			for _, list := range []*[]string{&rule.Groups, &rule.Resources, &rule.URLs, &rule.Verbs} {
				*list = slices.DeleteFunc(*list, isUnknown)
			}
		}
		// A rule with nothing left would make the API server refuse its role.
		o.Roles[i].Rules = slices.DeleteFunc(role.Rules, isEmptyRule)
	}
	return o
}

func isEmptyRule(rule rbac.Rule) bool  { return rule.Size() == 0 }
func hasEmptyRule(role rbac.Role) bool { return slices.ContainsFunc(role.Rules, isEmptyRule) }

// withoutNoise drops the bindings to an unknown role. Of the labels it keeps those that aggregation may select, since
// the others name the version. It edits the lists of o.
func withoutNoise(o rbac.Objects) rbac.Objects {
	var selectors string
	for _, role := range o.Roles {
		selectors += strings.Join(role.Selectors, "")
	}
	for i, role := range o.Roles {
		o.Roles[i].Labels = maps.Clone(role.Labels)
		maps.DeleteFunc(o.Roles[i].Labels, func(key, _ string) bool { return !rbac.MayBeSelected(key, selectors) })
	}
	o.Bindings = slices.DeleteFunc(o.Bindings, func(b rbac.Binding) bool { return b.Role.Name == rbac.UnknownValue })
	return o
}
