package kustomize

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm"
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

func (s *scope) addChart(ctx context.Context, in *instance, c chart) error {
	folder, gap := s.resolve(c.at, c.folder())
	if gap != nil {
		if c.Repo != "" {
			gap = new(remoteGap(c.at, strings.TrimSpace("chart "+c.Repo+" "+c.Name+" "+c.Version)))
		}
		s.addMissing(*gap)
		return nil
	}
	namespace := c.Namespace
	for outer := in; outer != nil; outer = outer.parent {
		namespace = cmp.Or(namespace, outer.Namespace)
	}
	rendered, err := helm.Render(ctx, s.release, folder.path, cmp.Or(c.ReleaseName, "release-name"), namespace, s.chartValues(c))
	if err != nil {
		return err
	}
	for _, gap := range rendered.Gaps {
		s.addMissing(gap)
	}
	if len(c.ApiVersions) > 0 || c.KubeVersion+c.NameTemplate != "" {
		s.addGap(rbac.Gap{At: c.at, Content: string(encode([][]string{c.ApiVersions, {c.KubeVersion, c.NameTemplate}})),
			Reason: "the chart was rendered without its apiVersions, kubeVersion and nameTemplate; give them in a Helm profile"})
	}
	for _, d := range documentsOf(rendered) {
		s.rendered = append(s.rendered, s.addObject(in, d.authored.All()[0].At.Path, d))
	}
	return nil
}

// folder is where kustomize looks for the chart before it pulls one.
func (c chart) folder() string {
	home := cmp.Or(c.home, types.HelmDefaultHome)
	if c.Repo != "" && c.Version != "" {
		home = path.Join(home, c.Name+"-"+c.Version)
	}
	return path.Join(home, c.Name)
}

// chartValues returns the layers of values, the strongest last.
func (s *scope) chartValues(c chart) []string {
	read := func(reference string) string {
		text, gap := s.text(c.at, reference)
		if gap != nil {
			s.addMissing(*gap)
		}
		return text
	}
	var layers []string
	inline := string(encode(c.ValuesInline))
	switch {
	case len(c.ValuesInline) > 0 && c.ValuesMerge == "replace":
		layers = []string{inline}
	case len(c.ValuesInline) > 0 && c.ValuesMerge == "merge":
		layers = []string{inline, read(cmp.Or(c.ValuesFile, path.Join(c.folder(), "values.yaml")))}
	case c.ValuesFile != "":
		layers = []string{read(c.ValuesFile), inline}
	default:
		layers = []string{inline}
	}
	for _, reference := range c.AdditionalValuesFiles {
		layers = append(layers, read(reference))
	}
	return slices.DeleteFunc(layers, func(text string) bool { return text == "null" })
}

// checkSelectors reports the patches that choose by what a render does not keep: annotations, and most labels.
func (s *scope) checkSelectors() {
	for _, o := range s.rendered {
		for _, in := range o.changers() {
			for _, p := range in.allPatches() {
				if p.target != nil && selectsByLostMetadata(p.target, o.kind) {
					s.addGap(rbac.Gap{At: p.at(1), Content: p.hash.String(),
						Reason: "the patch selects by label or annotation, so it was not applied to a chart's objects; select them by name"})
				}
			}
		}
	}
}

func selectsByLostMetadata(target *types.Selector, kind string) bool {
	return slices.Contains(rbacKinds, kind) && matches(target.Kind, kind) &&
		(target.AnnotationSelector != "" || target.LabelSelector != "" && kind != rbac.KindClusterRole)
}
