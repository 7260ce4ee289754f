package diff

import (
	"slices"
	"strings"
	"testing"

	"github.com/rbacledger/rbacledger/reports/internal/list"
)

var agent = Account{"ServiceAccount", "ops", "agent"}

func TestSubjectLinesAreGroupedByRoleAndScope(t *testing.T) {
	e := subjectEntry(Subject{Account: agent, Access: []Access{
		{Grant: testGrant(Added, "pods", "get"), Role: "reader"},
		{Grant: testGrant(Added, "secrets", "get"), Role: "reader", InNamespace: "ops"},
		{Grant: testGrant(Added, "nodes", "get"), Role: "reader"},
		{Grant: testGrant(Removed, "events", "get"), Role: "reader"},
	}})
	equal(t, list.Map(e.Lines, func(l Line) string { return l.Caption + ": " + l.Sentence.Text }), []string{
		"cluster-wide, through reader: ServiceAccount agent gains get on pods, nodes cluster-wide",
		"cluster-wide, through reader: ServiceAccount agent loses get on events cluster-wide",
		"in namespace ops, through reader: ServiceAccount agent gains get on secrets in namespace ops",
	})
	equal(t, []bool{e.startsCaption(0), e.startsCaption(1), e.startsCaption(2)}, []bool{true, false, true})
}

func TestASubjectLineNamesTheSourceThatAloneHasIt(t *testing.T) {
	inChart := testGrant(Added, "secrets", "get")
	inChart.Source, inChart.ResourceName = "charts/app", "tls"
	e := subjectEntry(Subject{Account: agent, Access: []Access{{Grant: testGrant(Added, "pods", "get")}, {Grant: inChart}}})
	equal(t, list.Map(e.Lines, func(l Line) []string { return append([]string{l.Code, l.Sentence.Text}, l.Notes...) }), [][]string{
		{"pods", "ServiceAccount agent gains get on pods cluster-wide"},
		{"secrets[tls]", "ServiceAccount agent gains get on secrets named tls cluster-wide in charts/app", "in charts/app"},
	})
}

func TestRoleAndBindingSentences(t *testing.T) {
	inChart := testGrant(Added, "pods", "get", "list")
	inChart.Source = "charts/app"
	d := &Diff{
		Roles: []Role{
			{Kind: "Role", Name: "new", Change: Renamed, OldKind: "ClusterRole", OldName: "old"},
			{Kind: "Role", Name: "gone", Change: Removed},
			{Name: "manager", Change: Changed, Grants: []Grant{inChart},
				Aggregations: []Aggregation{{Change: Removed, Into: "edit"}},
				Duplicates:   []Duplicate{{Change: Added, Resource: "pods"}}},
		},
		Bindings: []Binding{{Change: Added, Account: agent, RoleKind: "Role", Role: "new", InNamespace: "ops"}},
	}
	var sentences []string
	for _, e := range slices.Concat(d.Outline().Roles, d.Outline().Bindings) {
		for _, l := range append([]Line{e.Head}, e.Lines...) {
			if l.Sentence.Text != "" {
				sentences = append(sentences, l.Sentence.Text)
			}
		}
	}
	equal(t, sentences, []string{
		"Role new was ClusterRole old",
		"Role gone was removed",
		"manager gains get, list on pods in charts/app",
		"edit loses the aggregated rules of manager",
		"ServiceAccount agent gains Role new in namespace ops",
	})
}

func TestARuleIsExplainedAtItsFirstUnacceptedFinding(t *testing.T) {
	f := Finding{Rule: "bind", Why: "It escalates.", CIS: "5.1.8"}
	accepted := f
	accepted.Accepted, accepted.Reason = true, "needed"
	d := &Diff{Findings: []Finding{accepted, f, f}}
	equal(t, list.Map(d.Outline().Findings, func(e Entry) string {
		return strings.Join(list.Map(e.Lines, func(l Line) string { return l.Label + " " + l.Text }), "; ")
	}), []string{"Accepted: needed", "Why: It escalates. (CIS 5.1.8)", ""})
}

func TestGapsAreCutShortOnlyWhenThatSavesALine(t *testing.T) {
	gap := Gap{Place: Place{Path: "a.yaml"}}
	for n, last := range map[int]Line{maxListed + 1: {At: gap.Place}, maxListed + 2: {Text: "and 2 more"}} {
		equal(t, gapEntry(slices.Repeat([]Gap{gap}, n)).Lines[maxListed:], []Line{last})
	}
}

func testGrant(change, resource string, verbs ...string) Grant {
	return Grant{Change: change, Resource: resource, Verbs: verbs}
}
