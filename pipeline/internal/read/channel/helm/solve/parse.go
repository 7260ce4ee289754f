package solve

import (
	"text/template/parse"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
)

// Body is the name that Parse gives to a file's own template.
const Body = "\x00body"

// Parse returns the templates of a text by their names, or nil if it does not parse or itself defines Body.
// Any function may be called. The result is shared, and must not be changed.
var Parse = sandbox.Remember(func(text string) map[string]*parse.Tree {
	tree, trees := parse.New(Body), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", trees); err != nil || trees[Body] != tree {
		return nil
	}
	return trees
})
