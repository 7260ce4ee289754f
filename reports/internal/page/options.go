package page

import (
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/diff"
	"github.com/rbacledger/rbacledger/reports/internal/list"
	"github.com/rbacledger/rbacledger/reports/internal/table"
	"github.com/rbacledger/rbacledger/schema/plural"
)

// writeOptions has no columns for resources and verbs, so that verifydoc takes none of it for a default.
func (p *page) writeOptions() {
	var rows [][]string
	for _, o := range p.settings {
		setting := codeCell(o.Setting)
		if o.InWords != "" {
			setting += " in " + codeCell(o.InWords)
		}
		if !o.Confirmed {
			setting += " (unconfirmed)"
		}
		for _, same := range list.GroupBy(list.Filter(o.Grants, p.showsRole), lineOf) {
			g := same[0]
			holder := codeCell(g.InstalledRole) + ", which nothing binds"
			if g.Name != "" {
				holder = subjectCell(g.Account)
			}
			targets := list.Distinct(same, func(g diff.OptionGrant) string { return codeCell(g.Target()) })
			adds := table.MarkdownCell(strings.Join(g.Verbs, ", ")) + " on " + strings.Join(targets, ", ")
			where := scope(g.InNamespace, codeCell)
			rows = append(rows, []string{setting, holder, where, adds, p.source(g.Place, codeCell)})
		}
		if o.Narrowed > 0 && p.options.Role == "" {
			narrows := "nothing: it limits " + plural.Count(o.Narrowed, "permission") + " to a namespace"
			rows = append(rows, []string{setting, "", "", narrows, ""})
		}
	}
	if len(rows) > 0 {
		p.block("## Options")
		p.block("These settings of a chart are off by default.")
		p.table([]string{"Setting", "For", "Where", "Adds", "Source"}, rows)
	}
}

func (p *page) showsRole(g diff.OptionGrant) bool {
	isIt := func(r role) bool { return r.Name == g.InstalledRole }
	return p.options.Role == "" || p.options.Role == g.InstalledRole || slices.ContainsFunc(p.roles, isIt)
}

// optionLine is what the grants of one row share.
type optionLine struct {
	diff.Account
	diff.Place
	namespace, role, verbs string
}

func lineOf(g diff.OptionGrant) optionLine {
	return optionLine{g.Account, g.Place, g.InNamespace, g.InstalledRole, strings.Join(g.Verbs, ",")}
}
