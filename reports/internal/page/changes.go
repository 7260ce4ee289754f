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
	sections := p.changes.Grants(p.options.Role).MarkdownSections()
	p.block("%s", cmp.Or(strings.TrimSpace(sections), "No permission or binding changed."))
}
