package markers

import (
	"go/build"
	"io"
	"path"
	"strings"
	"sync"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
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

// parsed has one entry for each of a file's comments, in both generations of the syntax. Few files are read in both.
type parsed struct{ current, old func() []marker }

func parseWhenAsked(comments []comment, parse func(comment) marker) func() []marker {
	return sync.OnceValue(func() (markers []marker) {
		for _, c := range comments {
			markers = append(markers, parse(c))
		}
		return markers
	})
}

// parseOnce spares the markers that an edit to their file only moved.
func parseOnce(cache *memo.Cache, c comment) marker {
	key := memo.NewKey("markers/marker", c.Text, string(rune(c.Flaw)))
	m, _ := memo.Transient(cache, key, func() (marker, error) { return parseMarker(c), nil })
	m.Comment, m.At.Line = c.Remark, c.Line
	return m
}

func loadPackages(repo *repository, files []channel.File[file]) ([]*goPackage, error) {
	var packages []*goPackage
	byDir := map[string]*goPackage{}
	// A cached function that refers to repo would keep the release in memory.
	cache := repo.release.Cache
	current := func(c comment) marker { return parseOnce(cache, c) }
	for _, f := range files {
		if len(f.Found.Comments) == 0 && f.Found.SyntaxError == nil {
			continue
		}
		key := memo.NewKey("markers/parsed", string(f.Hash[:]))
		markers, err := memo.Transient(cache, key, func() (*parsed, error) {
			comments := f.Found.Comments
			return &parsed{parseWhenAsked(comments, current), parseWhenAsked(comments, parseOldMarker)}, nil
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
	// balance counts the old spellings less the new ones.
	balance, old := map[string]int{}, map[string]bool{}
	for _, p := range packages {
		for _, f := range p.files {
			for _, c := range f.Found.Comments {
				if strings.HasPrefix(c.Text, oldPrefix) {
					balance[p.module]++
				} else {
					balance[p.module]--
				}
				old[p.module] = balance[p.module] >= 0
			}
		}
	}
	return old
}

func (f *goFile) markers(old bool) []marker {
	if old {
		return f.old()
	}
	return f.current()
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
	target := build.Context{
		GOOS:        "linux",
		GOARCH:      "amd64",
		Compiler:    "gc",
		CgoEnabled:  true,
		BuildTags:   r.tags,
		ReleaseTags: build.Default.ReleaseTags,
		OpenFile: func(string) (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader(f.Found.Constraints + "\npackage p\n")), nil
		},
	}
	if included, err := target.MatchFile(".", name); err != nil || !included {
		return "its file's name or build constraint keeps it out of the build"
	}
	return ""
}
