package gocode

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
)

var (
	deletingCall = regexp.MustCompile(`^[dD]elete|^[eE]nsure\w*(Deleted|Absent)$`)
	twoActions   = regexp.MustCompile(`(And|Or|Then)[A-Z]`)
	// deletionList matches the name of a variable or function that holds what is to be deleted.
	deletionList = regexp.MustCompile(`(^t|T)o(Be)?(Delete|Remove|Prune)|For(Deletion|Removal)`)
)

// fate is a set of what a function does with the result of a literal or a call.
type fate uint8

const (
	// onlyDeleted goes to a method named Delete and nowhere else.
	onlyDeleted fate = 1 << iota
	// seemsDeleted goes only where a name speaks of deleting.
	seemsDeleted
	onlyReturned
	// written goes to a call such as Create, and maybe elsewhere too.
	written
)

// fates are those of the literals and calls of a function.
type fates map[ast.Node]fate

// fateSearch follows the variables of one function, by name, back from where they are used.
type fateSearch struct {
	function string
	// sources are the expressions that each variable is given, and uses counts its uses that may keep an object.
	sources map[string][]ast.Expr
	uses    map[string]int
	// isLocal leaves out package variables, parameters and named results, which outlive their last use here.
	isLocal map[string]bool
	// sinks are the expressions that meet each fate directly.
	sinks map[fate][]ast.Expr
	// harmless are the identifiers that are no such use.
	harmless map[*ast.Ident]bool
}

// fateOf returns the fate of a literal or a call of the file.
func (f *goFile) fateOf(node ast.Node) fate {
	i := sort.Search(len(f.syntax.Decls), func(i int) bool { return f.syntax.Decls[i].End() >= node.End() })
	return f.fates[i]()[node]
}

func fatesIn(file *goFile, declaration ast.Decl) fates {
	f, isFunction := declaration.(*ast.FuncDecl)
	if !isFunction || f.Body == nil || !mayDelete(file.source(f)) && !mentionsRBAC(file.source(f)) {
		return nil
	}
	s := fateSearch{f.Name.Name, map[string][]ast.Expr{}, map[string]int{}, map[string]bool{}, map[fate][]ast.Expr{},
		map[*ast.Ident]bool{}}
	for node := range ast.Preorder(f.Body) {
		s.visit(node)
	}
	for name, sources := range s.sources {
		if mayDelete([]byte(name)) && deletionList.MatchString(name) {
			s.sink(seemsDeleted, sources...)
		}
	}
	all := fates{}
	for met := range s.sinks {
		for _, x := range s.trace(met) {
			all[x] |= met
		}
	}
	return all
}

func (s *fateSearch) visit(node ast.Node) {
	switch n := node.(type) {
	case *ast.Ident:
		if !s.harmless[n] {
			s.uses[n.Name]++
		}
	case *ast.SelectorExpr:
		s.harmless[n.Sel] = true
		if slices.Contains([]string{"Name", "Namespace", "GetName", "GetNamespace"}, n.Sel.Name) {
			s.ignore(n.X)
		}
	case *ast.AssignStmt:
		for i, target := range n.Lhs {
			if len(n.Lhs) == len(n.Rhs) {
				s.give(target, n.Rhs[i], n.Tok == token.DEFINE)
			}
		}
	case *ast.ValueSpec:
		for i, name := range n.Names {
			s.ignore(name)
			s.isLocal[name.Name] = true
			if len(n.Names) == len(n.Values) {
				s.give(name, n.Values[i], true)
			}
		}
	case *ast.RangeStmt:
		s.give(n.Value, n.X, n.Tok == token.DEFINE)
	case *ast.ReturnStmt:
		s.sink(onlyReturned, n.Results...)
		if len(n.Results) > 0 && suggests(deletionList, s.function) {
			s.sink(seemsDeleted, n.Results[0])
		}
	case *ast.CallExpr:
		s.visitCall(n)
	}
}

func (s *fateSearch) visitCall(call *ast.CallExpr) {
	name := typeName(call.Fun)
	if _, isMethod := call.Fun.(*ast.SelectorExpr); isMethod && name == "Delete" {
		s.sink(onlyDeleted, call.Args...)
	}
	if suggests(deletingCall, name) {
		s.sink(seemsDeleted, call.Args...)
	} else if isWritingCall(name) {
		s.sink(written, call.Args...)
	}
}

func isWritingCall(name string) bool {
	return search.Has([]byte(strings.ToLower(name)), "create", "apply", "update", "replace")
}

// suggests reports whether a function's name speaks of deleting and of nothing else.
func suggests(deleting *regexp.Regexp, name string) bool {
	return mayDelete([]byte(name)) && deleting.MatchString(name) && !isWritingCall(name) && !twoActions.MatchString(name)
}

func (s *fateSearch) sink(met fate, values ...ast.Expr) {
	s.sinks[met] = append(s.sinks[met], values...)
}

func (s *fateSearch) ignore(x ast.Expr) {
	if name, ok := x.(*ast.Ident); ok {
		s.harmless[name] = true
	}
}

func (s *fateSearch) give(target, source ast.Expr, declares bool) {
	name, ok := target.(*ast.Ident)
	if !ok {
		return
	}
	s.ignore(name)
	s.isLocal[name.Name] = s.isLocal[name.Name] || declares
	call, ok := source.(*ast.CallExpr)
	if ok && localType(call.Fun) == "append" && len(call.Args) > 0 && localType(call.Args[0]) == name.Name {
		s.ignore(call.Args[0])
		s.sources[name.Name] = append(s.sources[name.Name], call.Args[1:]...)
		return
	}
	s.sources[name.Name] = append(s.sources[name.Name], source)
}

// trace returns the literals and calls whose results meet a fate.
func (s *fateSearch) trace(met fate) (found []ast.Expr) {
	pending := slices.Clone(s.sinks[met])
	traced := map[string]int{}
	seen := map[ast.Expr]bool{}
	for i := 0; i < len(pending); i++ {
		if seen[pending[i]] {
			continue
		}
		seen[pending[i]] = true
		switch x := pending[i].(type) {
		case *ast.UnaryExpr:
			pending = append(pending, x.X)
		case *ast.Ident:
			traced[x.Name] += oneIf(!s.harmless[x])
			isFirst := traced[x.Name] == 1
			isLast := traced[x.Name] == s.uses[x.Name] && s.isLocal[x.Name]
			if met == written && isFirst || met != written && isLast {
				pending = append(pending, s.sources[x.Name]...)
			}
		case *ast.CompositeLit:
			found = append(found, x)
			if elementOf(x.Type) != nil {
				pending = append(pending, x.Elts...)
			}
		case *ast.CallExpr:
			if localType(x.Fun) == "append" {
				pending = append(pending, x.Args...)
			} else if !isWritingCall(typeName(x.Fun)) || met == written {
				found = append(found, x)
			}
		}
	}
	return found
}
