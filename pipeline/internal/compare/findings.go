package compare

import (
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/finding"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// newFindings runs on the later side. A finding about permissions is new when it follows from something gained,
// so renaming, splitting or narrowing a role brings none. Any finding is new when it has become more severe.
func (s *side) newFindings(result *Result) []int {
	type key struct {
		rule    string
		subject rbac.Ref
	}
	// A role that nothing binds is held against that role's earlier findings, whoever had it then.
	earlier := map[key][]finding.Finding{}
	for _, f := range s.other.Findings {
		earlier[key{f.Rule, f.Subject}] = append(earlier[key{f.Rule, f.Subject}], f)
		if f.Subject != (rbac.Ref{}) && len(f.Evidence) > 0 {
			earlier[key{rule: f.Rule}] = append(earlier[key{rule: f.Rule}], f)
		}
	}
	gains := gains{roles: result.Changes, bySubject: map[rbac.Ref][]AccessChange{}}
	for _, c := range result.Access {
		gains.bySubject[c.Subject] = append(gains.bySubject[c.Subject], c)
	}
	var indexes []int
	for i, f := range s.Findings {
		was := slices.Clone(earlier[key{f.Rule, s.counterpart(f.Subject)}])
		was = slices.DeleteFunc(was, func(other finding.Finding) bool { return !s.isSameFinding(f, other) })
		worse := !slices.ContainsFunc(was, func(other finding.Finding) bool {
			return other.Severity.Rank() >= f.Severity.Rank()
		})
		isNew := worse
		if len(f.Evidence) > 0 {
			isNew = worse && len(was) > 0 || s.followsFromGain(f, was, gains)
		}
		if isNew {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// isSameFinding takes findings of one rule and subject. What a subject holds is the same through whichever role.
func (s *side) isSameFinding(f, other finding.Finding) bool {
	if len(f.Evidence) > 0 && f.Subject != (rbac.Ref{}) {
		return true
	}
	return other.Detail == f.Detail && s.sameRole(f.Owner, f.Role, other.Owner, other.Role)
}

// followsFromGain reports whether the finding reaches a resource, name or scope that it did not reach before.
// One more verb on the same resource, such as watch beside list, is the same finding.
func (s *side) followsFromGain(f finding.Finding, was []finding.Finding, gains gains) bool {
	for _, evidence := range f.Evidence {
		gained, inOneInstall := gains.of(f, evidence.Namespace)
		for _, g := range evidence.Grants.Grants() {
			hadOtherVerb := func(other rbac.Grant) bool {
				return reaches(other.Permission, g.Permission) && !gained.Has(other.Permission)
			}
			if !gained.Has(g.Permission) || slices.ContainsFunc(evidence.Grants.Grants(), hadOtherVerb) {
				continue
			}
			if inOneInstall.Has(g.Permission) || !s.reachedBefore(f.Subject, evidence.Namespace, g.Permission, was) {
				return true
			}
		}
	}
	return false
}

// gains holds the changes that can make a finding new.
type gains struct {
	roles     []Change
	bySubject map[rbac.Ref][]AccessChange
}

// of returns what the finding's subject, or with none its role, gained; and the part that other installs had already.
func (g gains) of(f finding.Finding, namespace string) (gained, inOneInstall *rbac.Set) {
	if f.Subject == (rbac.Ref{}) {
		for _, c := range g.roles {
			if c.Added && c.In.Owner == f.Owner {
				gained = rbac.Union(gained, c.Set)
			}
		}
		return gained, nil
	}
	for _, c := range g.bySubject[f.Subject] {
		if c.Added && c.Binding.Namespace == namespace {
			gained = rbac.Union(gained, c.Set)
			if c.elsewhere {
				inOneInstall = rbac.Union(inOneInstall, c.Set)
			}
		}
	}
	return gained, inOneInstall
}

func (s *side) reachedBefore(subject rbac.Ref, namespace string, p rbac.Permission, was []finding.Finding) bool {
	for _, f := range was {
		for _, evidence := range f.Evidence {
			inScope := evidence.Namespace == "" || s.sameScope(subject, namespace, evidence.Namespace)
			reached := func(g rbac.Grant) bool { return reaches(g.Permission, p) }
			if inScope && slices.ContainsFunc(evidence.Grants.Grants(), reached) {
				return true
			}
		}
	}
	return false
}

// reaches is Covers without regard to the verb.
func reaches(held, p rbac.Permission) bool {
	held.Verb = rbac.All
	return held.Covers(p)
}
