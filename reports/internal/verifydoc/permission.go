package verifydoc

import (
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/table"
	"github.com/rbacledger/rbacledger/schema/permission"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// anyPlaceholder replaces every placeholder before a comparison, since a page and a repository may give the same one
// different names.
const anyPlaceholder = "{{…}}"

// scopedPermission is one verb on one resource or URL, in lower case, with where it holds.
type scopedPermission struct {
	group, target, name, verb string
	isURL, named              bool
	anyGroup                  bool // the page gives no group
	scope
}

// scope is where a permission holds. It is not known for a ClusterRole, or where a page does not say.
type scope struct {
	known     bool
	namespace string // empty for cluster-wide
}

// index finds the permissions that may cover another without trying all.
type index struct {
	byTarget map[string][]int
	patterns []int // with a wildcard or a placeholder in the target
}

// covers reports whether p allows all that q allows.
func (p scopedPermission) covers(q scopedPermission) bool {
	if p.anyGroup || q.anyGroup {
		p.group = q.group
	}
	return p.unscoped().CoversBy(q.unscoped(), sameName) && p.includes(q.scope)
}

// coversIgnoringLimits is covers without regard to names and namespaces.
func (p scopedPermission) coversIgnoringLimits(q scopedPermission) bool {
	p.named, p.scope = false, scope{}
	return p.covers(q)
}

// coversTarget also ignores the verb.
func (p scopedPermission) coversTarget(q scopedPermission) bool {
	p.verb = permission.All
	return p.coversIgnoringLimits(q)
}

func (p scopedPermission) unscoped() permission.Permission {
	if p.isURL {
		return permission.Permission{URL: p.target, NonResource: true, Verb: p.verb}
	}
	return permission.Permission{Group: p.group, Resource: p.target, Name: p.name, Named: p.named, Verb: p.verb}
}

func (s scope) includes(other scope) bool {
	if !s.known || !other.known || s.namespace == "" {
		return true
	}
	if other.namespace == "" {
		return false
	}
	isPlaceholder := func(name string) bool { return maskPlaceholders(name) == anyPlaceholder }
	return isPlaceholder(s.namespace) || isPlaceholder(other.namespace) || sameName(s.namespace, other.namespace)
}

// sameName lets "<release>-lock" match "demo-lock". A bare placeholder matches only another placeholder, or it would
// match every name.
func sameName(a, b string) bool {
	if a == b {
		return true
	}
	a, b = maskPlaceholders(a), maskPlaceholders(b)
	if strings.Contains(b, anyPlaceholder) {
		a, b = b, a
	}
	if a == b || a == anyPlaceholder || strings.Contains(b, anyPlaceholder) {
		return a == b
	}
	parts := strings.Split(a, anyPlaceholder)
	if len(parts) == 1 {
		return false
	}
	rest, found := strings.CutPrefix(b, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if found {
			_, rest, found = strings.Cut(rest, part)
		}
	}
	return found && strings.HasSuffix(rest, parts[len(parts)-1])
}

func maskPlaceholders(name string) string { return placeholder.ReplaceInProse(name, anyPlaceholder) }

// nameKey is a name as it looks on a page, without regard to letter case and spacing.
func nameKey(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(table.OneLine(name)), " "))
}

func (x *index) add(i int, p scopedPermission) {
	if strings.Contains(p.target, permission.All) || placeholder.MayBeIn(p.target) {
		x.patterns = append(x.patterns, i)
		return
	}
	if x.byTarget == nil {
		x.byTarget = map[string][]int{}
	}
	x.byTarget[p.target] = append(x.byTarget[p.target], i)
}

func (x *index) candidates(p scopedPermission) []int {
	return slices.Concat(x.byTarget[p.target], x.patterns)
}
