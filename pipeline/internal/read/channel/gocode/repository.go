package gocode

import (
	"bytes"
	"path"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/mod/modfile"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// A syntax tree takes some twenty times its file's size, so only a few small ones are kept.
const (
	cachedFiles   = 96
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
	release *channel.Release
	answers map[query]blob
	folders map[string][]declarations
	modules map[string]module
}

// declarations are the sorted top-level names of a file. A method is "Type.Name".
type declarations struct {
	entry tree.Entry
	names []string
}

type module struct{ dir, name string }

func newRepository(release *channel.Release) *repository {
	return &repository{release, map[query]blob{}, map[string][]declarations{}, map[string]module{}}
}

func (r *repository) agrees(consulted map[query]blob) bool {
	for q, b := range consulted {
		if r.find(q) != b {
			return false
		}
	}
	return true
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
	if len(functions) == 0 {
		return nil
	}
	var callers []blob
	for _, file := range r.declarations(dir) {
		key := memo.NewKey(append([]string{"go/calls", string(file.entry.Hash[:])}, functions...)...)
		calls, _ := memo.Transient(r.release.Cache, key, func() (bool, error) {
			content, err := r.release.Tree.Text(file.entry.Hash)
			return !isLeftOut(content) && slices.ContainsFunc(functions, func(name string) bool { return bytes.Contains(content, []byte(name+"(")) }), err
		})
		if calls {
			callers = append(callers, blob{path.Join(dir, file.entry.Name), file.entry.Hash})
		}
	}
	return callers
}

func (r *repository) parse(b blob) (*goFile, error) {
	cache, err := memo.Transient(r.release.Cache, memo.NewKey("go/syntax"), func() (*lru.Cache[blob, *goFile], error) {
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

func (r *repository) folderOf(q query) (string, bool) {
	if q.importPath == "" {
		return q.dir, true
	}
	m := r.moduleOf(q.dir)
	if m.name == "" {
		// Before modules, a repository's path was host/owner/name.
		parts := strings.SplitN(q.importPath, "/", 4)
		return parts[len(parts)-1], len(parts) == 4 && !strings.HasSuffix(parts[0], "k8s.io")
	}
	if tree.Within(q.importPath, m.name) {
		return path.Join(m.dir, q.importPath[len(m.name):]), true
	}
	// The other modules of a repository are named after their folders too.
	for _, top := range []string{strings.TrimSuffix(m.name, "/"+m.dir), r.moduleOf(".").name} {
		if top != "" && tree.Within(q.importPath, top) {
			return path.Join(".", q.importPath[len(top):]), true
		}
	}
	return "", false
}

func (r *repository) moduleOf(dir string) module {
	m, known := r.modules[dir]
	if known {
		return m
	}
	if entry, _, err := r.release.Tree.Lookup(path.Join(dir, "go.mod")); err == nil {
		// An unreadable go.mod names no module.
		name, _ := memo.Transient(r.release.Cache, memo.NewKey("go/module", string(entry.Hash[:])), func() (string, error) {
			content, err := r.release.Tree.Text(entry.Hash)
			return modfile.ModulePath(content), err
		})
		m = module{dir, name}
	} else if dir != "." {
		m = r.moduleOf(path.Dir(dir))
	}
	r.modules[dir] = m
	return m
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
		names, _ := memo.Transient(r.release.Cache, memo.NewKey("go/names", string(entry.Hash[:])), func() ([]string, error) {
			content, err := r.release.Tree.Text(entry.Hash)
			return declaredNames(content), err
		})
		files = append(files, declarations{entry, names})
	}
	r.folders[dir] = files
	return files
}

// declaredNames goes by the layout of formatted code, at a small part of the cost of parsing a whole package.
func declaredNames(content []byte) []string {
	var names []string
	inGroup := false
	for line := range bytes.Lines(content) {
		if inGroup {
			inGroup = line[0] != ')'
			if !bytes.HasPrefix(line, []byte("\t\t")) {
				names = appendNames(names, string(line))
			}
			continue
		}
		if line[0] != 'f' && line[0] != 'c' && line[0] != 'v' {
			continue
		}
		switch keyword, rest, _ := strings.Cut(string(line), " "); {
		case keyword == "func" && strings.HasPrefix(rest, "("):
			receiver, method, _ := strings.Cut(rest, ") ")
			names = append(names, identifier(receiver[strings.LastIndexAny(receiver, "( *")+1:])+"."+identifier(method))
		case keyword == "func":
			names = append(names, identifier(rest))
		case keyword == "const" || keyword == "var":
			inGroup = strings.HasPrefix(rest, "(")
			names = appendNames(names, rest)
		}
	}
	slices.Sort(names)
	return slices.Clip(names)
}

func appendNames(names []string, spec string) []string {
	left, _, assigns := strings.Cut(spec, "=")
	for part := range strings.SplitSeq(left, ",") {
		if name := identifier(strings.TrimSpace(part)); name != "" && assigns && !strings.Contains(left, "//") {
			names = append(names, name)
		}
	}
	return names
}

// identifier copies the name that text starts with, so that its line can be freed.
func identifier(text string) string {
	if end := strings.IndexAny(text, " \t\r\n([{:\"`.)"); end >= 0 {
		text = text[:end]
	}
	return strings.Clone(text)
}
