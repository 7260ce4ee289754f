package gocode

import (
	"bytes"
	"go/ast"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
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
	addsRules  = regexp.MustCompile(`^(With|Add|Set)\w*Rules?$`)
	checksRole = regexp.MustCompile(`^(?i:check|verify|validate|compare|has|can|is)[A-Z]`)
)

// mayMakeRole reports whether a function of this name may put its arguments into a role.
func mayMakeRole(name string) bool {
	writes := search.Has([]byte(name), "Role", "RBAC", "Rbac") ||
		search.Has([]byte(strings.ToLower(name)), "create", "apply", "ensure", "grant", "install") ||
		strings.Contains(name, "Rule") && addsRules.MatchString(name)
	return writes && !checksRole.MatchString(name)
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

// export takes note of the values of a function or a variable that other packages can use. Not all of them are read.
func (e *evaluator) export(name string, declaration []byte, values ...value) {
	if !ast.IsExported(name) {
		return
	}
	e.exported = append(e.exported, values...)
	if bytes.Contains(declaration, []byte(kindRule)) {
		e.rulesWithin(values) // builds the rules that helpers in other files make
	}
}

// rulesWithin returns the rules at any depth of values.
func (e *evaluator) rulesWithin(values []value) map[*record]bool {
	rules, seen := map[*record]bool{}, map[value]bool{}
	pending := slices.Clone(values)
	for i := 0; i < len(pending); i++ {
		if seen[pending[i]] {
			continue
		}
		seen[pending[i]] = true
		switch v := pending[i].(type) {
		case *lazy:
			pending = append(pending, e.force(v))
		case *list:
			pending = append(pending, v.items...)
		case *choice:
			pending = append(pending, v.options...)
		case *results:
			pending = append(pending, v.values...)
		case *table:
			pending = append(pending, v.values...)
		case *record:
			rules[v] = v.kind == kindRule
			for _, field := range v.fields {
				if v.kind == "" {
					pending = append(pending, field.value)
				}
			}
		}
	}
	return rules
}

// openRoles are the roles of a release that take rules from code that was not followed.
type openRoles struct {
	repo    *repository
	folders map[string]bool
}

func findOpenRoles(repo *repository, results []*fileResult, chosen []*instance) openRoles {
	open := openRoles{repo, map[string]bool{}}
	for _, i := range chosen {
		if i.takesRules {
			open.folders[path.Dir(i.path)] = true
		}
	}
	// A helper that other packages may call has callers that are not read.
	isHelper := func(i *instance) bool { return i.takesRules && i.passThrough && i.isExported() }
	for _, r := range results {
		if slices.ContainsFunc(r.instances, isHelper) {
			open.folders[path.Dir(r.path)] = true
		}
	}
	return open
}

// judge returns the role of unattached rules as it is to be reported: as it is, doubted, or not counting.
func (open openRoles) judge(i *instance, role rbac.Role) rbac.Role {
	switch {
	case i.reach == reachesRole:
	case i.reach == mayReachRole || open.mayTake(i):
		role.Rules = doubtedRules(role.Rules, doubtUnreached)
	default:
		role.Class = rbac.Quoted
		role.Partial = false
	}
	return role
}

// mayTake reports whether an open role can get at unattached rules. A check keeps its rules to itself.
func (open openRoles) mayTake(i *instance) bool {
	dir := path.Dir(i.path)
	if len(open.folders) == 0 || checksRole.MatchString(i.function()) {
		return false
	}
	return open.folders[dir] || i.isExported() || open.repo.isPassedOn(dir, i.function())
}

// isPassedOn reports whether a package uses a function as a value, as a registry does. Anyone may then call it.
func (r *repository) isPassedOn(dir, function string) bool {
	isDeclared, values := false, 0
	for _, b := range r.mentioning(dir, []string{function}) {
		file, err := r.parse(b)
		if err != nil {
			return true
		}
		for node := range ast.Preorder(file.syntax) {
			switch n := node.(type) {
			case *ast.Ident:
				values += oneIf(n.Name == function)
			case *ast.CallExpr:
				values -= oneIf(typeName(n.Fun) == function)
			case *ast.FuncDecl:
				values -= oneIf(n.Name.Name == function)
				isDeclared = isDeclared || n.Name.Name == function
			}
		}
	}
	return isDeclared && values > 0
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (i *instance) isExported() bool { return ast.IsExported(i.function()) }

// function returns the name of the instance's owner without its receiver.
func (i *instance) function() string { return i.owner[strings.LastIndex(i.owner, ".")+1:] }
