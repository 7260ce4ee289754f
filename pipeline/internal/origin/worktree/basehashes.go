package worktree

import (
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// rehashedStore is the store of a built tree in which some folders have the hashes of a base tree.
type rehashedStore struct {
	tree.Store
	base    tree.Store
	folders map[tree.Hash][]tree.Entry
}

// reuseBaseHashes gives each folder of built that is the same in base the hash that it has there. A built folder's
// own hash is not git's, so without this every chart would be rendered twice, and an old gap would look changed.
func reuseBaseHashes(built, base tree.Tree) tree.Tree {
	if base.Store == nil {
		return built
	}
	s := &rehashedStore{Store: built.Store, base: base.Store, folders: map[tree.Hash][]tree.Entry{}}
	return tree.Tree{Store: s, Root: s.rehash(built.Root, base.Root)}
}

func (s *rehashedStore) Dir(hash tree.Hash) ([]tree.Entry, error) {
	if entries, found := s.folders[hash]; found {
		return entries, nil
	}
	return s.Store.Dir(hash)
}

// rehash takes the two hashes of one path, and returns baseHash if the folders are equal.
func (s *rehashedStore) rehash(hash, baseHash tree.Hash) tree.Hash {
	entries, err := s.Store.Dir(hash)
	baseEntries, baseErr := s.base.Dir(baseHash)
	if err != nil || baseErr != nil {
		return hash
	}
	entries = slices.Clone(entries)
	for i, entry := range entries {
		j, found := slices.BinarySearchFunc(baseEntries, entry.Name, compareName)
		if found && entry.Kind == tree.Dir && baseEntries[j].Kind == tree.Dir {
			entries[i].Hash = s.rehash(entry.Hash, baseEntries[j].Hash)
		}
	}
	if slices.Equal(entries, baseEntries) {
		hash = baseHash
	}
	s.folders[hash] = entries
	return hash
}

func compareName(entry tree.Entry, name string) int { return strings.Compare(entry.Name, name) }
