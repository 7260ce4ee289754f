package helm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
)

// values turns subcharts on and off, and returns what templates see. The schema is not checked: it may name URLs.
func (r *rendering) values(top *loadedChart) (common.Values, error) {
	s := r.input.Settings
	given, err := mergeLayers(s.Values)
	if err == nil && len(s.Defaults) > 0 {
		top.chart.Values, err = mergeLayers(s.Defaults)
	}
	if err != nil {
		return nil, fmt.Errorf("the values given to it cannot be read: %w", err)
	}
	capabilities, err := s.capabilities()
	if err != nil {
		return nil, err
	}
	plain := setAside(top.chart, given)
	if err := chartutil.ProcessDependencies(top.chart, given); err != nil {
		return nil, err
	}
	name := cmp.Or(s.Release, top.chart.Name())
	release := common.ReleaseOptions{Name: name, Namespace: r.namespace, Revision: 1, IsInstall: true}
	values, err := util.ToRenderValuesWithSchemaValidation(top.chart, given, release, capabilities, true)
	if err != nil {
		return nil, err
	}
	plain.restore(top.chart, tableAt(values, "Values"))
	return values, nil
}

func mergeLayers(layers []string) (map[string]any, error) {
	merged := map[string]any{}
	for _, layer := range layers {
		values, err := loadValues(layer)
		if err != nil {
			return nil, err
		}
		merged = loader.MergeMaps(merged, values)
	}
	return merged, nil
}

// loadValues returns a table that is shared, and must not be changed.
func loadValues(text string) (map[string]any, error) {
	loaded := valuesIn(text)
	return loaded.values, loaded.err
}

type loadedValues struct {
	values map[string]any
	err    error
}

var valuesIn = sandbox.Remember(func(text string) loadedValues {
	if yamltext.HasNUL([]byte(text)) {
		return loadedValues{err: yamltext.ErrNUL}
	}
	if values := loadInParts(text); values != nil {
		return loadedValues{values: values}
	}
	values, err := loader.LoadValues(strings.NewReader(text))
	return loadedValues{values, err}
})

// copyMap copies deeply, since templates may change what they are given.
func copyMap(values map[string]any) map[string]any {
	copied := maps.Clone(values)
	for key, value := range copied {
		copied[key] = copyValue(value)
	}
	return copied
}

func copyValue(value any) any {
	switch value := value.(type) {
	case common.Values:
		return common.Values(copyMap(value))
	case map[string]any:
		return copyMap(value)
	case []any:
		copied := slices.Clone(value)
		for i, item := range copied {
			copied[i] = copyValue(item)
		}
		return copied
	}
	return value
}
