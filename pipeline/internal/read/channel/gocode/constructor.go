package gocode

import (
	"go/ast"
	"slices"
)

// runMethods follows the rules that a constructor leaves in a struct into the methods that make a role of them.
func (e *evaluator) runMethods(file *goFile, constructor *ast.FuncDecl, returned []value) {
	if constructor.Recv != nil {
		return
	}
	for _, v := range returned {
		if several, ok := v.(*results); ok {
			v = several.values[0]
		}
		r, ok := v.(*record)
		if !ok || r.kind != "" || r.of.name == "" || !e.keepsRules(r) {
			continue
		}
		for _, declaration := range file.syntax.Decls {
			d, ok := declaration.(*ast.FuncDecl)
			if !ok || functionKey(d) != r.of.name+"."+d.Name.Name || !mentionsRBAC(file.source(d)) {
				continue
			}
			// A method that builds from its parameters is left to the methods that call it.
			if !file.builders[functionKey(d)] || d.Type.Params.NumFields() == 0 {
				in := &frame{file: file, owner: file.displayName(constructor)}
				in.calls = in.sitesTo(constructor)
				e.run(declared(file, d), in, r, nil)
			}
		}
	}
}

func (e *evaluator) keepsRules(r *record) bool {
	return slices.ContainsFunc(r.fields, func(field *cell) bool {
		return mentionsRBAC([]byte(field.name)) && len(e.rulesIn([]value{field.value})) > 0
	})
}
