package gocode

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// maxFilePermissions bounds what the rules of one file may expand to.
const maxFilePermissions = 10 * rbac.MaxRulePermissions

// addRule adds a rule to role and its gaps to found. It returns the labels of the unknown values behind those gaps.
func (r *fileResult) addRule(e *evaluator, role *rbac.Role, built *record, doubt string,
	found *rbac.Objects) []string {
	rule := rbac.Rule{Doubt: doubt}
	var reasons [4]map[string]string
	rule.Groups, reasons[0] = e.strings(built.get("APIGroups"), "group")
	rule.Resources, reasons[1] = e.strings(built.get("Resources"), "resource")
	rule.Names, _ = e.strings(built.get("ResourceNames"), "name")
	rule.URLs, reasons[2] = e.strings(built.get("NonResourceURLs"), "url")
	rule.Verbs, reasons[3] = e.strings(built.get("Verbs"), "verb")
	mayBeUnset := slices.Contains(e.options(built.get("ResourceNames")), nil)
	// If some branch leaves the resource names unset, the rule holds for all names. Unknown names are kept as they are.
	if mayBeUnset && !slices.ContainsFunc(rule.Names, placeholder.In) {
		rule.Names = nil
	}
	if o := built.origin; o != nil {
		rule.Comment = o.comment
		rule.At = o.sites[len(o.sites)-1].at()
	}
	err := rule.CheckSize()
	if err == nil && r.size+rule.Size() > maxFilePermissions {
		err = fmt.Errorf("the file's rules expand to over %d permissions; this one was not read", maxFilePermissions)
	}
	if err != nil {
		role.Partial = true
		found.Gaps = append(found.Gaps, rbac.Gap{At: rule.At, Reason: err.Error()})
		return nil
	}
	r.size += rule.Size()
	role.Rules = append(role.Rules, splitByDoubt(rule, reasons)...)
	at := slices.IndexFunc(rule.Groups, placeholder.In)
	if at < 0 || !hasLiteralItem(rule) {
		return nil
	}
	role.Partial = true
	reason := fmt.Sprintf("the API group %s of a rule for %s is unknown; only building or running the code would tell",
		rule.Groups[at], strings.Join(rule.Resources, ", "))
	found.Gaps = append(found.Gaps, rbac.Gap{At: rule.At, Reason: reason})
	var labels []string
	for _, member := range e.members(built.get("APIGroups")) {
		if u, ok := member.(unknown); ok {
			labels = append(labels, u.label)
		} else {
			labels = append(labels, labelsIn(e.text(member))...)
		}
	}
	return labels
}
