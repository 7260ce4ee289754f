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
	texts  []indexed
	// asked has the last names whose mentions are resolved. Most are never asked for.
	asked   map[string]bool
	namedBy map[string][]string
}

type indexed struct {
	from string
	mentions
}

type mention struct {
	from, name string
	dirs       []string
}

// maxDirs bounds the folders that one name is tried in.
const maxDirs = 20

var (
	documentTypes = []string{".md", ".mdx", ".markdown", ".adoc", ".asciidoc", ".rst"}
	// notForUsers are the words in the path of a document about the project's past, plans or making.
	notForUsers = strings.Fields(`changelog changelogs changes history notes dev devel develop developer developers
		development developing contributing contribution contributor contributors hack hacking test tests testing e2e
		design designs proposal proposals kep keps enhancements rfc rfcs adr adrs tilt agents github`)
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
	x := f.newIndex()
	isRead := func(name string) bool { return isForUsers(name) && f.isCurrent(name) }
	for _, file := range topFirst(f, documents, isRead) {
		x.add(file.Path, rememberedBlob(f, "mentions", file.Hash, findMentions))
	}
	return x
}

func isForUsers(name string) bool {
	isBreak := func(r rune) bool { return r == '/' || r == '.' || r == '-' || r == '_' }
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), isBreak) {
		if slices.Contains(notForUsers, word) {
			return false
		}
	}
	return true
}

// indexBuilds covers Makefiles, scripts, release workflows and the strings of Go code.
func (f *Finder) indexBuilds(code []channel.File[goFile]) *index {
	x := f.newIndex()
	isRead := func(name string) bool { return f.classes.Of(name) != rbac.Example && f.isCurrent(name) }
	for _, file := range topFirst(f, scripts, isRead) {
		x.add(file.Path, *file.Found)
	}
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

// isCurrent leaves out tests and other versions, also where a folder such as "docs" comes first.
func (f *Finder) isCurrent(name string) bool {
	for class := range f.classes.ByName(name) {
		if class == rbac.Test || class == rbac.Historical {
			return false
		}
	}
	return true
}

func (f *Finder) newIndex() *index {
	return &index{finder: f, asked: map[string]bool{}, namedBy: map[string][]string{}}
}

// topFirst returns files by their depth, since the text nearest the top is the best evidence.
func topFirst[T any](f *Finder, d channel.Definition[T], keep func(name string) bool) []channel.File[T] {
	files, _ := channel.Files(f.survey, d, keep) // what cannot be read says nothing
	slices.SortStableFunc(files, func(a, b channel.File[T]) int {
		return strings.Count(a.Path, "/") - strings.Count(b.Path, "/")
	})
	return files
}

func (x *index) add(from string, m mentions) {
	if m.Names != "" {
		x.texts = append(x.texts, indexed{from, m})
	}
}

// resolve looks up the mentions that have a last name, unless that is done.
func (x *index) resolve(base string) {
	if x.asked[base] {
		return
	}
	x.asked[base] = true
	ending := base + "\n"
	for _, text := range x.texts {
		for before, rest, found := strings.Cut(text.Names, ending); found; before, rest, found = strings.Cut(rest, ending) {
			name := before[strings.LastIndexByte(before, '\n')+1:] + base
			if path.Base(name) != base {
				continue
			}
			for _, resolved := range x.finder.resolve(mention{text.from, name, text.Dirs[:min(maxDirs, len(text.Dirs))]}) {
				x.namedBy[resolved] = append(x.namedBy[resolved], text.from)
			}
		}
	}
}

// names returns the first text that names a path and does not lie in the folder outside.
func (x *index) names(target, outside string) (string, bool) {
	x.resolve(path.Base(target))
	for _, from := range x.namedBy[target] {
		if outside == "" || !tree.Within(strings.ToLower(from), strings.ToLower(outside)) {
			return from, true
		}
	}
	return "", false
}
