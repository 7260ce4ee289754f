// Package rbac is the model that every reader fills and every analysis reads.
package rbac

import (
	"cmp"

	"github.com/rbacledger/rbacledger/schema/permission"
)

// All is the wildcard of verbs, groups, resources and URLs.
const All = permission.All

// The reports match and spell these too, so they stand outside the pipeline.
type (
	// Permission is one verb on one resource or one URL.
	Permission = permission.Permission
	// GroupResource is a resource, or a subresource, in its API group.
	GroupResource = permission.Resource
)

// ComparePermissions orders permissions by URL, group, resource, name and verb.
func ComparePermissions(p, q Permission) int {
	byTarget := cmp.Or(cmp.Compare(p.URL, q.URL), cmp.Compare(p.Group, q.Group), cmp.Compare(p.Resource, q.Resource))
	if byTarget != 0 {
		return byTarget
	}
	return cmp.Or(FalseFirst(p.NonResource, q.NonResource), FalseFirst(p.Named, q.Named), cmp.Compare(p.Name, q.Name),
		cmp.Compare(p.Verb, q.Verb))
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
