package kustomize

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strconv"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
)

// ObjectsJob runs one build and returns whole objects. A program that uses BuildKinds must pass it to
// sandbox.ServeIfChild.
var ObjectsJob = sandbox.Job[input, []wholeObject]{Name: "kustomize objects", Run: runWhole}

type wholeObject struct {
	Origin int
	JSON   string
}

// Object is a built object of any kind.
type Object struct {
	JSON string
	// At is where its base stands.
	At rbac.Location
}

// Built is the objects of some kinds that one root builds.
type Built struct {
	Dir     string
	Objects []Object
	Gaps    []rbac.Gap
}

// Overlays is what a release's kustomizations make of some kinds.
type Overlays struct {
	Roots []Built
	// Used has the files that those roots build, and every patch and setting.
	Used map[string]bool
}

// BuildKinds builds the objects of the main and the other kinds, for each root that has one of the main kinds and
// that no kustomization includes. kustomizations are the paths of those that count.
func BuildKinds(
	ctx context.Context, release *channel.Release, kustomizations, main, other []string,
) (Overlays, error) {
	l := newLoader(ctx, release)
	var candidates []*layer
	included := map[*layer]bool{}
	for _, name := range kustomizations {
		found := l.layer(path.Dir(name))
		if found != nil && !found.isComponent() && !slices.Contains(candidates, found) {
			candidates = append(candidates, found)
			found.markDescendants(included)
		}
	}
	all := Overlays{Used: map[string]bool{}}
	for _, name := range l.fragments() {
		all.Used[name] = true
	}
	for _, root := range slices.DeleteFunc(candidates, func(l *layer) bool { return included[l] }) {
		s, err := l.gather(ctx, root)
		if err != nil {
			return Overlays{}, err
		}
		if !slices.ContainsFunc(s.objects, func(o *object) bool { return slices.Contains(main, o.kind) }) {
			continue
		}
		built, err := s.buildKinds(ctx, slices.Concat(main, other))
		if err != nil {
			return Overlays{}, err
		}
		for _, o := range s.objects {
			all.Used[o.path] = true
		}
		all.Roots = append(all.Roots, built)
	}
	return all, nil
}

func (s *scope) buildKinds(ctx context.Context, kinds []string) (Built, error) {
	if s.fatal != nil {
		return Built{Dir: s.root.dir, Gaps: []rbac.Gap{*s.fatal}}, nil
	}
	p := s.project(attempt{skipOrphanPatches: true}, kinds...)
	key := memo.NewKey(append([]string{"kustomize objects", version}, p.input...)...)
	// These may be Secrets, so they are not stored.
	objects, err := memo.Transient(s.release.Cache, key, func() ([]wholeObject, error) {
		return ObjectsJob.Call(ctx, p.input)
	})
	built := Built{Dir: s.root.dir, Gaps: slices.Concat(p.unread, s.unreadPatches())}
	if failure, failed := errors.AsType[*sandbox.Failure](err); failed {
		reason := "kustomize cannot build this folder: " + p.explain(failure.Message)
		built.Gaps = append(built.Gaps, rbac.Gap{At: s.root.at(0), Content: p.content(), Reason: reason})
		err = nil
	}
	for _, o := range objects {
		at := s.root.at(0)
		if o.Origin > 0 && o.Origin <= len(p.origins) {
			base := p.origins[o.Origin-1]
			if folder, _ := channel.Mounted(base.path); folder == "" {
				at = rbac.Location{Path: base.path, Line: base.line}
			}
		}
		built.Objects = append(built.Objects, Object{o.JSON, at})
	}
	built.Gaps = s.withRemotesPlaced(rbac.Source{Objects: rbac.Objects{Gaps: built.Gaps}}).Gaps
	return built, err
}

// unreadPatches returns a gap for each patch that the reading of RBAC may pass over.
func (s *scope) unreadPatches() []rbac.Gap {
	var gaps []rbac.Gap
	for _, in := range s.instances {
		gaps = append(gaps, in.skippedPatches...)
		for _, p := range in.allPatches() {
			if p.invalid != nil {
				reason := "the patch cannot be read: " + p.invalid.Cause
				gaps = append(gaps, rbac.Gap{At: p.at(p.invalid.Line), Content: p.hash.String(), Reason: reason})
			}
		}
	}
	return gaps
}

// Build returns the RBAC of the kustomization in dir, and whether it has objects of some other kinds. The source is
// empty if dir has no kustomization.
func Build(ctx context.Context, release *channel.Release, dir string, kinds []string) (rbac.Source, bool, error) {
	l := newLoader(ctx, release)
	root := l.layer(dir)
	if root == nil {
		return rbac.Source{}, false, nil
	}
	s, err := l.gather(ctx, root)
	if err != nil {
		return rbac.Source{}, false, err
	}
	source, _, err := s.source(ctx)
	hasKind := slices.ContainsFunc(s.objects, func(o *object) bool { return slices.Contains(kinds, o.kind) })
	return s.withRemotesPlaced(source), hasKind, err
}

// IsFileName reports whether a file of this name is a kustomization.
func IsFileName(name string) bool { return isKustomizationName(name) }

func runWhole(files input) ([]wholeObject, error) {
	resources, err := buildInput(files)
	if err != nil {
		return nil, err
	}
	var built []wholeObject
	for _, r := range resources {
		annotations := r.GetAnnotations()
		origin, _ := strconv.Atoi(annotations[originKey])
		text, err := json.Marshal(r)
		if err != nil {
			return nil, err
		}
		built = append(built, wholeObject{origin, string(text)})
	}
	return built, nil
}
