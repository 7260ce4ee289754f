package gocode

import (
	"go/ast"
	"go/token"
	"slices"
)

// typeSwitch gives each clause the values that may have its type.
func (e *evaluator) typeSwitch(s *scope, st *ast.TypeSwitchStmt) flow {
	e.statement(s, st.Init)
	var name string
	var guard ast.Expr
	switch assign := st.Assign.(type) {
	case *ast.AssignStmt:
		name, guard = localType(assign.Lhs[0]), assign.Rhs[0]
	case *ast.ExprStmt:
		guard = assign.X
	}
	assertion, ok := guard.(*ast.TypeAssertExpr)
	if !ok {
		return proceeds
	}
	remaining := e.options(e.eval(s, assertion.X))
	var arms []arm
	for _, clause := range clausesOf(st.Body) {
		var taken, others []value
		var verdicts []value
		for _, option := range remaining {
			verdict := value(boolean(clause.List == nil))
			for _, t := range clause.List {
				verdict = e.operate(token.LOR, verdict, hasType(s, option, t))
			}
			if verdict != boolean(false) {
				taken = append(taken, option)
				verdicts = append(verdicts, verdict)
			}
			if verdict != boolean(true) {
				others = append(others, option)
			}
		}
		remaining = others
		arms = append(arms, arm{condition: anyTaken(verdicts, len(others)), run: func(s *scope) flow {
			e.define(s, name, e.either(taken, true))
			return e.clause(s, clause)
		}})
	}
	return e.alternatives(s, arms)
}

// anyTaken is the condition of a clause, given its verdicts on the values that it may take and how many pass it by.
func anyTaken(verdicts []value, others int) value {
	switch {
	case len(verdicts) == 0:
		return boolean(false)
	case others == 0:
		return boolean(true)
	case slices.Contains(verdicts, value(undecided)):
		return undecided
	}
	return unknown{label: "value"}
}

// asserted returns the two results of v.(t): the values that may have the type, and whether v has.
func (e *evaluator) asserted(s *scope, v value, t ast.Expr) (narrowed, ok value) {
	var taken, verdicts []value
	others := 0
	for _, option := range e.options(v) {
		verdict := hasType(s, option, t)
		if verdict != boolean(false) {
			taken = append(taken, option)
			verdicts = append(verdicts, verdict)
		}
		if verdict != boolean(true) {
			others++
		}
	}
	if len(taken) == 0 {
		return nil, boolean(false)
	}
	return e.force(e.either(taken, true)), anyTaken(verdicts, others)
}

// hasType tells whether v is of type t or points to one. Only a struct that a literal made has a known type.
func hasType(s *scope, v value, t ast.Expr) value {
	r, ok := v.(*record)
	if !ok || r.typeName == "" {
		return unknown{label: "value"}
	}
	kind := s.file.kindOf(t)
	_, isPointer := t.(*ast.StarExpr)
	_, isList := t.(*ast.ArrayType)
	switch {
	case typeName(t) == r.typeName && kind == r.kind:
		return boolean(true)
	case typeName(t) == r.typeName && (kind == "" || r.kind == "") && localType(t) != "":
		return undecided // perhaps an alias
	case isPointer, isList, kind != "", slices.Contains([]string{"nil", "string", "int", "bool"}, localType(t)):
		return boolean(false)
	case typeName(t) == "any", typeName(t) == "Object" && r.origin != nil && r.kind != kindRule:
		return boolean(true) // every Kubernetes object has the interfaces of this name
	}
	return undecided // perhaps an interface
}

// typeName returns the name of a type without its package, or "".
func typeName(t ast.Expr) string {
	switch t := t.(type) {
	case *ast.StarExpr:
		return typeName(t.X)
	case *ast.SelectorExpr:
		return t.Sel.Name
	}
	return localType(t)
}
