package worktree

import (
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// grafted is a built tree's store, with some folders known by another hash.
type grafted struct {
	tree.Store
	base    tree.Store
	folders map[tree.Hash][]tree.Entry
}

// graft gives each folder of built that equals its namesake in base the hash that it has there. A built folder's own
// hash is not git's, so without this every chart would be rendered twice, and an old gap would look changed.
func graft(built, base tree.Tree) tree.Tree {
	if base.Store == nil {
		return built
	}
	g := &grafted{built.Store, base.Store, map[tree.Hash][]tree.Entry{}}
	return tree.Tree{Store: g, Root: g.folder(built.Root, base.Root)}
}

func (g *grafted) Dir(hash tree.Hash) ([]tree.Entry, error) {
	if entries, found := g.folders[hash]; found {
		return entries, nil
	}
	return g.Store.Dir(hash)
}

func (g *grafted) folder(own, namesake tree.Hash) tree.Hash {
	entries, ownErr := g.Store.Dir(own)
	theirs, err := g.base.Dir(namesake)
	if ownErr != nil || err != nil {
		return own
	}
	entries = slices.Clone(entries)
	for i, entry := range entries {
		j, found := slices.BinarySearchFunc(theirs, entry.Name, func(e tree.Entry, name string) int { return strings.Compare(e.Name, name) })
		if found && entry.Kind == tree.Dir && theirs[j].Kind == tree.Dir {
			entries[i].Hash = g.folder(entry.Hash, theirs[j].Hash)
		}
	}
	if slices.Equal(entries, theirs) {
		own = namesake
	}
	g.folders[own] = entries
	return own
}
