package site

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/reports/internal/list"
)

func TestDriftJoinsSourcesThatLackTheSame(t *testing.T) {
	lacks := func(source, verb string) driftRow {
		return driftRow{grant: grant{RoleID: "m", target: target{Resource: "pods"}, Verb: verb}, Role: "manager",
			PresentIn: "manifest", PresentSource: "role.yaml", AbsentIn: "helm", AbsentSource: source}
	}
	items := driftList(&release{}, []driftRow{lacks("a", "get"), lacks("b", "get"), lacks("b", "list"), lacks("c", "get")})
	want := []string{"in role.yaml (manifest), but not in a (helm) or c (helm)", "get", "in role.yaml (manifest), but not in b (helm)", "get, list"}
	if diff := cmp.Diff(want, list.Distinct(items.Shown, func(row changeRow) string { return row.Text + row.Note })); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
