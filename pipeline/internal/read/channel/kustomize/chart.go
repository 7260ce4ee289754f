package kustomize

import (
	"cmp"
	"context"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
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
	folder, gap := s.chartFolder(c)
	if gap != nil {
		if c.Repo != "" {
			gap.Content = s.hashOfSettings(c)
		}
		s.addMissing(*gap)
		return nil
	}
	namespace := c.Namespace
	for outer := in; outer != nil; outer = outer.parent {
		namespace = cmp.Or(namespace, outer.Namespace)
	}
	rendered, err := helm.Render(ctx, s.release, folder.path, helm.Install{
		Release:     cmp.Or(c.ReleaseName, "release-name"),
		Namespace:   namespace,
		Values:      s.chartValues(c),
		APIVersions: c.ApiVersions,
		KubeVersion: c.KubeVersion,
		Template:    helm.TemplateFlags{Offline: true, SkipHooks: c.SkipHooks, SkipCRDs: !c.IncludeCRDs},
	})
	if err != nil {
		return err
	}
	for _, gap := range rendered.Gaps {
		s.addMissing(gap)
	}
	if c.NameTemplate != "" {
		s.addGap(rbac.Gap{At: c.at, Content: hashOf([]string{folder.Hash.String(), s.hashOfSettings(c)}),
			Reason: "the chart was rendered without its nameTemplate; give it a releaseName"})
	}
	for _, d := range s.chartDocuments(rendered, cmp.Or(namespace, rbac.UnknownNamespace)) {
		s.addObject(in, cmp.Or(d.authoredAt().Path, folder.path), d)
	}
	return nil
}

// hashOfSettings covers a chart's entry in the kustomization and its files of values.
func (s *scope) hashOfSettings(c chart) string {
	parts := []string{string(encode(c.HelmChart))}
	for _, reference := range append([]string{c.ValuesFile}, c.AdditionalValuesFiles...) {
		if f, gap := s.resolve(c.at, reference); gap == nil && reference != "" {
			parts = append(parts, f.Hash.String())
		}
	}
	return hashOf(parts)
}

// chartDocuments returns the objects of a render as input for the build.
func (s *scope) chartDocuments(rendered helm.Rendered, namespace string) []*document {
	var all []*document
	for _, d := range rendered.Documents {
		if len(d.Objects.Gaps) > 0 && len(d.Objects.All()) == 0 {
			continue // the chart's gaps report it, and the build would only do so again
		}
		key := memo.NewKey("kustomize", "rendered", namespace, memo.KeyOf(d).String())
		f, _ := memo.Transient(s.release.Cache, key, func() (*resourceFile, error) {
			return parseRendered(d, namespace), nil
		})
		for _, gap := range f.gaps {
			s.addMissing(gap)
		}
		all = append(all, f.documents...)
	}
	return all
}

// parseRendered reads one document of a render. Unlike those of a file, its locations have paths.
func parseRendered(d helm.Document, namespace string) *resourceFile {
	text := []byte(d.Text)
	values, _ := toJSON(text)
	var at rbac.Location
	if stated := d.Objects.All(); len(stated) > 0 {
		at = stated[0].At
	}
	var f resourceFile
	for _, object := range items(values, 0) {
		markAsRendered(object, namespace)
		f.addObject(object, text, d.Objects, at)
	}
	return &f
}

// markAsRendered tells kustomize to leave an object's namespace to the chart, and fills it in as Helm's install does.
func markAsRendered(object fields, namespace string) {
	kind := object.text("kind")
	// Only the namespaces of these kinds bear on RBAC.
	isNamespaced := kind == kindConfigMap || kind == kindSecret || isOfInterest(kind) && !manifest.IsClusterScoped(kind)
	metadata := object.mapping("metadata")
	if isNamespaced && metadata.text("namespace") == "" {
		metadata["namespace"] = encode(namespace)
	}
	object["metadata"] = encode(metadata)
	object.annotate(konfig.HelmGeneratedAnnotation, "true")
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
