// Package read reads one release through every channel and decides what each source is: its class,
// its operator, and whether it is authored or generated.
package read

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/class"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/evidence"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// version must grow whenever this package, or the classes, would treat the same files differently.
const version = 12

// Settings is what the config and the tag contribute to reading a release.
type Settings struct {
	Classes  class.Rules
	Profiles []channel.Profile
	// NoFallback keeps examples and old bundles from counting where no role ships.
	NoFallback bool
	Tag        helm.Tag
	// Resolver may be nil. It keeps its own record of when its answers are out of date.
	Resolver channel.Resolver
}

// Hash changes whenever the same tree would be read differently.
func (s Settings) Hash() memo.Key {
	s.Resolver = nil
	return memo.NewKey(fmt.Sprintf("%d %s %#v", version, channel.Version(readers), s))
}

// reading is one release that has been walked.
type reading struct {
	survey   *channel.Survey
	evidence *evidence.Finder
	tree     tree.Tree
	cache    *memo.Cache
	profiles []channel.Profile
	resolver channel.Resolver
}

// readTree returns everything that a tree states. If that is no role at all, it tries again with the last bundle of the
// same minor version, then with the bundles that state an earlier version, and then with the examples.
func readTree(ctx context.Context, t tree.Tree, cache *memo.Cache, settings Settings) (*rbac.Inventory, error) {
	survey, err := channel.Walk(ctx, readers, t, cache)
	if err != nil {
		return nil, err
	}
	finder, err := evidence.NewFinder(survey, t, cache, settings.Classes)
	if err != nil {
		return nil, err
	}
	r := reading{survey, finder, t, cache, settings.Profiles, settings.Resolver}
	classes := finder.Classes()
	inv, err := r.once(ctx, classes, false)
	if err != nil || settings.NoFallback || hasOwnRole(inv, settings.Classes) {
		return inv, err
	}
	// A patch release often leaves the folder of its manifests as it is.
	if last, found := classes.LastPatch(historicalPaths(inv)); found {
		classes.Version = last
		if inv, err = r.once(ctx, classes, false); err != nil || hasOwnRole(inv, settings.Classes) {
			return inv, err
		}
	}
	if len(classes.Stale) > 0 {
		classes.Stale = nil
		if inv, err = r.once(ctx, classes, false); err != nil || hasOwnRole(inv, settings.Classes) {
			return inv, err
		}
	}
	withExamples, err := r.once(ctx, classes, true)
	// An example that cannot be read may be the one role that there is.
	isUnread := func(s rbac.Source) bool { return s.Class == rbac.Example && len(s.Gaps) > 0 }
	if err != nil || hasOwnRole(withExamples, settings.Classes) || slices.ContainsFunc(withExamples.Sources, isUnread) {
		return withExamples, err
	}
	return inv, nil
}

func (r reading) once(ctx context.Context, classes class.Rules, countExamples bool) (*rbac.Inventory, error) {
	inv := &rbac.Inventory{CountsExamples: countExamples}
	t := r.tree
	release := &channel.Release{Tree: t, Cache: r.cache, Classify: classes.Of, Counts: inv.Counts,
		Profiles: r.profiles, Resolver: r.resolver}
	found, err := r.survey.Read(ctx, release)
	if err != nil {
		return nil, err
	}
	classes.Fragments = found.Fragments
	found.Sources = classifyFiles(found, classes)
	classes.Unlisted = r.evidence.Unlisted(found, inv.Counts)
	inv.Markers = slices.Clone(found.Markers)
	operators := operatorFinder{tree: t, known: map[string]bool{}}
	for _, source := range found.Sources {
		if source.Channel.OneFile {
			source.Class = classes.Of(source.Path)
			source.Content = r.content(&source)
		}
		if inv.Counts(source.Class) {
			inv.ClusterScoped = append(inv.ClusterScoped, source.ClusterScoped...)
			inv.Namespaced = append(inv.Namespaced, source.Namespaced...)
			source.Operator = operators.of(cmp.Or(source.Output, source.Path))
			source.Gaps = identifyGaps(source.Gaps, found.Sources, t)
		} else {
			keepOnlyNames(&source, reasonOf(&source, classes))
		}
		// None of these is stored, and a release must come back from the database as it went in.
		source.ClusterScoped, source.Namespaced, source.Output = nil, nil, ""
		if source.OnlyContext() && !source.Loose() {
			continue
		}
		if !source.Empty() || len(source.Notes) > 0 || source.Content != "" {
			inv.Sources = append(inv.Sources, source)
		}
	}
	inv.ClusterScoped, inv.Namespaced = sortedOnce(inv.ClusterScoped), sortedOnce(inv.Namespaced)
	enforceLimits(inv)
	inv.InTemplates = r.onlyInTemplates(inv)
	channel.Link(channels, inv)
	for i := range inv.Sources {
		inv.Sources[i].Reason = reasonOf(&inv.Sources[i], classes)
	}
	r.evidence.MarkUnreferenced(inv, found)
	inv.SortLabels()
	slices.SortStableFunc(inv.Sources, func(a, b rbac.Source) int {
		return cmp.Or(a.Channel.Precedence-b.Channel.Precedence, cmp.Compare(a.Name, b.Name))
	})
	slices.SortStableFunc(inv.Markers, func(a, b rbac.Marker) int { return cmp.Compare(a.At.Path, b.At.Path) })
	return inv, nil
}

func sortedOnce(resources []rbac.GroupResource) []rbac.GroupResource {
	slices.SortFunc(resources, func(a, b rbac.GroupResource) int { return cmp.Compare(a.String(), b.String()) })
	return slices.Compact(resources)
}

// hasOwnRole reports whether a role counts by its path alone. What evidence adds must not keep other examples from
// counting, and a role that it takes away must not make them count.
func hasOwnRole(inv *rbac.Inventory, byPath class.Rules) bool {
	return slices.ContainsFunc(inv.Sources, func(s rbac.Source) bool {
		counts := inv.Counts(byPath.Of(s.Path))
		if !class.IsEvidence(s.Reason.Rule) {
			counts = inv.Counts(s.Class) || s.Class == rbac.Unlisted
		}
		return counts && slices.ContainsFunc(s.Roles, func(r rbac.Role) bool { return r.Class == "" })
	})
}

func historicalPaths(inv *rbac.Inventory) []string {
	var paths []string
	for _, source := range inv.Sources {
		if source.Class == rbac.Historical && len(source.Roles)+len(source.Gaps) > 0 {
			paths = append(paths, source.Path)
		}
	}
	return paths
}
