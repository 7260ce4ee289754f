package tree

import (
	"crypto/sha1"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Builder makes a tree of files that are not in git: a work tree, or a downloaded chart.
type Builder struct {
	root  folder
	blobs map[Hash]func() ([]byte, error)
}

type folder struct {
	files   map[string]Entry
	folders map[string]*folder
}

type builtStore struct {
	dirs  map[Hash][]Entry
	blobs map[Hash]func() ([]byte, error)
}

// HashOf returns the hash that git gives content, so that caches serve files from anywhere.
func HashOf(content []byte) Hash {
	h := sha1.New()
	fmt.Fprintf(h, "blob %d\x00", len(content))
	h.Write(content)
	return Hash(h.Sum(nil))
}

// Add puts a file, or a symlink whose content is its target, at name.
func (b *Builder) Add(name string, kind Kind, content []byte) {
	b.AddLazy(name, kind, HashOf(content), func() ([]byte, error) { return content, nil })
}

// AddLazy puts an entry at name whose content is read only when it is asked for.
func (b *Builder) AddLazy(name string, kind Kind, hash Hash, read func() ([]byte, error)) {
	if b.blobs == nil {
		b.blobs = map[Hash]func() ([]byte, error){}
	}
	b.blobs[hash] = read
	at := &b.root
	parts := strings.Split(name, "/")
	for _, part := range parts[:len(parts)-1] {
		if at.folders == nil {
			at.folders = map[string]*folder{}
		}
		if at.folders[part] == nil {
			at.folders[part] = &folder{}
		}
		at = at.folders[part]
	}
	if at.files == nil {
		at.files = map[string]Entry{}
	}
	base := parts[len(parts)-1]
	at.files[base] = Entry{base, kind, hash}
}

// Tree returns what was added.
func (b *Builder) Tree() Tree {
	store := &builtStore{dirs: map[Hash][]Entry{}, blobs: b.blobs}
	return Tree{store, store.add(&b.root)}
}

func (s *builtStore) add(f *folder) Hash {
	entries := slices.Collect(maps.Values(f.files))
	for name, sub := range f.folders {
		entries = append(entries, Entry{name, Dir, s.add(sub)})
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	hash := hashOfFolder(entries)
	s.dirs[hash] = entries
	return hash
}

func hashOfFolder(entries []Entry) Hash {
	h := sha1.New()
	for _, e := range entries {
		fmt.Fprintf(h, "%d %s\x00%s", e.Kind, e.Name, e.Hash[:])
	}
	return Hash(h.Sum(nil))
}

func (s *builtStore) Dir(hash Hash) ([]Entry, error) {
	entries, found := s.dirs[hash]
	if !found {
		return nil, ErrMissing
	}
	return entries, nil
}

func (s *builtStore) Blob(hash Hash) ([]byte, error) {
	read, found := s.blobs[hash]
	if !found {
		return nil, ErrMissing
	}
	return read()
}
