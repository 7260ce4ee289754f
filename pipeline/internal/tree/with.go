package tree

import (
	"errors"
	"slices"
	"strings"
)

// joinedStore looks in a second store for what the first lacks.
type joinedStore struct{ first, second Store }

// With returns the tree with another as one more folder at its top, in place of whatever had that name.
func (t Tree) With(name string, other Tree) Tree {
	entries, _ := t.Store.Dir(t.Root) // a tree that cannot be read names no other
	entries = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Name == name })
	entries = append(entries, Entry{name, Dir, other.Root})
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	root := hashOfFolder(entries)
	return Tree{&editedStore{joinedStore{t.Store, other.Store}, map[Hash][]Entry{root: entries}}, root}
}

func (s joinedStore) Dir(hash Hash) ([]Entry, error) {
	entries, err := s.first.Dir(hash)
	if errors.Is(err, ErrMissing) {
		return s.second.Dir(hash)
	}
	return entries, err
}

func (s joinedStore) Blob(hash Hash) ([]byte, error) {
	content, err := s.first.Blob(hash)
	if errors.Is(err, ErrMissing) {
		return s.second.Blob(hash)
	}
	return content, err
}
