package gocode

import (
	"path"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

var replacedByFolder = search.NewPattern("=>", `\s*[".]`)

// module is a go.mod and its folder. The zero module is none.
type module struct {
	dir, name string
	// folders maps the modules that are replaced by a folder to that folder, relative to dir.
	folders map[string]string
	// versions maps the other modules to what is required of them, or put in their place. Few are ever asked for.
	versions func() map[string]string
}

// folderOf returns the folder of a package, if it is in the repository.
func (r *repository) folderOf(p pkg) (string, bool) {
	if p.importPath == "" {
		return p.dir, true
	}
	m := r.moduleOf(p.dir)
	if m.name == "" {
		// Before modules, a repository's path was host/owner/name.
		parts := strings.SplitN(p.importPath, "/", 4)
		return parts[len(parts)-1], len(parts) == 4 && !strings.HasSuffix(parts[0], "k8s.io")
	}
	root := r.moduleOf(".")
	// The root's replacements also hold for the modules that it is built with.
	for _, replacing := range []module{m, root} {
		replaced := longestModule(replacing.folders, p.importPath)
		if replaced != "" && (len(replaced) > len(m.name) || !tree.Within(p.importPath, m.name)) {
			dir := path.Join(replacing.dir, replacing.folders[replaced], p.importPath[len(replaced):])
			return dir, !tree.Within(dir, "..")
		}
	}
	if tree.Within(p.importPath, m.name) {
		return path.Join(m.dir, p.importPath[len(m.name):]), true
	}
	// The other modules of a repository are named after their folders too.
	for _, top := range []string{strings.TrimSuffix(m.name, "/"+m.dir), root.name} {
		if top != "" && tree.Within(p.importPath, top) {
			return path.Join(".", p.importPath[len(top):]), true
		}
	}
	return "", false
}

// versionOf returns the version of the module that a package of another repository comes from, or "".
func (m module) versionOf(importPath string) string {
	if m.versions == nil {
		return ""
	}
	return m.versions()[longestModule(m.versions(), importPath)]
}

func longestModule(modules map[string]string, importPath string) string {
	for name := importPath; len(modules) > 0 && name != "." && name != "/"; name = path.Dir(name) {
		if _, found := modules[name]; found {
			return name
		}
	}
	return ""
}

func (r *repository) moduleOf(dir string) module {
	m, known := r.modules[dir]
	if known {
		return m
	}
	if entry, _, err := r.release.Tree.Lookup(path.Join(dir, "go.mod")); err == nil {
		// An unreadable go.mod names no module.
		key := memo.NewKey("go/module", string(entry.Hash[:]))
		m, _ = memo.Transient(r.release.Cache, key, func() (module, error) {
			content, err := r.release.Tree.Text(entry.Hash)
			return parseModule(content), err
		})
		m.dir = dir
	} else if dir != "." {
		m = r.moduleOf(path.Dir(dir))
	}
	r.modules[dir] = m
	return m
}

// parseModule takes only the name from a go.mod that is not valid.
func parseModule(content []byte) module {
	m := module{name: modfile.ModulePath(content)}
	if replacedByFolder.Match(content) {
		m.folders, _ = dependencies(content)
	}
	m.versions = sync.OnceValue(func() map[string]string {
		_, versions := dependencies(content)
		return versions
	})
	return m
}

func dependencies(content []byte) (folders, versions map[string]string) {
	anyVersion := func(_, version string) (string, error) { return version, nil }
	file, err := modfile.Parse("go.mod", content, anyVersion)
	if err != nil {
		return nil, nil
	}
	folders, versions = map[string]string{}, map[string]string{}
	for _, required := range file.Require {
		versions[required.Mod.Path] = required.Mod.Version
	}
	for _, replaced := range file.Replace {
		if strings.HasPrefix(replaced.New.Path, ".") {
			folders[replaced.Old.Path] = replaced.New.Path
		} else {
			versions[replaced.Old.Path] = replaced.New.String()
		}
	}
	return folders, versions
}
