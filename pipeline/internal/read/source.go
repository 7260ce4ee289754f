package read

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/class"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

var (
	bundleFolder = regexp.MustCompile(`^(?i:dist|bundles?|releases?|generated|v?\d+\.\d+(?s:.*))$`)
	// otherOutput is where controller-gen writes what is not RBAC.
	otherOutput = regexp.MustCompile(`(^|/)(crd/bases(/|$)|webhook/manifests\.yaml$)`)
)

// classifyFiles applies what other channels know about the sources that are one file. A file that a chart owns is no
// source. It edits found.Sources.
func classifyFiles(found channel.Result, classes class.Rules) []rbac.Source {
	sources := found.Sources[:0]
	for _, source := range found.Sources {
		if source.Channel.OneFile {
			if slices.ContainsFunc(found.Owned, func(dir string) bool { return tree.Within(source.Path, dir) }) {
				continue
			}
			classifyFile(&source, found, classes)
		}
		sources = append(sources, source)
	}
	return sources
}

func classifyFile(source *rbac.Source, found channel.Result, classes class.Rules) {
	source.Class = classes.Of(source.Path)
	// A patch that no overlay lists any more looks like a workload that runs as the default account.
	if strings.Contains(path.Base(source.Path), "patch") {
		source.Workloads = slices.DeleteFunc(slices.Clone(source.Workloads), func(w rbac.Workload) bool {
			return w.Account == rbac.DefaultAccount
		})
	}
	source.Built = slices.Contains(found.Built, source.Path)
	source.Generated = source.Generated || isInBundle(source.Path)
}

func isInBundle(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), bundleFolder.MatchString)
}

// reasonOf returns why a source has its class. A folder has that of the file that makes it a chart or an overlay, and
// a generator run that of its markers.
func reasonOf(source *rbac.Source, classes class.Rules) rbac.Reason {
	if decided, why := classes.Decide(source.Path); decided == source.Class {
		return why
	}
	paths := []string{path.Join(source.Path, "Chart.yaml")}
	for _, role := range source.Roles {
		paths = append(paths, role.At.Path)
	}
	for _, name := range paths {
		if decided, why := classes.Decide(name); decided == source.Class {
			return why
		}
	}
	if source.Channel.Templated && source.Class == rbac.Test {
		return rbac.Reason{Rule: "test-hook", Evidence: "helm.sh/hook"}
	}
	return rbac.Reason{Rule: class.DefaultRule}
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

// maxUncounted is the most permissions that are kept of a file that does not count.
const maxUncounted = 10_000

// keepOnlyNames drops from a source that does not count everything but where its roles and gaps are. A file that
// evidence may make count in another release keeps its rules and bindings too, to be compared with itself.
func keepOnlyNames(source *rbac.Source, why rbac.Reason) {
	kept := rbac.Objects{Roles: make([]rbac.Role, len(source.Roles)), Gaps: source.Gaps}
	size := float64(len(source.Bindings))
	for _, role := range source.Roles {
		size += sizeOf(role)
	}
	mayCount := source.Class == rbac.Example || source.Class == rbac.Unlisted || why.Rule == class.StaleRule
	whole := source.Channel.OneFile && mayCount && size <= maxUncounted
	for i, role := range source.Roles {
		kept.Roles[i] = rbac.Role{Object: role.Object, Class: role.Class}
		if whole {
			kept.Roles[i].Rules = role.Rules
		}
	}
	if whole {
		kept.Bindings = source.Bindings
	}
	source.Objects, source.Notes, source.Options = kept, nil, nil
}
