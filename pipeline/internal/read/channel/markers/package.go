package markers

import (
	"go/build"
	"io"
	"path"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// goPackage is a folder with markers.
type goPackage struct {
	dir, module string
	files       []*goFile
}

type goFile struct {
	channel.File[file]
	*parsed
}

// parsed has one entry for each of a file's comments, in both generations of the syntax.
type parsed struct{ current, old []marker }

// repository answers questions about the tree of one release.
type repository struct {
	release *channel.Release
	modules map[string]string
}

func loadPackages(repo *repository, files []channel.File[file]) ([]*goPackage, error) {
	var packages []*goPackage
	byDir := map[string]*goPackage{}
	for _, f := range files {
		if len(f.Found.Comments) == 0 && f.Found.Broken == nil {
			continue
		}
		markers, err := memo.Transient(repo.release.Cache, memo.NewKey("markers/parsed", string(f.Hash[:])), func() (*parsed, error) {
			var p parsed
			for _, c := range f.Found.Comments {
				p.current, p.old = append(p.current, parseMarker(c)), append(p.old, parseOldMarker(c))
			}
			return &p, nil
		})
		if err != nil {
			return nil, err
		}
		dir := path.Dir(f.Path)
		if byDir[dir] == nil {
			byDir[dir] = &goPackage{dir: dir, module: repo.moduleOf(dir)}
			packages = append(packages, byDir[dir])
		}
		byDir[dir].files = append(byDir[dir].files, &goFile{f, markers})
	}
	return packages, nil
}

// oldModules returns the modules in which at least half of the markers have the spelling of controller-gen v0.1.
func oldModules(packages []*goPackage) map[string]bool {
	lead, old := map[string]int{}, map[string]bool{}
	for _, p := range packages {
		for _, f := range p.files {
			for _, c := range f.Found.Comments {
				if lead[p.module]--; strings.HasPrefix(c.Text, oldPrefix) {
					lead[p.module] += 2
				}
				old[p.module] = lead[p.module] >= 0
			}
		}
	}
	return old
}

func (f *goFile) markers(old bool) []marker {
	if old {
		return f.old
	}
	return f.current
}

// skipped says why a run on linux/amd64 leaves the file out of its package, or "".
func (f *goFile) skipped(r *run) string {
	name := path.Base(f.Path)
	if strings.HasSuffix(name, "_test.go") {
		return "it is in a test file"
	}
	if r.old || f.Found.Constraints == "" && !strings.Contains(name, "_") && name[0] != '.' {
		return ""
	}
	target := build.Context{GOOS: "linux", GOARCH: "amd64", Compiler: "gc", CgoEnabled: true, BuildTags: r.tags, ReleaseTags: build.Default.ReleaseTags,
		OpenFile: func(string) (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader(f.Found.Constraints + "\npackage p\n")), nil
		}}
	if included, err := target.MatchFile(".", name); err != nil || !included {
		return "its file's name or build constraint keeps it out of the build"
	}
	return ""
}

// moduleOf returns the folder of the nearest go.mod, or the root.
func (r *repository) moduleOf(dir string) string {
	module, known := r.modules[dir]
	if !known {
		if module = dir; dir != "." && !r.has(path.Join(dir, "go.mod")) {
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
