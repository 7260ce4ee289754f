package yamltext

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Node is a place in a document. Every method accepts a Node that does not exist.
type Node struct {
	value *yaml.Node
	key   *yaml.Node
}

// Positions parses text for its lines and comments only: values are read the way kubectl reads them, elsewhere.
// Text that does not parse gives a Node that does not exist.
func Positions(text []byte) Node {
	var document yaml.Node
	if yaml.Unmarshal(text, &document) != nil || len(document.Content) == 0 {
		return Node{}
	}
	return Node{value: document.Content[0]}
}

// Field returns the value of a mapping's key, the last one if it is repeated.
func (n Node) Field(name string) Node {
	content := n.content(yaml.MappingNode)
	for i := len(content) - 2; i >= 0; i -= 2 {
		if content[i].Value == name {
			return Node{content[i+1], content[i]}
		}
	}
	return Node{}
}

// Item returns an element of a sequence.
func (n Node) Item(i int) Node {
	if content := n.content(yaml.SequenceNode); i < len(content) {
		return Node{value: content[i]}
	}
	return Node{}
}

// Keys returns a mapping's keys as written, in order and with repeats.
func (n Node) Keys() []string {
	var keys []string
	for pair := range slices.Chunk(n.content(yaml.MappingNode), 2) {
		keys = append(keys, pair[0].Value)
	}
	return keys
}

// Line returns the line of the node or its key, or fallback.
func (n Node) Line(fallback int) int {
	switch {
	case n.key != nil:
		return n.key.Line
	case n.value != nil:
		return n.value.Line
	}
	return fallback
}

// Comment joins the comments above and inside the node into one line.
func (n Node) Comment() string {
	var parts []string
	var gather func(*yaml.Node)
	gather = func(node *yaml.Node) {
		for line := range strings.Lines(node.HeadComment + "\n" + node.LineComment) {
			line = strings.Trim(line, "# \t\r\n")
			if line != "" && !slices.Contains(parts, line) {
				parts = append(parts, line)
			}
		}
		for _, child := range node.Content {
			gather(child)
		}
	}
	if n.value != nil {
		gather(n.value)
	}
	return strings.Join(parts, " ")
}

func (n Node) content(kind yaml.Kind) []*yaml.Node {
	value := n.value
	if value != nil && value.Kind == yaml.AliasNode {
		value = value.Alias
	}
	if value == nil || value.Kind != kind {
		return nil
	}
	return value.Content
}
