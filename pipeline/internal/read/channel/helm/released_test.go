package helm

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/channeltest"
	"github.com/rbacledger/rbacledger/pipeline/internal/release"
	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/manual"
)

func TestWhatATagReleases(t *testing.T) {
	three := chartsIn("c/mill", "c/oven", "c/sieve")
	project := three + "-- deploy/rbac.yaml --\n" + role("mill")
	const linked = "-- c/mill/Chart.yaml --\n{name: mill, dependencies: [{name: oven, repository: 'file://../oven'}]}\n"
	for _, c := range []struct{ tags, chart, files, want string }{
		{"v1.0.0", "", three, ""},
		{"v1.0.0", "oven", project, "configured [c/oven] [c/mill c/sieve]"},
		{"v1.0.0", "kiln", three, "configured [] [c/mill c/oven c/sieve]"},
		{"mill-chart-1.0.0 v3.0.0", "", project, "chart-word [c/mill] [c/oven c/sieve]"},
		{"helm-v1.0.0 v3.0.0", "", project + chartsIn("test/x"), "chart-word [c/mill c/oven c/sieve] [test/x]"},
		{"mill-chart-1.0.0", "", project, "names-chart [c/mill] [c/oven c/sieve]"},
		{"kiln-1.0.0 oven-1.0.0 sieve-1.0.0", "", three, ""},
		{"mill-1.0.0 oven-1.0.0 sieve/2.0.0", "", project, "many-series [c/mill] [c/oven c/sieve]"},
		{"mill-1.0.0 oven-1.0.0 sdk/v2.0.0", "", project, "names-chart [c/mill] [c/oven c/sieve]"},
		{"mill-1.0.0 oven-chart-1.0.0 sieve-chart-1.0.0", "", project, "names-chart [c/mill] [c/oven c/sieve]"},
		{"mill-1.0.0 mill-chart-1.0.0 v3.0.0", "", three, ""},
		{"mill-1.0.0 v3.0.0", "", project, "beside-plain [c/mill] [c/oven c/sieve]"},
		{"mill-1.0.0 v0.9.0", "", project, "names-chart [c/mill] [c/oven c/sieve]"},
		{"mill-2.0.0 v3.0.0", "", project, "names-chart [c/mill] [c/oven c/sieve]"},
		{"mill-1.0.0", "", three + "-- test/rbac.yaml --\n" + role("x"), "names-chart [c/mill] [c/oven c/sieve]"},
		{"mill-1.0.0", "", project, "names-chart [c/mill] [c/oven c/sieve]"},
		{"mill-1.0.0", "", chartsIn("c/mill", "c/mill-agent"), "names-chart [c/mill c/mill-agent] []"},
		{"mill-1.0.0 mill-agent-1.0.0", "", chartsIn("c/mill", "c/mill-agent"), "names-chart [c/mill] [c/mill-agent]"},
		{"mill-1.0.0", "", chartsIn("c/oven", "examples/mill"), ""},
		{"mill-1.0.0", "", chartsIn("c/oven", "c/sieve") + linked, "names-chart [c/mill c/oven] [c/sieve]"},
		{"mill-1.0.0", "", chartsIn("c/mill", "examples/mill"), "names-chart [c/mill] [examples/mill]"},
	} {
		tags := strings.Fields(c.tags)
		v, _ := release.ParseVersion(tags[0])
		tag := Tag{c.chart, v, release.SeriesOf(tags)[release.ParsePrefix(v.Family)]}
		var got string
		if r := ReleasedBy(tag, channeltest.Release(channeltest.Tree(c.files))); r.Reason.Rule != "" {
			got = fmt.Sprintf("%s %v %v", r.Reason.Rule, r.Paths, r.Others)
		}
		if got != c.want {
			t.Errorf("the first of %s with chart %q: got %q, want %q", c.tags, c.chart, got, c.want)
		}
	}
}

func TestManualListsTheReleaseRules(t *testing.T) {
	var names []string
	for _, rule := range releaseRules {
		names = append(names, rule.name)
	}
	manual.Lists(t, "One chart of many", names, minOtherSeries)
}

func chartsIn(dirs ...string) (archive string) {
	for _, dir := range dirs {
		archive += fmt.Sprintf("-- %s/Chart.yaml --\n{name: %s, version: 1.0.0}\n", dir, path.Base(dir))
	}
	return archive
}
