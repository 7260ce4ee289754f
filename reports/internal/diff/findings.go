package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
)

const wildcardRules = "wildcard-"

type findingRow struct {
	Finding
	IsImplied bool
}

func (r *reader) findings(of Release, onlyNew bool) []Finding {
	query := `SELECT f.rule, f.severity, severity_rank AS rank, message,
		ifnull(role, '') AS role, ifnull(role_id, '') AS roleid, ifnull(detail, '') AS detail,` +
		ledger.SubjectColumns + `,` + ledger.PlaceColumns + `, is_new AS isnew, accepted, implied AS isimplied,
		ifnull(why, '') AS why, ifnull(advice, '') AS advice, ifnull(cis, '') AS cis,
		ifnull((SELECT reason FROM acceptances a WHERE ` + ledger.AcceptsFinding + ` AND NOT a.expired), '') AS reason
		FROM findings f LEFT JOIN risk_rules USING (rule)` + ledger.InRelease
	if onlyNew {
		query += `AND is_new`
	}
	found := rows[findingRow](r, of, query)
	slices.SortFunc(found, func(a, b findingRow) int { return byUrgency(a.Finding, b.Finding) })
	return foldImplied(found)
}

func byUrgency(a, b Finding) int {
	return cmp.Or(b.Rank-a.Rank, a.prominence()-b.prominence(), strings.Compare(a.Rule, b.Rule),
		strings.Compare(a.Name, b.Name), strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.RoleID, b.RoleID),
		strings.Compare(a.Detail, b.Detail), strings.Compare(a.Message, b.Message))
}

// prominence orders findings of one severity, lowest first.
func (f Finding) prominence() int {
	switch {
	case f.Accepted:
		return 3
	case f.Rule == "wildcard-all":
		return 0
	case f.Rule == "secrets-list" || f.Rule == "secrets-get" || strings.HasPrefix(f.Rule, wildcardRules):
		return 1
	}
	return 2
}

// foldImplied moves each implied finding under its wildcard. One whose wildcard is not in the list stays in its place.
func foldImplied(found []findingRow) []Finding {
	folded := make([]bool, len(found))
	for i, f := range found {
		if !f.IsImplied {
			continue
		}
		if wildcard := implying(found, f.Finding); wildcard != nil {
			if wildcard.Accepted && !f.Accepted {
				f.Accepted, f.Reason = true, wildcard.Reason
			}
			wildcard.Implied = append(wildcard.Implied, f.Finding)
			folded[i] = true
		}
	}
	findings := []Finding{}
	for i, f := range found {
		if !folded[i] {
			findings = append(findings, f.Finding)
		}
	}
	return findings
}

// implying prefers a wildcard that is not accepted, so that accepting one of two hides nothing that the other brings.
// An old wildcard cannot stand for a new finding.
func implying(found []findingRow, f Finding) (wildcard *Finding) {
	for i := range found {
		other := &found[i]
		sameHolder := other.Account == f.Account && other.RoleID == f.RoleID
		if other.IsImplied || !isSweeping(other.Rule) || !sameHolder || f.IsNew && !other.IsNew {
			continue
		}
		if wildcard == nil || wildcard.Accepted && !other.Accepted {
			wildcard = &other.Finding
		}
	}
	return wildcard
}

// isSweeping reports whether a rule is about a wildcard broad enough to imply other findings.
func isSweeping(rule string) bool {
	return slices.Contains([]string{"wildcard-all", "wildcard-core", "wildcard-read", "wildcard-write"}, rule)
}

// ImpliedRules returns the rules of the findings that f implies, each once.
func ImpliedRules(f Finding) []string {
	return list.Distinct(f.Implied, func(implied Finding) string { return implied.Rule })
}
