package verifydoc

import (
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/table"
	"github.com/rbacledger/rbacledger/schema/permission"
)

// Difference is the verbs in which a page and a release differ on one resource or URL.
type Difference struct {
	// Line is the line of the row, or of the section's first row if there is none for the resource. It is 0 for a role
	// that the page lacks.
	Line int
	Kind string
	Role string
	// Resource is spelled as kubectl does, or is a URL.
	Resource, Name string
	Verbs          string
	Detail         string
	// Source is the place in the release that grants it.
	Source        string
	InstalledRole string
}

// Table returns the differences as rows.
func (r *Result) Table() *table.Table {
	t := &table.Table{Columns: strings.Fields(`line difference role resource resource_name verbs detail source
		installed_role`)}
	for _, d := range r.Differences {
		t.Add(table.OrNull(d.Line), d.Kind, table.OrNull(d.Role), table.OrNull(d.Resource), table.OrNull(d.Name),
			table.OrNull(d.Verbs), table.OrNull(d.Detail), table.OrNull(d.Source), table.OrNull(d.InstalledRole))
	}
	return t
}

func toDifferences(found []mismatch, s *section) []Difference {
	var differences []Difference
	verbs := map[Difference][]string{}
	title := s.title(func(h *holder) string { return h.Name })
	for _, m := range found {
		d := Difference{Kind: m.kind, Role: title, Resource: permission.Spell(m.group, m.target),
			Name: m.name, Detail: m.detail, InstalledRole: s.title((*holder).shownName)}
		if m.claim != nil {
			d.Line = m.claim.line
		} else if len(s.claims) > 0 {
			d.Line = s.claims[0].line
		}
		if m.grant != nil {
			row := m.grant.row
			d.Role, d.InstalledRole = row.Role, row.installedRole()
			d.Resource = permission.Spell(row.APIGroup, row.Resource) + row.URL.String
			d.Source = ledger.Place(row.Path, row.Line)
		} else if len(s.holders) == 0 {
			d.Detail = "the release has no such role or subject"
		}
		if m.kind == Undocumented {
			d.Name = m.grant.row.ResourceName.String
			if subject := m.grant.row.subjectName(); subject != "" {
				d.Detail = "held by " + subject
			}
		}
		if verbs[d] == nil {
			differences = append(differences, d)
		}
		verbs[d] = append(verbs[d], m.verb)
	}
	for i, d := range differences {
		differences[i].Verbs = strings.Join(ledger.FoldVerbs(verbs[d]), ", ")
	}
	return differences
}
