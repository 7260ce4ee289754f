package rbac

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"sync"

	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// Grant is a permission with the first rule that states it.
type Grant struct {
	Permission
	// Position is the rule's index among those that the set was made from.
	Position int
	At       Location
	// Doubt is the rule's.
	Doubt string
}

// Set is an immutable, ordered set of permissions. A nil Set is empty.
type Set struct {
	grants []Grant
	// broad holds the members that can cover something other than themselves and their named forms.
	broad []Permission

	hashOnce sync.Once
	hash     Hash
}

var expanded, united Recent[*Set]

// Expand returns the distinct permissions of rules.
func Expand(rules []Rule) *Set {
	size := 0
	hash := HashOf(func(h *Hasher) {
		for _, rule := range rules {
			size += int(min(rule.Size(), MaxRulePermissions))
			for _, list := range [][]string{rule.Groups, rule.Resources, rule.Names, rule.URLs, rule.Verbs} {
				h.Strings(list...)
			}
			h.Strings(rule.At.Path, rule.Doubt)
			h.Int(rule.At.Line)
		}
	})
	return expanded.Get(hash, size, func() *Set { return expand(rules, size) })
}

func expand(rules []Rule, size int) *Set {
	grants := make([]Grant, 0, size)
	for position, rule := range rules {
		for p := range rule.Permissions() {
			grants = append(grants, Grant{p, position, rule.At, rule.Doubt})
		}
	}
	slices.SortFunc(grants, func(a, b Grant) int {
		if order := ComparePermissions(a.Permission, b.Permission); order != 0 {
			return order
		}
		// A permission that is stated for certain is certain, so those rules go first.
		return cmp.Or(FalseFirst(a.Doubt != "", b.Doubt != ""), a.Position-b.Position)
	})
	return firstOfEach(grants)
}

// NewSet keeps the first grant of each permission. It takes ownership of grants.
func NewSet(grants []Grant) *Set {
	slices.SortStableFunc(grants, func(a, b Grant) int { return ComparePermissions(a.Permission, b.Permission) })
	return firstOfEach(grants)
}

func firstOfEach(sorted []Grant) *Set {
	return sortedSet(slices.CompactFunc(sorted, func(a, b Grant) bool { return a.Permission == b.Permission }))
}

// Union returns the permissions of all sets, each from the first set that has it.
func Union(sets ...*Set) *Set {
	for len(sets) > 1 && sets[0].Len() == 0 {
		sets = sets[1:]
	}
	if len(sets) == 0 {
		return nil
	}
	if !slices.ContainsFunc(sets[1:], func(s *Set) bool { return s.Shared(sets[0]) < s.Len() }) {
		return sets[0]
	}
	size := 0
	hash := HashOf(func(h *Hasher) {
		for _, s := range sets {
			size += s.Len()
			h.Set(s)
		}
	})
	return united.Get(hash, size, func() *Set {
		members := merge(sets)
		grants := make([]Grant, len(members))
		for i, g := range members {
			grants[i] = *g
		}
		return sortedSet(grants)
	})
}

// UnionOf is Union for the sets of some items. An item that is to be left out has nil.
func UnionOf[T any](items []T, setOf func(T) *Set) *Set {
	var sets []*Set
	for _, item := range items {
		if s := setOf(item); s != nil && (len(sets) == 0 || s != sets[len(sets)-1]) {
			sets = append(sets, s)
		}
	}
	return Union(sets...)
}

// merge points at the members of the union of at least one set, in order.
func merge(sets []*Set) []*Grant {
	if len(sets) == 1 {
		members := make([]*Grant, sets[0].Len())
		for i := range members {
			members[i] = &sets[0].grants[i]
		}
		return members
	}
	a, b := merge(sets[:len(sets)/2]), merge(sets[len(sets)/2:])
	merged := make([]*Grant, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		order := ComparePermissions(a[0].Permission, b[0].Permission)
		if order <= 0 {
			merged, a = append(merged, a[0]), a[1:]
		} else {
			merged = append(merged, b[0])
		}
		if order >= 0 {
			b = b[1:]
		}
	}
	return append(append(merged, a...), b...)
}

// Hash covers the members with the rules that state them.
func (s *Set) Hash() Hash {
	if s.Len() == 0 {
		return Hash{}
	}
	s.hashOnce.Do(func() {
		s.hash = HashOf(func(h *Hasher) {
			for _, g := range s.grants {
				h.Strings(g.Group, g.Resource, g.Name, g.URL, g.Verb, g.At.Path, g.Doubt)
				for _, n := range []int{FalseFirst(g.Named, false), FalseFirst(g.NonResource, false), g.Position, g.At.Line} {
					h.Int(n)
				}
			}
		})
	})
	return s.hash
}

// Grants returns the members in order. The caller must not change them.
func (s *Set) Grants() []Grant {
	if s == nil {
		return nil
	}
	return s.grants
}

// Len returns the number of permissions.
func (s *Set) Len() int { return len(s.Grants()) }

// Has reports whether p itself is a member.
func (s *Set) Has(p Permission) bool {
	_, found := s.Find(p)
	return found
}

// Find returns the member that is p itself.
func (s *Set) Find(p Permission) (Grant, bool) {
	grants := s.Grants()
	i, found := sort.Find(len(grants), func(i int) int { return ComparePermissions(p, grants[i].Permission) })
	if !found {
		return Grant{}, false
	}
	return grants[i], true
}

// Covers reports whether some member allows everything that p allows.
func (s *Set) Covers(p Permission) bool {
	if s == nil {
		return false
	}
	if s.Has(p) {
		return true
	}
	if p.Named {
		anyName := p
		anyName.Name, anyName.Named = "", false
		// Renaming a variable in a template or in code renames its placeholder, and grants nothing.
		if s.Has(anyName) || placeholder.In(p.Name) && s.CoversByName(p, placeholder.SameShape) {
			return true
		}
	}
	return slices.ContainsFunc(s.broad, func(b Permission) bool { return b.Covers(p) })
}

// CoversByName is Covers with another test than equality for resource names.
func (s *Set) CoversByName(p Permission, same func(a, b string) bool) bool {
	return slices.ContainsFunc(s.Grants(), func(g Grant) bool {
		name := g.Name
		g.Name = p.Name
		return g.Covers(p) && same(name, p.Name)
	})
}

// Beyond returns the members that other does not cover.
func (s *Set) Beyond(other *Set) *Set {
	return s.Without(other).Filter(func(p Permission) bool { return !other.Covers(p) })
}

// Without returns the members that are not members of other, whatever its wildcards cover.
func (s *Set) Without(other *Set) *Set {
	if s.Equal(other) {
		return nil
	}
	if other.Len() == 0 {
		return s
	}
	// Both are sorted, so one pass over other finds every member.
	rest := other.Grants()
	return s.Filter(func(p Permission) bool {
		for len(rest) > 0 && rest[0].Permission != p && ComparePermissions(rest[0].Permission, p) < 0 {
			rest = rest[1:]
		}
		if len(rest) == 0 || rest[0].Permission != p {
			return true
		}
		rest = rest[1:]
		return false
	})
}

// Equal reports whether both sets have the same members, wherever they are stated.
func (s *Set) Equal(other *Set) bool {
	return s == other || slices.EqualFunc(s.Grants(), other.Grants(), func(a, b Grant) bool {
		return a.Permission == b.Permission
	})
}

// Filter returns the members that keep accepts. It asks once for each, in order.
func (s *Set) Filter(keep func(Permission) bool) *Set {
	grants := s.Grants()
	// Grants are large, so they are copied only once their number is known.
	positions := make([]int, 0, 256)
	for i := range grants {
		if keep(grants[i].Permission) {
			positions = append(positions, i)
		}
	}
	if len(positions) == len(grants) {
		return s
	}
	kept := make([]Grant, len(positions))
	for n, i := range positions {
		kept[n] = grants[i]
	}
	return sortedSet(kept)
}

// WithoutNames drops resource names, which are often renamed along with their role.
func (s *Set) WithoutNames() *Set {
	if !slices.ContainsFunc(s.Grants(), func(g Grant) bool { return g.Named }) {
		return s
	}
	grants := slices.Clone(s.Grants())
	for i := range grants {
		grants[i].Name, grants[i].Named = "", false
	}
	return NewSet(grants)
}

// Common returns the members that are members of other too.
func (s *Set) Common(other *Set) *Set { return s.Filter(other.Has) }

// ByDoubt splits the set into parts of one doubt each, in the order of their first members.
func (s *Set) ByDoubt() []*Set {
	if !slices.ContainsFunc(s.Grants(), func(g Grant) bool { return g.Doubt != "" }) {
		return []*Set{s}
	}
	var parts []*Set
	for rest := s.grants; len(rest) > 0; {
		doubt := rest[0].Doubt
		parts = append(parts, sortedSet(slices.DeleteFunc(slices.Clone(rest), func(g Grant) bool { return g.Doubt != doubt })))
		rest = slices.DeleteFunc(slices.Clone(rest), func(g Grant) bool { return g.Doubt == doubt })
	}
	return parts
}

// Doubted returns the set with one doubt on all its members.
func (s *Set) Doubted(doubt string) *Set {
	if !slices.ContainsFunc(s.Grants(), func(g Grant) bool { return g.Doubt != doubt }) {
		return s
	}
	grants := slices.Clone(s.Grants())
	for i := range grants {
		grants[i].Doubt = doubt
	}
	return sortedSet(grants)
}

// Doubt returns why no member is certain, or "" if one is.
func (s *Set) Doubt() string {
	if s.Len() == 0 || slices.ContainsFunc(s.grants, func(g Grant) bool { return g.Doubt == "" }) {
		return ""
	}
	return s.grants[0].Doubt
}

// Shared returns the number of permissions that are members of both sets.
func (s *Set) Shared(other *Set) int {
	if s == other {
		return s.Len()
	}
	a, b, shared := s.Grants(), other.Grants(), 0
	for len(a) > 0 && len(b) > 0 {
		switch order := ComparePermissions(a[0].Permission, b[0].Permission); {
		case order < 0:
			a = a[1:]
		case order > 0:
			b = b[1:]
		default:
			a, b, shared = a[1:], b[1:], shared+1
		}
	}
	return shared
}

// Likeness is the share of all permissions of two sets that both have: 0 for disjoint or empty sets, 1 for equal ones.
func (s *Set) Likeness(other *Set) float64 {
	shared := s.Shared(other)
	if shared == 0 {
		return 0
	}
	return float64(shared) / float64(s.Len()+other.Len()-shared)
}

// Resources returns the distinct resources of the members, in order.
func (s *Set) Resources() []GroupResource {
	var resources []GroupResource
	for _, g := range s.Grants() {
		if !g.NonResource && (len(resources) == 0 || resources[len(resources)-1] != g.Target()) {
			resources = append(resources, g.Target())
		}
	}
	return resources
}

// SpellSome names the first member, which must exist, and counts the rest.
func (s *Set) SpellSome() string {
	if s.Len() == 1 {
		return s.grants[0].String()
	}
	return fmt.Sprintf("%s and %d more", s.grants[0], s.Len()-1)
}

func sortedSet(grants []Grant) *Set {
	s := &Set{grants: grants}
	for _, g := range grants {
		if g.HasWildcard() {
			s.broad = append(s.broad, g.Permission)
		}
	}
	return s
}
