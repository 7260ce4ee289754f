package gitpack

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// node is a file, or a folder if it has children. Once stored it never changes, so commits share it.
type node struct {
	content  []byte
	children map[string]*node
	// stored is the node in the pack, and base its earlier version.
	stored, base *packed
}

// with returns the folder n with one file set. n may be nil.
func (n *node) with(path string, content []byte) *node {
	n = n.editable()
	if n.children == nil {
		n.children = map[string]*node{}
	}
	name, rest, nested := strings.Cut(path, "/")
	if nested {
		n.children[name] = n.children[name].with(rest, content)
	} else {
		file := n.children[name].editable()
		file.content = content
		n.children[name] = file
	}
	return n
}

func (n *node) editable() *node {
	switch {
	case n == nil:
		return &node{}
	case n.stored == nil:
		return n
	}
	return &node{children: maps.Clone(n.children), base: n.stored}
}

// store puts a node and all that is new beneath it into the pack.
func (w *Writer) store(n *node) *packed {
	if n.stored != nil {
		return n.stored
	}
	kind, content := plumbing.BlobObject, n.content
	if n.children != nil || n == w.head.root {
		kind, content = plumbing.TreeObject, w.folder(n)
	}
	n.stored = w.pack.add(kind, content, n.base)
	n.base = nil
	return n.stored
}

// folder encodes a tree. Git sorts a folder as if its name ended in a slash.
func (w *Writer) folder(n *node) []byte {
	keys := make([]string, 0, len(n.children))
	for name, child := range n.children {
		if child.children != nil {
			name += "/"
		}
		keys = append(keys, name)
	}
	slices.Sort(keys)
	content := make([]byte, 0, 48*len(keys))
	for _, key := range keys {
		name, isFolder := strings.CutSuffix(key, "/")
		mode := "100644 "
		if isFolder {
			mode = "40000 "
		}
		content = append(append(append(content, mode...), name...), 0)
		content = append(content, w.store(n.children[name]).hash[:]...)
	}
	return content
}
