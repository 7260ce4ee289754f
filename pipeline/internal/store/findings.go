package store

import (
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/finding"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/schema/record"
	"github.com/rbacledger/rbacledger/schema/scope"
)

// findingRow is a finding without the subject and role that its group has.
type findingRow struct {
	Rule, Message, Detail, Namespace, Doubt, Setting, Member, Permissions string
	Rank                                                                  int
	At                                                                    rbac.Location
	InstalledRole, InstalledSubject                                       rbac.Ref
	RoleNames, SubjectNames, Installs, Scopes, ImpliedBy                  []string
}

// findings are stored in groups of one subject and role, since most groups are the same in the next release. They are
// numbered from offset.
func (w snapshotWriter) findings(findings []finding.Finding, offset int) {
	rows := w.findingRows
	for start := 0; start < len(findings); start += len(rows) {
		first := findings[start]
		rows = rows[:0]
		for i := start; i < len(findings) && areOneGroup(first, findings[i]); i++ {
			rows = append(rows, rowOf(findings[i]))
		}
		group := w.shared(findingGroups, memo.KeyOf(rows), nil, func(id int64) {
			for i, f := range rows {
				w.insert("_finding (group_id, position, rule_id, rank, message_id, detail_id, implied, path_id, line, "+
					"installed_role_id, installed_subject_id, role_names_id, subject_names_id, installs_id, "+
					"namespace_id, scopes_id, doubt_id, setting_id, implied_by, permissions_id, member)",
					id, i, w.phrase(f.Rule), f.Rank, w.phrase(f.Message), w.phrase(f.Detail), len(f.ImpliedBy) > 0,
					w.phrase(f.At.Path), orNull(f.At.Line), w.object(f.InstalledRole), w.object(f.InstalledSubject),
					w.names(f.RoleNames), w.names(f.SubjectNames), w.names(f.Installs), w.phrase(f.Namespace),
					w.names(f.Scopes), w.phrase(f.Doubt), w.phrase(f.Setting),
					orNull(string(record.NamesOf(f.ImpliedBy...))), w.phrase(f.Permissions), orNull(f.Member))
			}
		})
		w.insert("_snapshot_finding_group (snapshot_id, first_number, group_id, role_id, role_number, subject_id)",
			w.id, offset+start, group, w.object(first.Role), numberOf(first.Owner), w.object(first.Subject))
	}
	w.findingRows = rows
}

func areOneGroup(a, b finding.Finding) bool {
	return a.Subject == b.Subject && a.Role == b.Role && a.Owner == b.Owner && a.Setting == b.Setting
}

func rowOf(f finding.Finding) findingRow {
	row := findingRow{Rule: f.Rule, Message: f.Message, Detail: f.Detail, Namespace: f.Namespace(), Doubt: f.Doubt,
		Rank: f.Severity.Rank(), ImpliedBy: f.ImpliedBy, At: f.At, InstalledRole: f.InstalledRole,
		InstalledSubject: f.InstalledSubject, Setting: f.Setting, Member: f.Member()}
	installs := slices.Clone(f.Installs)
	slices.SortStableFunc(installs, func(a, b *access.Install) int { return rbac.FalseFirst(a != f.Install, b != f.Install) })
	row.Installs = access.Names(installs)
	for _, instance := range f.Instances {
		row.RoleNames = appendUnlessLast(row.RoleNames, instance.InstalledRole.Name)
		row.SubjectNames = appendUnlessLast(row.SubjectNames, instance.InstalledSubject.Name)
	}
	if f.Member() != "" && f.Binding != nil && f.Binding.Merged.Subject == f.Subject {
		row.SubjectNames = append(row.SubjectNames, f.Binding.AuthoredSubject().Name)
	}
	if f.Owner != nil {
		row.RoleNames = append(row.RoleNames, f.Owner.Names()...)
	}
	row.RoleNames = rbac.Distinct(row.RoleNames)
	row.SubjectNames = rbac.Distinct(row.SubjectNames)
	row.Scopes, row.Permissions = scopesOf(f), permissionsOf(f)
	return row
}

var permissionLists rbac.Recent[string]

// permissionsOf returns a JSON array.
func permissionsOf(f finding.Finding) string {
	all := rbac.UnionOf(f.Evidence, func(e finding.Evidence) *rbac.Set { return e.Grants })
	return permissionLists.Get(all.Hash(), all.Len(), func() string {
		keys := make([]string, all.Len())
		for i, g := range all.Grants() {
			keys[i] = scope.Key(g.Permission)
		}
		return jsonList(keys)
	})
}

// scopesOf returns each namespace that a finding holds in, or only scope.Everywhere.
func scopesOf(f finding.Finding) (scopes []string) {
	for _, instance := range f.Instances {
		scopes = appendUnlessLast(scopes, instance.Namespace())
		for _, evidence := range instance.Evidence {
			if evidence.Binding != nil {
				scopes = appendUnlessLast(scopes, evidence.Binding.Namespace)
			}
		}
	}
	if slices.Contains(scopes, "") {
		return []string{scope.Everywhere}
	}
	return rbac.Distinct(scopes)
}

// appendUnlessLast keeps a list short that would have the same name for most installs.
func appendUnlessLast(names []string, name string) []string {
	if len(names) > 0 && names[len(names)-1] == name {
		return names
	}
	return append(names, name)
}
