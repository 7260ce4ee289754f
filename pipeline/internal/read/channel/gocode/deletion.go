package gocode

import (
	"bytes"
	"go/ast"
	"go/token"
	"path"
	"regexp"
	"slices"
)

var (
	deletingCall = regexp.MustCompile(`^[dD]elete|^[eE]nsure\w*(Deleted|Absent)$`)
	alsoWrites   = regexp.MustCompile(`(?i)create|apply|update|replace`)
	// deletionList matches the name of a variable or function that holds what is to be deleted.
	deletionList = regexp.MustCompile(`(^t|T)o(Be)?(Delete|Remove|Prune)|For(Deletion|Removal)`)
	// cleanupName matches a function whose name only suggests so. That is enough for an account that nothing binds.
	cleanupName = regexp.MustCompile(`(?i)deprecated|obsolete|legacy|stale|^(delete|remove|cleanup|uninstall)`)
)

// deletions are the literals and calls of a file whose results are only deleted.
type deletions struct {
	ends map[token.Pos]bool
	// calls counts those calls by the name of their function.
	calls map[string]int
}

// deletionSearch follows the variables of one function, by name, back from where they are deleted.
type deletionSearch struct {
	*deletions
	// sources are the expressions that each variable is given, and uses counts its uses that may keep an object.
	sources map[string][]ast.Expr
	uses    map[string]int
	roots   []ast.Expr
	// harmless are the identifiers that are no such use.
	harmless map[*ast.Ident]bool
}

// mayDelete spares most functions the search.
func mayDelete(code []byte) bool {
	words := []string{"elet", "Remov", "Prune", "Absent"}
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(code, []byte(word)) })
}

func (d *deletions) addFunction(f *ast.FuncDecl) {
	s := deletionSearch{d, map[string][]ast.Expr{}, map[string]int{}, nil, map[*ast.Ident]bool{}}
	ast.Inspect(f.Body, func(node ast.Node) bool {
		s.visit(f, node)
		return true
	})
	for name, sources := range s.sources {
		if deletionList.MatchString(name) {
			s.roots = append(s.roots, sources...)
		}
	}
	for i := 0; i < len(s.roots); i++ {
		s.mark(s.roots[i])
	}
}

func (s *deletionSearch) visit(f *ast.FuncDecl, node ast.Node) {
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
				s.give(target, n.Rhs[i])
			}
		}
	case *ast.ValueSpec:
		for i, name := range n.Names {
			s.ignore(name)
			if len(n.Names) == len(n.Values) {
				s.give(name, n.Values[i])
			}
		}
	case *ast.RangeStmt:
		s.give(n.Value, n.X)
	case *ast.ReturnStmt:
		if len(n.Results) > 0 && deletionList.MatchString(f.Name.Name) && !alsoWrites.MatchString(f.Name.Name) {
			s.roots = append(s.roots, n.Results[0])
		}
	case *ast.CallExpr:
		if name := typeName(n.Fun); deletingCall.MatchString(name) && !alsoWrites.MatchString(name) {
			s.roots = append(s.roots, n.Args...)
		}
	}
}

func (s *deletionSearch) ignore(x ast.Expr) {
	if name, ok := x.(*ast.Ident); ok {
		s.harmless[name] = true
	}
}

func (s *deletionSearch) give(target, source ast.Expr) {
	name, ok := target.(*ast.Ident)
	if !ok {
		return
	}
	s.ignore(name)
	call, ok := source.(*ast.CallExpr)
	if ok && localType(call.Fun) == "append" && len(call.Args) > 0 && localType(call.Args[0]) == name.Name {
		s.ignore(call.Args[0])
		s.sources[name.Name] = append(s.sources[name.Name], call.Args[1:]...)
		return
	}
	s.sources[name.Name] = append(s.sources[name.Name], source)
}

// mark takes note that the value of x is deleted.
func (s *deletionSearch) mark(x ast.Expr) {
	switch x := x.(type) {
	case *ast.UnaryExpr:
		s.roots = append(s.roots, x.X)
	case *ast.Ident:
		if s.harmless[x] {
			return
		}
		s.ignore(x)
		s.uses[x.Name]--
		if s.uses[x.Name] == 0 {
			s.roots = append(s.roots, s.sources[x.Name]...)
		}
	case *ast.CompositeLit:
		s.ends[x.End()] = true
		if elementOf(x.Type) != nil {
			s.roots = append(s.roots, x.Elts...)
		}
	case *ast.CallExpr:
		if localType(x.Fun) == "append" {
			s.roots = append(s.roots, x.Args...)
		} else if !s.ends[x.End()] && !alsoWrites.MatchString(typeName(x.Fun)) {
			s.ends[x.End()] = true
			s.calls[typeName(x.Fun)]++
		}
	}
}

// withoutDeleted returns the instances of r that are built for more than being deleted.
func (repo *repository) withoutDeleted(r *fileResult) []*instance {
	return slices.DeleteFunc(slices.Clone(r.instances), func(i *instance) bool {
		return i.deleted || repo.onlyDeletes(r, i.function())
	})
}

// onlyDeletes reports whether a function of r is private to its package, which only ever deletes what it returns.
func (repo *repository) onlyDeletes(r *fileResult, name string) bool {
	if ast.IsExported(name) || r.deletedCalls[name] == 0 {
		return false
	}
	others := -1 // its declaration
	for _, b := range repo.mentioning(path.Dir(r.path), []string{name}) {
		file, err := repo.parse(b)
		if err != nil {
			return false
		}
		for node := range ast.Preorder(file.syntax) {
			if mention, ok := node.(*ast.Ident); ok && mention.Name == name {
				others++
			}
		}
		others -= file.deleted.calls[name]
	}
	return others == 0
}
