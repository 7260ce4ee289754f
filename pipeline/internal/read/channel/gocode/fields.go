package gocode

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// objectsOf returns the object under each name that it may have, and none if it has no name.
func objectsOf(e *evaluator, built *record) []rbac.Object {
	names := e.names(built.get("Name"))
	prefix := e.text(built.get("GenerateName"))
	if names[0] == "" && prefix != "" {
		names = []string{prefix + rbac.GeneratedSuffix}
	}
	var objects []rbac.Object
	for _, name := range names {
		object := rbac.Object{Ref: rbac.Ref{Kind: built.kind, Name: name}, At: built.origin.sites[0].at()}
		if !manifest.IsClusterScoped(built.kind) {
			object.Namespace = namespaceOf(e, built.get("Namespace"))
		}
		if name != "" && e.spend(100) {
			objects = append(objects, object)
		}
	}
	return objects
}

// namespaceOf gives all wholly unknown namespaces one name, so that a binding finds its role and account.
func namespaceOf(e *evaluator, v value) string {
	if namespace := e.text(v); !isOnlyPlaceholder(namespace) {
		return namespace
	}
	return rbac.UnknownNamespace
}

func labelsOf(e *evaluator, v value) map[string]string {
	var labels map[string]string
	for _, option := range e.options(v) {
		t, ok := option.(*table)
		for i := 0; ok && i < len(t.keys) && e.spend(1); i++ {
			if labels == nil {
				labels = map[string]string{}
			}
			labels[e.text(t.keys[i])] = e.text(t.values[i])
		}
	}
	return labels
}

// selectorsOf adds to unread what it cannot evaluate.
func selectorsOf(e *evaluator, aggregation value, unread []unknown) ([]string, []unknown) {
	var selectors []string
	for _, member := range e.members(e.field(aggregation, "ClusterRoleSelectors", "AggregationRule")) {
		built, ok := member.(*record)
		if !ok {
			u, _ := member.(unknown)
			unread = append(unread, u)
			continue
		}
		selector := metav1.LabelSelector{MatchLabels: labelsOf(e, built.get("MatchLabels"))}
		for _, term := range e.members(built.get("MatchExpressions")) {
			values, _ := e.strings(e.field(term, "Values", "values"), "value")
			selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{
				Key:      e.text(e.field(term, "Key", "key")),
				Operator: metav1.LabelSelectorOperator(e.text(e.field(term, "Operator", "operator"))),
				Values:   values,
			})
		}
		// Labels that are unknown must not become the empty selector, which selects every role.
		labelsKnown := selector.MatchLabels != nil || built.get("MatchLabels") == nil
		if text, err := rbac.FormatSelector(selector); err == nil && labelsKnown {
			selectors = append(selectors, text)
		} else {
			unread = append(unread, unknown{label: "AggregationRule"})
		}
	}
	return selectors, unread
}

// members returns every value that an item of a list may be, each once.
func (e *evaluator) members(v value) []value {
	var members []value
	for _, item := range e.items(v) {
		if e.spend(1) {
			members = append(members, e.options(item)...)
		}
	}
	return slices.DeleteFunc(distinct(members), func(v value) bool { return v == nil })
}

// namedByPurpose labels a computed value by what it is used for,
// because the way of computing it changes with every refactoring.
func (e *evaluator) namedByPurpose(v value, purpose string) value {
	if u, ok := e.force(v).(unknown); ok && u.computed {
		return unknown{label: purpose}
	}
	return v
}

// strings returns the items of a list, and the reason for each that is a guess.
func (e *evaluator) strings(v value, purpose string) (items []string, reasons map[string]string) {
	members := e.members(v)
	doubts := e.doubts(v)
	reasons = map[string]string{}
	for _, member := range members {
		for _, item := range e.texts(e.namedByPurpose(member, purpose)) {
			items = append(items, item)
			switch {
			case placeholder.In(item):
				reasons[item] = "its " + purpose + " is unknown"
			case doubts[member] != "":
				reasons[item] = doubts[member]
			default:
				delete(reasons, item)
			}
		}
	}
	return items, reasons
}
