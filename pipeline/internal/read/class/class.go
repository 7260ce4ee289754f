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
	// Chosen is a path that the user asked for by name. The names in it say nothing about a class.
	Chosen string
	// Fragments are the files that an overlay lists as patches or settings, once those are known.
	Fragments []string
	Evidence
}

// Evidence is what the release itself says about its paths. Each map gives the evidence for a path.
type Evidence struct {
	// Embedded has the Go file that embeds a file, and Documented the user document that names an example.
	Embedded, Documented map[string]string
	// Operands has the Dockerfile that copies a file of another program's version into the image.
	Operands map[string]string
	// Stale has the earlier version that a file's bundle states.
	Stale map[string]string
	// Unlisted has the folder whose kustomization leaves a file of unbound roles out, once that is known.
	Unlisted map[string]string
	// Archives are the folders that hold folders of the project's own versions.
	Archives map[string]bool
}

// segment is one name in a path.
type segment struct {
	// path is the whole path as it is. name and parent are in lower case, and so is dir, the path up to name.
	path, dir, name, parent string
	last                    bool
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
	for class, why := range r.ByName(name) {
		return class, why
	}
	if dir, unlisted := r.Unlisted[name]; unlisted {
		return rbac.Unlisted, rbac.Reason{Rule: unlistedRule, Evidence: dir}
	}
	return rbac.Shipped, rbac.Reason{Rule: DefaultRule}
}

// IsOnly reports whether a path has a class, and no later name in it marks it as something else, such as a test.
func (r Rules) IsOnly(name string, class rbac.Class) bool {
	if r.Of(name) != class {
		return false
	}
	for other := range r.ByName(name) {
		if other != class {
			return false
		}
	}
	return true
}

// Collection returns the outermost folder of a path that a word such as "examples" marks, in lower case, or "".
func Collection(name string) string { return outermost(name, byFolderWord) }

// Manual is Collection for a folder such as "docs" or "site".
func Manual(name string) string { return outermost(name, byFolderName) }

func outermost(name string, rule func(segment) rbac.Class) string {
	for s := range segments(name) {
		if rule(s) == rbac.Example {
			return s.dir + s.name
		}
	}
	return ""
}

// ByName yields what each name in a path says of it, from the left.
func (r Rules) ByName(name string) iter.Seq2[rbac.Class, rbac.Reason] {
	return func(yield func(rbac.Class, rbac.Reason) bool) {
		for _, m := range marksOf(name) {
			if r.Chosen != "" && len(m.dir)+len(m.name) <= len(r.Chosen) {
				continue
			}
			class, rule := m.class, m.rule
			if class == "" {
				class, rule = byVersion(r, m), OtherVersionRule
			}
			if class != "" && !yield(class, rbac.Reason{Rule: rule, Evidence: m.name}) {
				return
			}
		}
	}
}

func segments(name string) iter.Seq[segment] {
	return func(yield func(segment) bool) {
		s := segment{path: name}
		lower := strings.ToLower(name)
		for rest := lower; rest != ""; {
			s.dir = lower[:len(lower)-len(rest)]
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
