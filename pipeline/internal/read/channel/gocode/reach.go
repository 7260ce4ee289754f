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
