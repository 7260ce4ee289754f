package gocode

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

func (e *evaluator) eval(s *scope, x ast.Expr) value {
	if x == nil || !e.enter() {
		return unknown{label: "value"}
	}
	defer func() { e.nesting-- }()
	switch x := x.(type) {
	case *ast.BasicLit:
		if unquoted, err := strconv.Unquote(x.Value); err == nil {
			e.spend(len(unquoted) / bytesPerStep)
			return text(unquoted)
		}
		return text(x.Value)
	case *ast.Ident:
		return e.identifier(s, x)
	case *ast.SelectorExpr:
		if importPath := s.imported(x.X); importPath != "" {
			return e.member(s.file, importPath, x.Sel.Name, x)
		}
		return e.field(e.eval(s, x.X), x.Sel.Name, labelOf(x))
	case *ast.CompositeLit:
		return e.literal(s, x, x.Type)
	case *ast.CallExpr:
		return e.call(s, x)
	case *ast.FuncLit:
		closure := &function{file: s.file, signature: x.Type, body: x.Body, scope: s}
		s.closures = append(s.closures, closure)
		return closure
	case *ast.BinaryExpr:
		if x.Op == token.ADD {
			return e.concatenation(s, x)
		}
		left := e.eval(s, x.X)
		right := e.eval(s, x.Y)
		return lazily(func() value { return e.operate(x.Op, left, right) })
	case *ast.UnaryExpr:
		operand := e.eval(s, x.X)
		if x.Op == token.AND {
			return e.addressOf(s, x.X, operand)
		}
		if x.Op == token.NOT {
			return lazily(func() value { return e.operate(token.EQL, operand, boolean(false)) })
		}
	case *ast.IndexExpr:
		container := e.eval(s, x.X)
		key := e.eval(s, x.Index)
		return lazily(func() value { return e.index(container, key, labelOf(x)) })
	case *ast.SliceExpr:
		return e.part(s, x)
	case *ast.ParenExpr:
		return e.eval(s, x.X)
	case *ast.StarExpr:
		return e.eval(s, x.X)
	case *ast.TypeAssertExpr:
		return e.eval(s, x.X)
	}
	return unknown{label: labelOf(x)}
}

// part covers a part of a list by the whole.
func (e *evaluator) part(s *scope, x *ast.SliceExpr) value {
	whole := e.eval(s, x.X)
	return lazily(func() value {
		l, isList := e.force(whole).(*list)
		switch {
		case !isList:
			return unknown{label: labelOf(x)}
		case x.Low == nil && x.High == nil, x.Low == nil && x.Slice3:
			return l
		case x.High != nil && string(s.file.source(x.High)) == "0":
			return &list{}
		}
		return e.doubted(&list{items: l.items, merged: true}, nil, doubtPart)
	})
}

func (e *evaluator) identifier(s *scope, x *ast.Ident) value {
	name := x.Name
	if c := s.lookup(name); c != nil {
		return c.value
	}
	switch {
	case name == "nil":
		return nil
	case name == "true" || name == "false":
		return boolean(name == "true")
	case s.file.values[name] != nil:
		return e.global(s.file, name).value
	}
	if v, found := knownValue(s.file.imports["."], name); found {
		return v
	}
	return e.member(s.file, "", name, x)
}

func (e *evaluator) addressOf(s *scope, x ast.Expr, v value) value {
	_, isName := x.(*ast.Ident)
	_, isSwitch := v.(boolean)
	if r, ok := v.(*record); ok {
		r.shared = true
	} else if isSwitch || isName && (v == nil || v == text("")) {
		// A decoder or a flag is about to fill it.
		v = unknown{label: labelOf(x)}
		e.assign(s, x, v)
	}
	return v
}

// imported returns the path of the package that x names, or "".
func (s *scope) imported(x ast.Expr) string {
	if name, ok := x.(*ast.Ident); ok && s.lookup(name.Name) == nil {
		return s.file.imports[name.Name]
	}
	return ""
}

// labelOf names an expression in a placeholder. Arguments and indexes are left out, so that it changes seldom.
func labelOf(x ast.Expr) string {
	names := make([]string, 0, 10)
	for range cap(names) {
		switch inner := x.(type) {
		case *ast.Ident:
			names = append(names, inner.Name)
			slices.Reverse(names)
			return shortLabel(strings.Join(names, "."))
		case *ast.SelectorExpr:
			names = append(names, inner.Sel.Name)
			x = inner.X
		case *ast.CallExpr:
			x = inner.Fun
		case *ast.IndexExpr:
			x = inner.X
		case *ast.SliceExpr:
			x = inner.X
		}
	}
	return "value"
}

// concatenation joins a whole chain at once, which keeps a long one from costing its square.
func (e *evaluator) concatenation(s *scope, x ast.Expr) value {
	var parts []value
	for sum, ok := x.(*ast.BinaryExpr); ok && sum.Op == token.ADD; sum, ok = x.(*ast.BinaryExpr) {
		parts = append(parts, e.eval(s, sum.Y))
		x = sum.X
	}
	parts = append(parts, e.eval(s, x))
	slices.Reverse(parts)
	return lazily(func() value { return e.join(parts, "") })
}

func (e *evaluator) index(container, key value, label string) value {
	var candidates []value
	switch c := e.force(container).(type) {
	case *list:
		if i, err := strconv.Atoi(e.text(key)); err == nil && i >= 0 && i < len(c.items) && isCertain(e.force(key)) {
			return c.items[i]
		}
		candidates = c.items
	case *table:
		key = e.force(key)
		for i := range c.keys {
			if e.spend(1) && e.operate(token.EQL, c.keys[i], key) != boolean(false) {
				candidates = append(candidates, c.values[i])
			}
		}
		// A set that is asked for an unknown key may not have it.
		isSet := len(candidates) > 0 && e.force(candidates[0]) == boolean(true)
		isOpen := func(k value) bool { return !isCertain(e.force(k)) }
		if isSet && (isOpen(key) || slices.ContainsFunc(c.keys, isOpen)) {
			return unknown{label: label}
		}
	case unknown:
		c.computed = true
		return c
	case *function:
		return c
	}
	if len(candidates) == 0 {
		return unknown{label: label}
	}
	return e.either(candidates, false)
}
