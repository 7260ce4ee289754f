package store

import (
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

// inventory stores what was read, and returns the id of each source.
func (t *Tx) inventory(snapshot int64, r *analysis.Release) map[*rbac.Source]int64 {
	ids := map[*rbac.Source]int64{}
	for i := range r.Sources {
		source := &r.Sources[i]
		ids[source] = t.source(source, r.SourceDigests[i])
		t.insert("_snapshot_source", snapshot, i, ids[source])
	}
	for start, end := 0, 0; start < len(r.Markers); start = end {
		for end < len(r.Markers) && r.Markers[end].At.Path == r.Markers[start].At.Path {
			end++
		}
		t.insert("_snapshot_marker_file", snapshot, start, t.markerFile(r.Markers[start:end]))
	}
	for i, resource := range r.ClusterScoped {
		t.insert("_cluster_resource", snapshot, i, t.phrase(resource.Group), t.phrase(resource.Resource))
	}
	return ids
}

func (t *Tx) source(s *rbac.Source, digest memo.Key) int64 {
	columns := func() []any {
		return []any{s.Channel.Name, t.phrase(s.Name), t.phrase(s.Path), string(s.Class), s.Profile, s.Generated, s.Built, s.Operator, s.Prefix, s.Suffix}
	}
	return t.shared("_source", digest, columns, func(id int64) {
		stated := func(table string, position int, o rbac.Object, more ...any) {
			t.insert(table, append([]any{id, position, t.object(o.Ref), t.object(o.Authored), t.phrase(o.At.Path), orNull(o.At.Line)}, more...)...)
		}
		for i, role := range s.Roles {
			var labels, selectors string
			if len(role.Labels) > 0 {
				labels = jsonText(role.Labels)
			}
			if len(role.Selectors) > 0 {
				selectors = jsonText(role.Selectors)
			}
			stated("_declaration", i, role.Object, orNull(string(role.Class)), role.Partial, t.phrase(labels), t.phrase(selectors), t.ruleList(role.Rules))
		}
		for i, binding := range s.Bindings {
			stated("_stated_binding", i, binding.Object, t.object(binding.Role))
			for j, subject := range binding.Subjects {
				t.insert("_stated_subject", id, i, j, t.object(subject))
			}
		}
		for i, account := range s.Accounts {
			stated("_stated_account", i, account.Object, account.CloudIdentity)
		}
		for i, workload := range s.Workloads {
			stated("_stated_workload", i, workload.Object, t.phrase(workload.Account))
		}
		for i, gap := range s.Gaps {
			t.insert("_gap", id, i, t.phrase(gap.Reason), t.phrase(gap.At.Path), orNull(gap.At.Line), gap.Content, gap.Missing)
		}
		for i, problem := range s.Problems {
			t.insert("_problem", id, i, problem.Rule, t.phrase(problem.Message), t.phrase(problem.At.Path), orNull(problem.At.Line))
		}
		for i, note := range s.Notes {
			t.insert("_note", id, i, string(note.Kind), t.phrase(note.Text), t.phrase(note.At.Path), orNull(note.At.Line))
		}
	})
}

func (t *Tx) markerFile(markers []rbac.Marker) int64 {
	return t.shared("_marker_file", memo.KeyOf(markers), nil, func(id int64) {
		for i, m := range markers {
			t.insert("_marker", id, i, t.policy(m.Rule), t.phrase(m.Comment), t.phrase(m.At.Path), orNull(m.At.Line),
				orNull(m.Namespace), string(m.Class), t.phrase(m.Source), t.object(m.Role), t.phrase(m.Ignored))
		}
	})
}
