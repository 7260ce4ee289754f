package markers

import (
	"path"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// repository answers questions about the tree of one release.
type repository struct {
	release *channel.Release
	modules map[string]string
}

// moduleOf returns the folder of the nearest go.mod, or the root.
func (r *repository) moduleOf(dir string) string {
	module, known := r.modules[dir]
	if !known {
		module = dir
		if dir != "." && !r.has(path.Join(dir, "go.mod")) {
			module = r.moduleOf(path.Dir(dir))
		}
		r.modules[dir] = module
	}
	return module
}

// folderOf returns the folder of an import path, as the module that holds dir or one above it names it.
func (r *repository) folderOf(importPath, dir string) (string, bool) {
	for module := r.moduleOf(dir); ; module = r.moduleOf(path.Dir(module)) {
		text, _ := r.text(path.Join(module, "go.mod")) // without one, the path is not the repository's
		if name := modfile.ModulePath([]byte(text)); name != "" && tree.Within(importPath, name) {
			return path.Join(module, importPath[len(name):]), true
		}
		if module == "." {
			return "", false
		}
	}
}

func (r *repository) has(name string) bool {
	_, _, err := r.release.Tree.Lookup(name)
	return err == nil
}

func (r *repository) text(name string) (string, error) {
	entry, _, err := r.release.Tree.Lookup(name)
	if err != nil {
		return "", err
	}
	return memo.Transient(r.release.Cache, memo.NewKey("markers/text", string(entry.Hash[:])), func() (string, error) {
		content, err := r.release.Tree.ReadText(name)
		if len(content) > maxScriptSize {
			return "", errScriptTooLarge
		}
		return strings.ReplaceAll(string(content), "\r\n", "\n"), err
	})
}
