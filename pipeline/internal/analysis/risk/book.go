package risk

import (
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// Book is a set of rules, indexed for matching. It is safe for concurrent use.
type Book struct {
	byID    map[string]Rule
	entries []entry
	parts   int
	all     []*probe
	// byParent finds the probes for a resource and its subresources; anyParent holds those that apply to every grant.
	byParent  map[string][]*probe
	anyParent []*probe

	matched rbac.Recent[[]Hit]
	scanned rbac.Recent[[][]*Match]
}

// entry is a rule with the numbers of its parts. All must be held, and the first reported ones are evidence.
type entry struct {
	Rule
	parts    []int
	reported int
}

// Holding is what one subject holds through one role in one place.
type Holding struct {
	// Namespace is "" for cluster-wide grants, and may be rbac.UnknownNamespace.
	Namespace string
	Grants    *rbac.Set
}

// Hit is one rule firing on one holding.
type Hit struct {
	Rule     string
	Severity Severity
	// Holding is an index into the argument of Match.
	Holding int
	// Evidence holds the grants of that holding that matched.
	Evidence *rbac.Set
	// Summary completes a sentence about the subject: "can list, watch secrets cluster-wide".
	Summary string
	// SummaryOf is Summary for a part of Evidence. A combination is still worded whole.
	SummaryOf func(part *rbac.Set) string
	// ImpliedBy has the rules whose hits on the holding make this one redundant: the critical wildcard rules that report
	// all of its evidence, or the general rule that it folds under.
	ImpliedBy []string
}

// NewBook indexes the rules that are not disabled.
func NewBook(rules []Rule) *Book {
	b := &Book{byID: map[string]Rule{}, byParent: map[string][]*probe{}}
	for _, rule := range rules {
		if rule.Disabled {
			continue
		}
		b.byID[rule.ID] = rule
		if rule.IsAboutPermissions() {
			b.add(rule)
		}
	}
	// The widest rule gets the first claim on a grant, in whatever order the rules were stored.
	slices.SortStableFunc(b.entries, func(x, y entry) int { return y.breadth() - x.breadth() })
	return b
}

// Rule returns the rule with an id, unless it is unknown or disabled.
func (b *Book) Rule(id string) (Rule, bool) {
	rule, ok := b.byID[id]
	return rule, ok
}

// Match rates all holdings of one subject. It gives at most one hit per rule and holding. The caller must not change
// the hits.
func (b *Book) Match(holdings []Holding) []Hit {
	size := 0
	hash := rbac.HashOf(func(h *rbac.Hasher) {
		for _, holding := range holdings {
			size += holding.Grants.Len()
			h.Strings(holding.Namespace)
			h.Set(holding.Grants)
		}
	})
	return b.matched.Get(hash, size, func() []Hit { return b.match(holdings) })
}

func (b *Book) match(holdings []Holding) []Hit {
	s := subject{holdings: holdings, places: []string{""}}
	for _, h := range holdings {
		s.matches = append(s.matches, b.scan(h.Grants))
		if !slices.Contains(s.places, h.Namespace) {
			s.places = append(s.places, h.Namespace)
		}
	}
	slices.Sort(s.places)
	var hits []Hit
	claims := make([][]claim, len(holdings))
	for i := range b.entries {
		e := &b.entries[i]
		for _, hit := range s.hits(e) {
			rules, unclaimed := claimants(claims[hit.Holding], hit.Evidence)
			if unclaimed.Len() == 0 {
				hit.ImpliedBy = rules
			} else if e.breadth() > 0 {
				unnamed := unclaimed.Filter(func(p rbac.Permission) bool { return !p.Named })
				claims[hit.Holding] = append(claims[hit.Holding], claim{e.ID, unnamed})
			}
			hits = append(hits, hit)
		}
	}
	b.foldUnderGeneral(hits)
	return hits
}

// claim is the grants that a critical wildcard rule was the first to report.
type claim struct {
	rule   string
	grants *rbac.Set
}

// claimants returns the rules that have claimed a part of evidence, and the part that none has.
func claimants(claims []claim, evidence *rbac.Set) (rules []string, unclaimed *rbac.Set) {
	for _, c := range claims {
		if evidence.Shared(c.grants) > 0 {
			rules, evidence = append(rules, c.rule), evidence.Without(c.grants)
		}
	}
	return rules, evidence
}

// foldUnderGeneral rates a hit as its general rule's, unless a grant names the very object that it is about.
func (b *Book) foldUnderGeneral(hits []Hit) {
	for i, hit := range hits {
		under := b.byID[hit.Rule].Under
		if under == "" || slices.ContainsFunc(hit.Evidence.Grants(), func(g rbac.Grant) bool { return g.Named }) {
			continue
		}
		general := slices.IndexFunc(hits, func(h Hit) bool { return h.Rule == under && h.Holding == hit.Holding })
		if general < 0 {
			continue
		}
		hits[i].Severity = hits[general].Severity
		if hit.ImpliedBy == nil {
			hits[i].ImpliedBy = []string{under}
		}
	}
}

func (b *Book) add(rule Rule) {
	parts, reported := rule.Combo, len(rule.Combo)
	if reported == 0 {
		parts, reported = [][]Pattern{append([]Pattern{rule.Pattern}, rule.Also...)}, 1
		if len(rule.Needs) > 0 {
			parts = append(parts, rule.Needs)
		}
	}
	e := entry{Rule: rule, reported: reported}
	for _, patterns := range parts {
		for _, pattern := range patterns {
			for _, p := range probesOf(pattern, b.parts) {
				b.all = append(b.all, p)
				if parent := parentOf(p.target.Resource); parent == rbac.All {
					b.anyParent = append(b.anyParent, p)
				} else {
					b.byParent[parent] = append(b.byParent[parent], p)
				}
			}
		}
		e.parts = append(e.parts, b.parts)
		b.parts++
	}
	b.entries = append(b.entries, e)
}

// scan returns the matches of held, by part.
func (b *Book) scan(held *rbac.Set) [][]*Match {
	return b.scanned.Get(held.Hash(), held.Len(), func() [][]*Match { return b.probe(held) })
}

func (b *Book) probe(held *rbac.Set) [][]*Match {
	matches := make([][]*Match, b.parts)
	grants := held.Grants()
	for i := range grants {
		candidates := [2][]*probe{b.all}
		if parent := parentOf(grants[i].Resource); parent != rbac.All {
			candidates = [2][]*probe{b.byParent[parent], b.anyParent}
		}
		for _, probes := range candidates {
			for _, p := range probes {
				matches[p.part] = p.appendMatches(matches[p.part], &grants[i], held)
			}
		}
	}
	return matches
}

// breadth is positive for the critical rules on wildcard resources, whose hits make other hits redundant.
func (e *entry) breadth() int {
	if e.Severity != Critical || !slices.Contains(e.Wildcard, "resource") {
		return 0
	}
	return len(e.Wildcard)
}

func parentOf(resource string) string {
	parent, _, _ := strings.Cut(resource, "/")
	return parent
}
