package gocode

import (
	"go/ast"
	"path"
	"slices"
)

// literal builds a composite literal of type t, which an enclosing literal supplies where it is elided.
func (e *evaluator) literal(s *scope, x *ast.CompositeLit, t ast.Expr) value {
	if !e.enter() {
		return unknown{label: "value"}
	}
	defer func() { e.nesting-- }()
	element := func(x ast.Expr) value {
		if inner, ok := x.(*ast.CompositeLit); ok && inner.Type == nil {
			return e.literal(s, inner, elementOf(t))
		}
		return e.eval(s, x)
	}
	_, isList := t.(*ast.ArrayType)
	_, isMap := t.(*ast.MapType)
	positional := fieldNames(t)
	e.spend(len(positional))
	if len(x.Elts) > 0 && positional == nil {
		pair, keyed := x.Elts[0].(*ast.KeyValueExpr)
		isList = isList || !keyed
		isMap = isMap || keyed && localType(pair.Key) == ""
	}
	if isList || isMap {
		var keys []value
		items := make([]value, 0, len(x.Elts))
		for _, item := range x.Elts {
			var key value
			if pair, keyed := item.(*ast.KeyValueExpr); keyed {
				key = e.eval(s, pair.Key)
				item = pair.Value
			}
			if !isList {
				keys = append(keys, key)
			}
			items = append(items, element(item))
		}
		if isList {
			return &list{items: items}
		}
		return &table{keys, items}
	}
	r := e.newRecord(s, t, x)
	r.fields = make([]*cell, 0, len(x.Elts))
	for i, item := range x.Elts {
		if pair, keyed := item.(*ast.KeyValueExpr); keyed {
			e.setField(r, localType(pair.Key), element(pair.Value))
		} else if i < len(positional) {
			e.setField(r, positional[i], element(item))
		}
	}
	if _, isImported := t.(*ast.SelectorExpr); isImported && r.kind == "" && r.get("Rules") != nil {
		e.handed = append(e.handed, r.get("Rules"))
	}
	// The elements of a named slice type show their own type only by their fields.
	looksLikeRule := r.find("Verbs") != nil && (r.find("APIGroups") != nil || r.find("NonResourceURLs") != nil)
	if t == nil && looksLikeRule && s.file.importsRBAC {
		r.kind = kindRule
		e.register(s, r, x)
	}
	return r
}

func fieldNames(t ast.Expr) []string {
	var names []string
	if structure, ok := t.(*ast.StructType); ok {
		for _, field := range structure.Fields.List {
			for _, name := range field.Names {
				names = append(names, name.Name)
			}
		}
	}
	return names
}

func (e *evaluator) newRecord(s *scope, t ast.Expr, node ast.Node) *record {
	r := &record{
		kind:      s.file.kindOf(t),
		of:        named{path.Dir(s.file.path), localType(t)},
		typeName:  typeName(t),
		createdAt: e.clock,
	}
	e.register(s, r, node)
	return r
}

func (e *evaluator) register(s *scope, r *record, node ast.Node) {
	if slices.Contains([]string{"", kindMeta, kindSubject, kindRoleRef, kindPodPart}, r.kind) {
		return
	}
	r.origin = &origin{owner: s.owner, sites: s.sitesTo(node), doubt: s.doubt}
	for _, site := range r.origin.sites {
		e.placed[site.file.path] = true
	}
	if r.kind == kindRule {
		r.origin.comment = s.file.comment(node)
	}
	e.built = append(e.built, r)
}

// copyOf returns a record that can be changed without changing r.
func (e *evaluator) copyOf(r *record) *record {
	c := &record{kind: r.kind, of: r.of, typeName: r.typeName, createdAt: e.clock, origin: r.origin}
	for _, field := range r.fields {
		copied := &cell{name: field.name, value: field.value, createdAt: c.createdAt, restricts: field.restricts}
		c.fields = append(c.fields, copied)
		if part, ok := field.value.(*record); ok && part.kind == kindPodPart && e.enter() {
			copied.value = e.copyOf(part)
			e.nesting--
		}
	}
	e.spend(len(r.fields))
	if c.origin != nil {
		e.built = append(e.built, c)
	}
	return c
}

func (e *evaluator) setField(r *record, name string, v value) {
	if !e.spend(len(r.fields) / fieldsPerStep) {
		return
	}
	if name != kindMeta {
		e.set(r.cell(name), v)
		return
	}
	for _, promoted := range []string{"Name", "GenerateName", "Namespace", "Labels"} {
		e.set(r.cell(promoted), e.field(v, promoted, promoted))
	}
}
