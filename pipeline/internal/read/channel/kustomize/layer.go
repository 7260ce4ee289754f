package kustomize

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"reflect"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// layer is one kustomization with its references resolved.
type layer struct {
	*spec
	dir, path string
	class     rbac.Class
	// broken is set when the kustomization itself cannot be read.
	broken *rbac.Gap

	// parts are the resources, and then the components.
	parts          []part
	patches        []*patch
	replacements   []types.Replacement
	configurations []configuration
	transformers   []transformer
	generators     []generator
	charts         []chart
	unreadRefs     []unreadRef
	// skippedPatches could not be read, and do not select RBAC.
	skippedPatches []rbac.Gap
}

// part is a file of objects, or another layer.
type part struct {
	file        file
	layer       *layer
	isComponent bool
}

// unreadRef is something that a layer refers to and that could not be read.
type unreadRef struct {
	rbac.Gap
	// adds says that it may bring objects of its own.
	adds bool
	// changes selects the objects that it may alter. It is nil if there are none.
	changes *types.Selector
}

var (
	anyObject = &types.Selector{}
	noSpec    = &spec{}
)

// layer returns the kustomization in dir, or nil if there is none.
func (l *loader) layer(dir string) *layer {
	if known, seen := l.layers[dir]; seen {
		return known
	}
	for _, name := range fileNames {
		name = path.Join(dir, name)
		if _, _, err := l.release.Tree.Lookup(name); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		k := &layer{spec: noSpec, dir: dir, path: name}
		l.layers[dir] = k
		k.broken = l.readSpec(k)
		if k.broken == nil {
			l.loadParts(k)
			l.loadSettings(k)
		}
		return k
	}
	return nil
}

func (l *loader) readSpec(k *layer) *rbac.Gap {
	f, gap := l.resolve(k.at(0), path.Base(k.path))
	if gap != nil {
		return gap
	}
	s, gap := parsed(l, f, "spec", parseSpec)
	if gap != nil {
		return gap
	}
	if s.invalid != nil {
		reason := "the kustomization cannot be read: " + s.invalid.Cause
		return &rbac.Gap{At: k.at(s.invalid.Line), Content: hashOfNamed(l.release.Tree, k.path), Reason: reason}
	}
	k.spec = s
	return nil
}

func (l *loader) loadParts(k *layer) {
	k.parts = make([]part, 0, len(k.Resources)+len(k.Bases)+len(k.Components))
	load := func(key string, references []string, changes *types.Selector) {
		for i, reference := range references {
			if reference == "" {
				continue
			}
			if p, gap := l.part(k, key, i, reference); gap != nil {
				k.unreadRefs = append(k.unreadRefs, unreadRef{*gap, true, changes})
			} else {
				p.isComponent = key == "components"
				k.parts = append(k.parts, p)
			}
		}
	}
	load("resources", k.Resources, nil)
	load("bases", k.Bases, nil)
	load("components", k.Components, anyObject)
}

// part loads an item of one of k's lists.
func (l *loader) part(k *layer, key string, item int, reference string) (part, *rbac.Gap) {
	f, gap := l.resolve(k.at(0), reference)
	if gap != nil {
		// Only a gap or a remote needs the line, which takes a second parse.
		f, gap = l.resource(k.at(k.line(key, item)), reference)
	}
	if gap != nil {
		return part{}, gap
	}
	if f.Kind == tree.File {
		l.listed[f.path] = true
		return part{file: f}, nil
	}
	included := l.layer(f.path)
	if included == nil {
		return part{}, &rbac.Gap{At: rbac.Location{Path: path.Join(f.path, fileNames[0])}, Content: "absent " + f.path,
			Reason: k.path + " lists a folder that has no kustomization; commit it if it is generated"}
	}
	return part{layer: included}, included.broken
}

func (l *loader) loadSettings(k *layer) {
	for _, list := range []struct {
		key     string
		entries []patchEntry
	}{{strategicMergeKey, k.PatchesStrategicMerge}, {patchesKey, k.Patches}, {jsonPatchKey, k.PatchesJSON6902}} {
		for i, entry := range list.entries {
			node := k.node.Field(list.key).Item(i)
			if p := l.patch(k, list.key, entry, k.at(node.Field("patch").Line(node.Line(1)))); p != nil {
				k.patches = append(k.patches, p)
			}
		}
	}
	for i, entry := range k.Replacements {
		k.replacements = append(k.replacements, l.replacements(k, entry, k.at(k.line("replacements", i)))...)
	}
	for i, reference := range k.Configurations {
		if c, ok := setting[configuration](l, k, k.at(k.line("configurations", i)), reference); ok {
			k.configurations = append(k.configurations, c)
		}
	}
	for _, args := range k.ConfigMapGenerator {
		k.generators = append(k.generators, generator{kindConfigMap, args})
	}
	for _, args := range k.SecretGenerator {
		k.generators = append(k.generators, generator{kindSecret, args})
	}
	k.listCharts()
	l.loadPlugins(k)
}

func (l *loader) replacements(k *layer, entry replacementEntry, from rbac.Location) []types.Replacement {
	if entry.Path == "" {
		return []types.Replacement{entry.Replacement}
	}
	list, _ := setting[replacementList](l, k, from, entry.Path)
	return list
}

// replacementList is a file with one replacement or several.
type replacementList []types.Replacement

func (r *replacementList) UnmarshalJSON(text []byte) error {
	if strings.HasPrefix(string(text), "{") {
		text = []byte("[" + string(text) + "]")
	}
	return json.Unmarshal(text, (*[]types.Replacement)(r))
}

// setting decodes a file of settings, which is shared between releases.
// If it cannot be read, it is added to k.unreadRefs.
func setting[T any](l *loader, k *layer, from rbac.Location, reference string) (value T, ok bool) {
	f, gap := l.fragment(from, reference)
	var decoded *T
	if gap == nil {
		decoded, gap = parsed(l, f, reflect.TypeFor[T]().String(), func(content []byte) *T {
			var value T
			document, _ := manifest.ParseDocument(content) // without JSON, decoding fails
			if json.Unmarshal(document.JSON, &value) != nil {
				return nil
			}
			return &value
		})
	}
	if gap == nil && decoded == nil {
		gap = &rbac.Gap{At: rbac.Location{Path: f.path}, Content: f.Hash.String(),
			Reason: "the file is not valid as the setting that " + from.Path + " uses it for"}
	}
	if gap != nil {
		k.unreadRefs = append(k.unreadRefs, unreadRef{Gap: *gap, changes: anyObject})
		return value, false
	}
	return *decoded, true
}

func (l *layer) at(line int) rbac.Location { return rbac.Location{Path: l.path, Line: line} }
