package compare

import (
	"testing"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

func TestNoOptionIsNewAgainstAChartThatWasNotExplored(t *testing.T) {
	chart := func(unexplored bool, options ...rbac.Option) Side {
		role := rbac.Role{Object: rbac.Object{Ref: rbac.Ref{Kind: rbac.KindClusterRole, Name: "app"}}}
		source := rbac.Source{Channel: rbac.Channel{Name: "helm", SelfContained: true, Templated: true}, Name: "chart",
			Path: "chart", Class: rbac.Shipped, Objects: rbac.Objects{Roles: []rbac.Role{role}}, Options: options,
			Unexplored: unexplored}
		side := Side{Release: analysis.NewRater(nil).Rate(&rbac.Inventory{Sources: []rbac.Source{source}})}
		side.IDs = Baseline(side).IDs
		return side
	}
	extra := rbac.Role{Object: rbac.Object{Ref: rbac.Ref{Kind: rbac.KindClusterRole, Name: "extra"}},
		Rules: []rbac.Rule{{Groups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"get"}}}}
	option := rbac.Option{Setting: []string{"a=true"}, Objects: rbac.Objects{Roles: []rbac.Role{extra}}}
	for unexplored, want := range map[bool]int{false: 1, true: 0} {
		if got := Releases(chart(unexplored), chart(false, option)).NewOptions; len(got) != want {
			t.Errorf("with unexplored %v: got %v, want %d", unexplored, got, want)
		}
	}
}
