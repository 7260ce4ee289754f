package read

import (
	"path"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// What the scaffolds of kubebuilder and operator-sdk leave in a project's root.
var operatorSigns = []string{"PROJECT", "go.mod", "config/rbac", "deploy/role.yaml"}

// operatorFinder tells the operators of one repository apart, since each has its own "manager-role".
type operatorFinder struct {
	tree  tree.Tree
	known map[string]bool
}

// of returns the folder of the operator that a path belongs to. It is "" for one that may serve any, such as a chart at
// the top.
func (f operatorFinder) of(name string) string {
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if f.isOperator(dir) {
			return dir
		}
	}
	if tree.Within(name, "config") {
		return "."
	}
	return ""
}

func (f operatorFinder) isOperator(dir string) bool {
	is, seen := f.known[dir]
	if !seen {
		entries, _ := f.tree.ReadDir(dir)
		is = slices.ContainsFunc(operatorSigns, func(sign string) bool {
			if !slices.ContainsFunc(entries, func(e tree.Entry) bool { return tree.Within(sign, e.Name) }) {
				return false
			}
			_, _, err := f.tree.Lookup(dir + "/" + sign)
			return err == nil
		})
		f.known[dir] = is
	}
	return is
}
