package gocode

import (
	"bytes"
	"go/ast"
	"go/token"
	"slices"
)

// flow tells where the code goes on after a statement.
type flow int

const (
	proceeds flow = iota
	// breaks leaves a switch or a loop, and leaves the function or this round of a loop.
	breaks
	leaves
)

// arm is a branch of an if or a switch. The first whose condition holds is taken.
type arm struct {
	condition value
	run       func(*scope) flow
}

func (e *evaluator) conditional(outer *scope, st *ast.IfStmt) flow {
	s := outer.inner()
	e.statement(s, st.Init)
	condition := e.test(s, st.Cond)
	body := func(s *scope) flow { return e.block(s, st.Body.List) }
	if needsValue(s, st.Cond) {
		body = func(s *scope) flow { return e.block(s.withDoubt(doubtCondition(s.file)), st.Body.List) }
	}
	otherwise := func(s *scope) flow { return e.statement(s, st.Else) }
	next := e.alternatives(s, []arm{{condition, body}, {boolean(true), otherwise}})
	if isUndecided(condition) && skipsRest(s.file, st.Body) {
		outer.doubt = doubtCondition(s.file)
	}
	return next
}

// skipsRest reports whether a block ends by skipping the code after it, and not for an error.
func skipsRest(file *goFile, block *ast.BlockStmt) bool {
	if len(block.List) == 0 {
		return false
	}
	switch last := block.List[len(block.List)-1].(type) {
	case *ast.BranchStmt:
		return true
	case *ast.ReturnStmt:
		return !bytes.Contains(bytes.ToLower(file.source(last)), []byte("err"))
	}
	return false
}

func (e *evaluator) valueSwitch(s *scope, st *ast.SwitchStmt) flow {
	e.statement(s, st.Init)
	// A field or a package variable often holds a default that a setting replaces.
	isLocal := len(s.calls) > 0 && s.lookup(localType(st.Tag)) != nil
	isOpen := st.Tag != nil && !isLocal && !e.isFixed(s, st.Tag)
	clauses := clausesOf(st.Body)
	isOpen = isOpen || slices.ContainsFunc(clauses, fallsThrough)
	var arms []arm
	for _, clause := range clauses {
		condition := value(boolean(clause.List == nil))
		for _, x := range clause.List {
			var holds value = unknown{label: "value"}
			if !isOpen && st.Tag == nil {
				holds = e.test(s, x)
			} else if !isOpen {
				holds = e.operate(token.EQL, e.eval(s, st.Tag), e.eval(s, x))
			}
			condition = e.operate(token.LOR, condition, holds)
		}
		arms = append(arms, arm{condition, func(s *scope) flow { return e.clause(s, clause) }})
	}
	return e.alternatives(s, arms)
}

// clausesOf returns the clauses of a switch, the default last.
func clausesOf(body *ast.BlockStmt) []*ast.CaseClause {
	var clauses, defaults []*ast.CaseClause
	for _, statement := range body.List {
		if clause, ok := statement.(*ast.CaseClause); ok && clause.List != nil {
			clauses = append(clauses, clause)
		} else if ok {
			defaults = append(defaults, clause)
		}
	}
	return append(clauses, defaults...)
}

func fallsThrough(clause *ast.CaseClause) bool {
	return slices.ContainsFunc(clause.Body, func(statement ast.Stmt) bool {
		jump, ok := statement.(*ast.BranchStmt)
		return ok && jump.Tok == token.FALLTHROUGH
	})
}

func (e *evaluator) clause(s *scope, clause *ast.CaseClause) flow {
	if e.block(s, clause.Body) == leaves {
		return leaves
	}
	return proceeds
}

func (e *evaluator) selection(s *scope, st *ast.SelectStmt) {
	paths := []func(){func() {}}
	for _, statement := range st.Body.List {
		if clause, ok := statement.(*ast.CommClause); ok {
			paths = append(paths, func() { e.block(s, clause.Body) })
		}
	}
	e.branches(paths...)
}

// alternatives runs the one arm that is known to be taken, or else all that may be.
func (e *evaluator) alternatives(s *scope, arms []arm) flow {
	var paths []func()
	doubt := s.doubt
	for _, a := range arms {
		if a.condition == boolean(false) {
			continue
		}
		if isUndecided(a.condition) {
			doubt = doubtCondition(s.file)
		}
		inner := s.withDoubt(doubt)
		if a.condition == boolean(true) && len(paths) == 0 {
			return a.run(inner)
		}
		paths = append(paths, func() { a.run(inner) })
		if a.condition == boolean(true) {
			e.branches(paths...)
			return proceeds
		}
	}
	e.branches(append(paths, func() {})...)
	return proceeds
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
