package gocode

import (
	"go/ast"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// call evaluates a call at once if it may build or change RBAC, and otherwise only when its result is needed.
func (e *evaluator) call(s *scope, x *ast.CallExpr) value {
	arguments := make([]value, len(x.Args))
	for i, argument := range x.Args {
		arguments[i] = e.eval(s, argument)
	}
	var callee, receiver value
	name := ""
	switch fun := ast.Unparen(x.Fun).(type) {
	case *ast.ArrayType:
		return e.concat(arguments...)
	case *ast.Ident:
		if v, found := e.builtin(s, x, fun.Name, arguments); found {
			return v
		}
		name = fun.Name
		callee = e.eval(s, fun)
	case *ast.SelectorExpr:
		name = fun.Sel.Name
		if importPath := s.imported(fun.X); importPath != "" {
			if v, found := e.knownCall(importPath+"."+name, arguments); found {
				return v
			}
			if r := e.startBuilder(s, x, importPath, name, arguments); r != nil {
				return r
			}
			callee = e.eval(s, fun)
			break
		}
		receiver = e.eval(s, fun.X)
		if r := e.continueBuilder(x, receiver, name, arguments); r != nil {
			return r
		}
		if v, found := e.accessor(receiver, fun, arguments); found {
			return v
		}
		callee = lazily(func() value { return e.method(receiver, name) })
	default:
		callee = e.eval(s, fun)
	}
	doubt := s.doubt
	result := lazily(func() value { return e.follow(s.withDoubt(doubt), x, callee, receiver, arguments) })
	_, isClosure := callee.(*function)
	if isClosure || mentionsRBAC([]byte(name)) || slices.ContainsFunc(arguments, holdsRules) ||
		s.file.builds(name, receiver) {
		return e.force(result)
	}
	return result
}

// builds reports whether the file has a function of this name with RBAC literals.
func (f *goFile) builds(name string, receiver value) bool {
	if receiver != nil {
		name = typeOf(receiver).name + "." + name
	}
	return f.builders[name]
}

func holdsRules(v value) bool {
	if l, ok := v.(*list); ok && len(l.items) > 0 {
		v = l.items[0]
	}
	r, ok := v.(*record)
	return ok && (r.kind == kindRule || r.kind == kindSubject)
}

func (e *evaluator) builtin(s *scope, x *ast.CallExpr, name string, arguments []value) (value, bool) {
	if len(arguments) == 0 || s.lookup(name) != nil {
		return nil, false
	}
	switch name {
	case "append":
		if !x.Ellipsis.IsValid() {
			arguments = []value{arguments[0], &list{items: arguments[1:]}}
		}
		return lazily(func() value { return e.concat(arguments...) }), true
	case "string":
		return arguments[0], true
	case "new":
		if s.file.kindOf(x.Args[0]) != "" {
			return e.newRecord(s, x.Args[0], x), true
		}
	case "make":
		if _, isMap := x.Args[0].(*ast.MapType); isMap {
			return &table{}, true
		}
		return &list{}, true
	case "copy":
		e.assign(s, x.Args[0], lazily(func() value { return e.concat(arguments...) }))
	case "len":
		return lazily(func() value { return e.length(arguments[0]) }), true
	default:
		return nil, false
	}
	return unknown{label: name}, true
}

func (e *evaluator) length(v value) value {
	if l := e.concat(v); !l.merged {
		return text(strconv.Itoa(len(l.items)))
	}
	return unknown{label: "length"}
}

// accessor follows the methods that every Kubernetes object has.
func (e *evaluator) accessor(receiver value, fun *ast.SelectorExpr, arguments []value) (value, bool) {
	switch name := fun.Sel.Name; name {
	case "GetName", "GetNamespace", "GetLabels":
		return e.field(receiver, name[len("Get"):], strings.Replace(labelOf(fun), ".Get", ".", 1)), true
	case "SetName", "SetNamespace", "SetLabels":
		if r, ok := receiver.(*record); ok && len(arguments) == 1 {
			e.setField(r, name[len("Set"):], arguments[0])
		}
		return nil, true
	case "DeepCopy":
		if r, ok := e.force(receiver).(*record); ok {
			return e.copyOf(r), true
		}
		return receiver, true
	case "String":
		return lazily(func() value {
			if t, ok := e.force(receiver).(text); ok {
				return t
			}
			return unknown{label: strings.TrimSuffix(labelOf(fun), ".String")}
		}), true
	}
	return nil, false
}

func (e *evaluator) method(receiver value, name string) value {
	t := typeOf(e.force(receiver))
	if t.name == "" {
		return nil
	}
	key := t.name + "." + name
	if file := e.find(pkg{dir: t.dir}, key); file != nil && file.functions[key] != nil {
		return declared(file, file.functions[key])
	}
	return nil
}

func typeOf(v value) named {
	switch v := v.(type) {
	case unknown:
		return v.of
	case *record:
		return v.of
	}
	return named{}
}

func (e *evaluator) follow(s *scope, x *ast.CallExpr, callee, receiver value, arguments []value) value {
	opaque := unknown{label: labelOf(x), computed: true}
	f, found := e.force(callee).(*function)
	if !found || f.body == nil || len(s.calls) >= maxCallDepth || slices.Contains(s.stack, f.body) {
		opaque.undecided = e.isPureCall(s, x, arguments)
		if mayMakeRole(typeName(x.Fun)) {
			e.handed = append(e.handed, arguments...)
		}
		return opaque
	}
	if fields := f.signature.Params.List; len(fields) > 0 && !x.Ellipsis.IsValid() {
		fixed := f.signature.Params.NumFields() - 1
		if _, variadic := fields[len(fields)-1].Type.(*ast.Ellipsis); variadic && len(arguments) >= fixed {
			arguments = append(slices.Clip(arguments[:fixed]), &list{items: arguments[fixed:]})
		}
	}
	in := &frame{file: f.file, owner: s.owner, calls: s.sitesTo(x), stack: s.stack, callDoubt: s.doubt}
	returned := e.run(f, in, receiver, arguments)
	values := make([]value, f.signature.Results.NumFields())
	for i := range values {
		var options []value
		for _, r := range returned {
			options = append(options, e.result(r, i))
		}
		values[i] = lazily(func() value { return e.mergeReturns(options, opaque) })
	}
	if len(values) == 1 {
		return values[0]
	}
	return &results{values}
}

// mergeReturns joins what the return statements of a function give. Where it picks between unknown strings, the result
// is opaque, named after the function.
func (e *evaluator) mergeReturns(returned []value, opaque unknown) value {
	if len(returned) == 0 {
		return opaque
	}
	options := e.options(e.either(returned, false))
	for i, option := range options {
		t, isText := option.(text)
		u, isUnknown := option.(unknown)
		if len(options) > 1 && (isUnknown && !u.fromCaller || isText && placeholder.In(string(t))) {
			options[i] = opaque
		}
	}
	return e.either(options, false)
}

// result returns one of the results of a call.
func (e *evaluator) result(v value, i int) value {
	switch v := v.(type) {
	case *lazy:
		return lazily(func() value { return e.result(e.force(v), i) })
	case *results:
		if i < len(v.values) {
			return v.values[i]
		}
	case unknown:
		return v
	default:
		if i == 0 {
			return v
		}
	}
	return unknown{label: "value"}
}

// run returns what a function's return statements give. Parameters without an argument are unknown.
func (e *evaluator) run(f *function, in *frame, receiver value, arguments []value) []value {
	f.called = true
	if f.body == nil {
		return nil
	}
	in.stack = append(slices.Clip(in.stack), f.body)
	s := &scope{frame: in, outer: f.scope, doubt: in.callDoubt}
	if d := f.declaration; d != nil && d.Recv != nil {
		e.bind(s, d.Recv, slices.DeleteFunc([]value{receiver}, func(v value) bool { return v == nil }))
	}
	e.bind(s, f.signature.Params, arguments)
	if f.signature.Results != nil {
		for _, field := range f.signature.Results.List {
			for _, name := range field.Names {
				in.named = append(in.named, e.define(s, name.Name, e.zero(s, field.Type, name)))
			}
		}
	}
	e.block(s, f.body.List)
	e.runClosures(in)
	return in.returned
}

// runClosures runs the closures that nothing has called yet.
// They were handed to other code, which is assumed to call them.
func (e *evaluator) runClosures(in *frame) {
	for _, closure := range in.closures {
		if !closure.called && e.enter() {
			e.run(closure, &frame{file: in.file, owner: in.owner, calls: in.calls, stack: in.stack}, nil, nil)
			e.nesting--
		}
	}
}

func (e *evaluator) bind(s *scope, parameters *ast.FieldList, arguments []value) {
	i := 0
	for _, field := range parameters.List {
		fromCaller := s.file.isRBAC(field.Type) || s.file.isRBAC(elementOf(field.Type))
		for _, name := range field.Names {
			of := named{path.Dir(s.file.path), localType(field.Type)}
			var v value = unknown{label: name.Name, fromCaller: fromCaller, of: of}
			if i < len(arguments) {
				v = e.copied(arguments[i])
			}
			e.define(s, name.Name, v).isParameter = true
			i++
		}
		e.spend(len(field.Names))
	}
}

// copied copies a rule or a subject as Go does on assignment, because code often uses one as a template for others.
func (e *evaluator) copied(v value) value {
	if r, ok := v.(*record); ok && holdsRules(r) && !r.shared {
		return e.copyOf(r)
	}
	return v
}
