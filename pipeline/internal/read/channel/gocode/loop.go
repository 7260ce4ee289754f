package gocode

import (
	"bytes"
	"go/ast"
	"strconv"
)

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
	_, isUnknown := over.(unknown)
	isKnown := len(items) > 0 && !isUnknown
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
		inner.perItem = isKnown
		var key value = unknown{label: labelOf(st.Key)}
		if i < len(keys) {
			key = keys[i]
		}
		e.define(inner, localType(st.Key), key)
		e.define(inner, localType(st.Value), e.copied(item))
		e.block(inner, st.Body.List)
	}
}
