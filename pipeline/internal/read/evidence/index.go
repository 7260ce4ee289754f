package evidence

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// index tells which texts name a file or folder.
type index struct {
	finder *Finder
	// unresolved holds mentions by their last name, until a path with that name is asked for.
	unresolved map[string][]mention
	namedBy    map[string][]string
}

type mention struct {
	from, name string
	dirs       []string
}

// maxDirs bounds the folders that one name is tried in.
const maxDirs = 20

var (
	documentTypes = []string{".md", ".mdx", ".markdown", ".adoc", ".asciidoc", ".rst"}
	// notForUsers matches the path of a document about the project's past, plans or making.
	notForUsers = regexp.MustCompile(`(?:^|[-_./])(?:change-?logs?|changes|history|release[-_]?notes|dev|devel|` +
		`develop(?:ers?|ment|ing)?|contribut\w+|hack(?:ing)?|test(?:s|ing|data)?|e2e|designs?|proposals?|keps?|` +
		`enhancements?|rfcs?|adrs?|tilt|agents|claude|github)(?:[-_./]|$)`)
	releaseWorkflow = regexp.MustCompile(`(?i)release|publish`)
)

func isDocument(name string) bool {
	return slices.Contains(documentTypes, strings.ToLower(path.Ext(name)))
}

func isScript(name string) bool {
	ext := path.Ext(name)
	return ext == ".sh" || ext == ".mk" || strings.HasPrefix(name, "Makefile") || strings.HasPrefix(name, ".goreleaser")
}

func (f *Finder) indexDocuments() *index {
	return f.indexTexts(func(name string) bool {
		return isDocument(name) && !notForUsers.MatchString(strings.ToLower(name)) && f.isCurrent(name)
	})
}

// indexBuilds covers Makefiles, scripts, release workflows and the strings of Go code.
func (f *Finder) indexBuilds(code []channel.File[goFile]) *index {
	x := f.indexTexts(func(name string) bool {
		return isScript(path.Base(name)) && f.classes.Of(name) != rbac.Example && f.isCurrent(name)
	})
	const workflows = ".github/workflows"
	entries, _ := f.tree.ReadDir(workflows)
	for _, entry := range entries {
		if entry.Kind == tree.File && releaseWorkflow.MatchString(entry.Name) {
			x.add(path.Join(workflows, entry.Name), rememberedBlob(f, "mentions", entry.Hash, findMentions))
		}
	}
	for _, file := range code {
		x.add(file.Path, mentions{Names: file.Found.Names})
	}
	return x
}

func (f *Finder) isCurrent(name string) bool {
	class := f.classes.Of(name)
	return class != rbac.Test && class != rbac.Historical
}

func (f *Finder) indexTexts(keep func(name string) bool) *index {
	x := &index{finder: f, unresolved: map[string][]mention{}, namedBy: map[string][]string{}}
	// Nothing is opened, so nothing can fail.
	files, _ := channel.Files(f.survey, texts, keep)
	// The text nearest the top is the best evidence.
	slices.SortStableFunc(files, func(a, b channel.File[struct{}]) int {
		return strings.Count(a.Path, "/") - strings.Count(b.Path, "/")
	})
	for _, file := range files {
		x.add(file.Path, rememberedBlob(f, "mentions", file.Hash, findMentions))
	}
	return x
}

func (x *index) add(from string, m mentions) {
	for _, name := range m.Names {
		base := path.Base(name)
		x.unresolved[base] = append(x.unresolved[base], mention{from, name, m.Dirs[:min(maxDirs, len(m.Dirs))]})
	}
}

// names returns the first text that names a path and does not lie in the folder outside.
func (x *index) names(target, outside string) (string, bool) {
	base := path.Base(target)
	for _, m := range x.unresolved[base] {
		for _, resolved := range x.finder.resolve(m) {
			x.namedBy[resolved] = append(x.namedBy[resolved], m.from)
		}
	}
	delete(x.unresolved, base)
	for _, from := range x.namedBy[target] {
		if outside == "" || !tree.Within(strings.ToLower(from), strings.ToLower(outside)) {
			return from, true
		}
	}
	return "", false
}
