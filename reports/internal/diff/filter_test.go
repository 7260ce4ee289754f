package diff

import (
	"testing"

	"github.com/rbacledger/rbacledger/reports/internal/list"
	"github.com/rbacledger/rbacledger/schema/record"
)

func TestALimitKeepsWhatConcernsItsInstallsOrNone(t *testing.T) {
	in := func(installs ...string) Reach { return Reach{Installs: record.NamesOf(installs...)} }
	d := &Diff{
		From: &Release{},
		Findings: []Finding{
			{Rule: "shared", Reach: in("chart", "chart@prod")},
			{Rule: "nowhere"},
			{Rule: "elsewhere", Reach: in("chart"), Implied: []Finding{
				{Rule: "implied here", Reach: in("chart@prod")}, {Rule: "implied elsewhere", Reach: in("chart")}}},
		},
		Gaps: []Gap{{Reason: "nowhere"}, {Reason: "elsewhere", Installs: record.NamesOf("chart")}},
		Roles: []Role{
			{Name: "changed elsewhere", Change: Changed, Reach: in("chart", "chart@prod"), Grants: []Grant{{Reach: in("chart")}}},
			{Name: "renamed", Change: Renamed, Reach: in("chart@prod"), Grants: []Grant{{Reach: in("chart")}}},
			{Name: "added elsewhere", Change: Added, Reach: in("chart")},
		},
	}
	Limit{"*@prod"}.Apply(d)
	equal(t, list.Map(d.Findings, func(f Finding) string { return f.Rule }), []string{"shared", "nowhere", "implied here"})
	equal(t, d.Gaps, []Gap{{Reason: "nowhere"}})
	equal(t, list.Map(d.Roles, func(r Role) string { return r.Name }), []string{"renamed"})
}
