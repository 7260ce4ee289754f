package permission

import (
	"fmt"
	"regexp"
	"strings"
)

// typed captures the resource, its group without a version, and its subresource.
var typed = regexp.MustCompile(`^(\*|[\w-]+)(?:(?:\.v\d+(?:(?:alpha|beta)\d+)?)?(\.(?:\*|[\w.-]*)))?(/[^\s,;*]+)?$`)

// Resource is a resource, or a subresource, in its API group.
type Resource struct{ Group, Resource string }

// String spells r as Spell does.
func (r Resource) String() string { return Spell(r.Group, r.Resource) }

// Named spells one object of r for people, as in "secrets named tls".
func (r Resource) Named(name string) string { return r.String() + " named " + name }

// IsWildcard reports whether r stands for more than one resource. "*/*" does not: there is no wildcard for subresources.
func (r Resource) IsWildcard() bool {
	return r.Group == All || r.Resource == All || strings.HasPrefix(r.Resource, "*/") && r.Resource != "*/*"
}

// Spell spells a resource as kubectl does: pods, pods/exec, deployments.apps, deployments.apps/scale.
func Spell(group, resource string) string {
	if group == "" {
		return resource
	}
	parent, _, _ := strings.Cut(resource, "/")
	return parent + "." + group + resource[len(parent):]
}

// Parse undoes Spell, and also reads deployments/scale.apps. hasGroup tells "pods", which names no group, from "pods.",
// which names the core group. A URL, which starts with a slash, is the caller's to tell apart.
func Parse(spelled string) (r Resource, hasGroup bool) {
	resource, rest, hasGroup := strings.Cut(spelled, ".")
	group, _, _ := strings.Cut(rest, "/")
	return Resource{group, resource + rest[len(group):]}, hasGroup
}

// Normalize turns a resource as people type it for kubectl, with capitals or a version, into what Spell would write.
// It keeps the dot that names the core group, and leaves a URL as it is.
func Normalize(text string) (string, error) {
	if strings.HasPrefix(text, "/") {
		return text, nil
	}
	parts := typed.FindStringSubmatch(text)
	if parts == nil {
		return "", fmt.Errorf("%q is not one resource; write it like secrets, pods/exec, deployments.apps/scale or /metrics", text)
	}
	resource, group, subresource := parts[1], parts[2], parts[3]
	if dot := strings.Index(subresource, "."); group == "" && dot >= 0 {
		// The group may also follow the subresource, as in deployments/scale.apps.
		subresource, group = subresource[:dot], subresource[dot:]
	}
	return strings.ToLower(resource+group) + subresource, nil
}
