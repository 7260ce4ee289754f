package markers

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
)

// maxRolePermissions bounds what the markers of one run may expand to.
const maxRolePermissions = 10 * rbac.MaxRulePermissions

// outcome is what the generator runs did with one Go file.
type outcome struct {
	// run is the first that loads the file.
	run *run
	// discarded is why that run drops the file's package.
	discarded string
	// skipped is why no run loads the file.
	skipped string
	// unwanted says that no run even looks at its folder.
	unwanted bool
	// old says that its markers are read as controller-gen v0.1 does.
	old bool
}

type generator struct {
	outcomes map[*goFile]outcome
	result   channel.Result
}

// generate simulates the runs, and lists every marker with the role that it goes into or the reason why it is ignored.
func generate(packages []*goPackage, runs []*run) channel.Result {
	g := generator{outcomes: map[*goFile]outcome{}}
	for _, r := range runs {
		if r.resolved {
			g.execute(r, slices.DeleteFunc(slices.Clone(packages), func(p *goPackage) bool { return !r.reads(p) }))
		}
	}
	oldSpelling := oldModules(packages)
	for _, p := range packages {
		if _, seen := g.outcomes[p.files[0]]; !seen {
			g.handleUnclaimed(p, runs, oldSpelling[p.module])
		}
		for _, f := range p.files {
			g.report(f)
		}
	}
	return g.result
}

// handleUnclaimed handles a package that no command is known to read.
func (g *generator) handleUnclaimed(p *goPackage, runs []*run, oldSpelling bool) {
	own := slices.DeleteFunc(slices.Clone(runs), func(r *run) bool { return !slices.Contains(r.modules, p.module) })
	old := (oldSpelling || len(own) > 0) && !slices.ContainsFunc(own, func(r *run) bool { return !r.old })
	left := outcome{old: old, unwanted: true}
	switch {
	case len(own) > 0 && !slices.ContainsFunc(own, func(r *run) bool { return !r.resolved }):
		left.skipped = "no controller-gen command has its package in paths="
	case !(pattern{dir: p.module, recursive: true}).matches(p):
		left.skipped = "Go tools skip its folder"
	default:
		g.execute(&run{name: p.dir, at: rbac.Location{Path: p.dir}, tags: defaultTags(), old: old}, []*goPackage{p})
		return
	}
	for _, f := range p.files {
		g.outcomes[f] = left
	}
}

func (g *generator) execute(r *run, packages []*goPackage) {
	out := output{run: r, Source: rbac.Source{Name: r.name, Path: r.at.Path, Output: r.output}}
	out.Gaps = slices.Clone(r.gaps)
	for _, p := range packages {
		var loaded []*goFile
		for _, f := range p.files {
			if reason := f.skipped(r); reason == "" {
				loaded = append(loaded, f)
			} else if _, seen := g.outcomes[f]; !seen {
				g.outcomes[f] = outcome{skipped: reason, old: r.old}
			}
		}
		discarded := out.addPackage(loaded)
		for _, f := range loaded {
			if g.outcomes[f].run == nil {
				g.outcomes[f] = outcome{run: r, discarded: discarded, old: r.old}
			}
		}
	}
	if len(out.Gaps) > 0 && len(out.Roles) == 0 {
		out.role(marker{})
	}
	for i := range out.Roles {
		out.Roles[i].Partial = len(out.Gaps) > 0
	}
	out.Class = cmp.Or(out.Class, r.class, rbac.Shipped)
	if r.class == rbac.Excluded {
		out.Class = r.class
	}
	if !out.Empty() {
		g.result.Sources = append(g.result.Sources, out.Source)
	}
}

// report lists a file's markers, and its mistakes in a source of the file's own class.
func (g *generator) report(f *goFile) {
	o := g.outcomes[f]
	source := rbac.Source{Name: f.Path, Path: f.Path, Class: f.Class}
	if f.Found.SyntaxError != nil && o.run == nil {
		source.Gaps = []rbac.Gap{syntaxGap(f)}
	}
	for _, m := range f.markers(o.old) {
		m.At.Path = f.Path
		entry := rbac.Marker{
			Rule:      m.Rule,
			Namespace: m.namespace,
			Class:     f.Class,
			Ignored:   cmp.Or(o.skipped, m.ignored),
		}
		problem := rbac.Problem{Rule: rbac.ProblemMalformedMarker, At: m.At}
		switch {
		case entry.Ignored == "" && m.malformed != "":
			entry.Ignored = "it is malformed: " + m.malformed
			problem.Message = "controller-gen fails on this marker and drops its whole package: " + m.malformed
		case entry.Ignored != "" || o.discarded != "":
			entry.Ignored = cmp.Or(entry.Ignored, o.discarded)
			problem.Rule = rbac.ProblemIgnoredMarker
			problem.Message = "controller-gen ignores this marker: " + entry.Ignored
		default:
			entry.Source = o.run.name
			entry.Role = o.run.roleOf(m)
			entry.Lists = resourcesOf(f.Found.Uses.Lists, m.Resources)
			entry.Owners = resourcesOf(f.Found.Uses.Owners, m.Resources)
			problem.Message = m.mistake()
		}
		g.result.Markers = append(g.result.Markers, entry)
		if problem.Message != "" && (!o.unwanted || f.Class == rbac.Shipped) {
			source.Problems = append(source.Problems, problem)
		}
	}
	if !source.Empty() {
		g.result.Sources = append(g.result.Sources, source)
	}
}

// output is what one run writes.
type output struct {
	rbac.Source
	run   *run
	index map[rbac.Ref]int
	size  float64
}

// addPackage adds the rules of a package, or returns why all of them are lost.
func (o *output) addPackage(files []*goFile) (discarded string) {
	gaps := failures(files, o.run.old)
	o.Gaps = append(o.Gaps, gaps...)
	if len(gaps) > 0 {
		discarded = fmt.Sprintf("the error at %s:%d discards its package", gaps[0].At.Path, gaps[0].At.Line)
	}
	for _, f := range files {
		if f.Found.SyntaxError != nil {
			o.addClass(f.Class)
		}
		for _, m := range f.markers(o.run.old) {
			if m.ignored != "" {
				continue
			}
			o.addClass(f.Class)
			m.At.Path = f.Path
			if m.malformed != "" {
				continue
			}
			role := o.role(m) // the role exists even if its rules are lost
			if discarded == "" && o.fits(m.Rule) {
				role.Rules = append(role.Rules, m.Rule)
			}
		}
	}
	return discarded
}

func (o *output) addClass(class rbac.Class) {
	if o.Class == "" || class == rbac.Shipped {
		o.Class = class
	}
}

func (o *output) fits(rule rbac.Rule) bool {
	err := rule.CheckSize()
	if err == nil && o.size+rule.Size() > maxRolePermissions {
		err = fmt.Errorf("the markers expand to over %d permissions; this one was not read", maxRolePermissions)
	}
	if err != nil {
		o.Gaps = append(o.Gaps, rbac.Gap{At: rule.At, Reason: err.Error()})
		return false
	}
	o.size += rule.Size()
	return true
}

func (o *output) role(m marker) *rbac.Role {
	ref := o.run.roleOf(m)
	if _, found := o.index[ref]; !found {
		at := o.run.at
		if at.Line == 0 && m.At.Line > 0 {
			at = m.At
		}
		if o.index == nil {
			o.index = map[rbac.Ref]int{}
		}
		o.index[ref] = len(o.Roles)
		o.Roles = append(o.Roles, rbac.Role{Object: rbac.Object{Ref: ref, At: at}})
	}
	return &o.Roles[o.index[ref]]
}

func failures(files []*goFile, old bool) []rbac.Gap {
	var gaps []rbac.Gap
	for _, f := range files {
		if f.Found.SyntaxError != nil {
			gaps = append(gaps, syntaxGap(f))
		}
		for _, m := range f.markers(old) {
			if m.malformed != "" {
				gaps = append(gaps, rbac.Gap{At: rbac.Location{Path: f.Path, Line: m.At.Line},
					Reason: "a malformed marker discards all markers of its package: " + m.malformed})
			}
		}
	}
	return gaps
}

func syntaxGap(f *goFile) rbac.Gap {
	return rbac.Gap{
		At:     rbac.Location{Path: f.Path, Line: f.Found.SyntaxError.Line},
		Reason: "the file has markers and cannot be read as Go: " + f.Found.SyntaxError.Text,
	}
}
