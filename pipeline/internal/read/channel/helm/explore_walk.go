package helm

import (
	"cmp"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm/solve"
)

// subchart is a loaded chart under one of the names that its parent gives it.
type subchart struct {
	*loadedChart
	name string
	// condition is the value that turns it on, from its parent's values; tag is one that does from the top's.
	condition, tag string
}

// walk hands the solver the templates of the chart and of all its subcharts, turned on or not.
func (e *explorer) walk() {
	var all []*template
	var order []string
	texts, size := map[string]string{}, 0
	for _, u := range e.loaded {
		for _, f := range u.templates {
			all = append(all, &template{templateFile: f, owner: u})
		}
		size += len(valueAt(u.chart.Values, nil))
	}
	named := indexDefines(all)
	explored := map[string]bool{}
	for _, t := range all {
		explored[t.Name] = isExplored(t.owner, t.file, named.withCallees(t.file))
		if explored[t.Name] || t.isPartial() || len(t.definitions) > 0 || t.changesValues {
			e.needed[t.Name], texts[t.Name], order = true, t.Text, append(order, t.Name)
			size += len(t.Text)
		}
	}
	e.limit = min(max(renderBudget/(size+1), minRenders), maxRenders)
	e.renders = e.limit
	defaults := e.defaultsOf(e.top)
	for _, layer := range e.input.Settings.Values {
		given, _ := loadValues(layer) // the render reports it
		defaults = loader.MergeMaps(defaults, given)
	}
	e.solver = solve.New(order, texts, defaults)
	e.walkChart(e.top, solve.Template{}, explored, defaults)
}

func (e *explorer) walkChart(u *loadedChart, at solve.Template, explored map[string]bool, values map[string]any) {
	for _, f := range u.templates {
		if at.File = f.Name; explored[f.Name] {
			e.solver.Walk(at)
		}
	}
	for _, sub := range e.subchartsOf(u) {
		inner := solve.Template{Keys: append(slices.Clone(at.Keys), sub.name), Switches: slices.Clone(at.Switches)}
		condition := slices.Concat(at.Keys, strings.Split(sub.condition, "."))
		// A switch that the values do not have leaves the subchart on.
		for _, keys := range [][]string{condition, {"tags", sub.tag}} {
			if isSwitch(values, keys) {
				inner.Switches = append(inner.Switches, keys)
				break
			}
		}
		e.walkChart(sub.loadedChart, inner, explored, values)
	}
}

func isSwitch(values map[string]any, keys []string) bool {
	last := len(keys) - 1
	for _, key := range keys[:last] {
		values = tableAt(values, key)
	}
	_, is := values[keys[last]].(bool)
	return is
}

func (e *explorer) subchartsOf(u *loadedChart) []subchart {
	var all []subchart
	for _, c := range u.chart.Dependencies() {
		loaded, before := e.byMark[c.Raw[0]], len(all)
		for _, d := range u.chart.Metadata.Dependencies {
			if d.Name == c.Name() {
				condition, _, _ := strings.Cut(d.Condition, ",")
				name := cmp.Or(d.Alias, d.Name)
				all = append(all, subchart{loaded, name, strings.TrimSpace(condition), cmp.Or(d.Tags...)})
			}
		}
		if len(all) == before {
			all = append(all, subchart{loadedChart: loaded, name: c.Name()})
		}
	}
	return all
}

// defaultsOf returns a chart's values with those of all its subcharts, which Helm would leave out while they are off.
func (e *explorer) defaultsOf(u *loadedChart) map[string]any {
	below := map[string]any{}
	for _, sub := range e.subchartsOf(u) {
		values := e.defaultsOf(sub.loadedChart)
		below = loader.MergeMaps(below, map[string]any{sub.name: values})
		if global, has := values["global"]; has {
			below = loader.MergeMaps(below, map[string]any{"global": global})
		}
	}
	return loader.MergeMaps(below, u.chart.Values)
}

func copyMetadata(m *chart.Metadata) *chart.Metadata {
	m = new(*m)
	m.Dependencies = slices.Clone(m.Dependencies)
	for i, d := range m.Dependencies {
		m.Dependencies[i] = new(*d)
	}
	return m
}

// copyChart copies what processing the dependencies changes.
func copyChart(c *chart.Chart) *chart.Chart {
	copied := *c
	copied.Metadata = copyMetadata(c.Metadata)
	copied.SetDependencies()
	for _, sub := range c.Dependencies() {
		copied.AddDependency(copyChart(sub))
	}
	return &copied
}
