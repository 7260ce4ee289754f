package page

import (
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/diff"
	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/table"
)

func (p *page) writeChanges() {
	d := p.changes
	if d.From == nil {
		p.block("## Changes")
		p.block("There is no earlier release to compare with.")
		return
	}
	p.block("## Changes since %s", table.MarkdownCell(d.From.Tag))
	before := p.out.Len()
	var events []string
	var rows [][]string
	for _, r := range d.Roles {
		if p.shows(r.Name) {
			events = append(events, roleEvents(r)...)
			for _, g := range r.Grants {
				rows = append(rows, p.changeRow(r, g))
			}
		}
	}
	for _, b := range d.Bindings {
		if p.shows(b.Role) {
			verb := map[string]string{diff.Added: " is now bound to ", diff.Removed: " is no longer bound to "}[b.Change]
			who := "Nobody"
			if b.Account.Name != "" {
				who = named(b.Account.Kind, b.Account.Name, b.Namespace)
			}
			events = append(events, who+verb+code(b.Role)+" ("+scope(b.InNamespace, code)+")"+doubt(b.Uncertain)+".")
		}
	}
	p.list(slices.Compact(events))
	p.table([]string{"Change", "Role", "Resource or URL", "Resource Name", "Verbs", "Source"}, rows)
	p.writeAccessChanges()
	if p.out.Len() == before {
		p.block("No permission or binding changed.")
	}
	for _, doubt := range d.Doubts {
		if slices.ContainsFunc(doubt.Roles, p.shows) {
			p.block("Some changes are uncertain because of this: %s", table.MarkdownCell(doubt.Because))
		}
	}
}

func (p *page) shows(role string) bool { return p.options.Role == "" || role == p.options.Role }

func roleEvents(r diff.Role) []string {
	var events []string
	switch it := named(r.Kind, r.Name, ""); r.Change {
	case diff.Added, diff.Removed:
		events = append(events, it+" was "+r.Change+doubt(r.Uncertain)+".")
	case diff.Renamed:
		events = append(events, it+" was "+named(r.OldKind, r.OldName, "")+" before"+doubt(r.Uncertain)+".")
	}
	for _, a := range r.Aggregations {
		verb := map[string]string{diff.Added: " is now", diff.Removed: " is no longer"}[a.Change]
		events = append(events, named(r.Kind, r.Name, "")+verb+" aggregated into "+code(a.Into)+doubt(a.Uncertain)+".")
	}
	return events
}

func (p *page) changeRow(r diff.Role, g diff.Grant) []string {
	release := p.release
	if g.Change == diff.Removed {
		release.Commit = p.changes.From.Commit
	}
	target := outsideArchive(place(g.Place))
	source := link(codeCell(ledger.Place(g.Path, g.Line)), release.FileURL(target.Path, target.Line))
	if g.Source != "" {
		source += " in " + codeCell(g.Source)
	}
	return []string{g.Change + doubt(g.Uncertain), codeCell(r.Name), codeCell(g.URL + ledger.Resource(g.APIGroup, g.Resource)),
		codeCell(g.ResourceName), verbs(g.Verbs), source}
}

// writeAccessChanges sums up by subject, where permissions that only moved between roles cancel out.
func (p *page) writeAccessChanges() {
	var items []string
	for _, s := range p.changes.Subjects {
		changed, uncertain := map[string]int{}, ""
		for _, a := range s.Access {
			if p.shows(a.Role) {
				changed[a.Change] += len(a.Verbs)
				uncertain += a.Uncertain
			}
		}
		var parts []string
		if n := changed[diff.Added]; n > 0 {
			parts = append(parts, "gained "+ledger.Count(n, "permission"))
		}
		if n := changed[diff.Removed]; n > 0 {
			parts = append(parts, "lost "+ledger.Count(n, "permission"))
		}
		if len(parts) > 0 {
			items = append(items, named(s.Kind, s.Name, s.Namespace)+" "+strings.Join(parts, " and ")+doubt(uncertain)+".")
		}
	}
	if len(items) > 0 {
		p.block("In effect:")
		p.list(items)
	}
}

func doubt(because string) string {
	if because == "" {
		return ""
	}
	return " (uncertain)"
}
