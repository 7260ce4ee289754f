// Package read reads one release through every channel and decides what each source is: its class,
// its operator, and whether it is authored or generated.
package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/class"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// version must grow whenever this package, or the classes, would treat the same files differently.
const version = 1

var (
	bundlePath = regexp.MustCompile(`(?i)(^|/)(dist|bundles?|releases?|generated|v?\d+\.\d+[^/]*)/`)
	// otherOutput is where controller-gen writes what is not RBAC.
	otherOutput = regexp.MustCompile(`(^|/)(crd/bases(/|$)|webhook/manifests\.yaml$)`)
)

// Settings is what the config and the tag contribute to reading a release.
type Settings struct {
	Classes  class.Rules
	Profiles []channel.Profile
	Tag      helm.Tag
}

// Hash changes whenever the same tree would be read differently.
func (s Settings) Hash() memo.Key {
	return memo.NewKey(fmt.Sprintf("%d %s %#v", version, channel.Version(channels), s))
}

// readTree returns everything that a tree states. If that is no role at all, it tries again with the last bundle of the
// same minor version, and then with the examples.
func readTree(ctx context.Context, t tree.Tree, cache *memo.Cache, settings Settings) (*rbac.Inventory, error) {
	inv, err := readOnce(ctx, t, cache, settings, false)
	if err != nil || hasCountingRole(inv) {
		return inv, err
	}
	// A patch release often leaves the folder of its manifests as it is.
	if last, found := settings.Classes.LastPatch(historicalPaths(inv)); found {
		settings.Classes.Version = last
		if inv, err = readOnce(ctx, t, cache, settings, false); err != nil || hasCountingRole(inv) {
			return inv, err
		}
	}
	withExamples, err := readOnce(ctx, t, cache, settings, true)
	// An example that cannot be read may be the one role that there is.
	isUnreadExample := func(s rbac.Source) bool { return s.Class == rbac.Example && len(s.Gaps) > 0 }
	if err != nil || hasCountingRole(withExamples) || slices.ContainsFunc(withExamples.Sources, isUnreadExample) {
		return withExamples, err
	}
	return inv, nil
}

func readOnce(ctx context.Context, t tree.Tree, cache *memo.Cache, settings Settings,
	countExamples bool) (*rbac.Inventory, error) {
	inv := &rbac.Inventory{CountsExamples: countExamples}
	release := &channel.Release{Tree: t, Cache: cache, Classify: settings.Classes.Of, Counts: inv.Counts,
		Profiles: settings.Profiles}
	found, err := channel.Read(ctx, channels, release)
	if err != nil {
		return nil, err
	}
	inv.Markers = slices.Clone(found.Markers)
	operators := operatorFinder{tree: t, known: map[string]bool{}}
	scoped := map[rbac.GroupResource]bool{}
	for _, source := range found.Sources {
		if !classifyFile(&source, found, settings.Classes) {
			continue
		}
		if inv.Counts(source.Class) {
			for _, resource := range source.ClusterScoped {
				scoped[resource] = true
			}
			source.Operator = operators.of(cmp.Or(source.Output, source.Path))
			source.Gaps = identifyGaps(source.Gaps, found.Sources, t)
		} else {
			keepOnlyNames(&source)
		}
		// Neither is stored, and a release must come back from the database as it went in.
		source.ClusterScoped, source.Output = nil, ""
		if !source.Empty() || len(source.Notes) > 0 {
			inv.Sources = append(inv.Sources, source)
		}
	}
	inv.ClusterScoped = slices.SortedFunc(maps.Keys(scoped), func(a, b rbac.GroupResource) int {
		return cmp.Compare(a.String(), b.String())
	})
	enforceLimits(inv)
	channel.Link(channels, inv)
	dropUnselectedLabels(inv)
	slices.SortStableFunc(inv.Sources, func(a, b rbac.Source) int {
		return cmp.Or(a.Channel.Precedence-b.Channel.Precedence, cmp.Compare(a.Name, b.Name))
	})
	slices.SortStableFunc(inv.Markers, func(a, b rbac.Marker) int { return cmp.Compare(a.At.Path, b.At.Path) })
	return inv, nil
}

// classifyFile applies what other channels know about a source that is one file. It reports false for a file that a
// chart owns, which is then no source.
func classifyFile(source *rbac.Source, found channel.Result, classes class.Rules) bool {
	if !source.Channel.OneFile {
		return true
	}
	if slices.ContainsFunc(found.Owned, func(dir string) bool { return tree.Within(source.Path, dir) }) {
		return false
	}
	classes.Fragments = found.Fragments
	source.Class = classes.Of(source.Path)
	// A patch that no overlay lists any more looks like a workload that runs as the default account.
	if strings.Contains(path.Base(source.Path), "patch") {
		source.Workloads = slices.DeleteFunc(slices.Clone(source.Workloads), func(w rbac.Workload) bool {
			return w.Account == rbac.DefaultAccount
		})
	}
	source.Built = slices.Contains(found.Built, source.Path)
	source.Generated = source.Generated || bundlePath.MatchString(source.Path)
	return true
}

// identifyGaps gives each gap the hash of its content. An uncommitted file that controller-gen writes is no gap.
func identifyGaps(gaps []rbac.Gap, sources []rbac.Source, t tree.Tree) []rbac.Gap {
	var kept []rbac.Gap
	for _, gap := range gaps {
		entry, _, err := t.Lookup(gap.At.Path)
		isGenerated := func(s rbac.Source) bool { return s.Output != "" && s.Output == gap.At.Path }
		if errors.Is(err, fs.ErrNotExist) &&
			(otherOutput.MatchString(gap.At.Path) || slices.ContainsFunc(sources, isGenerated)) {
			continue
		}
		if gap.Content == "" && err == nil {
			gap.Content = entry.Hash.String()
		}
		kept = append(kept, gap)
	}
	return kept
}

// keepOnlyNames drops from a source that does not count everything but where its roles and gaps are.
func keepOnlyNames(source *rbac.Source) {
	roles := make([]rbac.Role, len(source.Roles))
	for i, role := range source.Roles {
		roles[i] = rbac.Role{Object: role.Object, Class: role.Class}
	}
	source.Objects, source.Notes = rbac.Objects{Roles: roles, Gaps: source.Gaps}, nil
}

// dropUnselectedLabels keeps version labels from making every release's sources differ.
func dropUnselectedLabels(inv *rbac.Inventory) {
	var selectors string
	for _, source := range inv.Sources {
		for _, role := range source.Roles {
			selectors += strings.Join(role.Selectors, "")
		}
	}
	for i := range inv.Sources {
		roles := slices.Clone(inv.Sources[i].Roles)
		for j := range roles {
			roles[j].Labels = maps.Clone(roles[j].Labels)
			maps.DeleteFunc(roles[j].Labels, func(key, _ string) bool {
				return !strings.Contains(key, "aggregate-to-") && !strings.Contains(selectors, `"`+key+`"`)
			})
		}
		inv.Sources[i].Roles = roles
	}
}

func hasCountingRole(inv *rbac.Inventory) bool {
	return slices.ContainsFunc(inv.Sources, func(s rbac.Source) bool {
		return inv.Counts(s.Class) && slices.ContainsFunc(s.Roles, func(r rbac.Role) bool { return r.Class == "" })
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
