package site

import (
	"fmt"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/diff"
	"github.com/rbacledger/rbacledger/reports/internal/ledger"
)

// driftRow is a permission that one source of a role has and another lacks.
type driftRow struct {
	grant
	Role, PresentIn, AbsentIn, PresentSource, AbsentSource, Since string
	diff.Place
}

func (r *reader) drift() []driftRow {
	return rows[driftRow](r, `SELECT role, role_id AS roleid, present_in AS presentin, absent_in AS absentin,
		present_source AS presentsource, absent_source AS absentsource, ifnull(since, '') AS since,`+permissionColumns+`,`+placeColumns+`
		FROM drift WHERE`+inRelease+`ORDER BY role, role_id, present_source, absent_source, url, api_group, resource, resource_name, verb`)
}

// driftList has a heading for each pair of sources, and a line for each resource.
func driftList(r *release, drift []driftRow) folded[changeRow] {
	type pair struct{ roleID, present, absent string }
	type line struct {
		target
		name, since string
	}
	var list []changeRow
	for _, between := range groupBy(drift, func(d driftRow) pair { return pair{d.RoleID, d.PresentSource, d.AbsentSource} }) {
		first := between[0]
		list = append(list, changeRow{Heading: true, Code: first.Role, Href: "#" + roleAnchor(first.RoleID),
			Note: fmt.Sprintf("%s (%s) grants what %s (%s) does not", first.PresentSource, first.PresentIn, first.AbsentSource, first.AbsentIn)})
		for _, same := range groupBy(between, func(d driftRow) line { return line{d.target, d.ResourceName, d.Since} }) {
			d := same[0]
			row := changeRow{
				Label: "≠ differs",
				Text:  strings.Join(ledger.FoldVerbs(distinct(same, func(d driftRow) string { return d.Verb })), ", "),
				Code:  diff.Grant{APIGroup: d.APIGroup, Resource: d.Resource, ResourceName: d.ResourceName, URL: d.URL}.Target(),
				At:    r.place(d.Place),
			}
			if d.Since != "" {
				row.Note = "since " + d.Since
			}
			list = append(list, row)
		}
	}
	return foldChanges(list, 12)
}
