package site

import (
	"context"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/diff"
	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
)

// begun has the ids of the permissions and findings that a release did not take over from its predecessor.
// The value is false for a finding that is not new there, since it only took another name.
type begun map[string]bool

// age is the first release of the unbroken line that has something. It is the zero value where that is not known.
type age struct {
	Tag string
	// OrEarlier is set where the line can be followed no further back.
	OrEarlier bool
	// steps counts the releases back to Tag.
	steps int
}

// idSize is the bytes of hash in the id of a permission or a finding.
const idSize = 8

const (
	statedGrants = `SELECT role_id AS roleid,` + permissionColumns + `FROM permissions`
	// findingIdentity has the columns that findingID reads.
	findingIdentity = `SELECT rule, ifnull(role_id, '') AS roleid, ifnull(detail, '') AS detail,
		ifnull(setting, '') AS setting,` + ledger.SubjectColumns + `FROM findings`
	inPrevious = ` WHERE component = ?1 AND tag = (SELECT previous FROM releases` + ledger.InRelease + `)`
)

// loadBegun leaves a baseline without any, since all that it has is as old as the ledger can tell.
func (r *release) loadBegun(ctx context.Context, db ledger.Querier) error {
	if r.previous == nil {
		return nil
	}
	r.begun = begun{}
	q := &reader{ctx: ctx, db: db, release: r}
	if r.Content != r.previous.Content {
		for _, g := range rows[grant](q, statedGrants+ledger.InRelease+`EXCEPT `+statedGrants+inPrevious) {
			r.begun[g.id()] = true
		}
		for _, f := range rows[diff.Finding](q, findingIdentity+ledger.InRelease+`EXCEPT `+findingIdentity+inPrevious) {
			r.begun[findingID(f)] = false
		}
	}
	for _, f := range rows[diff.Finding](q, findingIdentity+ledger.InRelease+`AND is_new`) {
		r.begun[findingID(f)] = true
	}
	return q.err
}

// ages returns a function that gives the age of what the release has.
func (r *release) ages() func(id string) age {
	if r.previous == nil {
		return func(string) age { return age{} }
	}
	known := map[string]age{}
	steps := 0
	for ; r.previous != nil; r, steps = r.previous, steps+1 {
		for id, isNew := range r.begun {
			if _, later := known[id]; !later {
				known[id] = age{r.Tag, !isNew, steps}
			}
		}
	}
	return func(id string) age {
		if found, ok := known[id]; ok {
			return found
		}
		return age{r.Tag, true, steps}
	}
}

func (a age) String() string {
	switch {
	case a.Tag == "":
		return ""
	case a.OrEarlier:
		return "since " + a.Tag + " or earlier"
	}
	return "since " + a.Tag
}

// sinceOfVerbs gives the age of a row's oldest verbs, and then names the younger ones.
func sinceOfVerbs(verbs []string, ageOf func(verb string) age) string {
	groups := list.GroupBy(verbs, ageOf)
	slices.SortFunc(groups, func(a, b []string) int { return ageOf(b[0]).steps - ageOf(a[0]).steps })
	parts := []string{ageOf(groups[0][0]).String()}
	for _, same := range groups[1:] {
		parts = append(parts, strings.Join(ledger.FoldVerbs(same), ", ")+" "+ageOf(same[0]).String())
	}
	return strings.Join(parts, "; ")
}

func (g grant) id() string {
	return hashOf(idSize, g.RoleID, g.APIGroup, g.Resource, g.URL, g.ResourceName, g.Verb)
}

// findingID takes a finding under its authored names.
func findingID(f diff.Finding) string {
	return hashOf(idSize, f.Rule, f.RoleID, f.Detail, f.Setting, f.Kind, f.Namespace, f.Name)
}
