package kustomize

import (
	"encoding/json"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

var (
	// selfContained are the built-in transformers whose settings name no file.
	selfContained = []string{
		"NamespaceTransformer", "PrefixTransformer", "SuffixTransformer", "PrefixSuffixTransformer",
		"LabelTransformer", "AnnotationsTransformer",
	}
	// irrelevant are the built-in transformers that cannot affect RBAC.
	irrelevant = []string{"ImageTagTransformer", "ReplicaCountTransformer", "HashTransformer", "SortOrderTransformer"}
)

// transformer is an entry of "transformers". One of its fields is set.
type transformer struct {
	settings     fields
	patch        *patch
	replacements []types.Replacement
}

// generator makes a ConfigMap or a Secret.
type generator struct {
	kind string
	args json.RawMessage
}

// plugin is the configuration of a transformer or generator.
type plugin struct {
	fields
	at rbac.Location
}

// builtinSettings are the settings of all built-in plugins that need more than passing on.
type builtinSettings struct {
	types.Patch
	JSONOp       string             `json:"jsonOp"`
	Paths        []patchEntry       `json:"paths"`
	Patches      string             `json:"patches"`
	Replacements []replacementEntry `json:"replacements"`
}

func (l *loader) loadPlugins(k *layer) {
	for _, p := range l.plugins(k, "generators", k.Generators) {
		if !k.addGenerator(p) {
			k.unreadRefs = append(k.unreadRefs, unreadRef{Gap: p.notRun(), adds: true})
		}
	}
	for _, p := range l.plugins(k, "transformers", k.Transformers) {
		if !l.addTransformer(k, p) {
			k.unreadRefs = append(k.unreadRefs, unreadRef{Gap: p.notRun(), changes: anyObject})
		}
	}
	for _, reference := range k.Validators {
		l.fragment(k.at(0), reference) // validators change nothing, so only the file's use is of interest
	}
}

func (l *loader) plugins(k *layer, key string, entries []string) []plugin {
	var all []plugin
	for i, entry := range entries {
		from := k.at(k.line(key, i))
		var found []plugin
		var gap *rbac.Gap
		if isInline(entry) {
			found = pluginsIn([]byte(entry), from)
		} else {
			found, gap = l.pluginsAt(from, entry, 0)
		}
		if gap != nil && key == "generators" {
			k.unreadRefs = append(k.unreadRefs, unreadRef{Gap: *gap, adds: true})
		} else if gap != nil {
			k.unreadRefs = append(k.unreadRefs, unreadRef{Gap: *gap, changes: anyObject})
		}
		all = append(all, found...)
	}
	return all
}

// pluginsAt reads a file of configurations, or a kustomization that only lists such files.
func (l *loader) pluginsAt(from rbac.Location, reference string, depth int) ([]plugin, *rbac.Gap) {
	f, gap := l.fragment(from, reference)
	if gap != nil {
		return nil, gap
	}
	if f.Kind == tree.File {
		text, gap := l.text(from, reference)
		return pluginsIn([]byte(text), rbac.Location{Path: f.path}), gap
	}
	list := l.layer(f.path)
	if list == nil || list.broken != nil || depth > 1 || !list.onlyLists() {
		return nil, &rbac.Gap{At: from, Content: f.Hash.String(),
			Reason: "the plugins in " + f.path + " are not read: its kustomization must do nothing but list files"}
	}
	var all []plugin
	for _, inner := range list.Resources {
		found, gap := l.pluginsAt(list.at(0), inner, depth+1)
		if gap != nil {
			return nil, gap
		}
		all = append(all, found...)
	}
	return all, nil
}

func (l *layer) onlyLists() bool {
	return !slices.ContainsFunc(l.node.Keys(), func(key string) bool {
		return !slices.Contains([]string{"apiVersion", "kind", "metadata", "resources"}, key)
	})
}

// pluginsIn returns a plugin without fields for a document that is not YAML.
func pluginsIn(text []byte, above rbac.Location) []plugin {
	var all []plugin
	for d := range yamltext.Split(text) {
		p := plugin{at: rbac.Location{Path: above.Path, Line: above.Line + d.LinesBefore + 1}}
		values, _ := toJSON(d.Text)
		if json.Unmarshal(values, &p.fields) != nil || p.fields != nil {
			all = append(all, p)
		}
	}
	return all
}

func (l *layer) addGenerator(p plugin) bool {
	switch p.builtinKind() {
	case "ConfigMapGenerator":
		l.generators = append(l.generators, generator{kindConfigMap, p.generatorArgs()})
	case "SecretGenerator":
		l.generators = append(l.generators, generator{kindSecret, p.generatorArgs()})
	case "HelmChartInflationGenerator":
		c := chart{at: rbac.Location{Path: l.path, Line: l.line("generators", 0)}, home: p.text("chartHome")}
		if json.Unmarshal(encode(p.fields), &c.HelmChart) != nil {
			return false
		}
		l.charts = append(l.charts, c)
	default:
		return false
	}
	return true
}

func (l *loader) addTransformer(k *layer, p plugin) bool {
	kind := p.builtinKind()
	var s builtinSettings
	addPatch := func(key string, entry patchEntry) {
		// Paths start at the kustomization, while inline text stands in the configuration.
		from := p.at
		if entry.Path != "" {
			from = k.at(k.line("transformers", 0))
		}
		if loaded := l.patch(k, key, entry, from); loaded != nil {
			k.transformers = append(k.transformers, transformer{patch: loaded})
		}
	}
	switch {
	case slices.Contains(irrelevant, kind):
	case slices.Contains(selfContained, kind):
		k.transformers = append(k.transformers, transformer{settings: p.fields})
	case json.Unmarshal(encode(p.fields), &s) != nil:
		return false
	case kind == "PatchTransformer" || kind == "PatchJson6902Transformer":
		s.Patch.Patch += s.JSONOp
		addPatch(patchesKey, patchEntry{Patch: s.Patch})
	case kind == "PatchStrategicMergeTransformer":
		for _, entry := range append(s.Paths, patchEntry{Patch: types.Patch{Patch: s.Patches}}) {
			addPatch(strategicMergeKey, entry)
		}
	case kind == "ReplacementTransformer":
		for _, entry := range s.Replacements {
			replacements := l.replacements(k, entry, k.at(k.line("transformers", 0)))
			k.transformers = append(k.transformers, transformer{replacements: replacements})
		}
	default:
		return false
	}
	return true
}

func (p plugin) builtinKind() string {
	if p.text("apiVersion") != konfig.BuiltinPluginApiVersion {
		return ""
	}
	return p.text("kind")
}

func (p plugin) generatorArgs() json.RawMessage {
	for _, key := range []string{"name", "namespace"} {
		if value := p.mapping("metadata")[key]; value != nil {
			p.fields[key] = value
		}
	}
	return encode(p.fields)
}

func (p plugin) notRun() rbac.Gap {
	reason := fmt.Sprintf("the plugin %s is not run; commit its output to have it audited", p.text("kind"))
	if p.text("kind") == "" {
		reason = "the plugin's configuration is not a valid YAML object with a kind"
	}
	return rbac.Gap{At: p.at, Content: tree.HashOf(encode(p.fields)).String(), Reason: reason}
}
