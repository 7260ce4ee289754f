package risk

import (
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac/builtin"
)

// subject is the state of one call of Match.
type subject struct {
	holdings []Holding
	// matches is indexed by holding and part.
	matches [][][]match
	// places are the namespaces of the holdings, and "" first.
	places []string
}

// hits judges a rule in each place, and keeps each holding's worst result.
func (s *subject) hits(e *entry) []Hit {
	var hits []Hit
	for _, place := range s.places {
		held, ok := s.partsHeld(e, place)
		if !ok {
			continue
		}
		severity := e.rate(place, held)
		for h, holding := range s.holdings {
			// A cluster-wide holding matters in a namespace only where it completes something.
			if holding.Namespace != place && (holding.Namespace != "" || len(e.parts) == 1) {
				continue
			}
			own := s.matchesIn(place, h, e.parts[:e.reported])
			if e.Pairs != nil {
				paired := slices.Concat(held...)
				own = slices.DeleteFunc(own, func(m match) bool { return !slices.Contains(paired, m) })
			}
			if len(own) == 0 {
				continue
			}
			hit := Hit{Rule: e.ID, Severity: severity, Holding: h, Evidence: evidence(own),
				Summary: summarize(own, held, e, place)}
			hit.SummaryOf = func(part *rbac.Set) string {
				isOther := func(m match) bool { return !part.Has(m.grant.Permission) }
				return summarize(slices.DeleteFunc(slices.Clone(own), isOther), held, e, place)
			}
			if len(e.Combo) == 0 {
				hit.Severity = e.rate(place, [][]match{own})
			}
			if i := slices.IndexFunc(hits, func(other Hit) bool { return other.Holding == h }); i < 0 {
				hits = append(hits, hit)
			} else if hit.Severity.Rank() > hits[i].Severity.Rank() {
				hits[i] = hit
			}
		}
	}
	slices.SortFunc(hits, func(a, b Hit) int { return a.Holding - b.Holding })
	return hits
}

// partsHeld returns the matches of each part that count in place, if the rule applies there and no part lacks one.
func (s *subject) partsHeld(e *entry, place string) ([][]match, bool) {
	if place != "" && (e.Scope == ScopeCluster || e.Scope == ScopeKubeSystem && !e.isSystem(place)) {
		return nil, false
	}
	var held [][]match
	for i := range e.parts {
		var part []match
		for h, holding := range s.holdings {
			if holding.Namespace == "" || holding.Namespace == place {
				part = append(part, s.matchesIn(place, h, e.parts[i:i+1])...)
			}
		}
		if len(part) == 0 {
			return nil, false
		}
		held = append(held, part)
	}
	if e.Pairs != nil {
		held = e.paired(held[0], held[1])
	}
	return held, len(held[0]) > 0
}

// paired keeps the matches of two parts that complete each other.
func (e *entry) paired(first, second []match) [][]match {
	completes := func(a, b match) bool { return slices.Contains(e.Pairs[a.allowed.Resource], b.allowed.Resource) }
	first = slices.DeleteFunc(first, func(a match) bool {
		return !slices.ContainsFunc(second, func(b match) bool { return completes(a, b) })
	})
	second = slices.DeleteFunc(second, func(b match) bool {
		return !slices.ContainsFunc(first, func(a match) bool { return completes(a, b) })
	})
	return [][]match{first, second}
}

func (s *subject) matchesIn(place string, holding int, parts []int) []match {
	var found []match
	for _, part := range parts {
		for _, m := range s.matches[holding][part] {
			if place == "" || !m.clusterScoped && builtin.WorksInNamespace(m.allowed) {
				found = append(found, m)
			}
		}
	}
	return found
}

// rate gives the severity in place. One part that is restricted to names restricts the whole.
func (e *entry) rate(place string, parts [][]match) Severity {
	isOpen := func(m match) bool { return !m.allowed.Named || slices.Contains(e.StrongNames, m.allowed.Name) }
	severity := e.Severity
	if e.Named != "" && e.Named.Rank() < severity.Rank() &&
		slices.ContainsFunc(parts, func(part []match) bool { return !slices.ContainsFunc(part, isOpen) }) {
		severity = e.Named
		if severity == Low {
			return Low
		}
	}
	if e.Scope == ScopeTiered && place != "" && !e.isSystem(place) {
		return severity.Lower()
	}
	return severity
}

func (e *entry) isSystem(namespace string) bool {
	return namespace == "kube-system" || slices.Contains(e.Namespaces, namespace)
}

func evidence(matches []match) *rbac.Set {
	grants := make([]rbac.Grant, len(matches))
	for i, m := range matches {
		grants[i] = *m.grant
	}
	return rbac.NewSet(grants)
}
