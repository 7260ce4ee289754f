package gocode

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// pureLibraries are packages whose results depend on their arguments alone.
var pureLibraries = []string{"strings", "slices", "maps", "regexp", "reflect", "path", "strconv", "cmp"}

// test evaluates a condition. The outermost function has no arguments to go by, and code that is not followed may
// change its variables, so there only a condition that isFixed is worth evaluating.
func (e *evaluator) test(s *scope, condition ast.Expr) value {
	v := e.eval(s, condition)
	if isNilCheck(condition) || len(s.calls) == 0 && !e.isFixed(s, condition) {
		return unknown{label: "value"}
	}
	return e.force(v)
}

// isNilCheck reports whether condition is a comparison with nil. Evaluating one never decides it, since a field that
// other code fills is nil here too.
func isNilCheck(condition ast.Expr) bool {
	comparison, ok := condition.(*ast.BinaryExpr)
	return ok && localType(comparison.Y) == "nil"
}

// needsValue reports whether condition is `parameter != nil` in a call that passes nil.
func needsValue(s *scope, condition ast.Expr) bool {
	if !isNilCheck(condition) || len(s.calls) == 0 {
		return false
	}
	comparison := condition.(*ast.BinaryExpr)
	c := s.lookup(localType(comparison.X))
	return comparison.Op == token.NEQ && c != nil && c.isParameter && c.value == nil
}

// isFixed reports whether x is made of constants and of the variables of a loop over a known list.
func (e *evaluator) isFixed(s *scope, x ast.Expr) bool {
	if !e.enter() {
		return false
	}
	defer func() { e.nesting-- }()
	switch x := ast.Unparen(x).(type) {
	case *ast.BasicLit:
		return true
	case *ast.Ident:
		if c := s.lookup(x.Name); c != nil {
			return c.perItem
		}
		return x.Name == "true" || x.Name == "false" || e.isConstant(s.file, "", x.Name)
	case *ast.SelectorExpr:
		if importPath := s.imported(x.X); importPath != "" {
			return e.isConstant(s.file, importPath, x.Sel.Name)
		}
		return e.isFixed(s, x.X)
	case *ast.UnaryExpr:
		return e.isFixed(s, x.X)
	case *ast.IndexExpr:
		return e.isFixed(s, x.X) && e.isFixed(s, x.Index)
	case *ast.BinaryExpr:
		return e.isFixed(s, x.X) && e.isFixed(s, x.Y)
	case *ast.CallExpr:
		isOpen := func(argument ast.Expr) bool { return !e.isFixed(s, argument) }
		return len(x.Args) > 0 && !slices.ContainsFunc(x.Args, isOpen)
	}
	return false
}

func (e *evaluator) isConstant(from *goFile, importPath, name string) bool {
	if _, found := knownValue(importPath, name); found {
		return true
	}
	file := e.declaring(from, importPath, name)
	return file != nil && file.values[name] != nil && !file.variables[name]
}

func (e *evaluator) operate(operator token.Token, left, right value) value {
	left = e.force(left)
	right = e.force(right)
	switch {
	case operator == token.LAND && (left == boolean(false) || right == boolean(false)):
		return boolean(false)
	case operator == token.LOR && (left == boolean(true) || right == boolean(true)):
		return boolean(true)
	case operator == token.LAND && (isUndecided(left) || isUndecided(right)):
		return undecided
	case !isCertain(left) && !isUndecided(left), !isCertain(right) && !isUndecided(right):
		return unknown{label: "value"}
	case isUndecided(left) || isUndecided(right):
		return undecided
	case operator == token.LAND || operator == token.LOR:
		return left
	case operator == token.EQL:
		return boolean(left == right)
	case operator == token.NEQ, operator == token.GTR && right == text("0"):
		return boolean(left != right)
	}
	return undecided
}

// undecided is a result that the source text fixes, but that is not worked out here.
var undecided = unknown{label: "value", undecided: true}

func isUndecided(v value) bool {
	u, isUnknown := v.(unknown)
	return isUnknown && u.undecided
}

func isCertain(v value) bool {
	t, isText := v.(text)
	_, isBoolean := v.(boolean)
	return isBoolean || isText && !placeholder.In(string(t))
}

// isPureCall reports whether x calls a library function on values that are all known.
func (e *evaluator) isPureCall(s *scope, x *ast.CallExpr, arguments []value) bool {
	fun, ok := x.Fun.(*ast.SelectorExpr)
	if !ok || !slices.Contains(pureLibraries, strings.TrimPrefix(s.imported(fun.X), "golang.org/x/exp/")) {
		return false
	}
	return !slices.ContainsFunc(arguments, func(argument value) bool {
		l, isList := e.force(argument).(*list)
		if !isList {
			return !isCertain(e.force(argument))
		}
		return l.merged || slices.ContainsFunc(l.items, func(item value) bool { return !isCertain(e.force(item)) })
	})
}
