package layout

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/reports/internal/table"
)

func TestFoldsAndSections(t *testing.T) {
	rows := &table.Table{
		Columns: strings.Fields("component tag previous subject_kind subject_namespace subject in_namespace api_group resource resource_name url verbs uncertain path line"),
		Rows: [][]any{
			{"a", "v2", "v1", "ServiceAccount", "ops", "bot", nil, "apps", "deployments/scale", "web", nil, "delete,get", int64(1), "r.yaml", int64(3)},
			{"b", "v1", nil, "Group", nil, "all", "ops", nil, nil, nil, "*", "get", int64(0), nil, nil},
		},
	}
	for format, want := range map[table.Format]string{
		table.Text: `a v2, previous v1
subject  scope         resource                            verbs       uncertain  place
───────  ────────────  ──────────────────────────────────  ──────────  ─────────  ────────
ops/bot  cluster-wide  deployments.apps/scale named "web"  get,delete  yes        r.yaml:3

b v1
subject    scope  resource  verbs
─────────  ─────  ────────  ─────
Group all  ops    URL *     get
`,
		table.Markdown: `| component | tag | previous | subject | scope | resource | verbs | uncertain | place |
| --- | --- | --- | --- | --- | --- | --- | --- | --- |
| a | v2 | v1 | ops/bot | cluster-wide | deployments.apps/scale named "web" | get,delete | yes | r.yaml:3 |
| b | v1 |  | Group all | ops | URL \* | get |  |  |
`,
	} {
		var got strings.Builder
		if err := Write(&got, rows, rows.Columns[:3], format); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got.String()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", format, diff)
		}
	}
}

func TestSparkline(t *testing.T) {
	spike := make([]int64, 2*chartWidth)
	spike[1] = 5
	for want, values := range map[string][]int64{"▁▄█": {0, 5, 10}, "▁▁": {0, 0}, "█" + strings.Repeat("▁", chartWidth-1): spike} {
		if got := sparkline(values); got != want {
			t.Errorf("sparkline(%v) = %s, want %s", values, got, want)
		}
	}
}
