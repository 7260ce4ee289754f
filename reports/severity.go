package reports

import (
	"slices"

	"github.com/rbacledger/rbacledger/reports/internal/diff"
	"github.com/rbacledger/rbacledger/reports/internal/list"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

// Severity is how much a finding matters. The zero value is none.
type Severity string

// Severities lists them, lowest first.
func Severities() []Severity {
	return list.Map(diff.Severities, func(name string) Severity { return Severity(name) })
}

// rank returns a *suggest.UnknownError for a mistyped severity. The zero value ranks above all, so that nothing counts.
func (s Severity) rank() (int, error) {
	if s == "" {
		return len(diff.Severities), nil
	}
	rank := slices.Index(diff.Severities, string(s))
	if rank < 0 {
		return 0, suggest.Unknown("severity", string(s), diff.Severities)
	}
	return rank, nil
}
