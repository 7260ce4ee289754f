package gocode

import (
	"bytes"
	"fmt"
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// maxFeeds bounds the search for one gap. Past it, the whole release is taken to feed the gap.
const maxFeeds = 2000

// piece is a part of a top-level declaration.
type piece struct {
	file        *goFile
	declaration ast.Decl
	node        ast.Node
}

// feeds gathers, by name alone, the code that may decide an unknown value.
type feeds struct {
	repo    *repository
	pending []piece
	seen    map[string]bool
	texts   []string
}

// contentOf identifies a gap by its reason and by all that feeds the unknown values with these labels in the packages
// of paths. So an edit to that code makes it a new gap, and other edits do not.
func (r *repository) contentOf(reason string, paths, labels []string) string {
	f := feeds{repo: r, seen: map[string]bool{}}
	for _, name := range paths {
		for _, label := range labels {
			f.addUnknown(name, label)
		}
	}
	for i := 0; i < len(f.pending); i++ {
		if i == maxFeeds {
			return r.release.Tree.Root.String()
		}
		f.follow(f.pending[i])
	}
	slices.Sort(f.texts)
	return tree.HashOf(fmt.Append(nil, reason, slices.Compact(f.texts))).String()
}

func (f *feeds) isNew(key ...any) bool {
	text := fmt.Sprintln(key...)
	known := f.seen[text]
	f.seen[text] = true
	return !known
}

func (f *feeds) add(p piece) {
	if f.isNew(p.file.path, p.node.Pos(), p.node.End()) {
		f.pending = append(f.pending, p)
		f.texts = append(f.texts, string(bytes.Join(bytes.Fields(p.file.source(p.node)), nil)))
	}
}

// follow adds what a piece refers to: variables, declarations, embedded files and the versions of other modules.
func (f *feeds) follow(p piece) {
	dir := path.Dir(p.file.path)
	ast.Inspect(p.node, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.SelectorExpr:
			if importPath := p.file.imports[localType(n.X)]; importPath != "" {
				f.texts = append(f.texts, f.repo.moduleOf(dir).versionOf(importPath))
				f.addDeclaration(query{pkg{dir, importPath}, n.Sel.Name})
				return false
			}
		case *ast.Ident:
			_, inFunction := p.declaration.(*ast.FuncDecl)
			if inFunction && f.isNew(p.file.path, p.declaration.Pos(), n.Name) {
				f.addWritersIn(p, n.Name)
			}
			f.addDeclaration(query{pkg{dir: dir}, n.Name})
		}
		return true
	})
}

// query names a declaration.
type query struct {
	pkg
	name string
}

func (f *feeds) addDeclaration(q query) {
	if !f.isNew(q) {
		return
	}
	b := f.repo.packageOf(q.pkg).declaring(q.name)
	if b.path == "" {
		f.addEmbedded(q)
		return
	}
	file, err := f.repo.parse(b)
	switch {
	case err != nil:
		f.texts = append(f.texts, b.hash.String())
	case file.functions[q.name] != nil:
		f.add(piece{file, file.functions[q.name], file.functions[q.name]})
	case file.values[q.name] != nil:
		f.add(piece{file, nil, file.values[q.name]})
	}
}

// addEmbedded adds the files of a variable that go:embed fills.
func (f *feeds) addEmbedded(q query) {
	dir, inside := f.repo.folderOf(q.pkg)
	if !inside {
		return
	}
	for _, b := range f.repo.mentioning(dir, []string{"//go:embed "}) {
		content, _ := f.repo.release.Tree.Text(b.hash) // it has just been searched
		var patterns []string
		for line := range strings.Lines(string(content)) {
			more := embedPatterns(line)
			patterns = append(patterns, more...)
			if more != nil {
				continue
			}
			for _, pattern := range patterns {
				if slices.Contains(strings.Fields(line), q.name) {
					f.texts = append(f.texts, fmt.Sprint(glob(f.repo.release.Tree, dir, pattern)))
				}
			}
			patterns = nil
		}
	}
}
