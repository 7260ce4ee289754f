package page

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/table"
	"github.com/rbacledger/rbacledger/schema/plural"
)

func (p *page) writeRoles() {
	p.writeOverview()
	p.writeBindings()
	p.writeDetails()
	p.writeSources("Cluster Roles", "ClusterRole")
	p.writeSources("Namespaced Roles", "Role")
	p.writeMarkers()
	p.writeOptions()
	p.writeGaps()
	p.writeChanges()
}

func (p *page) writeOverview() {
	p.block("## RBAC Overview")
	widths := map[string]int{}
	for _, r := range p.roles {
		widths[r.Width]++
	}
	p.block("%s: %d wide, %d medium and %d narrow. "+
		"Width counts distinct resources, each in its API group; a wildcard makes a role wide.",
		plural.Count(len(p.roles), "role"), widths["wide"], widths["medium"], widths["narrow"])
	graphs := p.graphs()
	if len(graphs) > 1 {
		p.block("The graph is in %d parts. A role that several subjects share can be in more than one.", len(graphs))
	}
	for _, g := range graphs {
		p.block("```mermaid\n%s```", g.mermaid())
	}
}

func (p *page) writeBindings() {
	p.block("## Bindings")
	var rows [][]string
	for _, b := range p.bindings {
		rows = append(rows, []string{codeCell(b.Binding), b.BindingKind, codeCell(b.Role), subjectCell(b.Account),
			scope(b.InNamespace, codeCell), p.source(b.Place, codeCell)})
	}
	if len(rows) == 0 {
		p.block("There are no bindings.")
	}
	p.table([]string{"Binding", "Type", "Role", "Subject", "Scope", "Source"}, rows)
}

func (p *page) writeDetails() {
	p.block("## Role Details")
	for _, r := range p.roles {
		p.block("### %s", named(r.Kind, r.Name, r.Namespace))
		p.writeRoleFacts(r)
		var resourceRows, urlRows [][]string
		for _, rule := range p.rules[r.ID] {
			if rule.onResources() {
				resourceRows = append(resourceRows, []string{groups(rule.Groups), resources(rule.Resources),
					names(rule.Names), verbs(rule.Verbs), p.source(rule.Place, codeCell)})
			}
			if rule.onURLs() {
				urlRows = append(urlRows, []string{urls(rule.URLs), verbs(rule.Verbs), p.source(rule.Place, codeCell)})
			}
		}
		p.table([]string{"API Groups", "Resources", "Resource Names", "Verbs", "Source"}, resourceRows)
		p.table([]string{"Non-Resource URLs", "Verbs", "Source"}, urlRows)
	}
	if len(p.roles) == 0 {
		p.block("There are no roles.")
	}
}

// writeRoleFacts says where a role is defined and what it is aggregated with.
func (p *page) writeRoleFacts(r role) {
	sentences := []string{"Defined in " + p.source(r.Place, code) + "."}
	isUnread := slices.ContainsFunc(p.gaps, func(g gap) bool { return g.Path == r.Path })
	if r.Permissions == 0 && isUnread {
		sentences = append(sentences, "What it grants could not be read.")
	} else if r.Permissions == 0 {
		sentences = append(sentences, "It grants nothing of its own.")
	}
	var from, into []string
	for _, a := range p.aggregation {
		if a.IntoID == r.ID {
			from = append(from, code(a.Role))
		}
		if a.RoleID == r.ID {
			into = append(into, code(a.Into))
		}
	}
	if len(from) > 0 {
		sentences = append(sentences, "It takes in the rules of "+strings.Join(from, ", ")+".")
	}
	if len(into) > 0 {
		sentences = append(sentences, "It is aggregated into "+strings.Join(into, ", ")+".")
	}
	p.block("%s", strings.Join(sentences, " "))
}

func (p *page) writeSources(title, kind string) {
	var rows [][]string
	for _, r := range p.roles {
		if r.Kind == kind {
			size := plural.Count(r.Resources, "resource") + ", " + plural.Count(r.Permissions, "permission")
			rows = append(rows, []string{codeCell(r.Name), r.Width, size, r.Channel, p.source(r.Place, codeCell)})
		}
	}
	if len(rows) > 0 {
		p.block("## %s", title)
		p.table([]string{"Name", "Width", "Size", "Channel", "Source"}, rows)
	}
}

func (p *page) writeMarkers() {
	p.block("## Kubebuilder RBAC Markers")
	p.block("%s found.", plural.Count(len(p.markers), "marker"))
	var rows [][]string
	for _, m := range p.markers {
		file := table.MarkdownLink(codeCell(m.Path), p.release.FileURL(m.Path, m.Line))
		rows = append(rows, []string{file, strconv.Itoa(m.Line), groups(m.Groups),
			urls(slices.Concat(m.Resources, m.URLs)), names(m.Names), verbs(m.Verbs), m.generates()})
	}
	p.table([]string{"File", "Line", "Groups", "Resources or URLs", "Resource Names", "Verbs", "Generates"}, rows)
}

// generates says which role a marker goes into, or why it goes into none.
func (r rule) generates() string {
	switch {
	case r.Ignored != "":
		return "nothing: " + table.MarkdownCell(r.Ignored)
	case r.Class != "shipped":
		return "not shipped: " + r.Class
	case r.Namespace != "":
		return strings.TrimSpace(codeCell(r.Role) + " in " + codeCell(r.Namespace))
	}
	return codeCell(r.Role)
}
