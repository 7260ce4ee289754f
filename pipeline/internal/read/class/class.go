// Package class tells from a path whether a file is shipped, or a test, an example, tooling or an old bundle.
package class

import (
	"iter"
	"path"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/release"
)

// Rules classifies the paths of one release.
type Rules struct {
	// Version is the release's own, which tells its bundle from those of other versions.
	Version release.Version
	// Unreleased marks a branch or a work tree, which has the Version of the release before it.
	Unreleased bool
	// Include and Exclude are globs from the config.
	Include, Exclude []string
	// Only holds the folders and archives of the one chart that the tag releases, with its dependencies. It is nil for a
	// release of the whole tree.
	Only []string
	// Fragments are the files that an overlay lists as patches or settings, once those are known.
	Fragments []string
}

// segment is one name in a path.
type segment struct {
	// path is the whole path as it is. name and parent are in lower case.
	path, name, parent string
	last               bool
}

// Of returns the class of a file or folder.
func (r Rules) Of(name string) rbac.Class {
	class, _ := r.Decide(name)
	return class
}

// Decide returns the class of a file or folder, and why. The rules about the whole path come first. Then the first
// segment of the path that any rule matches decides.
func (r Rules) Decide(name string) (rbac.Class, rbac.Reason) {
	for _, rule := range pathRules {
		if evidence, matches := rule.match(r, name); matches {
			return rule.class, rbac.Reason{Rule: rule.name, Evidence: evidence}
		}
	}
	for s := range segments(name) {
		for _, rule := range segmentRules {
			if class := rule.classify(r, s); class != "" {
				return class, rbac.Reason{Rule: rule.name, Evidence: s.name}
			}
		}
	}
	return rbac.Shipped, rbac.Reason{Rule: defaultRule}
}

func segments(name string) iter.Seq[segment] {
	return func(yield func(segment) bool) {
		s := segment{path: name}
		for rest := strings.ToLower(name); rest != ""; {
			s.parent = s.name
			s.name, rest, _ = strings.Cut(rest, "/")
			s.last = rest == ""
			if !yield(s) {
				return
			}
		}
	}
}

// isFolder goes by the name alone, so it takes a file without an extension for one.
func (s segment) isFolder() bool { return !s.last || path.Ext(s.name) == "" }
