// Package solve finds the branches of a chart's templates that bear RBAC, and the values that would take each.
// It only proposes: what it cannot follow is assumed to hold, and a render decides.
package solve

import (
	"slices"
	"strings"
	"text/template/parse"
)

// Placeholder is the value of a setting for which any name will do.
const Placeholder = "my-value"

// The steps of a walk are bounded for each template and for the chart, and so is the nesting of named templates.
const (
	maxTemplateSteps = 200_000
	maxChartSteps    = 1_000_000
	maxDepth         = 24
)

// Place is a byte offset in a file.
type Place struct {
	File   string
	Offset int
}

// Template is a file that is rendered.
type Template struct {
	File string
	// Keys lead from the top chart's values to those of the template's chart.
	Keys []string
	// Switches are the values, one for each chart on the way, that must be true for it to be turned on.
	Switches [][]string
}

// Branch is one way to a place that bears RBAC. A place in a named template has one for each call.
type Branch struct {
	Place
	// Text says that the place is text, which Rewrite marks. Otherwise it is a restriction that can be left out, or
	// an action that prints RBAC.
	Text   bool
	guards []guard
}

// Wholesale is a value whose content becomes rules, a part of them, or whole objects.
type Wholesale struct {
	Place
	Key     string
	Objects bool
}

// Chart holds what the walks of a chart's templates found.
type Chart struct {
	Branches  []Branch
	Wholesale []Wholesale

	defaults map[string]any
	texts    map[string]string
	trees    map[string]definition
	// uses has how each value is read, by its joined path.
	uses   map[string]*use
	solved map[question]ways
	steps  int
	cut    bool
}

// definition is a file's own template, or one that it names.
type definition struct {
	root *parse.ListNode
	file string
}

// New parses files, which map names to texts. Of two named templates, that of the earlier name in order wins.
// A file that does not parse is left out, since the render reports it.
func New(order []string, files map[string]string, defaults map[string]any) *Chart {
	c := &Chart{defaults: defaults, texts: files, trees: map[string]definition{}, uses: map[string]*use{},
		solved: map[question]ways{}}
	for _, file := range slices.Backward(order) {
		for name, tree := range Parse(files[file]) {
			if name == Body {
				name = file
			}
			c.trees[name] = definition{tree.Root, file}
		}
	}
	return c
}

// Walk adds the branches of a template.
func (c *Chart) Walk(t Template) {
	w := &walker{Chart: c, lastStep: min(c.steps+maxTemplateSteps, maxChartSteps)}
	for _, keys := range t.Switches {
		w.guards = append(w.guards, guard{term: c.ref(keys), want: true})
	}
	w.template(t.File, &term{kind: contextTerm, path: t.Keys}, true)
}

// Complete is false if a walk was cut short.
func (c *Chart) Complete() bool { return !c.cut }

// Settings returns the settings that may take a branch, the smallest first. An empty one means that the defaults may.
// There is none for a branch that no values can take.
func (c *Chart) Settings(b Branch) []Setting {
	var settings []Setting
	for _, w := range c.satisfy(b.guards) {
		s := c.setting(w)
		if !slices.ContainsFunc(settings, func(other Setting) bool { return slices.Equal(s, other) }) {
			settings = append(settings, s)
		}
	}
	return settings
}

// Line returns the line of the first thing at a place that is no white space.
func (c *Chart) Line(p Place) int {
	text := c.texts[p.File]
	rest := strings.TrimLeft(text[p.Offset:], " \t\r\n")
	return strings.Count(text[:len(text)-len(rest)], "\n") + 1
}

func (c *Chart) satisfy(guards []guard) ways {
	all := always
	for _, g := range guards {
		all = c.both(all, c.test(g.term, truthy, g.want))
	}
	return all
}
