// Package kustomize builds a release's overlays with kustomize's own API.
//
// A root is loaded as layers, one for each kustomization. It is then projected: cut down to what can affect RBAC. That
// is built in the sandbox, and the result is traced back to the files that stated it. The projection makes up every
// path that kustomize sees, so a build can reach nothing else.
package kustomize

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

var version = helm.Channel.Version + memo.CodeVersion(6, "sigs.k8s.io/kustomize/api", "sigs.k8s.io/kustomize/kyaml")

// Channel builds every kustomization that someone would install.
var Channel = channel.Definition[struct{}]{
	Channel: rbac.Channel{Name: "kustomize", Precedence: 3, MatchOrder: 1, SelfContained: true, Overlay: true},
	Version: version,
	Wants:   IsFileName,
	Read:    read,
}

// fileNames are in order of preference. A template stands in for the file that a Makefile makes of it.
var fileNames = []string{
	"kustomization.yaml", "kustomization.yml", "Kustomization", "kustomization.yaml.in", "kustomization.yml.in",
}

// IsFileName reports whether a file of this name is a kustomization.
func IsFileName(name string) bool { return slices.Contains(fileNames, name) }

func read(ctx context.Context, release *channel.Release, files []channel.File[struct{}]) (channel.Result, error) {
	l := newLoader(ctx, release)
	var candidates []*layer
	for _, f := range files {
		dir := path.Dir(f.Path)
		if _, resolved, err := release.Tree.Lookup(dir); err == nil {
			dir = resolved
		}
		found := l.layer(dir)
		if found != nil && !found.isComponent() && release.Counts(f.Class) && found.class == "" {
			found.class = f.Class
			candidates = append(candidates, found)
		}
	}
	result := channel.Result{Fragments: l.fragments(), Listed: slices.Sorted(maps.Keys(l.listed))}
	for _, dir := range slices.Sorted(maps.Keys(l.layers)) {
		if l.layers[dir].broken == nil {
			result.Kustomized = append(result.Kustomized, dir)
		}
	}
	built := map[string]bool{}
	for _, root := range roots(candidates) {
		s, err := l.gather(ctx, root)
		if err != nil {
			return channel.Result{}, err
		}
		if !s.mayHoldRBAC {
			continue
		}
		source, succeeded, err := s.source(ctx)
		if err != nil {
			return channel.Result{}, err
		}
		if succeeded {
			maps.Copy(built, s.files)
		}
		result.Sources = append(result.Sources, s.withRemotesPlaced(source))
	}
	result.Built = slices.Sorted(maps.Keys(built))
	return result, nil
}

// roots returns the layers that nothing includes, and those that look installable although something does.
func roots(candidates []*layer) []*layer {
	below := map[*layer]map[*layer]bool{}
	for _, l := range candidates {
		below[l] = map[*layer]bool{}
		l.markDescendants(below[l])
	}
	included := map[*layer]bool{}
	for outer, descendants := range below {
		for inner := range descendants {
			// Layers that include each other stay roots, so that the cycle is reported.
			included[inner] = included[inner] || !below[inner][outer]
		}
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(l *layer) bool {
		return included[l] && l.Namespace+l.NamePrefix+l.NameSuffix == "" && path.Base(l.dir) != "default"
	})
}

func (l *layer) markDescendants(seen map[*layer]bool) {
	for _, part := range l.parts {
		if part.layer != nil && !seen[part.layer] {
			seen[part.layer] = true
			part.layer.markDescendants(seen)
		}
	}
}

func (s *scope) source(ctx context.Context) (source rbac.Source, succeeded bool, err error) {
	source = rbac.Source{Name: s.root.dir, Path: s.root.dir, Class: s.root.class}
	if s.fatal == nil {
		if source.Objects, err = s.build(ctx); err != nil {
			return source, false, err
		}
	}
	s.reportUnappliedPatches(source.Roles)
	source.Gaps = append(source.Gaps, s.withFeeds(s.gaps)...)
	if s.fatal != nil {
		source.Gaps = append(source.Gaps, *s.fatal)
		return source, false, nil
	}
	source.Notes = s.notes
	source.Prefix, source.Suffix = commonAffixes(source.Objects)
	return source, true, nil
}

// commonAffixes returns the prefix and suffix that the build adds to most names.
// Each object's Authored tells the exceptions.
func commonAffixes(built rbac.Objects) (prefix, suffix string) {
	counts := map[[2]string]int{}
	for _, o := range built.WithoutContext() {
		if before, after, found := cutName(o.Name, o.Authored.Name); found {
			counts[[2]string{before, after}]++
		}
	}
	if len(counts) == 0 {
		return "", ""
	}
	most := slices.MinFunc(slices.Collect(maps.Keys(counts)), func(a, b [2]string) int {
		return cmp.Or(counts[b]-counts[a], len(a[0]+a[1])-len(b[0]+b[1]), slices.Compare(a[:], b[:]))
	})
	return most[0], most[1]
}
