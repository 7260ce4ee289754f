package page

import (
	"cmp"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/table"
)

func (p *page) writeChanges() {
	if p.changes.From == nil {
		p.block("## Changes")
		p.block("There is no earlier release to compare with.")
		return
	}
	p.block("## Changes since %s", table.MarkdownCell(p.changes.From.Tag))
	wanted := p.options.Role
	isWanted := func(id, name string) bool { return wanted == "" || name == wanted || p.roleNames.Has(id, wanted) }
	sections := p.changes.Grants(isWanted).MarkdownSections()
	p.block("%s", cmp.Or(strings.TrimSpace(sections), "No permission or binding changed."))
}
