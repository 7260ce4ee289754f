package gocode

import (
	"go/ast"
	"path"
	"regexp"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
)

// cleanupName matches a function that seems to clean up. That is enough to drop an account that nothing binds.
var cleanupName = regexp.MustCompile(`(?i)deprecated|obsolete|legacy|stale|^(delete|remove|cleanup|uninstall)`)

// deletion tells how sure it is that an object is built only to be deleted.
type deletion int

const (
	notDeleted deletion = iota
	maybeDeleted
	surelyDeleted
)

// mayDelete spares most functions and names the search.
func mayDelete(code []byte) bool { return search.Has(code, "elet", "Remov", "Prune", "Absent") }

// deletionOf follows an object from its literal out through the calls that return it.
// escapes says that one of these functions does more than return it.
func deletionOf(sites []site) (d deletion, escapes, isWritten bool) {
	for _, s := range slices.Backward(sites) {
		met := s.file.fateOf(s.node)
		if met&written != 0 {
			return notDeleted, true, true
		}
		d = max(d, met.deletion(escapes))
		escapes = escapes || met&onlyReturned == 0
	}
	return d, escapes, false
}

func (f fate) deletion(escaped bool) deletion {
	switch {
	case f&onlyDeleted != 0 && !escaped:
		return surelyDeleted
	case f&seemsDeleted != 0:
		return maybeDeleted
	}
	return notDeleted
}

// withoutDeleted returns the instances of r that may be built for more than being deleted.
func (repo *repository) withoutDeleted(r *fileResult) []*instance {
	var kept []*instance
	byCallers := map[string]fate{}
	for name := range r.deletedCalls {
		byCallers[name] = repo.fateOfResult(path.Dir(r.path), name)
	}
	for _, i := range r.instances {
		if d := byCallers[i.function()].deletion(i.escapes); d > i.deletion && !i.written {
			i = new(*i) // it is shared between releases
			i.deletion = d
		}
		if i.deletion != surelyDeleted {
			kept = append(kept, i)
		}
	}
	return kept
}

// fateOfResult returns what every caller does with the result of a function that is private to its package.
func (repo *repository) fateOfResult(dir, name string) fate {
	common := onlyDeleted | seemsDeleted
	others := -1 // its declaration
	for _, b := range repo.mentioning(dir, []string{name}) {
		file, err := repo.parse(b)
		if err != nil {
			return 0
		}
		for node := range ast.Preorder(file.syntax) {
			switch n := node.(type) {
			case *ast.Ident:
				others += oneIf(n.Name == name)
			case *ast.CallExpr:
				if typeName(n.Fun) == name {
					others--
					common &= file.fateOf(n)
				}
			}
		}
	}
	if others != 0 {
		return 0
	}
	return common
}

// deletedCalls returns the private functions of instances whose result the file seems to delete somewhere.
func deletedCalls(file *goFile, instances []*instance) map[string]bool {
	var private []string
	for _, i := range instances {
		if !i.isExported() && !slices.Contains(private, i.function()) {
			private = append(private, i.function())
		}
	}
	names := map[string]bool{}
	for i, declaration := range file.syntax.Decls {
		if code := file.source(declaration); !mayDelete(code) || !search.Has(code, private...) {
			continue
		}
		for node, met := range file.fates[i]() {
			call, isCall := node.(*ast.CallExpr)
			if isCall && met&seemsDeleted != 0 && slices.Contains(private, typeName(call.Fun)) {
				names[typeName(call.Fun)] = true
			}
		}
	}
	return names
}

// isEmptyStub reports whether a role or a binding seems to be deleted, and would grant nothing if it were not.
func (i *instance) isEmptyStub() bool {
	hasRules := func(r rbac.Role) bool { return len(r.Rules)+len(r.Selectors) > 0 }
	hasSubjects := func(b rbac.Binding) bool { return len(b.Subjects) > 0 }
	return i.deletion == maybeDeleted && len(i.Gaps)+len(i.Accounts)+len(i.Workloads) == 0 &&
		!slices.ContainsFunc(i.Roles, hasRules) && !slices.ContainsFunc(i.Bindings, hasSubjects)
}
