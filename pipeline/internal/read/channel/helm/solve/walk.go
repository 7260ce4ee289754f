package solve

import (
	"maps"
	"slices"
	"strings"
	"text/template/parse"
)

// guard is a condition on the way to a node.
type guard struct {
	term *term
	want bool
	// pipe is the condition of an if, in file. The others cannot be forced.
	pipe *parse.PipeNode
	file string
}

type variable struct {
	name string
	term *term
	// guards is how many held where it was declared.
	guards int
}

// frame is the state of one template's call.
type frame struct {
	file      string
	dot       *term
	variables []*variable
	// output has the pieces that it prints, each under its guards beyond the first outer.
	output []*term
	outer  int
	// emitting is false while the output only feeds a condition or a variable.
	emitting bool
}

// walker visits every node of a template, on both sides of each condition.
type walker struct {
	*Chart
	frame
	outline
	guards   []guard
	lastStep int
	// calls has the templates under way.
	calls []string
}

// template walks a file or a named template, and returns its output.
func (w *walker) template(name string, dot *term, emitting bool) *term {
	tree, defined := w.trees[name]
	if !defined || slices.Contains(w.calls, name) {
		return nil
	}
	if len(w.calls) == maxDepth {
		// Output that only feeds a condition leaves it undecided, and so hides no branch.
		w.cut = w.cut || emitting
		return nil
	}
	caller := w.frame
	w.frame = frame{file: tree.file, dot: dot, outer: len(w.guards), emitting: emitting}
	w.bind("$", dot, false)
	w.calls = append(w.calls, name)
	w.list(tree.root)
	w.calls = w.calls[:len(w.calls)-1]
	output := w.output
	w.frame = caller
	if len(output) == 1 {
		return output[0]
	}
	return call(printed, output...)
}

func (w *walker) list(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		if w.steps++; w.steps > w.lastStep {
			w.cut = true
			return
		}
		switch node := node.(type) {
		case *parse.TextNode:
			text := string(node.Text)
			w.noteText(Place{w.file, int(node.Pos)}, text)
			if text = strings.TrimSpace(text); text != "" {
				w.print(literal(text))
			}
		case *parse.ActionNode:
			w.action(node)
		case *parse.TemplateNode:
			w.print(w.template(node.Name, w.quietly(node.Pipe), w.emitting))
		case *parse.IfNode:
			w.branch(&node.BranchNode)
		case *parse.WithNode:
			w.branch(&node.BranchNode)
		case *parse.RangeNode:
			w.loop(node)
		}
	}
}

func (w *walker) action(node *parse.ActionNode) {
	if len(node.Pipe.Decl) > 0 {
		// A variable that holds rules is printed later, so their branches are noted here.
		before := w.outline
		w.outline = outline{section: "metadata"}
		w.pipeline(node.Pipe)
		w.outline = before
		return
	}
	before := w.outline
	result := w.pipeline(node.Pipe)
	if w.emitting && w.outline == before {
		w.noteAction(Place{w.file, int(node.Pos)}, result)
	}
	w.print(result)
}

func (w *walker) quietly(pipe *parse.PipeNode) *term {
	emitting := w.emitting
	w.emitting = false
	result := w.pipeline(pipe)
	w.emitting = emitting
	return result
}

func (w *walker) print(piece *term) {
	if len(w.calls) == 1 {
		return // nothing reads a file's own output
	}
	if own := w.guards[w.outer:]; len(own) > 0 {
		piece = choice(conjunction(own), piece, literal(""))
	}
	w.output = append(w.output, piece)
}

func (w *walker) branch(node *parse.BranchNode) {
	declared := len(w.variables)
	g := guard{term: w.quietly(node.Pipe), want: true, file: w.file}
	dot := g.term
	if node.NodeType == parse.NodeIf {
		dot, g.pipe = w.dot, node.Pipe
	}
	w.under(g, dot, node.List)
	g.want = false
	w.under(g, w.dot, node.ElseList)
	if node.ElseList == nil && onlyRestricts(node.List) {
		w.addBranch(Place{w.file, int(node.Pos)}, false, g)
	}
	w.variables = w.variables[:declared]
}

func (w *walker) loop(node *parse.RangeNode) {
	emitting := w.emitting
	w.emitting = false
	over := w.commands(node.Pipe)
	w.emitting = emitting
	w.noteNames(Place{w.file, int(node.Pos)}, over)
	for _, item := range w.items(over) {
		declared := len(w.variables)
		for i, name := range slices.Backward(node.Pipe.Decl) {
			if i == len(node.Pipe.Decl)-1 {
				w.bind(name.Ident[0], item.value, false)
			} else {
				w.bind(name.Ident[0], item.key, false)
			}
		}
		w.under(guard{term: over, want: true}, item.value, node.List)
		w.variables = w.variables[:declared]
	}
	w.under(guard{term: over}, w.dot, node.ElseList)
}

type item struct{ key, value *term }

// items returns each member of a table or a written list. One item stands for all of any other list.
func (w *walker) items(over *term) []item {
	var items []item
	var keys []string
	switch {
	case over.is(callTerm) && (over.function == "list" || over.function == "tuple"):
		for _, arg := range over.args {
			items = append(items, item{value: arg})
		}
		return items
	case over.is(dictTerm):
		keys = slices.Sorted(maps.Keys(over.fields))
	case over.is(valueTerm):
		if table, isTable := w.defaultOf(over.path).(map[string]any); isTable {
			keys = slices.Sorted(maps.Keys(table))
			if len(keys) == 0 {
				keys = []string{Placeholder}
			}
		}
	}
	for _, key := range keys {
		items = append(items, item{literal(key), w.field(over, key)})
	}
	if len(items) > 0 {
		return items
	}
	if over.is(valueTerm) {
		return []item{{value: w.field(over, anyItem)}}
	}
	var members []*term
	for _, source := range w.values(over) {
		members = append(members, w.field(source, anyItem))
	}
	if len(members) == 0 {
		return []item{{}}
	}
	return []item{{value: call("concat", members...)}}
}

func (w *walker) under(g guard, dot *term, list *parse.ListNode) {
	outerDot, declared := w.dot, len(w.variables)
	w.guards, w.dot = append(w.guards, g), dot
	w.list(list)
	w.guards, w.dot, w.variables = w.guards[:len(w.guards)-1], outerDot, w.variables[:declared]
}

func (w *walker) variable(name string) *variable {
	for _, v := range slices.Backward(w.variables) {
		if v.name == name {
			return v
		}
	}
	return &variable{guards: len(w.guards)}
}

func (w *walker) bind(name string, t *term, assign bool) {
	if !assign {
		w.variables = append(w.variables, &variable{name, t, len(w.guards)})
		return
	}
	v := w.variable(name)
	v.term = choice(conjunction(w.guards[v.guards:]), t, v.term)
}

func conjunction(guards []guard) *term {
	all := append(make([]*term, 0, 1+len(guards)), literal(true))
	for _, g := range guards {
		if g.want {
			all = append(all, g.term)
		} else {
			all = append(all, call("not", g.term))
		}
	}
	return call("and", all...)
}
