package kustomize

import (
	"context"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// chart is a Helm chart that a kustomization inflates.
type chart struct {
	types.HelmChart
	home string
	at   rbac.Location
}

func (l *layer) listCharts() {
	for i, c := range l.HelmCharts {
		l.charts = append(l.charts, chart{c, l.HelmGlobals.ChartHome, l.at(l.line("helmCharts", i))})
	}
	old, globals := types.SplitHelmParameters(l.OldHelmCharts)
	for i, c := range old {
		l.charts = append(l.charts, chart{c, globals.ChartHome, l.at(l.line("helmChartInflationGenerator", i))})
	}
}

func (s *scope) addChart(_ context.Context, _ *instance, c chart) error {
	s.mayHoldRBAC = true
	s.addGap(rbac.Gap{At: c.at, Content: c.Repo + " " + c.Name + " " + c.Version, Reason: "the chart " + c.Name + " is not rendered"})
	return nil
}
