package site

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/diff"
	"github.com/rbacledger/rbacledger/reports/internal/ledger"
)

// changeRow is a line of a list of changes, or the heading of the lines below it.
type changeRow struct {
	Heading bool
	// Change is added, removed, renamed or empty.
	Change string
	// Label stands in for Change in a line that grants and takes nothing.
	Label string
	// A line reads Text, Code, Note.
	Text, Code, Note string
	// Href leads to the role.
	Href      string
	Uncertain bool
	At        place
}

// changeWriter collects the lines of one list.
type changeWriter struct {
	*diff.Diff
	rows []changeRow
}

func changeLists(d *diff.Diff) (roles, subjects, bindings folded[changeRow]) {
	byRole, bySubject, byBinding := changeWriter{Diff: d}, changeWriter{Diff: d}, changeWriter{Diff: d}
	for _, r := range d.Roles {
		byRole.role(r)
	}
	for _, s := range d.Subjects {
		bySubject.subject(s)
	}
	for _, b := range d.Bindings {
		byBinding.add(changeRow{Change: b.Change, Text: b.Kind, Code: b.Name, Uncertain: b.Uncertain != "",
			Note: fmt.Sprintf("%s to %s %s, %s", cmp.Or(b.String(), "nobody"), b.RoleKind, b.Role, ledger.Scope(b.InNamespace))}, b.Place)
	}
	return foldChanges(byRole.rows, 24), foldChanges(bySubject.rows, 9), foldChanges(byBinding.rows, 6)
}

func (w *changeWriter) role(r diff.Role) {
	head := changeRow{Heading: true, Text: r.Kind, Code: r.Name, Note: r.Note(), Uncertain: r.Uncertain != ""}
	if r.Change != diff.Changed {
		head.Change = r.Change
	}
	if r.After != nil {
		head.Href = "#" + roleAnchor(r.ID)
	}
	w.rows = append(w.rows, head)
	for _, g := range r.Grants {
		row := grantRow(g)
		if g.Change == diff.Removed && r.After != nil && strings.Contains(g.Target()+row.Text, "*") {
			row.Note = strings.TrimSpace("except what the role still names " + row.Note)
		}
		w.add(row, g.Place)
	}
	for _, a := range r.Aggregations {
		w.add(changeRow{Change: a.Change, Text: "aggregation into", Code: a.Into, Uncertain: a.Uncertain != ""}, a.Place)
	}
	for _, same := range groupBy(r.Duplicates, func(d diff.Duplicate) string { return d.Change + d.Reason }) {
		resources := distinct(same, func(d diff.Duplicate) string { return ledger.Resource(d.APIGroup, d.Resource) })
		row := changeRow{Change: same[0].Change, Label: "duplicate", Text: "now " + same[0].Reason + ":", Code: ledger.SomeOf(resources, 5)}
		if row.Change == diff.Removed {
			row.Text = "no longer " + same[0].Reason + ":"
		}
		w.add(row, same[0].Place)
	}
}

// subject puts resources with the same verbs on one line, since the list by role has the detail.
func (w *changeWriter) subject(s diff.Subject) {
	head := changeRow{Heading: true, Text: s.Kind, Code: strings.TrimPrefix(s.String(), s.Kind+" ")}
	if len(s.Workloads) > 0 {
		head.Note = "used by " + strings.Join(s.Workloads, ", ")
	}
	w.rows = append(w.rows, head)
	type bundle struct{ change, verbs, uncertain, namespace, role, source string }
	for _, same := range groupBy(s.Access, func(a diff.Access) bundle {
		return bundle{a.Change, strings.Join(a.Verbs, ","), a.Uncertain, a.InNamespace, a.Role, a.Source}
	}) {
		row := grantRow(same[0].Grant)
		row.Code = strings.Join(distinct(same, diff.Access.Target), ", ")
		row.Note = strings.TrimSpace(ledger.Scope(same[0].InNamespace) + " " + row.Note)
		row.At = place{Text: "through " + same[0].Role}
		w.rows = append(w.rows, row)
	}
}

func grantRow(g diff.Grant) changeRow {
	row := changeRow{Change: g.Change, Text: strings.Join(g.Verbs, ", "), Code: g.Target(), Uncertain: g.Uncertain != ""}
	if g.Source != "" {
		row.Note = "(source: " + g.Source + ")"
	}
	return row
}

// add links what was removed to the earlier release, which still has it.
func (w *changeWriter) add(row changeRow, at diff.Place) {
	side := w.To
	if row.Change == diff.Removed {
		side = *w.From
	}
	row.At = placeIn(side.WebURL, side.Commit, at.Path, at.Line)
	w.rows = append(w.rows, row)
}

// foldChanges keeps each line under its heading.
func foldChanges(rows []changeRow, shown int) folded[changeRow] {
	if len(rows) > shown && rows[shown-1].Heading {
		shown--
	}
	f := fold(rows, shown)
	if len(f.Rest) == 0 || f.Rest[0].Heading {
		return f
	}
	for _, row := range slices.Backward(f.Shown) {
		if row.Heading {
			row.Note = "continued"
			f.Rest = append([]changeRow{row}, f.Rest...)
			break
		}
	}
	return f
}
