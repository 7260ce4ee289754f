package site

import (
	"fmt"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/diff"
	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
)

// driftRow is a permission that one source of a role has and another lacks.
type driftRow struct {
	grant
	Role, PresentIn, AbsentIn, PresentSource, AbsentSource, Since string
	diff.Place
}

func (r *reader) drift() []driftRow {
	return rows[driftRow](r, `SELECT role_id AS roleid, present_in AS presentin, absent_in AS absentin,
		(SELECT installed_role FROM roles n`+ledger.InRelease+`AND n.role_id = drift.role_id) AS role,
		present_source AS presentsource, absent_source AS absentsource, ifnull(since, '') AS since,`+
		permissionColumns+`,`+ledger.PlaceColumns+`FROM drift`+ledger.InRelease+`
		ORDER BY role, role_id, present_source, absent_source, url, api_group, resource, resource_name, verb`)
}

// driftList has a heading for each disagreement, and a line for each resource.
func driftList(r *release, drift []driftRow) folded[changeRow] {
	type line struct {
		target
		name, since string
	}
	lineOf := func(d driftRow) line { return line{d.target, d.ResourceName, d.Since} }
	absentFrom := func(pair []driftRow) string { return pair[0].AbsentSource + " (" + pair[0].AbsentIn + ")" }
	var items []changeRow
	for _, pairs := range disagreements(drift) {
		first := pairs[0][0]
		lacking := strings.Join(list.Distinct(pairs, absentFrom), " or ")
		items = append(items, changeRow{Heading: true, Code: first.Role, Href: "#" + roleAnchor(first.RoleID),
			Note: fmt.Sprintf("in %s (%s), but not in %s", first.PresentSource, first.PresentIn, lacking)})
		for _, same := range list.GroupBy(pairs[0], lineOf) {
			d := same[0]
			verbs := ledger.FoldVerbs(list.Map(same, func(d driftRow) string { return d.Verb }))
			g := diff.Grant{APIGroup: d.APIGroup, Resource: d.Resource, ResourceName: d.ResourceName, URL: d.URL}
			row := changeRow{Label: "≠ differs", Text: strings.Join(verbs, ", "), Code: g.Target(),
				At: r.place(d.Place)}
			if d.Since != "" {
				row.Note = "since " + d.Since
			}
			items = append(items, row)
		}
	}
	return foldChanges(items, 12)
}

// disagreements groups the rows by pair of sources. It then groups the pairs in which the same source has the same
// extra permissions.
func disagreements(drift []driftRow) [][][]driftRow {
	type pair struct{ roleID, present, absent string }
	pairs := list.GroupBy(drift, func(d driftRow) pair { return pair{d.RoleID, d.PresentSource, d.AbsentSource} })
	return list.GroupBy(pairs, func(rows []driftRow) string {
		var extra strings.Builder
		for _, d := range rows {
			fmt.Fprintf(&extra, "%q %q %q\n", d.PresentSource, d.grant, d.Since)
		}
		return extra.String()
	})
}
