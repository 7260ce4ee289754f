package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// maxRolePermissions bounds a whole role, which could otherwise have any number of rules just below their own limit.
const maxRolePermissions = 2 * rbac.MaxRulePermissions

// PolicyRule is a rule of any API version.
type PolicyRule struct {
	rbacv1.PolicyRule
	AttributeRestrictions json.RawMessage `json:"attributeRestrictions"`
}

type roleDocument struct {
	header
	Metadata        metadata                `json:"metadata"`
	Rules           []PolicyRule            `json:"rules"`
	AggregationRule *rbacv1.AggregationRule `json:"aggregationRule"`
}

// rbacObject reads an object whose kind is that of a role or binding, unless its apiVersion makes it something else.
func (r *reader) rbacObject(h header, values []byte, node yamltext.Node, line int) {
	group := h.group()
	hasKey := func(key string) bool { return bytes.Contains(values, []byte(`"`+key+`":`)) }
	hasBody := hasKey("metadata")
	grants := slices.ContainsFunc(grantingKeys, hasKey)
	openShift := group == openShiftGroup || h.APIVersion == "v1"
	switch {
	case hasKey("$patch"):
		r.fragment(h, values, line)
		return
	case group == rbacGroup || openShift && hasBody || placeholder.In(h.APIVersion):
	case h.APIVersion == "" && hasBody && grants:
		r.refused(line, "it has no apiVersion")
		return
	case strings.HasPrefix(group, "rbac") && grants:
		r.refused(line, fmt.Sprintf("apiVersion %q is not Kubernetes' %s/v1", h.APIVersion, rbacGroup))
		return
	default:
		return
	}
	if !hasBody && len(node.Keys()) <= 4 && slices.Contains(node.Keys(), "name") {
		return // a reference to a role, not a role
	}
	if version := strings.TrimPrefix(h.APIVersion, rbacGroup+"/"); version == "v1beta1" || version == "v1alpha1" {
		r.problem(rbac.ProblemRemovedAPI, line, h.APIVersion+" is not served since Kubernetes 1.22")
	}
	if h.Kind == rbac.KindRole || h.Kind == rbac.KindClusterRole {
		r.role(h, values, node, line, openShift)
	} else {
		r.binding(h, values, line, openShift)
	}
}

// fragment records a role with a $patch directive, which is a kustomize patch and grants nothing by itself.
func (r *reader) fragment(h header, values []byte, line int) {
	var document struct {
		Metadata metadata `json:"metadata"`
	}
	if decode(values, &document) == nil && strings.HasSuffix(h.Kind, rbac.KindRole) {
		r.Roles = append(r.Roles, rbac.Role{Object: document.Metadata.object(h.Kind, line), Class: rbac.Patch})
	}
}

func (r *reader) role(h header, values []byte, node yamltext.Node, line int, openShift bool) {
	var document roleDocument
	object, labels, ok := decodeStrictly(r, h.Kind, values, &document, &document.Metadata, line)
	if !ok {
		return
	}
	role := rbac.Role{Object: object}
	if h.Kind == rbac.KindClusterRole {
		role.Labels = labels
		if err := setSelectors(&role, document.AggregationRule); err != nil {
			r.refused(line, err.Error())
			return
		}
	}
	var found rbac.Objects
	role.Rules, found = r.document.Rules(document.Rules, node.Field("rules"), line)
	role.Partial = len(found.Gaps) > 0
	r.Add(found)
	if openShift {
		role.Rules = fromOpenShift(role.Rules)
	}
	r.Roles = append(r.Roles, role)
}

// Rules gives each rule its line and comment from list, and returns the problems and gaps that they have.
func (d Document) Rules(written []PolicyRule, list yamltext.Node, line int) ([]rbac.Rule, rbac.Objects) {
	var rules []rbac.Rule
	var r reader
	total := 0.0
	for i, w := range written {
		node := list.Item(i)
		rule := rbac.Rule{
			Groups:    w.APIGroups,
			Resources: w.Resources,
			Names:     w.ResourceNames,
			URLs:      w.NonResourceURLs,
			Verbs:     w.Verbs,
			Comment:   d.masked.Restore(node.Comment()),
			At:        rbac.Location{Line: node.Line(line)},
		}
		if d.mayLackNames(node, len(rule.Names)) {
			r.gap(node.Field("resourceNames").Line(line), "a template decides whether these resourceNames apply; "+
				"without them the rule holds for every name")
		}
		if err := rule.CheckSize(); err != nil {
			r.gap(rule.At.Line, err.Error())
			continue
		}
		total += rule.Size()
		if total > maxRolePermissions {
			r.gap(rule.At.Line, fmt.Sprintf("the role expands to over %d permissions; "+
				"this rule and later ones were not read", maxRolePermissions))
			break
		}
		// OpenShift drops a rule with attribute restrictions.
		if len(w.AttributeRestrictions) > 0 && string(w.AttributeRestrictions) != "null" {
			continue
		}
		if cause := ambiguity(node.Keys()); cause != "" {
			r.problem(rbac.ProblemAmbiguousYAML, rule.At.Line, cause)
		}
		rules = append(rules, rule)
	}
	return rules, r.Objects
}

// ambiguity says how tools disagree about a mapping with these keys, or "".
func ambiguity(keys []string) string {
	if slices.Index(keys, "<<") > 0 {
		return "a << after other keys overwrites them for kubectl, while kustomize keeps them"
	}
	for i, key := range keys {
		if slices.Contains(keys[:i], key) {
			return fmt.Sprintf("the key %q is repeated: kubectl keeps the last and kustomize refuses the file", key)
		}
	}
	return ""
}

// fromOpenShift converts rules as OpenShift does: it fills in missing groups, and separates URLs from resources.
func fromOpenShift(rules []rbac.Rule) []rbac.Rule {
	var converted []rbac.Rule
	for _, rule := range rules {
		if len(rule.Groups) == 0 && len(rule.Resources) > 0 {
			rule.Groups = []string{""}
			if slices.Equal(rule.Verbs, []string{rbac.All}) && slices.Equal(rule.Resources, []string{rbac.All}) {
				rule.Groups = []string{rbac.All}
			}
		}
		if len(rule.URLs) > 0 && len(rule.Resources) > 0 {
			converted = append(converted, rbac.Rule{
				URLs:    rule.URLs,
				Verbs:   rule.Verbs,
				Comment: rule.Comment,
				At:      rule.At,
			})
			rule.URLs = nil
		}
		converted = append(converted, rule)
	}
	return converted
}

func setSelectors(role *rbac.Role, aggregation *rbacv1.AggregationRule) error {
	if aggregation == nil {
		return nil
	}
	if len(aggregation.ClusterRoleSelectors) == 0 {
		return fmt.Errorf("%s has an aggregation rule without selectors", role.Ref)
	}
	for _, selector := range aggregation.ClusterRoleSelectors {
		text, err := rbac.FormatSelector(selector)
		if err != nil {
			return fmt.Errorf("%s has an invalid selector: %w", role.Ref, err)
		}
		role.Selectors = append(role.Selectors, text)
	}
	return nil
}

// mayLackNames reports whether a template can emit a rule without any of its resourceNames.
func (d Document) mayLackNames(rule yamltext.Node, names int) bool {
	for i := range names {
		if !d.masked.MayLack(rule.Field("resourceNames").Item(i).Line(0), rule.Field("verbs").Line(0)) {
			return false
		}
	}
	return names > 0
}
