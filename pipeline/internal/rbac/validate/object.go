// Package validate finds the objects that the API server would reject, and the rules that it would store to no effect.
package validate

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// standIn matches the ways in which install scripts mark text to replace: {{x}}, $X, <x>, %s, __x__, @x@, REPLACE_ME.
var standIn = regexp.MustCompile(`\{\{|\{%|\$|<.*>|%[sv(]|%\w+%|__|@\w+@|[A-Z]{2,}_[A-Z]|PLACEHOLDER|REPLACE`)

// Role returns why the API server would reject role, or "".
func Role(role rbac.Role) string {
	if role.Class == rbac.Patch {
		return ""
	}
	if cause := badName(role.Name); cause != "" {
		return "its name " + cause
	}
	// What a partly read role seems to lack may be in the part that was not read.
	if role.Partial {
		return ""
	}
	for i, rule := range role.Rules {
		if cause := badRule(rule, role.Kind); cause != "" {
			return fmt.Sprintf("rule %d %s", i+1, cause)
		}
	}
	return ""
}

// Binding returns why the API server would reject binding, or "".
func Binding(binding rbac.Binding) string {
	if cause := badName(binding.Name); cause != "" {
		return "its name " + cause
	}
	clusterWide := binding.Kind == rbac.KindClusterRoleBinding
	switch kind := binding.Role.Kind; {
	case kind == "":
		return "its roleRef has no kind"
	case kind == rbac.KindRole && clusterWide:
		return "a ClusterRoleBinding cannot refer to a Role"
	case kind != rbac.KindRole && kind != rbac.KindClusterRole && !standIn.MatchString(kind):
		return fmt.Sprintf("its roleRef has the kind %q, not Role or ClusterRole", kind)
	}
	if cause := badName(binding.Role.Name); cause != "" {
		return "the name in its roleRef " + cause
	}
	for i, subject := range binding.Subjects {
		if cause := badSubject(subject, clusterWide); cause != "" {
			return fmt.Sprintf("subject %d %s", i+1, cause)
		}
	}
	return ""
}

func badRule(rule rbac.Rule, kind string) string {
	hasURLs := len(rule.URLs) > 0
	switch {
	case len(rule.Verbs) == 0:
		return "has no verbs"
	case hasURLs && kind == rbac.KindRole:
		return "has nonResourceURLs, which only a ClusterRole may have"
	case hasURLs && len(rule.Groups)+len(rule.Resources)+len(rule.Names) > 0:
		return "mixes nonResourceURLs with resource fields"
	case !hasURLs && len(rule.Groups) == 0:
		return "has no apiGroups"
	case !hasURLs && len(rule.Resources) == 0:
		return "has no resources"
	}
	return ""
}

func badSubject(subject rbac.Ref, clusterWide bool) string {
	switch {
	case subject.Name == "":
		return "has no name"
	case subject.Kind == rbac.KindUser || subject.Kind == rbac.KindGroup || standIn.MatchString(subject.Kind):
		return ""
	case subject.Kind != rbac.KindServiceAccount:
		return fmt.Sprintf("has the kind %q, not ServiceAccount, User or Group", subject.Kind)
	case clusterWide && subject.Namespace == "":
		return "is a ServiceAccount without a namespace"
	case len(validation.IsDNS1123Subdomain(subject.Name)) > 0 && !standIn.MatchString(subject.Name):
		return fmt.Sprintf("has the name %q, which no ServiceAccount can have", subject.Name)
	}
	return ""
}

func badName(name string) string {
	switch {
	case name == "":
		return "is empty"
	case name == "." || name == ".." || strings.ContainsAny(name, "/%") && !standIn.MatchString(name):
		return fmt.Sprintf("%q cannot be part of a URL path", name)
	}
	return ""
}
