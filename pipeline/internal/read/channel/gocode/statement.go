package gocode

import (
	"go/ast"
	"go/token"
	"slices"
)

// write is an assignment that can be undone.
type write struct {
	cell *cell
	old  value
}

// readFields are the fields that matter to RBAC. Only an assignment to one of them forces a lazy struct.
var readFields = []string{
	"Name", "Namespace", "Labels", kindMeta, "Rules", "AggregationRule", "Subjects", kindRoleRef, "Kind",
	"APIGroups", "Resources", "ResourceNames", "NonResourceURLs", "Verbs",
	"ServiceAccountName", "DeprecatedServiceAccount", "Spec", "JobTemplate", "Template",
}

func (e *evaluator) block(s *scope, statements []ast.Stmt) flow {
	s = s.inner()
	for _, statement := range statements {
		// The outermost function is read to its end, so that nothing in it is missed.
		if next := e.statement(s, statement); next != proceeds && (len(s.calls) > 0 || s.perItem) {
			return next
		}
	}
	return proceeds
}

func (e *evaluator) statement(s *scope, statement ast.Stmt) flow {
	if statement == nil || !e.enter() {
		return proceeds
	}
	defer func() { e.nesting-- }()
	switch st := statement.(type) {
	case *ast.ExprStmt:
		e.eval(s, st.X)
	case *ast.GoStmt:
		e.eval(s, st.Call)
	case *ast.DeferStmt:
		e.eval(s, st.Call)
	case *ast.SendStmt:
		e.eval(s, st.Value)
	case *ast.IncDecStmt:
		e.assign(s, st.X, unknown{label: labelOf(st.X)})
	case *ast.AssignStmt:
		e.assignment(s, st)
	case *ast.DeclStmt:
		e.declaration(s, st)
	case *ast.LabeledStmt:
		e.statement(s, st.Stmt)
	case *ast.BlockStmt:
		return e.block(s, st.List)
	case *ast.ReturnStmt:
		e.returning(s, st)
		return leaves
	case *ast.BranchStmt:
		if st.Tok == token.CONTINUE {
			return leaves
		}
		if st.Tok == token.BREAK {
			return breaks
		}
	case *ast.IfStmt:
		return e.conditional(s, st)
	case *ast.ForStmt:
		s = s.inner()
		e.statement(s, st.Init)
		e.statement(s, st.Post)
		e.block(s, st.Body.List)
	case *ast.RangeStmt:
		e.loop(s, st)
	case *ast.SwitchStmt:
		return e.valueSwitch(s.inner(), st)
	case *ast.TypeSwitchStmt:
		return e.typeSwitch(s.inner(), st)
	case *ast.SelectStmt:
		e.selection(s, st)
	}
	return proceeds
}

func (e *evaluator) assignment(s *scope, st *ast.AssignStmt) {
	for i, v := range e.values(s, st.Rhs, len(st.Lhs)) {
		name, isName := st.Lhs[i].(*ast.Ident)
		switch {
		case st.Tok == token.DEFINE && isName && s.variables[name.Name] == nil:
			e.define(s, name.Name, v)
		case st.Tok == token.DEFINE || st.Tok == token.ASSIGN:
			e.assign(s, st.Lhs[i], v)
		case st.Tok == token.ADD_ASSIGN:
			old := e.eval(s, st.Lhs[i])
			e.assign(s, st.Lhs[i], lazily(func() value { return e.join([]value{old, v}, "") }))
		default:
			e.assign(s, st.Lhs[i], unknown{label: labelOf(st.Lhs[i])})
		}
	}
}

// values evaluates the right side of an assignment to count names.
func (e *evaluator) values(s *scope, right []ast.Expr, count int) []value {
	values := make([]value, count)
	if assertion, ok := right[0].(*ast.TypeAssertExpr); ok && len(right) == 1 && count == 2 {
		values[0], values[1] = e.asserted(s, e.eval(s, assertion.X), assertion.Type)
		return values
	}
	if len(right) != count {
		all := e.eval(s, right[0])
		for i := range values {
			values[i] = e.result(all, i)
		}
		return values
	}
	for i, x := range right {
		values[i] = e.eval(s, x)
		if name, isName := x.(*ast.Ident); isName && mentionsRBAC([]byte(name.Name)) {
			values[i] = e.force(values[i])
		}
		if _, isLiteral := x.(*ast.CompositeLit); !isLiteral {
			values[i] = e.copied(values[i])
		}
	}
	return values
}

func (e *evaluator) assign(s *scope, target ast.Expr, v value) {
	switch target := ast.Unparen(target).(type) {
	case *ast.StarExpr:
		e.assign(s, target.X, v)
	case *ast.Ident:
		if c := s.lookup(target.Name); c != nil {
			e.set(c, e.doubted(v, c.value, s.doubt))
		} else if s.file.values[target.Name] != nil {
			// When this runs is unknown, so the variable keeps its first value too.
			c = e.global(s.file, target.Name)
			e.set(c, e.either([]value{c.value, v}, false))
		}
	case *ast.SelectorExpr:
		owner := e.eval(s, target.X)
		if _, isLazy := owner.(*lazy); isLazy && !slices.Contains(readFields, target.Sel.Name) {
			return
		}
		for _, option := range e.options(owner) {
			if r, ok := option.(*record); ok {
				e.setField(r, target.Sel.Name, e.doubted(v, r.get(target.Sel.Name), s.doubt))
			} else if target.Sel.Name == "Rules" {
				e.patched = append(e.patched, v)
			}
		}
	case *ast.IndexExpr:
		container := e.eval(s, target.X)
		key := e.eval(s, target.Index)
		e.assign(s, target.X, lazily(func() value {
			if t, ok := e.force(container).(*table); ok && e.spend(len(t.keys)) {
				return &table{append(slices.Clip(t.keys), key), append(slices.Clip(t.values), v)}
			}
			return e.concat(container, &list{items: []value{v}})
		}))
	}
}

func (e *evaluator) set(c *cell, v value) {
	if c.createdAt < e.clock {
		e.journal = append(e.journal, write{c, c.value})
	}
	c.value = v
}

func (e *evaluator) declaration(s *scope, st *ast.DeclStmt) {
	d, ok := st.Decl.(*ast.GenDecl)
	if !ok {
		return
	}
	for _, spec := range d.Specs {
		v, ok := spec.(*ast.ValueSpec)
		if !ok {
			continue
		}
		if len(v.Values) > 0 {
			for i, initial := range e.values(s, v.Values, len(v.Names)) {
				e.define(s, v.Names[i].Name, initial)
			}
			continue
		}
		for _, name := range v.Names {
			e.define(s, name.Name, e.zero(s, v.Type, name))
		}
	}
}

// zero is the value of a variable without an initializer.
// Other code may fill it through a pointer, so most are unknown.
func (e *evaluator) zero(s *scope, t ast.Expr, name *ast.Ident) value {
	switch t.(type) {
	case *ast.StarExpr, *ast.ArrayType:
		return nil
	}
	if s.file.kindOf(t) != "" {
		return e.newRecord(s, t, name)
	}
	if localType(t) == "string" {
		return text("")
	}
	return unknown{label: name.Name}
}

func (e *evaluator) returning(s *scope, st *ast.ReturnStmt) {
	var values []value
	for _, x := range st.Results {
		values = append(values, e.doubted(e.eval(s, x), nil, s.doubt))
	}
	if len(st.Results) == 0 {
		for _, c := range s.named {
			values = append(values, c.value)
		}
	}
	switch {
	case len(values) == 1:
		s.returned = append(s.returned, values[0])
	case len(values) > 1 && (values[len(values)-1] == nil || values[0] != nil && values[0] != text("")):
		// What comes back empty beside an error is no result.
		s.returned = append(s.returned, &results{values})
	}
}
