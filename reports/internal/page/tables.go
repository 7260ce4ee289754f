package page

import (
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/list"
	"github.com/rbacledger/rbacledger/reports/internal/table"
)

// described holds the resources or URLs of a rule that share a description.
type described struct {
	items []string
	text  string
}

func (p *page) writeTables() {
	for _, r := range p.roles {
		p.block("## %s", named(r.Kind, r.Name, r.Namespace))
		p.writeRoleFacts(r)
		var resourceRows, urlRows [][]string
		for _, rule := range p.rules[r.ID] {
			if rule.onResources() {
				describe := func(resource string) string { return p.describeResource(rule, resource) }
				for _, d := range splitByDescription(rule.Resources, describe) {
					resourceRows = append(resourceRows, []string{groups(rule.Groups), resources(d.items),
						names(rule.Names), verbs(rule.Verbs), table.MarkdownCell(d.text)})
				}
			}
			if rule.onURLs() {
				describe := func(url string) string { return p.describeURL(rule, url) }
				for _, d := range splitByDescription(rule.URLs, describe) {
					urlRows = append(urlRows, []string{urls(d.items), verbs(rule.Verbs), table.MarkdownCell(d.text)})
				}
			}
		}
		p.table([]string{"API Group", "Resource", "Resource Names", "Verbs", "Description"}, resourceRows)
		p.table([]string{"Non-Resource URLs", "Verbs", "Description"}, urlRows)
	}
	p.writeForeignRoles()
	p.writeOptions()
	p.writeGaps()
}

// writeForeignRoles lists grants that no table shows, such as a binding to cluster-admin.
func (p *page) writeForeignRoles() {
	var rows [][]string
	for _, b := range p.bindings {
		if b.RoleID == "" {
			rows = append(rows, []string{codeCell(b.Role), subjectCell(b.Account),
				scope(b.InNamespace, codeCell), p.source(b.Place, codeCell)})
		}
	}
	if len(rows) > 0 {
		p.block("## Bindings to roles defined elsewhere")
		p.table([]string{"Role", "Subject", "Scope", "Source"}, rows)
	}
}

// splitByDescription groups items by description, so that none is shown beside a resource that it was not written for.
func splitByDescription(items []string, describe func(string) string) []described {
	text := func(item string) string { return strings.TrimSpace(describe(item)) }
	return list.Map(list.GroupBy(items, text), func(same []string) described { return described{same, text(same[0])} })
}
