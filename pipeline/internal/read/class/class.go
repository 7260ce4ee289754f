// Package class tells from a path whether a file is shipped, or a test, an example, tooling or an old bundle.
package class

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/release"
)

// Rules classifies the paths of one release.
type Rules struct {
	// Version is the release's own, which tells its bundle from those of other versions.
	Version release.Version
	// Unreleased marks a branch or a work tree, which has the Version of the release before it.
	Unreleased bool
	// Include and Exclude are globs from the config. They overrule everything else, and Exclude wins.
	Include, Exclude []string
}

// Words that mark a folder or file wherever they stand in its name: "test-overlay", "foo_example.yaml".
var words = map[string]rbac.Class{
	"test": rbac.Test, "tests": rbac.Test, "testdata": rbac.Test, "e2e": rbac.Test, "e2etest": rbac.Test, "e2etests": rbac.Test,
	"fixtures": rbac.Test,
	"example":  rbac.Example, "examples": rbac.Example, "sample": rbac.Example, "samples": rbac.Example,
	"demo": rbac.Example, "demos": rbac.Example,
}

// Names that mark a folder only when they are its whole name.
var folders = map[rbac.Class][]string{
	rbac.Test: {"testing", "testutil", "testutils", "testhelper", "testhelpers", "testenv", "envtest", "envtestutil", "fixture",
		"integration", "conformance", "mock", "mocks", "fake", "benchmark", "benchmarks", "golden", "kuttl", "chainsaw"},
	rbac.Example: {"doc", "docs", "documentation", "site", "website", "tutorial", "tutorials", "keps", "design", "proposals",
		"enhancements", "contrib"},
	rbac.Tooling: {"hack", "scripts", "script", "tools", "make", "ci", "devel", "dev", "dev-env", "devenv", "development", "tilt", "prow", "third_party"},
}

// Below a folder of controllers or APIs, these are the kinds that they serve.
var (
	parentsOfKinds = []string{"controller", "controllers", "reconciler", "reconcilers", "api", "apis", "rbac"}
	kinds          = []string{"integration", "benchmark", "site", "website", "design", "script", "tutorial"}
)

var (
	// product is a name such as "load-test-operator", but not "test-operator".
	product       = regexp.MustCompile(`^([^-_.]+)[-_].+[-_](?:operator|controller)$`)
	versionFolder = regexp.MustCompile(`^v?\d+\.\d+`)
	versionInFile = regexp.MustCompile(`(?:^|[-_.])(v?\d+\.\d+\.\d+(?:-(?i:alpha|beta|rc)[-.]?\d*)?)[-_.]`)
)

// Of returns the class of a file or folder. The outermost telling name decides.
func (r Rules) Of(name string) rbac.Class {
	if class, overruled := r.Overruled(name); overruled {
		return class
	}
	if strings.HasSuffix(name, "_test.go") {
		return rbac.Test
	}
	isGo := strings.HasSuffix(name, ".go")
	for part, rest := "", strings.ToLower(name); rest != ""; {
		parent := part
		part, rest, _ = strings.Cut(rest, "/")
		isKind := slices.Contains(parentsOfKinds, parent) && slices.Contains(kinds, part)
		if class := ofName(part, rest == ""); class != rbac.Shipped && !isKind {
			return class
		}
		if !isGo && r.isOtherVersion(part, rest == "") {
			return rbac.Historical
		}
	}
	return rbac.Shipped
}

// Overruled returns the class that the config gives a path, if it gives one.
func (r Rules) Overruled(name string) (rbac.Class, bool) {
	switch {
	case matchesAny(r.Exclude, name):
		return rbac.Excluded, true
	case matchesAny(r.Include, name):
		return rbac.Shipped, true
	}
	return "", false
}

// LastPatch returns the highest version that one of the paths is named after, of those that the release only patches.
func (r Rules) LastPatch(paths []string) (last release.Version, found bool) {
	for _, name := range paths {
		for part, rest := "", strings.ToLower(name); rest != ""; {
			part, rest, _ = strings.Cut(rest, "/")
			v, ok := versionIn(part, rest == "")
			sameMinor := ok && len(v.Numbers) > 2 && len(r.Version.Numbers) > 2 && slices.Equal(v.Numbers[:2], r.Version.Numbers[:2])
			if sameMinor && release.Compare(v, r.Version) < 0 && (!found || release.Compare(v, last) > 0) {
				last, found = v, true
			}
		}
	}
	return last, found
}

// matchesAny lets a glob that names a folder take in everything below it.
func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		glob = path.Clean(strings.TrimPrefix(glob, "/"))
		return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name)
	})
}

func ofName(part string, last bool) rbac.Class {
	// A file named after the resource that it serves, like "test_editor_role.yaml" in a scaffold, must not drop out.
	if last && path.Ext(part) != "" && part != "." {
		stem := strings.TrimSuffix(part, path.Ext(part))
		if class, telling := words[stem[strings.LastIndexAny(stem, "-_.")+1:]]; telling && !strings.HasSuffix(part, ".go") {
			return class
		}
		return rbac.Shipped
	}
	for word := range strings.FieldsFuncSeq(part, func(r rune) bool { return r == '-' || r == '_' || r == '.' }) {
		if class, telling := words[word]; telling {
			if match := product.FindStringSubmatch(part); match != nil && match[1] != word {
				return rbac.Shipped
			}
			return class
		}
	}
	for class, names := range folders {
		if slices.Contains(names, part) {
			return class
		}
	}
	if part != "." && strings.HasPrefix(part, ".") {
		return rbac.Tooling
	}
	return rbac.Shipped
}

func versionIn(part string, last bool) (release.Version, bool) {
	if !strings.Contains(part, ".") {
		return release.Version{}, false
	}
	if match := versionInFile.FindStringSubmatch(part); last && match != nil {
		part = match[1]
	} else if !versionFolder.MatchString(part) {
		return release.Version{}, false
	}
	return release.ParseVersion(strings.TrimSuffix(part, ".x"))
}

func (r Rules) isOtherVersion(part string, last bool) bool {
	v, ok := versionIn(part, last)
	if !ok {
		return false
	}
	own := r.Version
	own.Revision = ""
	v.Revision = ""
	// "v1.2" holds the bundle of every 1.2.x.
	if len(v.Numbers) < len(own.Numbers) && v.Pre == "" {
		own = release.Version{Numbers: own.Numbers[:len(v.Numbers)]}
	}
	// A folder such as "1.28" in release 0.3 is named after the Kubernetes that it is for.
	order := release.Compare(v, own)
	if order > 0 && r.leadsTo(v) {
		return false
	}
	return order < 0 || order > 0 && (len(v.Numbers) > 2 || len(own.Numbers) == 0)
}

// leadsTo reports whether a higher version is the one that a prerelease or unreleased work is preparing.
func (r Rules) leadsTo(v release.Version) bool {
	sameNumbers := release.Compare(release.Version{Numbers: v.Numbers}, release.Version{Numbers: r.Version.Numbers}) == 0
	return sameNumbers && (v.Pre == "" || r.Unreleased) || r.Unreleased && v.Follows(r.Version)
}
