package verifydoc

import (
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/table"
	"github.com/rbacledger/rbacledger/schema/permission"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// anything is how every placeholder is compared, since a page and a repository name the same one differently.
const anything = "{{…}}"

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
	loose    []int // with a wildcard or a placeholder in the target
}

// covers reports whether p allows all that q allows.
func (p scopedPermission) covers(q scopedPermission) bool {
	if p.anyGroup || q.anyGroup {
		p.group = q.group
	}
	return p.unscoped().CoversBy(q.unscoped(), sameName) && p.includes(q.scope)
}

// reaches is covers without regard to names and namespaces.
func (p scopedPermission) reaches(q scopedPermission) bool {
	p.named, p.scope = false, scope{}
	return p.covers(q)
}

// concerns is reaches without regard to the verb.
func (p scopedPermission) concerns(q scopedPermission) bool {
	p.verb = permission.All
	return p.reaches(q)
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
	isPlaceholder := skeleton(s.namespace) == anything || skeleton(other.namespace) == anything
	return isPlaceholder || sameName(s.namespace, other.namespace)
}

// sameName lets "<release>-lock" stand for "demo-lock". A bare placeholder stands only for another, or it would hide every name.
func sameName(a, b string) bool {
	if a == b {
		return true
	}
	a, b = skeleton(a), skeleton(b)
	if strings.Contains(b, anything) {
		a, b = b, a
	}
	if a == b || a == anything || strings.Contains(b, anything) {
		return a == b
	}
	prefix, _, found := strings.Cut(a, anything)
	if !found {
		return false
	}
	rest, found := strings.CutPrefix(b, prefix)
	parts := strings.Split(a, anything)
	for _, part := range parts[1 : len(parts)-1] {
		if found {
			_, rest, found = strings.Cut(rest, part)
		}
	}
	return found && strings.HasSuffix(rest, parts[len(parts)-1])
}

func skeleton(name string) string { return placeholder.ReplaceAll(name, anything) }

// nameKey is a name as it looks on a page, without regard to letter case and spacing.
func nameKey(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(table.OneLine(name)), " "))
}

func (x *index) add(i int, p scopedPermission) {
	if strings.Contains(p.target, permission.All) || placeholder.In(p.target) {
		x.loose = append(x.loose, i)
		return
	}
	if x.byTarget == nil {
		x.byTarget = map[string][]int{}
	}
	x.byTarget[p.target] = append(x.byTarget[p.target], i)
}

func (x *index) candidates(p scopedPermission) []int {
	return slices.Concat(x.byTarget[p.target], x.loose)
}
