package site

import (
	"html/template"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/diff"
	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
	"github.com/rbacledger/rbacledger/schema/plural"
)

// changeRow is a line of a list of changes, or the heading of the lines below it.
type changeRow struct {
	Heading bool
	// Change is added, removed, renamed, moved or empty.
	Change string
	// Label replaces Change in a line that neither adds nor removes a permission.
	Label string
	// A line is shown as Text, Code, Note.
	Text, Code, Note string
	// Href leads to the role.
	Href, roleID string
	Uncertain    bool
	At           place
	// Made is the row's markup, where that is known already.
	Made template.HTML
}

// changes lays out a diff.
type changes struct {
	*diff.Diff
	NewFindings                                                                       folded[findingRow]
	MemberRows, PathRows, RoleRows, SubjectRows, BindingRows, OptionRows, InstallRows folded[changeRow]
	NewGaps                                                                           folded[gapRow]
}

func newChanges(to *release, d *diff.Diff, roleHref func(diff.Role) string) changes {
	outline := d.Outline()
	hrefs := map[string]string{}
	for _, r := range d.Roles {
		hrefs[r.ID] = roleHref(r)
	}
	roleRows := headedRows(d, outline.Roles)
	for i, row := range roleRows {
		roleRows[i].Href = hrefs[row.roleID]
	}
	return changes{
		Diff:        d,
		NewFindings: fold(newFindingRows(to, d.Findings), 12),
		NewGaps:     to.gapRows(d.Gaps),
		MemberRows:  fold(headedRows(d, outline.Members), 12),
		PathRows:    foldChanges(headedRows(d, outline.Paths), 12),
		RoleRows:    foldChanges(roleRows, 24),
		SubjectRows: foldChanges(headedRows(d, outline.Subjects), 9),
		BindingRows: foldChanges(list.Map(outline.Bindings, func(e diff.Entry) changeRow { return rowOf(d, e.Head) }), 6),
		OptionRows:  foldChanges(headedRows(d, outline.Options), 9),
		InstallRows: fold(headedRows(d, append(outline.Installs, outline.Reclassified...)), 6),
	}
}

// optionEntry words an option as it stands, and not as a change.
func optionEntry(o diff.Option) diff.Entry {
	e := diff.OptionEntry(o)
	for i := range e.Lines {
		e.Lines[i].Change, e.Lines[i].Remark = "grants", true
	}
	if o.Narrowed > 0 {
		text := plural.Count(o.Narrowed, "permission") + " to a namespace"
		e.Lines = append(e.Lines, diff.Line{Change: "limits", Remark: true, Text: text})
	}
	return e
}

func headedRows(d *diff.Diff, entries []diff.Entry) []changeRow {
	var rows []changeRow
	for _, e := range entries {
		head := rowOf(d, e.Head)
		head.Heading, head.roleID = true, e.RoleID
		// The heading's badge says that already.
		head.Note = strings.TrimLeft(strings.TrimPrefix(head.Note, head.Change), ",; ")
		rows = append(rows, head)
		for _, l := range e.Lines {
			rows = append(rows, rowOf(d, l))
		}
	}
	return rows
}

func rowOf(d *diff.Diff, l diff.Line) changeRow {
	row := changeRow{Change: l.Change, Text: l.Text, Code: l.Code,
		Note: strings.Join(l.Notes, "; "), Uncertain: l.Uncertain != ""}
	if l.Label != "" && l.Code != "" {
		row.Text, row.Note = l.Label, strings.Trim(l.Text+"; "+row.Note, "; ")
	}
	if l.Label != "" && l.Code == "" {
		row.Text = l.Label + " " + l.Text
	}
	if l.Remark {
		row.Label = l.Change
	}
	row.At = place{ledger.Place(l.At.Path, l.At.Line), d.SideOf(l.Change).FileURL(l.At)}
	if l.At.Path == "" && l.Caption != "" {
		row.At = place{Text: l.Caption}
	} else {
		row.Note = strings.Trim(l.Caption+"; "+row.Note, "; ")
	}
	return row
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
