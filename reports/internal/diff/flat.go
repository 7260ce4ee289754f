package diff

import (
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/table"
)

// record is a row of the CSV form, in which every section has the same columns.
type record struct {
	section, severity, rule, role, roleID, scope, binding, detail string
	accepted                                                      any
	Account
	Grant
}

func (d *Diff) flat() *table.Table {
	t := &table.Table{Columns: strings.Fields(`component tag previous section change severity rule accepted
		subject_kind subject_namespace subject in_namespace role role_id binding
		api_group resource resource_name url verbs detail source path line uncertain_because`)}
	for _, r := range d.records() {
		t.Add(d.To.Component, d.To.Tag, d.From.Tag, r.section, r.Change, r.severity, r.rule, r.accepted,
			r.Kind, r.Namespace, r.Name, r.scope, r.role, r.roleID, r.binding,
			r.APIGroup, r.Resource, r.ResourceName, r.URL, strings.Join(r.Verbs, " "),
			r.detail, r.Source, r.Path, table.OrNull(r.Line), r.Uncertain)
	}
	return t
}

func (d *Diff) records() (records []record) {
	for _, f := range d.Findings {
		records = append(records, f.record("finding"))
		for _, implied := range f.Implied {
			records = append(records, implied.record("implied"))
		}
	}
	for _, s := range d.Subjects {
		for _, a := range s.Access {
			records = append(records, record{section: "access", Account: s.Account, Grant: a.Grant,
				scope: a.InNamespace, role: a.Role, roleID: a.RoleID, binding: a.Binding,
				detail: strings.Join(s.Workloads, ", ")})
		}
	}
	for _, r := range d.Roles {
		records = append(records, r.records()...)
	}
	for _, b := range d.Bindings {
		records = append(records, record{section: "binding", Account: b.Account, scope: b.InNamespace,
			role: b.Role, roleID: b.RoleID, binding: b.Name, detail: b.Kind,
			Grant: Grant{Change: b.Change, Place: b.Place, Uncertain: b.Uncertain}})
	}
	for _, g := range d.Gaps {
		records = append(records, record{section: "gap", detail: g.Reason,
			Grant: Grant{Change: Added, Place: g.Place, Source: g.Source}})
	}
	return records
}

func (f Finding) record(section string) record {
	accepted := 0
	if f.Accepted {
		accepted = 1
	}
	return record{section: section, severity: f.Severity, rule: f.Rule, accepted: accepted,
		role: f.Role, roleID: f.RoleID, detail: f.Message, Account: f.Account,
		Grant: Grant{Change: Added, Place: f.Place}}
}

func (r Role) records() (records []record) {
	add := func(section, detail string, g Grant) {
		records = append(records, record{section: section, role: r.Name, roleID: r.ID, detail: detail, Grant: g})
	}
	if summary := r.summary(); summary != "" {
		add("role", summary, Grant{Change: r.Change, Place: r.Place, Uncertain: r.Uncertain})
	}
	for _, g := range r.Grants {
		add("permission", "", g)
	}
	for _, a := range r.Aggregations {
		add("aggregation", a.Into, Grant{Change: a.Change, Place: a.Place, Uncertain: a.Uncertain})
	}
	for _, d := range r.Duplicates {
		add("duplicate", d.Reason, Grant{Change: d.Change, APIGroup: d.APIGroup, Resource: d.Resource, Place: d.Place})
	}
	return records
}
