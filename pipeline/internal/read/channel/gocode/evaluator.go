package gocode

import (
	"errors"
	"fmt"
	"go/ast"
	"go/scanner"
	"path"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
)

// How many bytes may be copied, or only searched, and how many fields passed over, for one step.
const (
	fieldsPerStep   = 16
	bytesPerStep    = 64
	searchedPerStep = 256
)

// The limits on evaluating one file. Past the last a call is unknown; past the others the file is a gap.
const (
	maxObjects   = 2000
	maxSteps     = 500_000
	maxNesting   = 2000
	maxCallDepth = 8
)

// evaluator follows the code of one file as far as its text decides.
type evaluator struct {
	repo *repository
	inputs
	files   map[string]*goFile
	globals map[string]*cell
	// built holds the RBAC objects and rules in the order in which they were made.
	built []*record
	// patched holds the rules that were assigned to an unknown role, and handed those that were given to code
	// which may make a role of them.
	patched, handed []value
	// exported holds what other packages can get from this file.
	exported []value
	// journal holds the writes of the open branches, to undo them.
	journal []write
	// clock advances with each branch that opens.
	clock          int
	steps, nesting int
}

// frame is one call of a function, or the initializer of a package variable.
type frame struct {
	file *goFile
	// owner is the outermost function or variable, and calls the way from there.
	owner string
	calls []site
	stack []*ast.BlockStmt
	// callDoubt is the doubt of the code that calls.
	callDoubt string
	returned  []value
	named     []*cell
	closures  []*function
}

type scope struct {
	*frame
	outer     *scope
	variables map[string]*cell
	// doubt is why this code may not run although it is followed.
	doubt string
	// perItem marks the body of a loop over a known list.
	perItem bool
}

// site is a call or a literal.
type site struct {
	file *goFile
	node ast.Node
}

func (s site) at() rbac.Location { return s.file.at(s.node.Pos()) }

// origin tells how an object came to be: the calls that led to its literal, and that literal last.
type origin struct {
	owner   string
	sites   []site
	comment string
	doubt   string
}

// readFile evaluates each function of a file with unknown arguments, and each package variable.
func readFile(repo *repository, b blob) *fileResult {
	file, err := repo.parse(b)
	if err != nil {
		return &fileResult{path: b.path, rest: rbac.Objects{Gaps: []rbac.Gap{syntaxGap(b.path, err)}}}
	}
	e := &evaluator{
		repo:    repo,
		inputs:  inputs{map[pkg]*lookups{}, map[string]bool{}},
		files:   map[string]*goFile{b.path: file},
		globals: map[string]*cell{},
	}
	r := &fileResult{path: b.path, inputs: e.inputs}
	for _, declaration := range file.syntax.Decls {
		if code := file.source(declaration); !mentionsRBAC(code) && !buildsWorkload(code) {
			continue
		}
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			owner := file.displayName(d)
			returned := e.run(declared(file, d), &frame{file: file, owner: owner}, nil, nil)
			e.runMethods(file, d, returned)
			e.export(d.Name.Name, file.source(d.Type), returned...)
			r.addManifests(e, file, d, owner)
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				if v, ok := spec.(*ast.ValueSpec); ok && mentionsRBAC(file.source(v)) {
					e.initialize(file, v)
					r.addManifests(e, file, v, v.Names[0].Name)
				}
			}
		}
	}
	r.addBuilt(e)
	if e.steps > maxSteps {
		r.abort(fmt.Sprintf("following this file's code takes over %d steps or %d levels; split its RBAC off",
			maxSteps, maxNesting))
	}
	if r.count() > maxObjects {
		r.instances = nil
		r.abort(fmt.Sprintf("the file builds over %d roles, bindings, accounts and loose rules; split it", maxObjects))
	}
	r.deletedCalls, r.helpers = deletedCalls(file, r.instances), r.findHelpers()
	return r
}

func (e *evaluator) initialize(file *goFile, spec *ast.ValueSpec) {
	for i, initializer := range spec.Values {
		if name := spec.Names[min(i, len(spec.Names)-1)].Name; file.values[name] == initializer {
			e.export(name, file.source(spec), e.force(e.global(file, name).value))
		} else {
			e.initializer(file, name, initializer)
		}
	}
}

func (e *evaluator) initializer(file *goFile, name string, initializer ast.Expr) value {
	s := &scope{frame: &frame{file: file, owner: name}}
	v := e.force(e.eval(s, initializer))
	e.runClosures(s.frame)
	return v
}

func mentionsRBAC(code []byte) bool {
	return search.Has(code, "Role", "role", "Rule", "rule", "RBAC", "Rbac", "rbac", "Binding", "Subject", "ServiceAccount")
}

func syntaxGap(name string, err error) rbac.Gap {
	gap := rbac.Gap{At: rbac.Location{Path: name}, Reason: err.Error()}
	var list scanner.ErrorList
	if errors.As(err, &list) && len(list) > 0 {
		gap.At.Line, gap.Reason = list[0].Pos.Line, list[0].Msg
	}
	gap.Reason = "the file mentions RBAC and cannot be parsed as Go: " + gap.Reason
	return gap
}

// spend counts steps, and reports whether evaluation is still within its limit.
func (e *evaluator) spend(steps int) bool {
	e.steps += steps
	return e.steps <= maxSteps
}

// enter reports whether one more level may be entered. If so, the caller leaves it by lowering nesting.
func (e *evaluator) enter() bool {
	if e.nesting >= maxNesting {
		e.spend(maxSteps)
	}
	if !e.spend(1) {
		return false
	}
	e.nesting++
	return true
}

// declaring returns the file that declares name, in the package of from or in one that it imports.
func (e *evaluator) declaring(from *goFile, importPath, name string) *goFile {
	if importPath == "" && (from.values[name] != nil || from.functions[name] != nil) {
		return from
	}
	return e.find(pkg{path.Dir(from.path), importPath}, name)
}

func (e *evaluator) find(p pkg, name string) *goFile {
	asked := e.lookups[p]
	if asked == nil {
		asked = &lookups{map[string]blob{}, e.repo.packageOf(p)}
		e.lookups[p] = asked
	}
	b, known := asked.files[name]
	if !known {
		b = asked.sameIn.declaring(name)
		asked.files[name] = b
	}
	if _, parsed := e.files[b.path]; !parsed && b.path != "" {
		e.files[b.path], _ = e.repo.parse(b) // what a broken file declares stays unknown
	}
	return e.files[b.path]
}

// member returns a package's constant, variable or function.
func (e *evaluator) member(from *goFile, importPath, name string, x ast.Expr) value {
	if v, found := knownValue(importPath, name); found {
		return v
	}
	return lazily(func() value {
		switch file := e.declaring(from, importPath, name); {
		case file != nil && file.functions[name] != nil:
			return declared(file, file.functions[name])
		case file != nil && file.values[name] != nil:
			return e.global(file, name).value
		}
		return unknown{label: labelOf(x)}
	})
}

func (e *evaluator) global(file *goFile, name string) *cell {
	key := file.path + ":" + name
	if e.globals[key] == nil {
		e.globals[key] = &cell{value: lazily(func() value {
			v := e.initializer(file, name, file.values[name])
			// A variable that starts empty or as a switch is there to be set by a flag.
			if _, isSwitch := v.(boolean); file.variables[name] && (isSwitch || v == text("")) {
				return unknown{label: name}
			}
			return v
		})}
	}
	return e.globals[key]
}

func declared(file *goFile, d *ast.FuncDecl) *function {
	return &function{file: file, signature: d.Type, body: d.Body, declaration: d}
}

func (s *scope) inner() *scope {
	return &scope{frame: s.frame, outer: s, doubt: s.doubt, perItem: s.perItem}
}

func (s *scope) withDoubt(doubt string) *scope {
	inner := s.inner()
	inner.doubt = doubt
	return inner
}

func (s *scope) lookup(name string) *cell {
	for ; s != nil; s = s.outer {
		if c := s.variables[name]; c != nil {
			return c
		}
	}
	return nil
}

func (e *evaluator) define(s *scope, name string, v value) *cell {
	c := &cell{value: v, createdAt: e.clock, perItem: s.perItem}
	if name == "" {
		return c // a loop or a type switch leaves it out
	}
	if s.variables == nil {
		s.variables = map[string]*cell{}
	}
	s.variables[name] = c
	return c
}

func (f *frame) sitesTo(node ast.Node) []site {
	return append(slices.Clip(f.calls), site{f.file, node})
}
