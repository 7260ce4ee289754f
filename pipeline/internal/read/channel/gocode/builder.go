package gocode

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// The packages that build RBAC objects with chained calls instead of literals.
const (
	applyPackage     = "k8s.io/client-go/applyconfigurations/rbac/v1"
	applyCorePackage = "k8s.io/client-go/applyconfigurations/core/v1"
	helperPackage    = "k8s.io/kubernetes/pkg/apis/rbac/v1"
)

// listSetters are the chained calls that append to a field.
var listSetters = map[string]string{
	"WithRules":           "Rules",
	"WithSubjects":        "Subjects",
	"WithVerbs":           "Verbs",
	"WithAPIGroups":       "APIGroups",
	"WithResources":       "Resources",
	"WithResourceNames":   "ResourceNames",
	"WithNonResourceURLs": "NonResourceURLs",
	"NewRule":             "Verbs",
	"Groups":              "APIGroups",
	"Resources":           "Resources",
	"Names":               "ResourceNames",
	"URLs":                "NonResourceURLs",
}

// startBuilder returns the object that a call such as rbacv1ac.Role(name, namespace) starts, or nil.
func (e *evaluator) startBuilder(s *scope, x *ast.CallExpr, importPath, name string, arguments []value) *record {
	isRule := importPath == helperPackage && name == "NewRule"
	isObject := strings.HasPrefix(importPath, applyPackage) && slices.Contains(rbacTypes, name) ||
		importPath == applyCorePackage && name == rbac.KindServiceAccount
	if !isRule && !isObject {
		return nil
	}
	r := &record{kind: name, createdAt: e.clock, fluent: true, shared: true}
	if isRule {
		r.kind = kindRule
		e.continueBuilder(x, r, name, arguments)
	} else {
		for i, field := range []string{"Name", "Namespace"}[:min(2, len(arguments))] {
			e.setField(r, field, arguments[i])
		}
	}
	e.register(s, r, x)
	return r
}

// continueBuilder applies a chained call and returns its object, or nil if the call is of another kind.
func (e *evaluator) continueBuilder(x *ast.CallExpr, receiver value, name string, arguments []value) *record {
	field, isSetter := strings.CutPrefix(name, "With")
	if slices.Contains(readFields, field) && isSetter {
		receiver = e.force(receiver)
	}
	r, ok := receiver.(*record)
	switch {
	case !ok || !r.fluent:
		return nil
	case listSetters[name] != "":
		if !x.Ellipsis.IsValid() {
			arguments = []value{&list{items: arguments}}
		}
		lists := append([]value{r.get(listSetters[name])}, arguments...)
		e.setField(r, listSetters[name], lazily(func() value { return e.concat(lists...) }))
	case isSetter && len(arguments) == 1:
		e.setField(r, field, arguments[0])
	case !isSetter && name != "RuleOrDie":
		return nil
	}
	return r
}
