package diff

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestGrantsKeepsOneRole(t *testing.T) {
	sample := func() *Diff {
		return &Diff{
			Findings: []Finding{{Role: "a"}},
			Gaps:     []Gap{{Reason: "unread"}},
			Roles:    []Role{{Name: "b", Uncertain: "a chart"}, {Name: "a", Uncertain: "an overlay"}},
			Bindings: []Binding{{Role: "b"}, {Role: "a"}},
			Subjects: []Subject{{Access: []Access{{Role: "b"}}}, {Access: []Access{{Role: "b"}, {Role: "a"}}}},
		}
	}
	d := sample()
	equal(t, d.Grants(func(_, name string) bool { return name == "a" }), &Diff{
		Roles:    []Role{{Name: "a", Uncertain: "an overlay"}},
		Bindings: []Binding{{Role: "a"}},
		Subjects: []Subject{{Access: []Access{{Role: "a"}}}},
		Doubts:   []Doubt{{"an overlay", []string{"a"}, []string{"a"}}},
	})
	equal(t, d.Grants(func(_, _ string) bool { return true }), &Diff{Roles: d.Roles, Bindings: d.Bindings, Subjects: d.Subjects,
		Doubts: []Doubt{{"a chart", []string{"b"}, []string{"b"}}, {"an overlay", []string{"a"}, []string{"a"}}}})
	equal(t, d, sample())
}

func TestWorstFirstPutsRolesWithoutFindingsLast(t *testing.T) {
	d := &Diff{Findings: []Finding{{RoleID: "d"}, {RoleID: "b"}}, Roles: []Role{{ID: "a"}, {ID: "b"}, {ID: "c"}, {ID: "d"}}}
	d.worstFirst()
	equal(t, d.Roles, []Role{{ID: "d"}, {ID: "b"}, {ID: "a"}, {ID: "c"}})
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
