package gocode

import (
	"fmt"
	"path"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// The reasons for doubting a rule. None has a line number, so that moving code changes no rule.
const (
	doubtPart      = "only a part of its list is used, and which part was not worked out"
	doubtUnreached = "it was not seen to reach a role, but may reach one through code that was not followed"
	doubtDeleted   = "a name in the code suggests that its role is built only to be deleted"
)

func doubtCondition(file *goFile) string {
	return fmt.Sprintf("it depends on a condition in %s that was not decided", path.Base(file.path))
}

func doubtedRules(rules []rbac.Rule, reason string) []rbac.Rule {
	rules = slices.Clone(rules)
	for n := range rules {
		rules[n].Doubt = reason
	}
	return rules
}

// doubted marks the items that v has and old has not, if v is a list.
func (e *evaluator) doubted(v, old value, reason string) value {
	_, isLazy := v.(*lazy)
	_, isList := v.(*list)
	if reason == "" || !isLazy && !isList {
		return v
	}
	return lazily(func() value {
		l, ok := e.force(v).(*list)
		if !ok || !e.spend(len(l.items)) {
			return v
		}
		had := map[value]bool{}
		for _, item := range e.items(old) {
			had[item] = true
		}
		items := slices.Clone(l.items)
		for i, item := range items {
			if !had[item] {
				items[i] = &lazy{value: e.force(item), doubt: reason}
			}
		}
		return &list{items: items, merged: l.merged}
	})
}

// doubts returns why each member of a list may not be in it. One that is also in it for certain has no reason.
func (e *evaluator) doubts(v value) map[value]string {
	items := e.items(v)
	if !slices.ContainsFunc(items, func(item value) bool { return doubtOf(item) != "" }) {
		return nil
	}
	reasons := map[value]string{}
	for _, item := range items {
		reason := doubtOf(item)
		for _, member := range e.options(item) {
			if _, seen := reasons[member]; !seen || reason == "" {
				reasons[member] = reason
			}
		}
	}
	return reasons
}

func doubtOf(item value) string {
	if l, ok := item.(*lazy); ok {
		return l.doubt
	}
	return ""
}

// splitByDoubt divides a rule so that a doubted item casts no doubt on the others.
// reasons has the doubted items of the groups, resources, URLs and verbs, in that order.
func splitByDoubt(rule rbac.Rule, reasons [4]map[string]string) []rbac.Rule {
	lists := func(r *rbac.Rule) [4]*[]string { return [4]*[]string{&r.Groups, &r.Resources, &r.URLs, &r.Verbs} }
	if rule.Doubt != "" || rule.Size() == 0 {
		return []rbac.Rule{rule}
	}
	var parts []rbac.Rule
	for i, items := range lists(&rule) {
		isDoubted := func(item string) bool { return reasons[i][item] != "" }
		first := slices.IndexFunc(*items, isDoubted)
		if first < 0 {
			continue
		}
		part := rule
		part.Doubt = reasons[i][(*items)[first]]
		*lists(&part)[i] = slices.DeleteFunc(slices.Clone(*items), func(item string) bool { return !isDoubted(item) })
		*items = slices.DeleteFunc(slices.Clone(*items), isDoubted)
		parts = append(parts, part)
	}
	return slices.DeleteFunc(append([]rbac.Rule{rule}, parts...), func(r rbac.Rule) bool { return r.Size() == 0 })
}
