package store

import (
	"encoding/binary"
	"encoding/json"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

// sharedTable holds content that is stored once. Its first column to insert is the content's hash.
type sharedTable struct{ name, columns string }

var (
	policies       = sharedTable{"_policy", "digest, api_groups, resources, resource_names, urls, verbs"}
	ruleLists      = sharedTable{"_rule_list", "digest"}
	permissionSets = sharedTable{"_permission_set", "digest"}
	permissions    = sharedTable{"_permission", "digest, api_group, resource, resource_name, url, verb"}
	sources        = sharedTable{"_source",
		"digest, channel, name_id, path_id, class, profile, generated, built, operator, prefix, suffix, rule_id, " +
			"evidence_id, unreferenced, reference_rule_id, reference_evidence_id, content, unexplored, member"}
	markerFiles = sharedTable{"_marker_file", "digest"}
	snapshots   = sharedTable{"_snapshot",
		"digest, counts_examples, roles, wide_roles, resources, permissions, duplicates, markers, gaps, decisions_id, " +
			"in_templates_id, namespaced_id"}
	findingGroups = sharedTable{"_finding_group", "digest"}
	decisionLists = sharedTable{"_decision_list", "digest"}
	routes        = sharedTable{"_route", "digest, assumes_id, doubt_id"}
)

// shared returns the id of content that is stored once, under its hash. Its row has what values returns in the further
// columns. For new content it calls fill with the row's id. Both functions may be nil.
func (t *Tx) shared(table sharedTable, hash memo.Key, values func() []any, fill func(id int64)) int64 {
	return remember(t.known.shared, sharedKey{table.name, hash}, func() int64 {
		row := []any{[]byte(hash.String())}
		if values != nil {
			row = append(row, values()...)
		}
		// What is not known is mostly new, and an insert costs less than a query.
		id := t.insertIfNew(table.name+" ("+table.columns+")", row...)
		if id == 0 {
			return t.lookup("SELECT id FROM "+table.name+" WHERE digest = ?", row[0])
		}
		if fill != nil {
			fill(id)
		}
		return id
	})
}

// phrase returns NULL for "".
func (t *Tx) phrase(text string) any {
	if text == "" {
		return nil
	}
	return remember(t.known.phrases, text, func() any {
		if id := t.insertIfNew("_phrase (text)", text); id != 0 {
			return id
		}
		return t.lookup("SELECT id FROM _phrase WHERE text = ?", text)
	})
}

// names stores a list as a JSON array.
func (t *Tx) names(names []string) any { return t.phrase(jsonList(names)) }

// resources returns NULL for none.
func (t *Tx) resources(resources []rbac.GroupResource) any {
	if len(resources) == 0 {
		return nil
	}
	return t.phrase(jsonText(resources))
}

// decisions returns NULL for none.
func (t *Tx) decisions(decisions []rbac.Decision) any {
	if len(decisions) == 0 {
		return nil
	}
	return t.shared(decisionLists, memo.KeyOf(decisions), nil, func(id int64) {
		for i, d := range decisions {
			t.insert("_decision (list_id, position, kind_id, about_id, outcome_id, rule_id, evidence_id)", id, i,
				t.phrase(d.Kind), t.phrase(d.About), t.phrase(d.Outcome), t.phrase(d.Rule), t.phrase(d.Evidence))
		}
	})
}

// object returns NULL for a zero Ref.
func (t *Tx) object(ref rbac.Ref) any {
	if ref == (rbac.Ref{}) {
		return nil
	}
	return remember(t.known.objects, ref, func() any {
		if id := t.insertIfNew("_object (kind, namespace, name)", ref.Kind, ref.Namespace, ref.Name); id != 0 {
			return id
		}
		return t.lookup("SELECT id FROM _object WHERE name = ? AND kind = ? AND namespace = ?", ref.Name, ref.Kind,
			ref.Namespace)
	})
}

func (t *Tx) policy(rule rbac.Rule) int64 {
	lists := [...][]string{rule.Groups, rule.Resources, rule.Names, rule.URLs, rule.Verbs}
	return t.shared(policies, memo.KeyOf(lists), func() (values []any) {
		for _, list := range lists {
			values = append(values, jsonList(list))
		}
		return values
	}, nil)
}

// ruleList returns NULL for no rules.
func (t *Tx) ruleList(rules []rbac.Rule) any {
	if len(rules) == 0 {
		return nil
	}
	fill := func(id int64) {
		for i, rule := range rules {
			t.insert("_rule (list_id, position, policy_id, comment_id, path_id, line, doubt_id)", id, i, t.policy(rule),
				t.phrase(rule.Comment), t.phrase(rule.At.Path), orNull(rule.At.Line), t.phrase(rule.Doubt))
		}
	}
	return remember(t.ruleLists, rulesAt{&rules[0], len(rules)}, func() int64 {
		return t.shared(ruleLists, memo.KeyOf(rules), nil, fill)
	})
}

func (t *Tx) permissionSet(set *rbac.Set) int64 {
	fill := func(id int64) {
		for _, g := range set.Grants() {
			t.insert("_grant (set_id, permission_id, position)", id, t.permission(g.Permission), g.Position)
		}
	}
	return remember(t.known.sets, set.Hash(), func() int64 {
		text := make([]byte, 0, 64*set.Len())
		for _, g := range set.Grants() {
			text = binary.AppendUvarint(appendPermission(text, g.Permission), uint64(g.Position))
		}
		return t.shared(permissionSets, memo.NewKey(string(text)), nil, fill)
	})
}

func (t *Tx) permission(p rbac.Permission) any {
	values := func() []any {
		switch {
		case p.NonResource:
			return []any{nil, nil, nil, p.URL, p.Verb}
		case p.Named:
			return []any{p.Group, p.Resource, p.Name, nil, p.Verb}
		}
		return []any{p.Group, p.Resource, nil, nil, p.Verb}
	}
	return remember(t.known.permissions, p, func() any {
		return t.shared(permissions, memo.NewKey(string(appendPermission(nil, p))), values, nil)
	})
}

func appendPermission(text []byte, p rbac.Permission) []byte {
	for _, field := range []string{p.Group, p.Resource, p.Name, p.URL, p.Verb} {
		text = append(binary.AppendUvarint(text, uint64(len(field))), field...)
	}
	switch {
	case p.NonResource:
		return append(text, 'u')
	case p.Named:
		return append(text, 'n')
	}
	return append(text, 'r')
}

func jsonList(items []string) string {
	if len(items) == 0 {
		return "[]"
	}
	return jsonText(items)
}

// jsonText encodes a value of the model, all of whose types encode.
func jsonText[T any](value T) string {
	text, _ := json.Marshal(value)
	return string(text)
}
