package diff

import (
	"cmp"
	"slices"
)

func (r *reader) subjects(from, to Release) []Subject {
	type row struct {
		Account
		Access
		VerbList verbList
	}
	found := rows[row](r, to, `SELECT`+accountColumns+`, ifnull(in_namespace, '') AS innamespace, ifnull(role, '') AS role,
		ifnull(role_id, '') AS roleid, binding,`+grantColumns+`FROM access_changes WHERE`+inRelease+`
		GROUP BY subject, subject_namespace, subject_kind, in_namespace, role, role_id, binding,`+grantGroups+`
		ORDER BY subject, subject_namespace, subject_kind, in_namespace, role, role_id, binding,`+grantGroups)
	subjects := []Subject{}
	if len(found) == 0 {
		return subjects
	}
	now, before := r.workloads(to), r.workloads(from)
	counted := r.countedSources(from, to)
	for _, row := range found {
		if len(subjects) == 0 || subjects[len(subjects)-1].Account != row.Account {
			workloads := now[row.Account]
			if workloads == nil {
				workloads = before[row.Account]
			}
			subjects = append(subjects, Subject{Account: row.Account, Workloads: workloads})
		}
		row.Verbs, row.Source = row.VerbList, counted.other(row.RoleID, row.Grant)
		last := &subjects[len(subjects)-1]
		last.Access = append(last.Access, row.Access)
	}
	return subjects
}

func (r *reader) workloads(of Release) map[Account][]string {
	type row struct {
		Account
		Workload string
	}
	workloads := map[Account][]string{}
	for _, row := range rows[row](r, of, `SELECT DISTINCT 'ServiceAccount' AS subject_kind, ifnull(subject_namespace, '') AS subject_namespace,
		subject, kind || ' ' || workload AS workload FROM workloads WHERE`+inRelease+`ORDER BY 4`) {
		workloads[row.Account] = append(workloads[row.Account], row.Workload)
	}
	return workloads
}

// worstFirst puts the subjects and roles of the worst new findings before the rest.
func (d *Diff) worstFirst() {
	position := func(matches func(Finding) bool) uint { return uint(slices.IndexFunc(d.Findings, matches)) }
	ofSubject := func(s Subject) uint { return position(func(f Finding) bool { return f.Account == s.Account }) }
	ofRole := func(r Role) uint { return position(func(f Finding) bool { return f.RoleID == r.ID }) }
	slices.SortStableFunc(d.Subjects, func(a, b Subject) int { return cmp.Compare(ofSubject(a), ofSubject(b)) })
	slices.SortStableFunc(d.Roles, func(a, b Role) int { return cmp.Compare(ofRole(a), ofRole(b)) })
}
