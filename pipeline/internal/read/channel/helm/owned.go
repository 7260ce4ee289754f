package helm

import (
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// chartParts are the names that Helm, or common practice, gives a meaning in a chart's folder.
var chartParts = []string{chartFile, chartTemplate, requirementsFile, "templates", "charts", "crds", "files", "ci"}

// ownedBy returns the paths that belong to the chart in dir. One at the root shares its folder with the whole project.
func ownedBy(t tree.Tree, dir string) []string {
	if dir != "." {
		return []string{dir}
	}
	var owned []string
	children, _ := t.ReadDir(dir) // the listing reports the error
	for _, child := range children {
		if isPartOfRoot(child) {
			owned = append(owned, child.Name)
		}
	}
	return owned
}

func isPartOfRoot(e tree.Entry) bool {
	return slices.Contains(chartParts, e.Name) || strings.HasPrefix(e.Name, "values") && e.Kind != tree.Dir
}

// templatedFiles returns the files from which a chart rendered an object, and which are templates themselves. A plain
// file that a chart copies can still be applied as it is.
func templatedFiles(t tree.Tree, sources []rbac.Source) []string {
	var names []string
	for _, source := range sources {
		for _, object := range source.All() {
			names = append(names, object.At.Path)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		text, _ := t.ReadText(name) // it was read for the render
		return !strings.Contains(string(text), "{{")
	})
}
