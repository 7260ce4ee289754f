package gocode

import (
	"cmp"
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

// maxHeldSize bounds the text that is kept for searching while a release is read.
const maxHeldSize = 2 << 20

// blob is a file with its content. The zero blob is none.
type blob struct {
	path string
	hash tree.Hash
}

// pkg is the package at dir, or the one that dir imports as importPath.
type pkg struct{ dir, importPath string }

// repository finds declarations in the tree of one release.
type repository struct {
	release *channel.Release
	folders map[string]*folder
	modules map[string]module
	// searched has the files that were searched, some with their content, and held is the size of that.
	searched map[tree.Hash][]byte
	held     int
}

// folder has the Go files of a package. It is shared between releases.
type folder struct {
	hash  tree.Hash
	files []declarations
}

// declarations are the sorted top-level names of a file. A method is "Type.Name".
type declarations struct {
	blob
	names []string
}

func newRepository(release *channel.Release) *repository {
	return &repository{release, map[string]*folder{}, map[string]module{}, map[tree.Hash][]byte{}, 0}
}

// packageOf returns nil for a package of another repository.
func (r *repository) packageOf(p pkg) *folder {
	if dir, inside := r.folderOf(p); inside {
		return r.folder(dir)
	}
	return nil
}

// declaring returns the file that declares a name. f may be nil.
func (f *folder) declaring(name string) blob {
	for i := 0; f != nil && i < len(f.files); i++ {
		if _, found := slices.BinarySearch(f.files[i].names, name); found {
			return f.files[i].blob
		}
	}
	return blob{}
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
	if len(texts) == 0 {
		return nil
	}
	in, words := r.folder(dir), strings.Join(texts, "\x00")
	key := memo.NewKey("go/mentioning", dir, string(in.hash[:]), words)
	found, _ := memo.Transient(r.release.Cache, key, func() (found []blob, failed error) {
		for _, file := range in.files {
			key := memo.NewKey("go/mentions", string(file.hash[:]), words)
			mentions, err := memo.Transient(r.release.Cache, key, func() (bool, error) {
				return r.has(file.hash, texts)
			})
			if mentions {
				found = append(found, file.blob)
			}
			failed = cmp.Or(failed, err)
		}
		return found, failed
	})
	return found
}

// has keeps a file that is searched a second time, since following a gap searches its package for many names.
func (r *repository) has(file tree.Hash, texts []string) (found bool, err error) {
	look := func(content []byte) bool { return search.Has(content, texts...) && !isIgnoredFile(content) }
	content, again := r.searched[file]
	if !again {
		r.searched[file] = nil
		return tree.InspectText(r.release.Tree.Store, file, look)
	}
	if content == nil {
		content, err = r.release.Tree.Text(file)
		if r.held += len(content); r.held <= maxHeldSize {
			r.searched[file] = content
		}
	}
	return look(content), err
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

// folder leaves out what cannot be read: the walk reports that, and the names it declares stay placeholders.
func (r *repository) folder(dir string) *folder {
	if r.folders[dir] == nil {
		entry, _, _ := r.release.Tree.Lookup(dir)
		key := memo.NewKey("go/folder", dir, string(entry.Hash[:]))
		r.folders[dir], _ = memo.Transient(r.release.Cache, key, func() (*folder, error) {
			files, err := r.declarations(dir)
			return &folder{entry.Hash, files}, err
		})
	}
	return r.folders[dir]
}

func (r *repository) declarations(dir string) (files []declarations, failed error) {
	entries, failed := r.release.Tree.ReadDir(dir)
	for _, entry := range entries {
		if entry.Kind != tree.File || !wants(entry.Name) {
			continue
		}
		key := memo.NewKey("go/names", string(entry.Hash[:]))
		names, err := memo.Transient(r.release.Cache, key, func() ([]string, error) {
			return tree.InspectText(r.release.Tree.Store, entry.Hash, declaredNames)
		})
		files = append(files, declarations{blob{path.Join(dir, entry.Name), entry.Hash}, names})
		failed = cmp.Or(failed, err)
	}
	return files, failed
}
