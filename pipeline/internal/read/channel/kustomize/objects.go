package kustomize

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
)

// ObjectsJob runs one build and returns whole objects. A program that uses a Builder must pass it to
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
	Objects []Object
	Gaps    []rbac.Gap
	Failed  bool
	// Unparsed are the files with an object of a main kind that was left out, as it is not valid.
	Unparsed []string
	// Kinds are those of all its objects. Reached has the folders of its kustomizations and the files of its objects.
	Kinds, Reached map[string]bool
}

// Builder builds a release's kustomizations for another channel.
type Builder struct{ loader *loader }

// NewBuilder returns one that loads each kustomization once.
func NewBuilder(ctx context.Context, release *channel.Release) Builder {
	return Builder{newLoader(ctx, release)}
}

// Outermost returns the folders of those of some kustomizations that none of them includes.
func (b Builder) Outermost(kustomizations []string) (dirs []string) {
	var candidates []*layer
	included := map[*layer]bool{}
	for _, name := range kustomizations {
		found := b.loader.layer(path.Dir(name))
		if found != nil && !found.isComponent() && !slices.Contains(candidates, found) {
			candidates = append(candidates, found)
			found.markDescendants(included)
		}
	}
	for _, l := range candidates {
		if !included[l] {
			dirs = append(dirs, l.dir)
		}
	}
	return dirs
}

// Fragments returns the patches and settings of the kustomizations that were loaded.
func (b Builder) Fragments() []string { return b.loader.fragments() }

// Objects builds the objects of some kinds, if the kustomization in dir has one of the main kinds. Otherwise the result
// is zero.
func (b Builder) Objects(ctx context.Context, dir string, main, kinds []string) (Built, error) {
	s, err := b.gather(ctx, dir)
	if s == nil || err != nil {
		return Built{}, err
	}
	present, reached := map[string]bool{}, map[string]bool{}
	for _, o := range s.objects {
		present[o.kind], reached[o.path] = true, true
	}
	for _, in := range s.instances {
		reached[in.dir] = true
		for _, g := range in.generators {
			present[g.kind] = true
		}
	}
	if !slices.ContainsFunc(main, func(kind string) bool { return present[kind] }) {
		return Built{}, nil
	}
	built, err := s.buildKinds(ctx, kinds)
	built.Kinds, built.Reached = present, reached
	for _, o := range s.objects {
		if slices.Contains(main, o.kind) && o.body() == nil {
			built.Unparsed = append(built.Unparsed, o.path)
		}
	}
	return built, err
}

// RBAC returns that of the kustomization in dir, and whether it has objects of some other kinds. The source is empty if
// dir has no kustomization.
func (b Builder) RBAC(ctx context.Context, dir string, kinds []string) (rbac.Source, bool, error) {
	s, err := b.gather(ctx, dir)
	if s == nil || err != nil {
		return rbac.Source{}, false, err
	}
	source, _, err := s.source(ctx)
	hasKind := slices.ContainsFunc(s.objects, func(o *object) bool { return slices.Contains(kinds, o.kind) })
	return s.withRemotesPlaced(source), hasKind, err
}

// gather returns nil if dir has no kustomization.
func (b Builder) gather(ctx context.Context, dir string) (*scope, error) {
	if root := b.loader.layer(dir); root != nil {
		return b.loader.gather(ctx, root)
	}
	return nil, nil
}

func (s *scope) buildKinds(ctx context.Context, kinds []string) (Built, error) {
	if s.fatal != nil {
		return Built{Failed: true, Gaps: []rbac.Gap{*s.fatal}}, nil
	}
	p := s.project(attempt{skipOrphanPatches: true}, kinds...)
	key := memo.NewKey(append([]string{"kustomize objects", version}, p.input...)...)
	// These may be Secrets, so they are not stored.
	objects, err := memo.Transient(s.release.Cache, key, func() ([]wholeObject, error) {
		return ObjectsJob.Call(ctx, p.input)
	})
	built := Built{Gaps: slices.Concat(p.unread, s.unreadPatches())}
	if failure, failed := errors.AsType[*sandbox.Failure](err); failed {
		built.Gaps = append(built.Gaps, p.failureGap(s.root, failure.Message))
		built.Failed, err = true, nil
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
				gaps = append(gaps, p.invalidGap())
			}
		}
	}
	return gaps
}

func runWhole(files input) ([]wholeObject, error) {
	resources, err := buildInGroups(files)
	if err != nil {
		return nil, err
	}
	var built []wholeObject
	for _, r := range resources {
		text, err := jsonOf(r)
		if err != nil {
			return nil, err
		}
		built = append(built, wholeObject{originOf(r), string(text)})
	}
	return built, nil
}
