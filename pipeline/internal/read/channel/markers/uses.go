package markers

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
)

// uses are the kinds of object that a file's code does something with which takes more permissions than it seems to.
type uses struct {
	// Lists are listed through controller-runtime's client, which fills its cache with a watch.
	Lists []string `json:",omitempty"`
	// Owners are made the controller of another object, which blocks their deletion.
	Owners []string `json:",omitempty"`
}

// uncached is how people name a client that goes past the cache.
var uncached = regexp.MustCompile(`(?i)reader|direct|uncached|no[nt]?cach|live|remote`)

func usesOf(syntax *ast.File, content []byte) uses {
	var u uses
	for _, declaration := range syntax.Decls {
		code := content[declaration.Pos()-syntax.FileStart : declaration.End()-syntax.FileStart]
		if !search.Has(code, "List", "SetControllerReference") {
			continue
		}
		kinds := map[string]string{}
		ast.Inspect(declaration, func(node ast.Node) bool {
			noteKinds(kinds, node)
			if call, ok := node.(*ast.CallExpr); ok {
				u.noteCall(call, kinds)
			}
			return true
		})
	}
	return u
}

func (u *uses) noteCall(call *ast.CallExpr, kinds map[string]string) {
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || len(call.Args) < 2 {
		return
	}
	switch method.Sel.Name {
	case "List":
		kind, isList := strings.CutSuffix(kinds[nameOf(call.Args[1])], "List")
		if isList && !uncached.MatchString(types.ExprString(method.X)) {
			u.Lists = append(u.Lists, kind)
		}
	case "SetControllerReference":
		if kind := kinds[nameOf(call.Args[0])]; kind != "" {
			u.Owners = append(u.Owners, kind)
		}
	}
}

// noteKinds records the type of each parameter or variable that a node declares.
func noteKinds(kinds map[string]string, node ast.Node) {
	switch n := node.(type) {
	case *ast.Field:
		for _, name := range n.Names {
			kinds[name.Name] = typeOf(n.Type)
		}
	case *ast.ValueSpec:
		for _, name := range n.Names {
			kinds[name.Name] = typeOf(n.Type)
		}
	case *ast.AssignStmt:
		if literal, ok := withoutPointer(n.Rhs[0]).(*ast.CompositeLit); ok {
			kinds[nameOf(n.Lhs[0])] = typeOf(literal.Type)
		}
	}
}

// typeOf returns the name of a type of another package, or "".
func typeOf(e ast.Expr) string {
	if selector, ok := withoutPointer(e).(*ast.SelectorExpr); ok {
		return selector.Sel.Name
	}
	return ""
}

func nameOf(e ast.Expr) string { return types.ExprString(withoutPointer(e)) }

func withoutPointer(e ast.Expr) ast.Expr {
	switch pointer := e.(type) {
	case *ast.StarExpr:
		return pointer.X
	case *ast.UnaryExpr:
		return pointer.X
	}
	return e
}

// resourcesOf returns the resources that are the plural of one of the kinds.
func resourcesOf(kinds, resources []string) []string {
	var found []string
	for _, resource := range resources {
		isPluralOf := func(kind string) bool {
			kind = strings.ToLower(kind)
			plurals := []string{kind, kind + "s", kind + "es", strings.TrimSuffix(kind, "y") + "ies"}
			return slices.Contains(plurals, resource)
		}
		if slices.ContainsFunc(kinds, isPluralOf) {
			found = append(found, resource)
		}
	}
	return found
}
