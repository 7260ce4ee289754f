package digest

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/reports/internal/diff"
	"github.com/rbacledger/rbacledger/reports/internal/list"
)

var (
	gain = diff.Grant{Change: diff.Added, Resource: "pods", Verbs: []string{"get"}}
	loss = diff.Grant{Change: diff.Removed, Resource: "nodes", Verbs: []string{"get"}, Uncertain: "a chart failed"}
)

func TestTitleCountsOnlyNews(t *testing.T) {
	high := Finding{Finding: diff.Finding{Severity: "high", Rank: 3}}
	accepted := Finding{Finding: diff.Finding{Severity: "critical", Rank: 4, Accepted: true}}
	withGaps := Event{Event: Added, Diff: &diff.Diff{Gaps: make([]diff.Gap, 2)}}
	for want, d := range map[string]Digest{
		"nothing new in 2 components":                     {},
		"nothing new in 2 components; still failing: app": {StillFailing: []string{"app"}},
		"1 new finding (worst: high)":                     {Findings: []Finding{high, accepted}},
		"1 failing component, 1 new release, 2 new gaps":  {Events: []Event{withGaps}, Notices: []Notice{{Kind: Failing}}},
	} {
		if got := d.title(2); got != "rbacledger: "+want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if sortRank(accepted) >= sortRank(Finding{}) {
		t.Error("an accepted finding must sort after an unaccepted one of the lowest severity")
	}
}

func TestChangesListLossesLastAtTheEarlierCommit(t *testing.T) {
	e := release(loss, gain)
	e.Diff.Subjects = []diff.Subject{{
		Account: diff.Account{Kind: "User", Name: "ann"},
		Access:  []diff.Access{{Grant: gain}},
	}}
	changes := func() []string {
		return list.Map(e.changes(), func(l line) string { return l.revision + ": " + l.text })
	}
	want := []string{"new: manager gains get on pods", "old: manager loses get on nodes, uncertain: a chart failed"}
	if d := cmp.Diff(want, changes()); d != "" {
		t.Errorf("with a changed role (-want +got):\n%s", d)
	}
	e.Diff.Roles = nil
	if d := cmp.Diff([]string{"new: User ann gains get on pods cluster-wide"}, changes()); d != "" {
		t.Errorf("with only a changed subject (-want +got):\n%s", d)
	}
}

func TestLongListsEndInTheDiffCommand(t *testing.T) {
	for _, c := range []struct {
		event   string
		changes int
		want    string
	}{
		{Added, changesShown + 1, "manager gains get on pods"},
		{Added, changesShown + 2, "and 2 more: rbacledger diff app v1 v2"},
		{Moved, changesShown + 2, "and 2 more: rbacledger diff app v2~old v2~new"},
	} {
		e := release(slices.Repeat([]diff.Grant{gain}, c.changes)...)
		e.Event = c.event
		rest := list.Map(e.lines()[1+changesShown:], func(l line) string { return l.text })
		if !slices.Equal(rest, []string{c.want}) {
			t.Errorf("%s with %d changes ends in %q, want %q", c.event, c.changes, rest, c.want)
		}
	}
}

// release returns the event of a new release in which one role changed.
func release(grants ...diff.Grant) *Event {
	return &Event{Event: Added, Component: "app", Tag: "v2", Revision: "new", OldRevision: "old", Diff: &diff.Diff{
		From:  &diff.Release{Tag: "v1", Commit: "old"},
		To:    diff.Release{Tag: "v2", Commit: "new"},
		Roles: []diff.Role{{Name: "manager", Change: diff.Changed, Grants: grants}},
	}}
}
