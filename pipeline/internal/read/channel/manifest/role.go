package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	kjson "sigs.k8s.io/json"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
)

// maxRolePermissions keeps many large rules from adding up to what one rule may not.
const maxRolePermissions = 2 * rbac.MaxRulePermissions

type metadata struct {
	Name         string `json:"name"`
	GenerateName string `json:"generateName"`
	Namespace    string `json:"namespace"`
	// Labels stay raw because a placeholder may stand for the whole map.
	Labels      json.RawMessage `json:"labels"`
	Annotations json.RawMessage `json:"annotations"`
}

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

var (
	typeError     = regexp.MustCompile(`cannot unmarshal (\w+) into Go (?:struct field \w*\.(\S+)|value) of type (\S+)`)
	goTypeInField = regexp.MustCompile(`\b(PolicyRule|header)\.`)
)

func (r *reader) rbacObject(h header, values []byte, node yamltext.Node, line int) {
	group := h.group()
	hasBody := bytes.Contains(values, []byte(`"metadata":`))
	grants := slices.ContainsFunc(grantingKeys, func(key string) bool { return bytes.Contains(values, []byte(`"`+key+`":`)) })
	openShift := group == openShiftGroup || h.APIVersion == "v1"
	switch {
	case bytes.Contains(values, []byte(`"$patch":`)):
		r.fragment(h, values, line)
		return
	case group == rbacGroup || openShift && hasBody || rbac.IsPlaceholder(h.APIVersion):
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
		rule := rbac.Rule{Groups: w.APIGroups, Resources: w.Resources, Names: w.ResourceNames, URLs: w.NonResourceURLs, Verbs: w.Verbs,
			Comment: d.masked.Restore(node.Comment()), At: rbac.Location{Line: node.Line(line)}}
		if err := rule.CheckSize(); err != nil {
			r.gap(rule.At.Line, err.Error())
			continue
		}
		if total += rule.Size(); total > maxRolePermissions {
			r.gap(rule.At.Line, fmt.Sprintf("the role expands to over %d permissions; this rule and later ones were not read", maxRolePermissions))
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
			converted = append(converted, rbac.Rule{URLs: rule.URLs, Verbs: rule.Verbs, Comment: rule.Comment, At: rule.At})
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

// decodeStrictly fills document, whose metadata is meta. An unknown field is dropped, as Helm and --validate=false drop it:
// a misspelt restriction then restricts nothing, which is the reading that hides no grant.
func decodeStrictly[T any](r *reader, kind string, values []byte, document *T, meta *metadata, line int) (rbac.Object, map[string]string, bool) {
	unknown, err := kjson.UnmarshalStrict(values, document, kjson.DisallowUnknownFields)
	object := meta.object(kind, line)
	if err != nil {
		if rbac.IsPlaceholder(string(values)) {
			r.gap(line, fmt.Sprintf("%s cannot be read without its template's values: %s", object.Ref, explain(err)))
		} else {
			r.refused(line, fmt.Sprintf("in %s, %s", object.Ref, explain(err)))
		}
		return object, nil, false
	}
	for _, field := range unknown {
		if !strings.Contains(field.Error(), `"metadata.`) {
			r.problem(rbac.ProblemInvalidObject, line, fmt.Sprintf("%s has an %s: kubectl refuses it, and other tools drop the field", object.Ref, field))
		}
	}
	var labels map[string]string
	if len(meta.Labels) > 0 && meta.Labels[0] == '{' {
		if err := decode(meta.Labels, &labels); err != nil {
			r.refused(line, fmt.Sprintf("in the labels of %s, %s", object.Ref, explain(err)))
			return object, nil, false
		}
	}
	if object.Name == "" {
		r.problem(rbac.ProblemInvalidObject, line, fmt.Sprintf("this %s has no name", kind))
		object.Name = "{{name}}"
	}
	return object, labels, true
}

func (m metadata) object(kind string, line int) rbac.Object {
	ref := rbac.Ref{Kind: kind, Namespace: m.Namespace, Name: m.Name}
	if ref.Name == "" && m.GenerateName != "" {
		ref.Name = m.GenerateName + "{{random}}"
	}
	if strings.HasPrefix(kind, "Cluster") {
		ref.Namespace = ""
	}
	return rbac.Object{Ref: ref, At: rbac.Location{Line: line}}
}

// explain rewords a decoding error in the terms of YAML.
func explain(err error) string {
	match := typeError.FindStringSubmatch(err.Error())
	if match == nil {
		return err.Error()
	}
	field := "a value"
	if match[2] != "" {
		field = goTypeInField.ReplaceAllString(match[2], "")
	}
	switch found, wanted := match[1], match[3]; {
	case wanted == "string" && (found == "bool" || found == "number"):
		return fmt.Sprintf("%s is a %s where text is needed; quote it", field, found)
	case wanted == "string":
		return fmt.Sprintf("%s must be text, not an %s", field, found)
	case strings.HasPrefix(wanted, "[]"):
		return field + " must be a list"
	}
	return field + " must be a mapping"
}
