package gocode

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

const (
	maxFileSize = 8 << 20
	// Longer comments, and more of them, are not about one rule.
	maxCommentSize = 1000
	maxComments    = 8
)

// goFile is a parsed file. It is shared between releases and never changed.
type goFile struct {
	path    string
	content []byte
	syntax  *ast.File
	lines   *token.File
	// imports maps the names of imported packages to their paths. "." is the RBAC package, if it is imported so.
	imports   map[string]string
	values    map[string]ast.Expr
	variables map[string]bool
	functions map[string]*ast.FuncDecl
	// builders are the functions that have RBAC literals or build workloads.
	builders map[string]bool
	// nameCounts counts the functions and methods of each name.
	nameCounts  map[string]int
	importsRBAC bool
	// fates has those of each declaration. Few are ever asked for.
	fates []func() fates
}

func parseFile(name string, content []byte) (*goFile, error) {
	if len(content) > maxFileSize {
		return nil, fmt.Errorf("it is over the limit of %d MiB", maxFileSize>>20)
	}
	positions := token.NewFileSet()
	syntax, err := parser.ParseFile(positions, "", content, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	f := &goFile{
		path:        name,
		content:     content,
		syntax:      syntax,
		lines:       positions.File(syntax.Pos()),
		imports:     importsOf(syntax),
		values:      map[string]ast.Expr{},
		variables:   map[string]bool{},
		functions:   map[string]*ast.FuncDecl{},
		builders:    map[string]bool{},
		nameCounts:  map[string]int{},
		importsRBAC: importsRBAC(syntax),
	}
	// A constant under a build constraint has another value in another build.
	isVariant := bytes.Contains(content[:f.lines.Offset(syntax.Package)], []byte("//go:build "))
	for _, declaration := range syntax.Decls {
		f.fates = append(f.fates, sync.OnceValue(func() fates { return fatesIn(f, declaration) }))
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			f.nameCounts[d.Name.Name]++
			key := functionKey(d)
			f.functions[key] = d
			if buildsRBAC(f.source(d)) || buildsWorkload(f.source(d)) {
				f.builders[key] = true
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				if v, ok := spec.(*ast.ValueSpec); ok && len(v.Names) == len(v.Values) {
					for i, name := range v.Names {
						f.values[name.Name] = v.Values[i]
						f.variables[name.Name] = d.Tok == token.VAR || isVariant
					}
				}
			}
		}
	}
	return f, nil
}

func importsOf(syntax *ast.File) map[string]string {
	imports := map[string]string{}
	for _, spec := range syntax.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		switch {
		case spec.Name == nil:
			imports[path.Base(importPath)] = importPath
		case spec.Name.Name != "." || strings.HasPrefix(importPath, rbacPackage):
			imports[spec.Name.Name] = importPath
		}
	}
	return imports
}

func importsRBAC(syntax *ast.File) bool {
	return slices.ContainsFunc(syntax.Imports, func(spec *ast.ImportSpec) bool {
		return strings.Contains(spec.Path.Value, rbacPackage)
	})
}

func functionKey(d *ast.FuncDecl) string {
	if d.Recv == nil || len(d.Recv.List) == 0 {
		return d.Name.Name
	}
	return localType(d.Recv.List[0].Type) + "." + d.Name.Name
}

// displayName is the name that roles go by. A method shows its type only where another function has the same name.
func (f *goFile) displayName(d *ast.FuncDecl) string {
	if f.nameCounts[d.Name.Name] > 1 {
		return functionKey(d)
	}
	return d.Name.Name
}

// localType returns the name of a type of the same package, or "".
func localType(t ast.Expr) string {
	switch t := t.(type) {
	case *ast.StarExpr:
		return localType(t.X)
	case *ast.IndexExpr:
		return localType(t.X)
	case *ast.IndexListExpr:
		return localType(t.X)
	case *ast.Ident:
		return t.Name
	}
	return ""
}

// kindOf returns the name of one of the Kubernetes types that matter here, or "".
func (f *goFile) kindOf(t ast.Expr) string {
	var alias, name string
	switch t := t.(type) {
	case *ast.StarExpr:
		return f.kindOf(t.X)
	case *ast.Ident:
		alias, name = ".", t.Name
	case *ast.SelectorExpr:
		alias = localType(t.X)
		name = t.Sel.Name
	}
	switch importPath := f.imports[alias]; {
	case strings.HasPrefix(importPath, rbacPackage) && slices.Contains(rbacTypes, name),
		importPath == corePackage && name == rbac.KindServiceAccount,
		importPath == metaPackage && name == kindMeta:
		return name
	}
	return workloadKind(f.imports[alias], name)
}

func (f *goFile) isRBAC(t ast.Expr) bool {
	kind := f.kindOf(t)
	return kind != "" && kind != kindPodPart && !isWorkload(kind)
}

// elementOf returns the element type of a slice, an array or a map, or nil.
func elementOf(t ast.Expr) ast.Expr {
	switch t := t.(type) {
	case *ast.ArrayType:
		return t.Elt
	case *ast.MapType:
		return t.Value
	case *ast.Ellipsis:
		return t.Elt
	}
	return nil
}

func (f *goFile) at(pos token.Pos) rbac.Location {
	return rbac.Location{Path: f.path, Line: f.lines.PositionFor(pos, false).Line}
}

func (f *goFile) source(node ast.Node) []byte {
	return f.content[f.lines.Offset(node.Pos()):f.lines.Offset(node.End())]
}

// comment returns the comments right above a literal, inside it and after it on its line.
func (f *goFile) comment(node ast.Node) string {
	first := f.at(node.Pos()).Line
	last := f.at(node.End()).Line
	byLastLine := func(g *ast.CommentGroup, line int) int { return f.at(g.End()).Line - line }
	start, _ := slices.BinarySearchFunc(f.syntax.Comments, first-1, byLastLine)
	var words []string
	for _, group := range f.syntax.Comments[start:min(start+maxComments, len(f.syntax.Comments))] {
		if f.at(group.Pos()).Line > last || group.End()-group.Pos() > maxCommentSize {
			continue
		}
		if group.End() > node.Pos() || f.startsLine(group.Pos()) && f.startsLine(node.Pos()) {
			words = append(words, strings.Fields(group.Text())...)
		}
	}
	return strings.Join(words, " ")
}

func (f *goFile) startsLine(pos token.Pos) bool {
	offset := f.lines.Offset(pos)
	before := bytes.TrimRight(f.content[max(0, offset-maxCommentSize):offset], " \t")
	return len(before) == 0 || before[len(before)-1] == '\n'
}
