//go:build conformance

package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// grant is a row of install_access.
type grant struct {
	Kind, Namespace, Subject, InNamespace string
	Group, Resource, Name, URL, Verb      string
	Role, Binding                         string
}

// grants has, for each grant, the aggregated role that states it, or "".
type grants map[grant]string

func (g grant) holder() identity {
	return identity{kind: g.Kind, namespace: g.Namespace, name: g.Subject}
}

func (g grant) String() string {
	return fmt.Sprintf("%s: %s %s.%s%s %q in %q, by %s to %s",
		g.holder().user(), g.Verb, g.Resource, g.Group, g.URL, g.Name, g.InNamespace, g.Binding, g.Role)
}

// storedGrants returns install_access for one install.
func storedGrants(t *testing.T, l ledger, i install) grants {
	t.Helper()
	var rows []struct {
		grant
		Via string
	}
	quoted := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	must(t, l.decode(&rows, "query", `SELECT subject_kind AS kind, subject_namespace AS namespace, subject,
		in_namespace AS inNamespace, api_group AS "group", resource, resource_name AS name, url, verb, role, binding,
		via_role AS via FROM install_access WHERE tag = `+quoted(i.Tag)+" AND install = "+quoted(i.Install)))
	stored := grants{}
	for _, row := range rows {
		g := row.grant
		for _, text := range []*string{&g.Namespace, &g.Subject, &g.InNamespace, &g.Name, &g.Role, &g.Binding, &row.Via} {
			*text = strings.ReplaceAll(*text, "{{namespace}}", installNamespace)
		}
		stored[g] = row.Via
	}
	return stored
}

// grantsOf multiplies out bindings, subjects and rules. builtIn are the roles that the cluster has already.
func grantsOf(objects, builtIn []object) grants {
	all, roles, accounts := grants{}, slices.Concat(objects, builtIn), accountsOf(objects)
	for _, binding := range objects {
		namespace := binding.Metadata.Namespace
		if binding.RoleRef.Kind == "ClusterRole" {
			namespace = ""
		}
		isBound := func(o object) bool { return o.is(binding.RoleRef.Kind, namespace, binding.RoleRef.Name) }
		i := slices.IndexFunc(roles, isBound)
		if i < 0 {
			continue
		}
		holders := binding.identities()
		for _, account := range accounts {
			isMember := func(who identity) bool { return who.kind == rbacv1.GroupKind && who.includes(account) }
			if slices.ContainsFunc(holders, isMember) {
				holders = append(holders, account)
			}
		}
		for _, rule := range rulesOf(roles[i], roles, map[string]bool{}) {
			for _, g := range multiplied(rule) {
				g.InNamespace, g.Role, g.Binding = binding.Metadata.Namespace, binding.RoleRef.Name, binding.Metadata.Name
				for _, who := range holders {
					g.Kind, g.Namespace, g.Subject = who.kind, who.namespace, who.name
					all[g] = ""
				}
			}
		}
	}
	return all
}

// accountsOf returns the accounts that objects declare or bind.
func accountsOf(objects []object) []identity {
	var accounts []identity
	for _, o := range objects {
		declared := identity{kind: o.Kind, namespace: o.Metadata.Namespace, name: o.Metadata.Name}
		for _, who := range append(o.identities(), declared) {
			if who.kind == rbacv1.ServiceAccountKind && !slices.Contains(accounts, who) {
				accounts = append(accounts, who)
			}
		}
	}
	return accounts
}

// rulesOf returns the rules that the aggregation controller leaves in a role.
func rulesOf(role object, roles []object, seen map[string]bool) []rbacv1.PolicyRule {
	if role.AggregationRule == nil {
		return role.Rules
	}
	seen[role.Metadata.Name] = true
	var rules []rbacv1.PolicyRule
	for _, term := range role.AggregationRule.ClusterRoleSelectors {
		selector, err := metav1.LabelSelectorAsSelector(&term)
		for _, part := range roles {
			isSelected := err == nil && selector.Matches(labels.Set(part.Metadata.Labels))
			if isSelected && part.Kind == role.Kind && !seen[part.Metadata.Name] {
				rules = append(rules, rulesOf(part, roles, seen)...)
			}
		}
	}
	if len(rules) == 0 {
		return role.Rules
	}
	return rules
}

func multiplied(rule rbacv1.PolicyRule) []grant {
	names := rule.ResourceNames
	if len(names) == 0 {
		names = []string{""}
	}
	var all []grant
	for _, verb := range rule.Verbs {
		for _, url := range rule.NonResourceURLs {
			all = append(all, grant{Verb: verb, URL: url})
		}
		for _, group := range rule.APIGroups {
			for _, resource := range rule.Resources {
				for _, name := range names {
					all = append(all, grant{Verb: verb, Group: group, Resource: resource, Name: name})
				}
			}
		}
	}
	return all
}

// includes reports whether what i is granted applies to who.
func (i identity) includes(who identity) bool {
	if i.kind == rbacv1.GroupKind {
		return slices.Contains(who.groups(), i.name)
	}
	return i.user() == who.user()
}

// without returns the grants that others lack.
func (all grants) without(others grants) []grant {
	var rest []grant
	for g := range all {
		if _, found := others[g]; !found {
			rest = append(rest, g)
		}
	}
	return rest
}
