package helm

import (
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// plainValues holds, by each chart's mark, the values that Helm would only copy, which it does many times over.
type plainValues map[*common.File]plainPart

// plainPart has the plain values of a table that Helm gets the rest of.
type plainPart map[string]any

// splitter tells a chart's plain values from those that Helm must see.
type splitter struct {
	// whole has the keys that Helm hands on to subcharts, and read those in the conditions of dependencies.
	whole, read []string
	isRoot      bool
}

// setAside takes the plain values out of a chart and its subcharts. Helm merges key by key, so a value is plain if
// nothing above gives its key and no dependency reads it. An import can read and write any key.
func setAside(top *chart.Chart, given map[string]any) plainValues {
	plain := plainValues{}
	if s := (splitter{whole: []string{common.GlobalKey, "tags"}}); s.addDependencies(top) {
		plain.take(top, []map[string]any{given}, s)
	}
	return plain
}

func (s splitter) split(own map[string]any, above []map[string]any) (plain plainPart, kept map[string]any) {
	plain, kept = make(plainPart, len(own)), map[string]any{}
	for key, value := range own {
		var given []map[string]any
		table, isTable := value.(map[string]any)
		for _, other := range above {
			if inner, has := other[key]; has {
				given = append(given, tableAt(other, key))
				_, isInnerTable := inner.(map[string]any)
				isTable = isTable && isInnerTable
			}
		}
		switch isNeeded := given != nil || slices.Contains(s.read, key); {
		case slices.Contains(s.whole, key) || isNeeded && !isTable:
			kept[key] = value
		case isNeeded:
			plain[key], kept[key] = s.split(table, given)
		case isTable && s.isRoot:
			plain[key], _ = withoutNulls(table)
		case holdsNull(value):
			// Whether a subchart keeps its nulls depends on what else is given.
			kept[key] = value
		default:
			plain[key] = value
		}
	}
	return plain, kept
}

func (p plainValues) take(c *chart.Chart, above []map[string]any, s splitter) {
	own := c.Values
	s.isRoot = c.IsRoot()
	p[c.Raw[0]], c.Values = s.split(own, above)
	for _, sub := range c.Dependencies() {
		names := []string{sub.Name()}
		for _, d := range c.Metadata.Dependencies {
			if d.Name == sub.Name() {
				names = append(names, d.Alias)
			}
		}
		var tables []map[string]any
		for _, table := range append(slices.Clip(above), own) {
			for _, name := range names {
				tables = append(tables, tableAt(table, name))
			}
		}
		p.take(sub, tables, s)
	}
}

// restore puts the values back for the charts that are turned on.
func (p plainValues) restore(c *chart.Chart, values map[string]any) {
	p[c.Raw[0]].addTo(values)
	for _, sub := range c.Dependencies() {
		p.restore(sub, tableAt(values, sub.Name()))
	}
}

func (p plainPart) addTo(values map[string]any) {
	for key, value := range p {
		if part, isPart := value.(plainPart); isPart {
			part.addTo(tableAt(values, key))
		} else {
			values[key] = value
		}
	}
}

// addDependencies adds the names of all charts below one, and the keys in their conditions.
// It returns false if any imports values, or shares its name and so its values with another.
func (s *splitter) addDependencies(c *chart.Chart) bool {
	var names []string
	for _, d := range c.Metadata.Dependencies {
		if len(d.ImportValues) > 0 {
			return false
		}
		if d.Alias != "" {
			names = append(names, d.Alias)
		}
		for condition := range strings.SplitSeq(strings.TrimSpace(d.Condition), ",") {
			s.read = append(s.read, strings.Split(condition, ".")...)
		}
	}
	for _, sub := range c.Dependencies() {
		if names = append(names, sub.Name()); !s.addDependencies(sub) {
			return false
		}
	}
	slices.Sort(names)
	s.whole = append(s.whole, names...)
	return len(names) == len(slices.Compact(names)) && !slices.Contains(names, common.GlobalKey)
}

func holdsNull(value any) bool {
	table, _ := value.(map[string]any)
	for _, inner := range table {
		if holdsNull(inner) {
			return true
		}
	}
	return value == nil
}

// withoutNulls copies only the tables that it changes.
func withoutNulls(table map[string]any) (kept map[string]any, changed bool) {
	kept = table
	for key, value := range table {
		inner, _ := value.(map[string]any)
		inner, innerChanged := withoutNulls(inner)
		if !changed && (value == nil || innerChanged) {
			kept, changed = maps.Clone(table), true
		}
		if value == nil {
			delete(kept, key)
		} else if innerChanged {
			kept[key] = inner
		}
	}
	return kept, changed
}
