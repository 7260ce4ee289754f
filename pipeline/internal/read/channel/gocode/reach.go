package gocode

import (
	"go/ast"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// reach tells what becomes of a rule that is in no named role.
type reach int

const (
	reachesNothing reach = iota
	mayReachRole
	// reachesRole is a role whose name is unknown, such as one that was fetched.
	reachesRole
)

var (
	writesRole = regexp.MustCompile(`Role|RBAC|Rbac|^(With|Add|Set)\w*Rules?$|(?i:create|apply|ensure|grant|install)`)
	checksRole = regexp.MustCompile(`^(?i:check|verify|validate|compare|has|can|is)[A-Z]`)
)

// mayMakeRole reports whether a function of this name may put its arguments into a role.
func mayMakeRole(name string) bool {
	return writesRole.MatchString(name) && !checksRole.MatchString(name)
}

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
			if ok && functionKey(d) == r.of.name+"."+d.Name.Name && file.builders[functionKey(d)] {
				in := &frame{file: file, owner: file.displayName(constructor)}
				in.calls = in.sitesTo(constructor)
				e.run(declared(file, d), in, r, nil)
			}
		}
	}
}

func (e *evaluator) keepsRules(r *record) bool {
	return slices.ContainsFunc(r.keys, func(key string) bool {
		return mentionsRBAC([]byte(key)) && len(e.rulesIn([]value{r.get(key)})) > 0
	})
}

// rulesIn returns the rules that values are or list.
func (e *evaluator) rulesIn(values []value) map[*record]bool {
	rules := map[*record]bool{}
	for _, v := range values {
		for _, member := range e.members(v) {
			if r, ok := member.(*record); ok && r.kind == kindRule {
				rules[r] = true
			}
		}
	}
	return rules
}

// openRoles are the roles of a release that take rules from code that was not followed.
type openRoles struct{ folders map[string]bool }

func findOpenRoles(results []*fileResult, chosen []*instance) openRoles {
	open := openRoles{map[string]bool{}}
	for _, i := range chosen {
		if i.takesRules {
			open.folders[path.Dir(i.path)] = true
		}
	}
	// A helper that other packages may call has callers that are not read.
	isHelper := func(i *instance) bool { return i.takesRules && i.isExported() }
	for _, r := range results {
		if slices.ContainsFunc(r.instances, isHelper) {
			open.folders[path.Dir(r.path)] = true
		}
	}
	return open
}

// judge returns the role of unattached rules as it is to be reported: as it is, doubted, or not counting.
func (open openRoles) judge(i *instance, role rbac.Role) rbac.Role {
	isNearOpenRole := open.folders[path.Dir(i.path)] || i.isExported() && len(open.folders) > 0
	switch {
	case i.reach == reachesRole:
	case i.reach == mayReachRole || isNearOpenRole:
		role.Rules = slices.Clone(role.Rules)
		for n := range role.Rules {
			role.Rules[n].Doubt = doubtUnreached
		}
	default:
		role.Class = rbac.Quoted
		role.Partial = false
	}
	return role
}

func (i *instance) isExported() bool { return ast.IsExported(i.function()) }

// function returns the name of the instance's owner without its receiver.
func (i *instance) function() string { return i.owner[strings.LastIndex(i.owner, ".")+1:] }
