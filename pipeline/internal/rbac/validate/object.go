// Package validate finds the objects that the API server would reject, and the rules that it would store to no effect.
package validate

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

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
	case kind != rbac.KindRole && kind != rbac.KindClusterRole && !placeholder.MayBeIn(kind):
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
	case subject.Kind == rbac.KindUser || subject.Kind == rbac.KindGroup:
		return ""
	case subject.Kind != rbac.KindServiceAccount && placeholder.MayBeIn(subject.Kind):
		return ""
	case subject.Kind != rbac.KindServiceAccount:
		return fmt.Sprintf("has the kind %q, not ServiceAccount, User or Group", subject.Kind)
	case clusterWide && subject.Namespace == "":
		return "is a ServiceAccount without a namespace"
	case !placeholder.MayBeIn(subject.Name) && len(validation.IsDNS1123Subdomain(subject.Name)) > 0:
		return fmt.Sprintf("has the name %q, which no ServiceAccount can have", subject.Name)
	}
	return ""
}

func badName(name string) string {
	switch {
	case name == "":
		return "is empty"
	case name == "." || name == ".." || strings.ContainsAny(name, "/%") && !placeholder.MayBeIn(name):
		return fmt.Sprintf("%q cannot be part of a URL path", name)
	}
	return ""
}
