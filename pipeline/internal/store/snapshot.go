package store

import (
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/finding"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

type snapshotWriter struct {
	*Tx
	id      int64
	sources map[*rbac.Source]int64
}

// snapshot stores everything about a release that does not depend on its history.
func (t *Tx) snapshot(r *analysis.Release) int64 {
	duplicates := make([][]roles.Duplicate, len(r.Roles))
	counts := func() []any {
		var all *rbac.Set
		wide, duplicated, gaps := 0, 0, 0
		for i, role := range r.Roles {
			all, duplicates[i] = rbac.Union(all, role.Counted().Set), role.Duplicates()
			duplicated += len(duplicates[i])
			if role.Width() == roles.Wide {
				wide++
			}
		}
		for _, source := range r.Sources {
			if r.Counts(source.Class) {
				gaps += len(source.Gaps)
			}
		}
		return []any{r.CountsExamples, len(r.Roles), wide, len(all.Resources()), all.Len(), duplicated, len(r.Markers),
			gaps}
	}
	return t.shared(snapshots, r.Snapshot, counts, func(id int64) {
		w := snapshotWriter{t, id, t.inventory(id, r)}
		w.roles(r.Roles, duplicates)
		for i, d := range r.Drift {
			w.insert("_drift (snapshot_id, position, role_number, present_id, absent_id, set_id, rule_list_id)", id, i,
				d.Present.Owner.Number, w.sources[d.Present.Source], w.sources[d.Absent.Source], w.permissionSet(d.Set),
				w.ruleList(d.Present.Rules))
		}
		w.access(r)
		w.findings(r.Findings)
	})
}

func (w snapshotWriter) roles(shipped []*roles.Role, duplicates [][]roles.Duplicate) {
	position := 0
	for _, role := range shipped {
		counted := role.Counted()
		w.insert("_role (snapshot_id, number, object_id, source_id, position, set_id, rule_list_id, "+
			"resources, permissions, width)",
			w.id, role.Number, w.object(role.Ref), w.sources[counted.Source], counted.Position,
			w.permissionSet(counted.Set), w.ruleList(counted.Rules), len(counted.Set.Resources()),
			counted.Set.Len(), string(role.Width()))
		for _, d := range role.Declarations {
			if !d.Share {
				w.exec("INSERT OR IGNORE INTO _member (snapshot_id, source_id, position, "+
					"role_number) VALUES (?, ?, ?, ?)",
					w.id, w.sources[d.Source], d.Position, role.Number)
			}
			if d.Source.Channel.Generator {
				w.exec("INSERT OR IGNORE INTO _marker_role (snapshot_id, source_name_id, object_id, "+
					"role_number) VALUES (?, ?, ?, ?)",
					w.id, w.phrase(d.Source.Name), w.object(d.Ref), role.Number)
			}
		}
		for _, d := range duplicates[role.Number] {
			w.insert("_duplicate (snapshot_id, position, role_number, api_group_id, resource_id, reason, "+
				"path_id, line)",
				w.id, position, role.Number, w.phrase(d.Group), w.phrase(d.Resource), d.Reason, w.phrase(d.At.Path),
				orNull(d.At.Line))
			position++
		}
	}
}

func (w snapshotWriter) access(r *analysis.Release) {
	for _, b := range r.Access.Bindings {
		w.insert("_binding (snapshot_id, number, object_id, role_id, role_number, subject_id, source_id, "+
			"path_id, line)",
			w.id, b.Number, w.object(b.Ref), w.object(b.Role), numberOf(b.Owner), w.object(b.Subject),
			w.sources[b.Source], w.phrase(b.At.Path), orNull(b.At.Line))
	}
	w.holdings(0, r.Access.Holdings)
	for i := range r.Sources {
		at := slices.IndexFunc(r.Access.Installs, func(install *access.Install) bool {
			return install.Source == &r.Sources[i]
		})
		if at >= 0 && r.Sources[i].Channel.Templated {
			w.holdings(i+1, r.Access.Installs[at].Own())
		}
	}
	for i, workload := range r.Access.Workloads {
		w.insert("_workload (snapshot_id, position, object_id, subject_id, path_id, line)", w.id, i,
			w.object(workload.Ref), w.object(workload.Account), w.phrase(workload.At.Path), orNull(workload.At.Line))
	}
	for i, a := range r.Access.Aggregation {
		w.insert("_aggregation (snapshot_id, position, part_id, part_number, whole_id, whole_number)", w.id, i,
			w.object(a.Part.Authored()), numberOf(a.Part.Owner), w.object(a.Whole.Authored()), numberOf(a.Whole.Owner))
	}
}

func (w snapshotWriter) holdings(chart int, holdings []access.Holding) {
	for i, h := range holdings {
		var via rbac.Ref
		if h.Aggregated {
			via = h.From.Authored()
		}
		w.insert("_holding (snapshot_id, chart, position, binding_number, subject_id, via_id, source_id, "+
			"set_id, rule_list_id)",
			w.id, chart, i, h.Binding.Number, w.object(h.Subject), w.object(via), orNull(w.sources[h.From.Source]),
			w.permissionSet(h.Set), w.ruleList(h.From.Rules))
	}
}

// findings are stored in groups of one subject and role, since most groups are the same in the next release.
func (w snapshotWriter) findings(findings []finding.Finding) {
	type row struct {
		Rule, Message, Detail string
		Rank                  int
		Implied               bool
		At                    rbac.Location
	}
	for start := 0; start < len(findings); {
		first := findings[start]
		var rows []row
		for _, f := range findings[start:] {
			if f.Subject != first.Subject || f.Role != first.Role || f.Owner != first.Owner {
				break
			}
			rows = append(rows, row{f.Rule, f.Message, f.Detail, f.Severity.Rank(), f.Implied, f.At})
		}
		group := w.shared(findingGroups, memo.KeyOf(rows), nil, func(id int64) {
			for i, f := range rows {
				w.insert("_finding (group_id, position, rule_id, rank, message_id, detail_id, implied, path_id, line)",
					id, i, w.phrase(f.Rule), f.Rank, w.phrase(f.Message), w.phrase(f.Detail), f.Implied,
					w.phrase(f.At.Path), orNull(f.At.Line))
			}
		})
		w.insert("_snapshot_finding_group (snapshot_id, first_number, group_id, role_id, role_number, subject_id)",
			w.id, start, group, w.object(first.Role), numberOf(first.Owner), w.object(first.Subject))
		start += len(rows)
	}
}

func numberOf(role *roles.Role) any {
	if role == nil {
		return nil
	}
	return role.Number
}
