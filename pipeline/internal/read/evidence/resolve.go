package evidence

import (
	"path"
	"slices"
	"strings"
)

// resolve returns what a mention stands for. It tries the text's own folder, the folders that the text changes into,
// the top of the tree, and last the one file whose path ends like it.
func (f *Finder) resolve(m mention) []string {
	if !path.IsAbs(m.name) {
		if name := path.Join(path.Dir(m.from), m.name); f.exists(name) {
			return []string{name}
		}
	}
	var found []string
	for _, dir := range m.dirs {
		for _, entered := range f.resolve(mention{from: m.from, name: dir}) {
			if name := path.Join(entered, m.name); f.exists(name) {
				found = append(found, name)
			}
		}
	}
	if name, exists := f.fromTop(m.name); exists {
		found = append(found, name)
	}
	if len(found) > 0 || !isManifestName(m.name) {
		return found
	}
	ending := "/" + strings.TrimLeft(m.name, "./")
	for _, name := range f.files {
		if strings.HasSuffix(name, ending) {
			found = append(found, name)
		}
	}
	if len(found) > 1 {
		return nil
	}
	return found
}

// fromTop returns the longest end of a name that is a path of the tree, which covers URLs and variables.
func (f *Finder) fromTop(name string) (string, bool) {
	parts := strings.Split(strings.TrimPrefix(name, "/"), "/")
	for i := range parts {
		// One name such as "examples" ends the links to many other projects too.
		isWeak := i > 0 && i == len(parts)-1
		if isWeak && !f.leadsHere(parts[:i]) {
			break
		}
		if end := path.Join(parts[i:]...); f.exists(end) {
			return end, true
		}
	}
	return "", false
}

// leadsHere reports whether the start of a name may stand for this repository: its own name, or a variable.
func (f *Finder) leadsHere(start []string) bool {
	isProject := func(part string) bool { return strings.EqualFold(part, f.project()) }
	return f.project() == "" || slices.ContainsFunc(start, isProject) || start[0] == strings.ToUpper(start[0])
}

func (f *Finder) exists(name string) bool {
	_, _, err := f.tree.Lookup(name)
	return err == nil
}
