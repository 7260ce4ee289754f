package gocode

import (
	"fmt"
	"go/ast"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

// resultCache caches the results of one file, one for each version of the other code that it refers to.
type resultCache struct {
	sync.Mutex
	all []*fileResult
}

// inputs are what evaluating a file took from other files.
type inputs struct {
	lookups map[pkg]*lookups
	// placed has the files with a call or a literal that led to an object, so that their lines matter too.
	placed map[string]bool
}

// lookups are the files in which a package declared some names.
type lookups struct {
	files map[string]blob
	// sameIn is the last version of the package that is known to have the same code for them.
	sameIn *folder
}

// in returns the cached result whose inputs are the same in repo, and evaluates the file only if there is none.
func (r *resultCache) in(repo *repository, b blob) *fileResult {
	r.Lock()
	defer r.Unlock()
	for _, earlier := range slices.Backward(r.all) {
		if repo.hasSame(earlier.inputs) {
			return earlier
		}
	}
	r.all = append(r.all, readFile(repo, b))
	return r.all[len(r.all)-1]
}

// hasSame reports whether each lookup still finds the same code. A file of constants or helpers changes in most
// releases, and the few of them that another file uses hardly ever do.
func (r *repository) hasSame(in inputs) bool {
	for p, asked := range in.lookups {
		now := r.packageOf(p)
		if now != asked.sameIn && !r.declaresSame(now, asked.files, in.placed) {
			return false
		}
		asked.sameIn = now
	}
	return true
}

func (r *repository) declaresSame(now *folder, files map[string]blob, placed map[string]bool) bool {
	type edit struct{ before, after blob }
	names := map[edit][]string{}
	for name, before := range files {
		switch after := now.declaring(name); {
		case after == before:
		case after.path != before.path || placed[before.path]:
			return false
		default:
			names[edit{before, after}] = append(names[edit{before, after}], name)
		}
	}
	for e, used := range names {
		slices.Sort(used)
		if r.hashOfCode(e.before, used) != r.hashOfCode(e.after, used) {
			return false
		}
	}
	return true
}

func (r *repository) hashOfCode(b blob, names []string) memo.Key {
	key := memo.NewKey(append([]string{"go/code", string(b.hash[:])}, names...)...)
	hash, err := memo.Transient(r.release.Cache, key, func() (memo.Key, error) {
		file, err := r.parse(b)
		if err != nil {
			return memo.Key{}, err
		}
		return file.hashOfCode(names), nil
	})
	if err != nil {
		return key // which no other content has
	}
	return hash
}

// hashOfCode hashes all that evaluating some of a file's declarations can read of it, except positions.
func (f *goFile) hashOfCode(names []string) memo.Key {
	parts := []string{fmt.Sprint(f.importsRBAC), f.imports["."]}
	pending, seen := slices.Clone(names), map[string]bool{}
	add := func(head string, code ast.Node) {
		parts = append(parts, head, string(f.source(code)))
		for node := range ast.Preorder(code) {
			if name, ok := node.(*ast.Ident); ok && !seen[name.Name] {
				seen[name.Name] = true
				pending = append(pending, name.Name)
			}
		}
	}
	for i := 0; i < len(pending); i++ {
		name := pending[i]
		parts = append(parts, f.imports[name])
		if function := f.functions[name]; function != nil {
			add(name, function)
		}
		if initializer := f.values[name]; initializer != nil {
			add(fmt.Sprint(name, " ", f.variables[name]), initializer)
		}
	}
	for _, builder := range slices.Sorted(maps.Keys(f.builders)) {
		if seen[builder[strings.LastIndex(builder, ".")+1:]] {
			parts = append(parts, builder)
		}
	}
	return memo.NewKey(parts...)
}
