package gocode

import (
	"go/ast"
	"slices"
)

// value is one of the types below. nil is Go's nil, or a field that was never set.
type value any

type (
	// text is a string or a number, with placeholders for its unknown parts.
	text string
	// boolean is a known condition.
	boolean bool
	// table is a map.
	table struct{ keys, values []value }
	// choice holds the values that different paths through the code give.
	choice struct{ options []value }
	// results are those of a function that has several.
	results struct{ values []value }
)

type list struct {
	items []value
	// merged marks a list that covers several, so that its length is unknown.
	merged bool
}

// unknown is a value that only running the code would tell. In a list it stands for any number of items.
type unknown struct {
	label string
	// fromCaller marks a parameter of an RBAC type, and its parts: the caller states them.
	fromCaller bool
	// isField marks a field of something unknown, and computed the result of a call or an item of a list.
	isField, computed bool
	// undecided marks a value that the source text fixes, unlike a setting or an input.
	undecided bool
	of        named
}

// named is a type of the repository.
type named struct{ dir, name string }

// lazy is a value that is worked out only if RBAC needs it, which keeps most of a repository unread.
type lazy struct {
	compute func() value
	value   value
	// doubt is why this item of a list may not be in it.
	doubt string
}

// record is a struct.
type record struct {
	// kind is set for the Kubernetes types that matter.
	kind      string
	of        named
	typeName  string
	fields    []*cell
	createdAt int
	origin    *origin
	// fluent marks a struct that chained calls fill.
	fluent bool
	// shared marks a struct whose address was taken.
	shared bool
}

// cell is a variable or a field.
// createdAt, a reading of the clock, tells whether it is older than the branch that writes it.
type cell struct {
	// name is that of a field.
	name      string
	value     value
	createdAt int
	// restricts marks a rule's resource names, where none means all.
	restricts bool
	// perItem marks a variable of a loop over a known list.
	perItem     bool
	isParameter bool
}

type function struct {
	file      *goFile
	signature *ast.FuncType
	body      *ast.BlockStmt
	// declaration is nil for a closure, which has a scope instead.
	declaration *ast.FuncDecl
	scope       *scope
	called      bool
}

func lazily(compute func() value) value { return &lazy{compute: compute} }

// force computes v if it is lazy.
func (e *evaluator) force(v value) value {
	if l, isLazy := v.(*lazy); isLazy {
		v = e.resolve(l)
	}
	if t, isText := v.(text); isText && !e.spend(len(t)/searchedPerStep) {
		return unknown{label: "value"}
	}
	return v
}

func (e *evaluator) resolve(l *lazy) value {
	if compute := l.compute; compute != nil {
		// This is the result for a value that depends on itself.
		l.compute, l.value = nil, unknown{label: "value"}
		if e.enter() {
			l.value = e.force(compute())
			e.nesting--
		}
	}
	return l.value
}

// options returns the values that v may have.
func (e *evaluator) options(v value) []value {
	v = e.force(v)
	if c, ok := v.(*choice); ok {
		options := make([]value, 0, 2)
		for i := 0; i < len(c.options) && (e.spend(1) || i == 0); i++ {
			options = append(options, e.force(c.options[i]))
		}
		return options
	}
	return []value{v}
}

// either returns a value that covers all of values. Lists become one list, unless keepLists.
func (e *evaluator) either(values []value, keepLists bool) value {
	if len(values) == 1 {
		return values[0]
	}
	return lazily(func() value {
		var options []value
		for _, v := range values {
			options = append(options, e.options(v)...)
		}
		options = distinct(options)
		if len(options) == 1 {
			return options[0]
		}
		if !keepLists && slices.ContainsFunc(options, func(v value) bool { _, ok := v.(*list); return ok }) {
			return &list{items: distinct(e.concat(options...).items), merged: true}
		}
		return &choice{options}
	})
}

func distinct(values []value) []value { return appendNew(nil, values) }

// items returns the items of a list.
func (e *evaluator) items(v value) []value { return e.concat(v).items }

func (e *evaluator) concat(lists ...value) *list {
	var items []value
	merged := false
	for _, l := range lists {
		for _, option := range e.options(l) {
			if l, ok := option.(*list); ok {
				if e.spend(len(l.items)) {
					items = append(items, l.items...)
					merged = merged || l.merged
				}
			} else if option != nil {
				items = append(items, option)
				merged = true
			}
		}
	}
	return &list{items: items, merged: merged}
}

// field returns a field of v. label names it if it is unknown and v has no name of its own.
func (e *evaluator) field(v value, name, label string) value {
	switch v := v.(type) {
	case *lazy:
		return lazily(func() value { return e.field(e.force(v), name, label) })
	case *choice:
		fields := e.options(v)
		for i, option := range fields {
			fields[i] = e.field(option, name, label)
		}
		return e.either(fields, false)
	case unknown:
		if name == kindMeta {
			return v
		}
		return unknown{
			label:      shortLabel(v.label + "." + name),
			fromCaller: v.fromCaller,
			isField:    true,
			computed:   v.computed,
		}
	case *record:
		if c := v.find(name); c != nil {
			return c.value
		}
		if name == kindMeta {
			return v
		}
		if v.holdsPods() && slices.Contains(podPath, name) {
			// The zero struct is made when it is first needed, so that an assignment below it is kept.
			v.cell(name).value = &record{kind: kindPodPart, createdAt: v.createdAt}
			return v.get(name)
		}
		// A workload is often only a key, which a client then fills.
		if v.kind != "" && !v.holdsPods() && (v.kind == kindMeta || name != "Name") {
			return nil
		}
	case nil:
		return nil
	}
	return unknown{label: label}
}

func shortLabel(label string) string {
	if len(label) > 100 {
		return "value"
	}
	return label
}

func (r *record) find(name string) *cell {
	for _, c := range r.fields {
		if c.name == name {
			return c
		}
	}
	return nil
}

func (r *record) cell(name string) *cell {
	c := r.find(name)
	if c == nil {
		c = &cell{name: name, createdAt: r.createdAt, restricts: name == "ResourceNames"}
		r.fields = append(r.fields, c)
	}
	return c
}

func (r *record) get(name string) value {
	if c := r.find(name); c != nil {
		return c.value
	}
	return nil
}
