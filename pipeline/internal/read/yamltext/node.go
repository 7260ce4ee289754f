package yamltext

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// Node is a place in a document. Every method accepts a Node that does not exist.
type Node struct {
	value *yaml.Node
	key   *yaml.Node
	// document is set, and the others are not, in the node at the top.
	document *unparsed
}

// unparsed is a document that is parsed when a place in it is first asked for. Of most, none ever is.
type unparsed struct {
	text []byte
	top  func() *yaml.Node
}

// Positions gives the lines and comments of a text: values are read the way kubectl reads them, elsewhere.
// Text that does not parse gives a Node that does not exist.
func Positions(text []byte) Node {
	text = bytes.Clone(text) // it may be lent
	return Node{document: &unparsed{text, sync.OnceValue(func() *yaml.Node { return parse(text) })}}
}

func parse(text []byte) *yaml.Node {
	var document yaml.Node
	if yaml.Unmarshal(text, &document) != nil || len(document.Content) == 0 {
		return nil
	}
	return document.Content[0]
}

func (n Node) parsed() *yaml.Node {
	if n.document != nil {
		return n.document.top()
	}
	return n.value
}

// FieldLine returns the line of a mapping's key, or else that of the mapping, or else 1. It parses nothing for a key
// at the top that starts exactly one line.
func (n Node) FieldLine(name string) int {
	if n.document != nil {
		text, key := n.document.text, []byte("\n"+name+": ")
		before, after, found := bytes.Cut(text, key)
		switch isFirst := bytes.HasPrefix(text, key[1:]); {
		case isFirst && !found:
			return 1
		case !isFirst && found && !bytes.Contains(after, key):
			return bytes.Count(before, []byte("\n")) + 2
		}
	}
	return n.Field(name).Line(n.Line(1))
}

// Field returns the value of a mapping's key, the last one if it is repeated.
func (n Node) Field(name string) Node {
	content := n.content(yaml.MappingNode)
	for i := len(content) - 2; i >= 0; i -= 2 {
		if content[i].Value == name {
			return Node{value: content[i+1], key: content[i]}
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
	case n.parsed() != nil:
		return n.parsed().Line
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
	if value := n.parsed(); value != nil {
		gather(value)
	}
	return strings.Join(parts, " ")
}

func (n Node) content(kind yaml.Kind) []*yaml.Node {
	value := n.parsed()
	if value != nil && value.Kind == yaml.AliasNode {
		value = value.Alias
	}
	if value == nil || value.Kind != kind {
		return nil
	}
	return value.Content
}
