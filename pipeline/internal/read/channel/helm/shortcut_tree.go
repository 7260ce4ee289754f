package helm

import (
	"slices"
	"text/template/parse"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm/solve"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
)

var (
	// changingFunctions change a table or a list that they are given.
	changingFunctions = []string{
		"set", "unset", "merge", "mustMerge", "mergeOverwrite", "mustMergeOverwrite", "sortAlpha",
	}
	// notingFunctions leave a note on the file that is being rendered.
	notingFunctions = []string{"lookup", "fail", "required", solve.Mark}
	// fileFields are the keys and the methods of a chart's context that lead to the name of that file.
	fileFields = []string{"Template", "Subcharts", "AsMap", "Encode", "PathValue", "Table", "YAML"}
)

// parsedTree is a template, with what it may do in any of its branches.
type parsedTree struct {
	*parse.Tree
	// functions are those that it calls, and templates those that it calls with the template action.
	functions, templates []string
	// isSupported says that the shortcut has all those functions.
	isSupported, changes, notes bool
	// seesFile says that, given a chart's context, it may learn from it which file is being rendered.
	seesFile bool
}

// parseText returns the templates of a text, or nil if it does not parse.
var parseText = sandbox.Remember(func(text string) (parsed []*parsedTree) {
	for _, tree := range solve.Parse(text) {
		p := &parsedTree{Tree: tree}
		p.inspect(tree.Root, true)
		p.isSupported = !slices.ContainsFunc(p.functions, func(name string) bool { return functionNames()[name] == nil })
		parsed = append(parsed, p)
	}
	return parsed
})

// inspect looks at a node and all below it. isOuter says that the dot is still the one that the template was given.
func (p *parsedTree) inspect(node parse.Node, isOuter bool) {
	switch node := node.(type) {
	case *parse.ListNode:
		for i := 0; node != nil && i < len(node.Nodes); i++ {
			p.inspect(node.Nodes[i], isOuter)
		}
	case *parse.ActionNode:
		p.inspect(node.Pipe, isOuter)
	case *parse.IfNode:
		p.inspectBranch(&node.BranchNode, isOuter, isOuter)
	case *parse.WithNode:
		p.inspectBranch(&node.BranchNode, isOuter, false)
	case *parse.RangeNode:
		p.inspectBranch(&node.BranchNode, isOuter, false)
	case *parse.TemplateNode:
		p.templates = appendNew(p.templates, node.Name)
		if pipe := node.Pipe; pipe != nil && (len(pipe.Decl) > 0 || len(pipe.Cmds) > 1 || !isBare(pipe.Cmds[0].Args)) {
			p.inspect(pipe, isOuter)
		}
	case *parse.PipeNode:
		for _, command := range node.Cmds {
			p.inspectCommand(command.Args, isOuter)
		}
	case *parse.ChainNode:
		p.inspect(node.Node, isOuter)
		p.inspectFields(node.Field)
	case *parse.FieldNode:
		p.inspectFields(node.Ident)
	case *parse.VariableNode:
		p.seesFile = p.seesFile || isBare([]parse.Node{node})
		p.inspectFields(node.Ident)
	case *parse.DotNode:
		p.seesFile = p.seesFile || isOuter
	case *parse.IdentifierNode:
		p.functions = appendNew(p.functions, node.Ident)
		p.changes = p.changes || slices.Contains(changingFunctions, node.Ident)
		p.notes = p.notes || slices.Contains(notingFunctions, node.Ident)
	}
}

func (p *parsedTree) inspectBranch(node *parse.BranchNode, isOuter, staysOuter bool) {
	p.inspect(node.Pipe, isOuter)
	p.inspect(node.List, staysOuter)
	p.inspect(node.ElseList, isOuter)
}

// inspectCommand lets the context be handed on to another template, which is judged when it runs.
func (p *parsedTree) inspectCommand(args []parse.Node, isOuter bool) {
	function, isCall := args[0].(*parse.IdentifierNode)
	if isCall && (function.Ident == "include" || function.Ident == "tpl") && len(args) == 3 && isBare(args[2:]) {
		args = args[:2]
	}
	for _, arg := range args {
		p.inspect(arg, isOuter)
	}
}

func (p *parsedTree) inspectFields(names []string) {
	p.seesFile = p.seesFile || slices.ContainsFunc(names, func(name string) bool {
		return slices.Contains(fileFields, name)
	})
}

// isBare reports whether the words of a command are only "." or "$".
func isBare(args []parse.Node) bool {
	variable, isVariable := args[0].(*parse.VariableNode)
	isDollar := isVariable && slices.Equal(variable.Ident, []string{"$"})
	return len(args) == 1 && (isDollar || args[0].Type() == parse.NodeDot)
}

func appendNew(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}
