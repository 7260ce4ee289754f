package helm

import (
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

// feedOf hashes all that a template's output can depend on: its text, the templates that it calls, the values and
// files that those name, and the settings. Other values are left out, as an image's tag changes with every release.
func (r *rendering) feedOf(t *template) string {
	s := r.input.Settings
	parts := slices.Concat([]string{s.Release, s.Namespace, s.KubeVersion}, s.APIVersions)
	values := r.valuesOf(t.chart)
	pending, seen := []string{t.Text}, map[string]bool{}
	for _, other := range r.templates {
		if other.changesValues {
			pending = append(pending, other.Text)
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		if text := pending[0]; !seen[text] {
			seen[text] = true
			parts = append(parts, text)
			pending = append(pending, r.namedBy(text, t, values)...)
		}
	}
	return hashOf(parts...)
}

// namedBy returns the texts that a text refers to. A value is one too, since tpl may render it.
func (r *rendering) namedBy(text string, t *template, values common.Values) []string {
	var named []string
	refers := referencesIn(text)
	for _, name := range refers.calls {
		for _, e := range r.defines[name] {
			named = append(named, e.Text)
		}
	}
	for _, keys := range refers.values {
		named = append(named, valueAt(values, keys))
	}
	if refers.computedCall {
		for _, other := range r.templates {
			named = append(named, other.Text)
		}
	}
	if refers.files {
		for _, f := range t.owner.chart.Files {
			if !isDocumentation(f.Name) {
				named = append(named, string(f.Data))
			}
		}
	}
	return named
}

// valuesOf returns what a chart's templates see as .Values.
func (r *rendering) valuesOf(c *chart.Chart) common.Values {
	parent, key := r.context, "Values"
	if !c.IsRoot() {
		parent, key = r.valuesOf(c.Parent()), c.Name()
	}
	return tableAt(parent, key)
}

// valueAt spells the value at a path, or the last one on the way that is no table.
func valueAt(values common.Values, keys []string) string {
	for len(keys) > 1 && tableAt(values, keys[0]) != nil {
		values, keys = tableAt(values, keys[0]), keys[1:]
	}
	var value any = values
	if len(keys) > 0 {
		value = values[keys[0]]
	}
	text, _ := json.Marshal(value) // it came from YAML
	return "[" + strings.Join(keys, " ") + "]" + string(text)
}

func tableAt(values common.Values, key string) common.Values {
	switch table := values[key].(type) {
	case common.Values:
		return table
	case map[string]any:
		return table
	}
	return nil
}

// lockedVersion returns the version of a dependency that the chart's lock file has, or "".
func (u *loadedChart) lockedVersion(name string) string {
	lock, err := loadMetadata(u.lock.Text)
	if err != nil {
		return ""
	}
	i := slices.IndexFunc(lock.Dependencies, func(d *chart.Dependency) bool { return d.Name == name })
	if i < 0 {
		return ""
	}
	return lock.Dependencies[i].Version
}

// hashOfFiles identifies a chart of which nothing can be rendered.
func hashOfFiles(files []file) string {
	var parts []string
	for _, f := range files {
		parts = append(parts, f.Name, f.Text)
	}
	return hashOf(parts...)
}

func hashOf(parts ...string) string {
	return hex.EncodeToString([]byte(memo.NewKey(parts...).String()))
}
