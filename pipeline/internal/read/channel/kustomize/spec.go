package kustomize

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
)

// spec is a kustomization file of any age. Keys that cannot affect RBAC, known or not, are left unread.
type spec struct {
	settings
	Resources             []string              `json:"resources"`
	Bases                 []string              `json:"bases"`
	Components            []string              `json:"components"`
	Patches               []patchEntry          `json:"patches"`
	PatchesStrategicMerge []patchEntry          `json:"patchesStrategicMerge"`
	PatchesJSON6902       []patchEntry          `json:"patchesJson6902"`
	Replacements          []replacementEntry    `json:"replacements"`
	Vars                  []types.Var           `json:"vars"`
	Configurations        []string              `json:"configurations"`
	Transformers          []string              `json:"transformers"`
	Generators            []string              `json:"generators"`
	Validators            []string              `json:"validators"`
	ConfigMapGenerator    []json.RawMessage     `json:"configMapGenerator"`
	SecretGenerator       []json.RawMessage     `json:"secretGenerator"`
	GeneratorOptions      json.RawMessage       `json:"generatorOptions"`
	Images                json.RawMessage       `json:"images"`
	ImageTags             json.RawMessage       `json:"imageTags"`
	OpenAPI               map[string]string     `json:"openapi"`
	HelmGlobals           types.HelmGlobals     `json:"helmGlobals"`
	HelmCharts            []types.HelmChart     `json:"helmCharts"`
	OldHelmCharts         []types.HelmChartArgs `json:"helmChartInflationGenerator"`

	node yamltext.Node
	// words are the tellingWords of its settings.
	words map[string]bool
	// invalid says why the file cannot be used.
	invalid *manifest.SyntaxError
}

// settings are the keys that name no file, and so go into a build as they are.
type settings struct {
	Kind              string          `json:"kind,omitempty"`
	Namespace         string          `json:"namespace,omitempty"`
	NamePrefix        string          `json:"namePrefix,omitempty"`
	NameSuffix        string          `json:"nameSuffix,omitempty"`
	CommonLabels      json.RawMessage `json:"commonLabels,omitempty"`
	Labels            json.RawMessage `json:"labels,omitempty"`
	CommonAnnotations json.RawMessage `json:"commonAnnotations,omitempty"`
}

// patchEntry is a patch in its long form, or the bare path or text of a strategic merge patch.
type patchEntry struct {
	types.Patch
	bare bool
}

type replacementEntry struct {
	types.Replacement
	Path string `json:"path"`
}

func (e *patchEntry) UnmarshalJSON(text []byte) error {
	if !bytes.HasPrefix(text, []byte(`"`)) {
		return json.Unmarshal(text, &e.Patch)
	}
	e.bare = true
	err := json.Unmarshal(text, &e.Path)
	if isInline(e.Path) {
		e.Path, e.Patch.Patch = "", e.Path
	}
	return err
}

func parseSpec(content []byte) *spec {
	s := spec{words: map[string]bool{}}
	if err := yamltext.CheckSize(content); err != nil {
		return &spec{invalid: &manifest.SyntaxError{Line: 1, Cause: err.Error()}}
	}
	values, err := yaml.YAMLToJSON(content)
	s.node = yamltext.Positions(content)
	if err != nil {
		// A template's placeholders are hidden only if they have to be, as that drops lines from inline patches.
		document, invalid := manifest.ParseDocument(content)
		if invalid != nil {
			return &spec{invalid: invalid}
		}
		values, s.node = document.JSON, document.Node
	}
	if err := json.Unmarshal(values, &s); err != nil {
		return &spec{invalid: &manifest.SyntaxError{Line: 1, Cause: explain(err)}}
	}
	if s.Kind != types.ComponentKind {
		s.Kind = types.KustomizationKind
	}
	noteWords(s.words, encode(s.settings))
	return &s
}

func (s *spec) isComponent() bool { return s.Kind == types.ComponentKind }

// line returns where an item of a list stands.
func (s *spec) line(key string, item int) int { return s.node.Field(key).Item(item).Line(1) }

// explain rewords a decoding error without the names of Go types.
func explain(err error) string {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return "it has the wrong shape: found " + wrong.Value
		}
		return fmt.Sprintf("%s has a value of the wrong type: %s", wrong.Field, wrong.Value)
	}
	return err.Error()
}
