package kustomize

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
)

// detail is how much of a kind's objects a build needs.
type detail int

const (
	nothing detail = iota
	outlines
	everything
)

// projector writes the smallest input that builds the same RBAC as a root does. Each pass may find that more is needed.
type projector struct {
	*scope
	attempt
	needs
	// needsGrew says that this pass found a new need.
	needsGrew bool
	projection
}

// needs is what a build must have. It only grows from pass to pass, so the passes end.
type needs struct {
	kinds map[string]detail
	vars  map[string]bool
	// rules says that something may read or change rules. Otherwise they bypass the build.
	rules, images, schema bool
}

// projection is the input of a build, with what it takes to trace the output back.
type projection struct {
	input   input
	origins []origin
	// realPaths has the path in the repository of each file of the input.
	realPaths []string
	// unread are gaps in what only this projection needs.
	unread []rbac.Gap
}

// origin is an object of the input. ruleless says that its rules bypass the build.
type origin struct {
	*object
	ruleless bool
	// whole says that the input has more than its outline.
	whole bool
}

// projectedSpec is a kustomization whose every path the projector made.
type projectedSpec struct {
	settings
	Resources             []string              `json:"resources,omitempty"`
	Components            []string              `json:"components,omitempty"`
	PatchesStrategicMerge []string              `json:"patchesStrategicMerge,omitempty"`
	Patches               []types.Patch         `json:"patches,omitempty"`
	PatchesJSON6902       []types.Patch         `json:"patchesJson6902,omitempty"`
	Replacements          []types.Replacement   `json:"replacements,omitempty"`
	Vars                  []types.Var           `json:"vars,omitempty"`
	Configurations        []string              `json:"configurations,omitempty"`
	Transformers          []string              `json:"transformers,omitempty"`
	ConfigMapGenerator    []types.GeneratorArgs `json:"configMapGenerator,omitempty"`
	SecretGenerator       []types.SecretArgs    `json:"secretGenerator,omitempty"`
	GeneratorOptions      json.RawMessage       `json:"generatorOptions,omitempty"`
	Images                json.RawMessage       `json:"images,omitempty"`
	ImageTags             json.RawMessage       `json:"imageTags,omitempty"`
	OpenAPI               map[string]string     `json:"openapi,omitempty"`
}

// piece is an object's text, or the path of a projected layer.
type piece struct{ text, path string }

// attempt is how much detail a projection starts with.
type attempt struct {
	access, workloads detail
	// skipOrphanPatches leaves out the patches whose object is absent.
	skipOrphanPatches bool
	// context has further kinds whose outlines are built.
	context []string
	// optional says that the attempt counts only if it leaves no gap.
	optional bool
}

// project keeps all of the objects of some further kinds.
func (s *scope) project(a attempt, whole ...string) projection {
	p := &projector{scope: s, attempt: a, needs: needs{kinds: map[string]detail{}, vars: map[string]bool{}}}
	for _, kind := range accessKinds {
		p.need(kind, a.access)
	}
	for _, kind := range manifest.WorkloadKinds {
		p.need(kind, a.workloads)
	}
	for _, kind := range a.context {
		p.need(kind, outlines)
	}
	for _, kind := range whole {
		p.need(kind, everything)
		p.needIf(&p.rules, slices.Contains(roleKinds, kind))
	}
	p.needNamedObjects()
	for p.needsGrew {
		p.needsGrew, p.projection = false, projection{}
		pieces, _ := p.layer(s.top)
		if len(pieces) != 1 || pieces[0].path == "" {
			p.write(projectedSpec{}, pieces, s.root.path)
		}
		p.needUsedVars()
	}
	return p.projection
}

func (p *projector) need(kind string, d detail) {
	if p.kinds[kind] < d && (p.workloads != nothing || !slices.Contains(manifest.WorkloadKinds, kind)) {
		p.kinds[kind], p.needsGrew = d, true
	}
}

// needIf sets one of the flags of needs.
func (p *projector) needIf(need *bool, when bool) {
	if when && !*need {
		*need, p.needsGrew = true, true
	}
}

// detailOf returns the most detail that any kind has which a selector's pattern matches.
func (p *projector) detailOf(pattern string) detail {
	if pattern != "" && isLiteral(pattern) {
		return p.kinds[pattern]
	}
	most := nothing
	for kind, d := range p.kinds {
		if matches(pattern, kind) {
			most = max(most, d)
		}
	}
	return most
}

// layer returns what an instance adds to its parent.
// One that only lists resources is inlined, as each layer costs build time.
func (p *projector) layer(in *instance) (pieces []piece, inlined bool) {
	for _, m := range in.members {
		if m.instance != nil {
			inner, _ := p.layer(m.instance)
			pieces = append(pieces, inner...)
		} else if text := p.object(m.object); text != "" {
			pieces = append(pieces, piece{text: text})
		}
	}
	out := projectedSpec{settings: in.settings}
	p.addGenerators(&out, in.layer)
	generates := len(out.ConfigMapGenerator)+len(out.SecretGenerator) > 0
	for _, component := range in.components {
		inner, inlined := p.layer(component)
		switch {
		case !inlined:
			out.Components = append(out.Components, inner[0].path)
		case len(out.Components) == 0 && !generates:
			pieces = append(pieces, inner...)
		case len(inner) > 0:
			onlyLists := projectedSpec{settings: settings{Kind: types.ComponentKind}}
			out.Components = append(out.Components, p.write(onlyLists, inner, component.path))
		}
	}
	// A layer without objects has nothing to change. Only its configurations affect other layers.
	if len(pieces)+len(out.Components) == 0 && !generates && !in.isComponent() && in.parent != nil {
		out = projectedSpec{}
	} else {
		p.addChanges(&out, in.layer)
	}
	p.addConfigurations(&out, in.layer)
	out.Kind = ""
	changes := string(encode(out))
	if changes == "{}" {
		return pieces, true
	}
	p.needIf(&p.rules, strings.Contains(changes, "rules"))
	out.Kind = in.Kind
	return []piece{{path: p.write(out, pieces, in.path)}}, false
}

func (p *projector) object(o *object) string {
	if p.kinds[o.kind] == nothing || o.body() == nil {
		return ""
	}
	b := o.body()
	text := b.outline
	ruleless := !p.rules && b.ruleless != ""
	if ruleless {
		text = b.ruleless
	} else if p.kinds[o.kind] == everything {
		text = b.whole
	}
	p.origins = append(p.origins, origin{o, ruleless, p.kinds[o.kind] == everything})
	return strings.Replace(text, emptyOrigin, originField+`"`+strconv.Itoa(len(p.origins))+`"`, 1)
}

const originField = `"` + originKey + `":`

var emptyOrigin = originField + string(encode(originSlot))

// write adds a kustomization and returns the path of its folder.
func (p *projector) write(out projectedSpec, pieces []piece, realPath string) string {
	var run []string
	flush := func() {
		if len(run) > 0 || len(pieces) == 0 && out.Kind != types.ComponentKind {
			out.Resources = append(out.Resources, p.file(strings.Join(run, documentSeparator), realPath))
		}
		run = nil
	}
	for _, next := range pieces {
		if next.path == "" {
			run = append(run, next.text)
			continue
		}
		flush()
		out.Resources = append(out.Resources, next.path)
	}
	flush()
	return strings.TrimSuffix(p.file(string(encode(out)), realPath), "/"+inputFileName)
}

// file adds a file to the input and returns its path from any kustomization.
func (p *projector) file(text, realPath string) string {
	p.input = append(p.input, text)
	p.realPaths = append(p.realPaths, realPath)
	return fmt.Sprintf("../%s/%s", inputFolder(len(p.input)-1), inputFileName)
}
