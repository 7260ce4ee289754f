// Package rbac is the model that every reader fills and every analysis reads,
// with Kubernetes' own rules for when one permission covers another.
package rbac

import (
	"cmp"
	"strings"
)

// All is the wildcard of verbs, groups, resources and URLs.
const All = "*"

// Permission is one verb on one resource or one URL. Wildcards are never expanded.
type Permission struct {
	Group    string
	Resource string
	Name     string
	URL      string
	Verb     string
	// Named and NonResource exist because "" is a valid name and a storable URL.
	Named       bool
	NonResource bool
}

// GroupResource is a resource, or a subresource, in its API group.
type GroupResource struct{ Group, Resource string }

// Covers reports whether holding p allows everything that q allows.
func (p Permission) Covers(q Permission) bool {
	if p.NonResource != q.NonResource || (p.Verb != All && p.Verb != q.Verb) {
		return false
	}
	if p.NonResource {
		return p.URL == q.URL || strings.HasSuffix(p.URL, All) && strings.HasPrefix(q.URL, strings.TrimRight(p.URL, All))
	}
	return (p.Group == All || p.Group == q.Group) &&
		(p.Resource == All || p.Resource == q.Resource || p.Resource == anyParent(q.Resource)) &&
		(!p.Named || q.Named && p.Name == q.Name)
}

// HasWildcard reports whether p can cover another verb, group, resource or URL than its own.
func (p Permission) HasWildcard() bool {
	return p.Verb == All || p.Group == All || strings.HasPrefix(p.Resource, All) || strings.HasSuffix(p.URL, All)
}

// Target returns the resource that p is about.
func (p Permission) Target() GroupResource { return GroupResource{p.Group, p.Resource} }

// String spells p for people: "get deployments.apps", "get secrets named tls", "get /healthz".
func (p Permission) String() string {
	switch {
	case p.NonResource:
		return p.Verb + " " + p.URL
	case p.Named:
		return p.Verb + " " + p.Target().String() + " named " + p.Name
	}
	return p.Verb + " " + p.Target().String()
}

// String spells r as kubectl does: "pods/exec", "deployments.apps/scale".
func (r GroupResource) String() string {
	if r.Group == "" {
		return r.Resource
	}
	parent, sub, nested := strings.Cut(r.Resource, "/")
	if nested {
		return parent + "." + r.Group + "/" + sub
	}
	return parent + "." + r.Group
}

// ComparePermissions orders permissions by URL, group, resource, name and verb.
func ComparePermissions(p, q Permission) int {
	if c := cmp.Or(cmp.Compare(p.URL, q.URL), cmp.Compare(p.Group, q.Group), cmp.Compare(p.Resource, q.Resource)); c != 0 {
		return c
	}
	return cmp.Or(FalseFirst(p.NonResource, q.NonResource), FalseFirst(p.Named, q.Named),
		cmp.Compare(p.Name, q.Name), cmp.Compare(p.Verb, q.Verb))
}

// FalseFirst orders two flags.
func FalseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// anyParent returns the one partial wildcard that matches a subresource: "*/scale" for "deployments/scale".
func anyParent(resource string) string {
	if i := strings.IndexByte(resource, '/'); i >= 0 {
		return All + resource[i:]
	}
	return All
}
