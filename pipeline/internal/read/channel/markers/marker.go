package markers

import (
	"fmt"
	"slices"
	"strings"

	ctrbac "sigs.k8s.io/controller-tools/pkg/rbac"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// marker is a comment as one generation of controller-gen understands it.
type marker struct {
	rbac.Rule
	namespace, roleName string
	// ignored is why the comment is never parsed, and malformed why parsing it fails.
	ignored, malformed string
}

var flawReasons = map[flaw]string{
	inDocComment:   "it is in the doc comment of a declaration; put a blank line below it",
	inDeclaration:  "it is inside or beside a declaration; move it to the top level, with a blank line below it",
	inBlockComment: "it is in a /* */ comment; write it after //",
	misspelt:       "the comment does not start with exactly " + prefix + ":",
}

func parseMarker(c comment) marker {
	text := c.Text
	if c.Flaw == misspelt || c.Flaw == inBlockComment {
		text = prefix + ":" + arguments(c)
	}
	value, err := ctrbac.RuleDefinition.Parse(text)
	rule, parsed := value.(ctrbac.Rule)
	m := marker{ignored: flawReasons[c.Flaw]}
	if err != nil || !parsed {
		// A failed parse cuts values short, so what the author meant is shown instead.
		rule = splitArguments(arguments(c))
		if m.ignored == "" {
			m.malformed = explain(err)
		}
	}
	m.setRule(rule, c)
	return m
}

// parseOldMarker follows controller-gen v0.1, which took markers from every comment and refused none.
func parseOldMarker(c comment) marker {
	var m marker
	if !strings.HasPrefix(c.Text, prefix+":") && !strings.HasPrefix(c.Text, oldPrefix) {
		m.ignored = flawReasons[misspelt]
	}
	rule := splitArguments(arguments(c))
	rule.Namespace, rule.RoleName = "", ""
	m.setRule(rule, c)
	return m
}

// mistake says why a marker that controller-gen accepts does not do what it seems to, or "".
func (m marker) mistake() string {
	const rejected = ", so the API server rejects the whole generated role"
	switch {
	case len(m.Verbs) == 0:
		return "the marker has no verbs" + rejected
	case slices.Contains(m.Verbs, "") || slices.Contains(m.Resources, ""):
		return "controller-gen reads an empty verb or resource here, which matches nothing"
	case len(m.URLs) > 0 && m.namespace != "":
		return "the marker has both urls and a namespace" + rejected
	case len(m.URLs) > 0 && len(m.Groups)+len(m.Resources)+len(m.Names) > 0:
		return "the marker mixes urls with groups, resources or resourceNames" + rejected
	case len(m.URLs) == 0 && len(m.Groups) == 0:
		return `the marker has no groups (write groups="" for the core group)` + rejected
	case len(m.URLs) == 0 && len(m.Resources) == 0:
		return "the marker has no resources" + rejected
	}
	for _, item := range slices.Concat(m.Groups, m.Resources, m.Names, m.URLs, m.Verbs, []string{m.namespace}) {
		if strings.ContainsAny(item, " \t;,='\"‘’“”#") {
			return fmt.Sprintf("controller-gen takes %q literally, as one value, which matches nothing", item)
		}
	}
	return ""
}

func (m *marker) setRule(rule ctrbac.Rule, c comment) {
	for i, group := range rule.Groups {
		if group == "core" {
			rule.Groups[i] = ""
		}
	}
	m.namespace, m.roleName = rule.Namespace, rule.RoleName
	m.Rule = rbac.Rule{
		Groups:    rule.Groups,
		Resources: rule.Resources,
		Names:     rule.ResourceNames,
		URLs:      rule.URLs,
		Verbs:     rule.Verbs,
		Comment:   c.Remark,
		At:        rbac.Location{Line: c.Line},
	}
}

func arguments(c comment) string {
	if match := markerLike.FindStringSubmatch(c.Text); match != nil {
		return match[1]
	}
	return ""
}

func splitArguments(text string) ctrbac.Rule {
	lists := map[string][]string{}
	for argument := range strings.SplitSeq(text, ",") {
		key, value, _ := strings.Cut(argument, "=")
		var items []string
		for item := range strings.SplitSeq(value, ";") {
			items = append(items, strings.Trim(item, " \t\"{}"))
		}
		lists[strings.TrimSpace(key)] = items
	}
	return ctrbac.Rule{
		Groups:        lists["groups"],
		Resources:     lists["resources"],
		ResourceNames: lists["resourceNames"],
		URLs:          lists["urls"],
		Verbs:         lists["verbs"],
		Namespace:     strings.Join(lists["namespace"], ";"),
		RoleName:      strings.Join(lists["roleName"], ";"),
	}
}

// explain keeps the first of the parser's errors, from which the others follow.
func explain(err error) string {
	text, _, _ := strings.Cut(strings.TrimPrefix(fmt.Sprint(err), "["), " (at ")
	return text
}
