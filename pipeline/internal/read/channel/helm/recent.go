package helm

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"sigs.k8s.io/yaml"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
)

// One release's chart is mostly the last one's, so a child remembers what pure functions made of a text.
// A child runs one job at a time.
var (
	recentValues   recent[map[string]any]
	recentFromYAML recent[map[string]any]
	recentToYAML   recent[string]
)

// recent forgets everything once its texts pass maxRecent bytes.
type recent[T any] struct {
	results map[string]T
	size    int
}

const maxRecent = 1 << 20

func (r *recent[T]) get(text string, compute func() (T, error)) (T, error) {
	if result, found := r.results[text]; found {
		return result, nil
	}
	result, err := compute()
	if err != nil || len(text) > maxRecent {
		return result, err
	}
	if r.size += len(text); r.results == nil || r.size > maxRecent {
		r.results, r.size = map[string]T{}, len(text)
	}
	r.results[strings.Clone(text)] = result
	return result, nil
}

func loadValues(text string) (map[string]any, error) {
	if yamltext.HasNUL([]byte(text)) {
		return nil, yamltext.ErrNUL
	}
	values, err := recentValues.get(text, func() (map[string]any, error) { return loader.LoadValues(strings.NewReader(text)) })
	return copyMap(values), err
}

// fromYAML is Helm's fromYaml, which puts an error into its result.
func fromYAML(text string) map[string]any {
	values, err := recentFromYAML.get(text, func() (map[string]any, error) {
		values := map[string]any{}
		err := yaml.Unmarshal([]byte(text), &values)
		return values, err
	})
	if err != nil {
		return map[string]any{"Error": err.Error()}
	}
	return copyMap(values)
}

// toYAML is Helm's toYaml, which swallows errors.
func toYAML(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		return ""
	}
	text, _ := recentToYAML.get(string(encoded), func() (string, error) {
		text, err := yaml.JSONToYAML(encoded)
		return strings.TrimSuffix(string(text), "\n"), err
	})
	return text
}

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
