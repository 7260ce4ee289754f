package gocode

import (
	"bytes"
	"go/ast"
	"slices"
	"strconv"
)

// conditional takes one branch where the arguments of a call decide it, and otherwise both.
func (e *evaluator) conditional(s *scope, st *ast.IfStmt) (returns bool) {
	e.statement(s, st.Init)
	condition := e.eval(s, st.Cond)
	if len(s.calls) > 0 && !isErrorCheck(st.Cond) {
		switch e.force(condition) {
		case boolean(true):
			return e.block(s, st.Body.List)
		case boolean(false):
			return e.statement(s, st.Else)
		}
	}
	e.branches(func() { e.block(s, st.Body.List) }, func() { e.statement(s, st.Else) })
	return false
}

// isErrorCheck reports whether condition is a comparison with nil.
// Evaluating one never decides it, and only reads more code.
func isErrorCheck(condition ast.Expr) bool {
	comparison, ok := condition.(*ast.BinaryExpr)
	return ok && localType(comparison.Y) == "nil"
}

func (e *evaluator) cases(s *scope, body *ast.BlockStmt) {
	var paths []func()
	hasDefault := false
	for _, clause := range body.List {
		switch c := clause.(type) {
		case *ast.CaseClause:
			paths = append(paths, func() { e.block(s, c.Body) })
			hasDefault = hasDefault || c.List == nil
		case *ast.CommClause:
			paths = append(paths, func() { e.block(s, c.Body) })
		}
	}
	if !hasDefault {
		paths = append(paths, func() {})
	}
	e.branches(paths...)
}

// branches runs each path from the same state.
// Afterwards, each variable holds all the values that a path may leave in it.
func (e *evaluator) branches(paths ...func()) {
	e.clock++
	opened := e.clock
	start := len(e.journal)
	var changed []*cell
	outcomes := map[*cell][]value{}
	for _, path := range paths {
		path()
		seen := map[*cell]bool{}
		for _, w := range slices.Backward(e.journal[start:]) {
			if w.cell.createdAt >= opened {
				continue
			}
			if !seen[w.cell] {
				if outcomes[w.cell] == nil {
					changed = append(changed, w.cell)
				}
				seen[w.cell] = true
				outcomes[w.cell] = append(outcomes[w.cell], w.cell.value)
			}
			w.cell.value = w.old
		}
		e.spend(len(e.journal) - start)
		e.journal = e.journal[:start]
	}
	for _, c := range changed {
		values := outcomes[c]
		if len(values) < len(paths) {
			values = append([]value{c.value}, values...)
		}
		e.set(c, e.either(values, c.restricts))
	}
}

// loop runs its body for each item of a known list or map, and otherwise once.
func (e *evaluator) loop(s *scope, st *ast.RangeStmt) {
	over := e.eval(s, st.X)
	e.spend(len(s.file.source(st)) / searchedPerStep)
	appends := bytes.Contains(s.file.source(st.Body), []byte("append("))
	if len(s.calls) > 0 || mentionsRBAC(s.file.source(st)) || appends {
		over = e.force(over)
	}
	var keys, items []value
	switch over := over.(type) {
	case *list:
		items = over.items
		for i := 0; i < len(items) && !over.merged && e.spend(1); i++ {
			keys = append(keys, text(strconv.Itoa(i)))
		}
	case *table:
		keys, items = over.keys, over.values
	case unknown:
		items = []value{unknown{label: labelOf(st.Value), fromCaller: over.fromCaller, computed: true}}
	case nil:
		if len(s.calls) > 0 {
			return
		}
	}
	if len(items) == 0 {
		if _, isList := over.(*list); isList && len(s.calls) > 0 {
			return
		}
		keys = nil
		items = []value{unknown{label: labelOf(st.Value), computed: true}}
	}
	for i, item := range items {
		if !e.spend(1) {
			return
		}
		inner := s.inner()
		var key value = unknown{label: labelOf(st.Key)}
		if i < len(keys) {
			key = keys[i]
		}
		e.define(inner, localType(st.Key), key)
		e.define(inner, localType(st.Value), e.copied(item))
		e.block(inner, st.Body.List)
	}
}
