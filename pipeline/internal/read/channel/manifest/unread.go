package manifest

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// maxImports bounds the files that are hashed for one gap.
const maxImports = 200

var (
	jsonnetImport = regexp.MustCompile(`\bimport(?:str)?\s+["']([^"'\n]+)["']`)
	// library matches where other languages keep their dependencies.
	library = regexp.MustCompile(`(?:^|/)(?:vendor[-_][^/]*|vendored|site-packages|cue\.mod)/`)
)

// committed is what a release's plain manifests state, which may be the output of its files in other languages.
type committed struct {
	rules []foreignRule
	bound []string
}

// committedIn leaves out a chart's templates: a chart is written beside such files, and is never their output.
func committedIn(release *channel.Release, files []channel.File[file]) committed {
	var c committed
	for _, f := range files {
		if !release.Counts(f.Class) || strings.Contains("/"+f.Path, "/templates/") {
			continue
		}
		for _, role := range f.Found.Roles {
			for _, rule := range role.Rules {
				resources := sortedWords(slices.Concat(rule.Resources, rule.URLs))
				c.rules = append(c.rules, foreignRule{resources, sortedWords(rule.Verbs)})
			}
		}
		for _, binding := range f.Found.Bindings {
			c.bound = append(c.bound, binding.Role.Name)
		}
	}
	return c
}

// accountsFor reports whether the manifests have each rule of a file word for word, and bind each role that it names.
func (c committed) accountsFor(f *foreign) bool {
	isMissing := func(rule *foreignRule) bool {
		return rule == nil || !slices.ContainsFunc(c.rules, func(own foreignRule) bool {
			return slices.Equal(own.Resources, rule.Resources) && slices.Equal(own.Verbs, rule.Verbs)
		})
	}
	isUnbound := func(role string) bool { return !slices.Contains(c.bound, role) }
	return len(f.Rules)+len(f.Bound) > 0 && !slices.ContainsFunc(f.Rules, isMissing) &&
		!slices.ContainsFunc(f.Bound, isUnbound)
}

// traceOf returns the gap that a file in another language leaves, or a note if its output seems to be committed.
func traceOf(t tree.Tree, f channel.File[file], output committed) ([]rbac.Gap, []rbac.Note) {
	at := rbac.Location{Path: f.Path, Line: f.Found.Foreign.Line}
	if output.accountsFor(f.Found.Foreign) {
		const text = "this file is not read; the rules that it spells out are all in manifests that were"
		return nil, []rbac.Note{{Kind: rbac.Assumed, Text: text, At: at}}
	}
	reason := fmt.Sprintf("this file states RBAC, and %s files are not read; commit its output as YAML, "+
		"or list it under exclude: in the config if it is not installed", path.Ext(f.Path))
	return []rbac.Gap{{At: at, Reason: reason, Content: hashWithImports(t, f.Path, f.Hash)}}, nil
}

// hashWithImports hashes a file, and what it imports if it is jsonnet.
func hashWithImports(t tree.Tree, name string, hash tree.Hash) string {
	names, hashes := []string{name}, []string{hash.String()}
	for i := 0; i < len(names) && len(names) < maxImports; i++ {
		if !strings.HasSuffix(names[i], "sonnet") {
			continue
		}
		text, _ := t.ReadText(names[i]) // its hash covers a file that cannot be read
		for _, match := range jsonnetImport.FindAllSubmatch(text, maxImports) {
			entry, imported, err := t.Lookup(path.Join(path.Dir(names[i]), string(match[1])))
			if err == nil && !slices.Contains(names, imported) {
				names, hashes = append(names, imported), append(hashes, entry.Hash.String())
			}
		}
	}
	return fmt.Sprintf("%x", memo.NewKey(hashes...).String())
}

// dropFalseTraces takes back the trace of a file that another channel read, as an overlay does whatever its name.
// It also drops the gap of a broken symlink in another language, since nothing says that it would hold RBAC.
func dropFalseTraces(inv *rbac.Inventory, own rbac.Channel) {
	wasRead := map[string]bool{}
	for _, source := range inv.Sources {
		for _, object := range source.All() {
			wasRead[object.At.Path] = true
		}
	}
	inv.Sources = slices.DeleteFunc(inv.Sources, func(s rbac.Source) bool {
		isBrokenLink := func(gap rbac.Gap) bool { return gap.At.Line == 0 && !gap.Missing && !gap.Submodule }
		return s.Channel == own && isForeignName(path.Base(s.Path)) &&
			(wasRead[s.Path] || slices.ContainsFunc(s.Gaps, isBrokenLink))
	})
}
