package evidence

import (
	"cmp"
	"path"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/class"
)

// documented returns the examples that a user document names, and their neighbours, each with that document.
func (f *Finder) documented() (map[string]string, error) {
	isExample := func(name string) bool { return f.classes.IsOnly(name, rbac.Example) }
	examples := slices.DeleteFunc(slices.Clone(f.files), func(name string) bool { return !isExample(name) })
	candidates, err := f.mayHoldRBAC(examples)
	if err != nil {
		return nil, err
	}
	// named has folders, and files that only their own name makes examples.
	named := map[string]string{}
	for _, name := range candidates {
		unit := path.Dir(name)
		outside := f.speaksForItself(name)
		if !isExample(path.Join(unit, "any.yaml")) {
			unit = name
		}
		for _, target := range []string{name, unit} {
			if document, found := f.documents().names(target, outside); found && named[unit] == "" {
				named[unit] = document
			}
		}
	}
	documented := map[string]string{}
	for _, name := range examples {
		if document := cmp.Or(named[name], named[path.Dir(name)]); document != "" {
			documented[name] = document
		}
	}
	return documented, nil
}

// speaksForItself returns the folder whose documents are no evidence for an example. Its own README applies it, that of
// a collection lists them all, and a manual's own snippets mostly set up other programs.
func (f *Finder) speaksForItself(name string) string {
	dir := path.Dir(name)
	if manual := class.Manual(name); manual != "" && f.project() != "" {
		if _, isOwn := f.ownImage(dir); !isOwn {
			return manual
		}
	}
	return cmp.Or(class.Collection(name), dir)
}

// mayHoldRBAC leaves out the manifests that state no role and no binding.
func (f *Finder) mayHoldRBAC(names []string) ([]string, error) {
	manifests, err := channel.Files(f.survey, manifest.Channel, func(name string) bool {
		_, found := slices.BinarySearch(names, name)
		return found
	})
	without := map[string]bool{}
	for _, m := range manifests {
		without[m.Path] = len(m.Found.Roles)+len(m.Found.Bindings)+len(m.Found.Gaps) == 0
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return without[name] && !entryPoint.MatchString(path.Base(name))
	}), err
}
