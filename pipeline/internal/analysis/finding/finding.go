// Package finding holds a release against the risk rules.
package finding

import (
	"cmp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/risk"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// Finding is one dangerous grant or mistake.
type Finding struct {
	Rule     string
	Severity risk.Severity
	// Role and Subject are zero where they do not apply. Owner is nil unless Role is of the surface.
	Role    rbac.Ref
	Owner   *roles.Role
	Subject rbac.Ref
	Message string
	// Detail tells findings of one rule, role and subject apart. It holds nothing that a move or a rename changes.
	Detail  string
	At      rbac.Location
	Implied bool
	// Evidence is the permissions that fired the rule, if it is about permissions.
	Evidence []risk.Holding
}

type finder struct {
	book     *risk.Book
	surface  *roles.Surface
	access   *access.Access
	findings []Finding
	// index finds the finding that another is a repeat of.
	index map[identity]int
}

type identity struct {
	rule, detail  string
	role, subject rbac.Ref
	owner         *roles.Role
}

// Find returns a release's findings, those of one subject and role together.
func Find(book *risk.Book, s *roles.Surface, a *access.Access, drift []roles.Drift) []Finding {
	f := &finder{book: book, surface: s, access: a, index: map[identity]int{}}
	f.grants()
	f.unboundRoles()
	f.bindings()
	f.aggregation()
	f.accounts()
	f.mistakes()
	f.drift(drift)
	slices.SortStableFunc(f.findings, func(a, b Finding) int {
		return cmp.Or(rbac.CompareRefs(a.Subject, b.Subject), rbac.CompareRefs(a.Role, b.Role),
			roles.NumberOf(a.Owner)-roles.NumberOf(b.Owner))
	})
	return f.findings
}

// fire adds a finding of the rule that it names, unless the rule is disabled. rate adjusts the rule's severity.
func (f *finder) fire(found Finding, rate ...func(risk.Severity) risk.Severity) {
	rule, enabled := f.book.Rule(found.Rule)
	if !enabled {
		return
	}
	found.Severity = rule.Severity
	for _, adjust := range rate {
		found.Severity = adjust(found.Severity)
	}
	f.add(found)
}

// add folds a repeat into the earlier finding, keeping the words of the more severe one.
func (f *finder) add(found Finding) {
	id := identity{found.Rule, found.Detail, found.Role, found.Subject, found.Owner}
	i, seen := f.index[id]
	if !seen {
		f.index[id], f.findings = len(f.findings), append(f.findings, found)
		return
	}
	earlier := f.findings[i]
	if found.Severity.Rank() > earlier.Severity.Rank() {
		f.findings[i] = found
	}
	f.findings[i].Evidence = slices.Concat(earlier.Evidence, found.Evidence)
	f.findings[i].Implied = earlier.Implied && found.Implied
}

// worst returns the highest severity among the permission findings that keep accepts, or info.
func (f *finder) worst(keep func(Finding) bool) risk.Severity {
	worst := risk.Info
	for _, found := range f.findings {
		if len(found.Evidence) > 0 && found.Severity.Rank() > worst.Rank() && keep(found) {
			worst = found.Severity
		}
	}
	return worst
}
