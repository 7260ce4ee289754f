package gocode

import (
	"path"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// A syntax tree takes some twenty times its file's size, so only a few small ones are kept.
const (
	cachedFiles   = 48
	maxCachedSize = 128 << 10
)

// blob is a file with its content. The zero blob is none.
type blob struct {
	path string
	hash tree.Hash
}

// query asks which file declares name: in the package at dir, or in the one that dir imports as importPath.
type query struct{ dir, importPath, name string }

// repository finds declarations in the tree of one release.
type repository struct {
	release  *channel.Release
	answers  map[query]blob
	folders  map[string][]declarations
	modules  map[string]module
	mentions map[string][]blob
}

// declarations are the sorted top-level names of a file. A method is "Type.Name".
type declarations struct {
	entry tree.Entry
	names []string
}

func newRepository(release *channel.Release) *repository {
	return &repository{release, map[query]blob{}, map[string][]declarations{}, map[string]module{},
		map[string][]blob{}}
}

func (r *repository) find(q query) blob {
	answer, known := r.answers[q]
	if known {
		return answer
	}
	if dir, inside := r.folderOf(q); inside {
		for _, file := range r.declarations(dir) {
			if _, found := slices.BinarySearch(file.names, q.name); found {
				answer = blob{path.Join(dir, file.entry.Name), file.entry.Hash}
				break
			}
		}
	}
	r.answers[q] = answer
	return answer
}

// callers returns the files of a package whose text calls one of functions.
func (r *repository) callers(dir string, functions []string) []blob {
	var calls []string
	for _, name := range functions {
		calls = append(calls, name+"(")
	}
	return r.mentioning(dir, calls)
}

// mentioning returns the files of a package that have one of texts.
func (r *repository) mentioning(dir string, texts []string) []blob {
	question := dir + "\x00" + strings.Join(texts, "\x00")
	found, known := r.mentions[question]
	if known || len(texts) == 0 {
		return found
	}
	for _, file := range r.declarations(dir) {
		key := memo.NewKey(append([]string{"go/mentions", string(file.entry.Hash[:])}, texts...)...)
		mentions, _ := memo.Transient(r.release.Cache, key, func() (bool, error) {
			return tree.InspectText(r.release.Tree.Store, file.entry.Hash, func(content []byte) bool {
				return search.Has(content, texts...) && !isIgnoredFile(content)
			})
		})
		if mentions {
			found = append(found, blob{path.Join(dir, file.entry.Name), file.entry.Hash})
		}
	}
	r.mentions[question] = found
	return found
}

func (r *repository) parse(b blob) (*goFile, error) {
	key := memo.NewKey("go/syntax")
	cache, err := memo.Transient(r.release.Cache, key, func() (*lru.Cache[blob, *goFile], error) {
		return lru.New[blob, *goFile](cachedFiles)
	})
	if err != nil {
		return nil, err
	}
	if file, found := cache.Get(b); found {
		return file, nil
	}
	content, err := r.release.Tree.Text(b.hash)
	if err != nil {
		return nil, err
	}
	file, err := parseFile(b.path, content)
	if err == nil && len(content) <= maxCachedSize {
		cache.Add(b, file)
	}
	return file, err
}

// declarations leaves out what cannot be read: the walk reports that, and the names it declares stay placeholders.
func (r *repository) declarations(dir string) []declarations {
	files, known := r.folders[dir]
	if known {
		return files
	}
	entries, _ := r.release.Tree.ReadDir(dir)
	for _, entry := range entries {
		if entry.Kind != tree.File || !wants(entry.Name) {
			continue
		}
		key := memo.NewKey("go/names", string(entry.Hash[:]))
		names, _ := memo.Transient(r.release.Cache, key, func() ([]string, error) {
			return tree.InspectText(r.release.Tree.Store, entry.Hash, declaredNames)
		})
		files = append(files, declarations{entry, names})
	}
	r.folders[dir] = files
	return files
}
