// Package tree reads the files of one release by content hash, with no checkout and no way out of the tree.
package tree

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// The limits on what is read. Past them a file is a gap.
const (
	MaxFileSize = 128 << 20
	MaxDepth    = 100
	maxLinks    = 40
)

// The ways in which a path that exists can be unreadable. A path that does not exist gives fs.ErrNotExist.
var (
	ErrMissing   = errors.New("the repository lacks this git object; fetch it without a filter or size limit")
	ErrDamaged   = errors.New("this git object is damaged; run git fsck, or clone the repository again")
	ErrTooLarge  = fmt.Errorf("the file is over the limit of %d MiB", MaxFileSize>>20)
	ErrOutside   = errors.New("the path leads out of the repository")
	ErrSubmodule = errors.New("submodules are not read; audit this one as a component of its own")
)

// Hash is the git hash of a file or folder.
type Hash [20]byte

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// Kind is the type of an entry.
type Kind uint8

// The kinds of entry.
const (
	File Kind = iota
	Dir
	Symlink
	Submodule
)

// Entry is one name in a folder.
type Entry struct {
	Name string
	Kind Kind
	Hash Hash
}

// Store holds content by hash. It is safe for concurrent use, and callers do not change what it returns.
type Store interface {
	// Dir returns a folder's entries, sorted by name.
	Dir(Hash) ([]Entry, error)
	Blob(Hash) ([]byte, error)
}

// Tree is a root folder in a store. Paths are slash-separated and relative to it; the root itself is ".".
type Tree struct {
	Store Store
	Root  Hash
}

// Lookup follows symlinks to the file or folder at name, and returns it with its real path.
func (t Tree) Lookup(name string) (Entry, string, error) {
	trail := append(make([]Entry, 0, 16), Entry{Kind: Dir, Hash: t.Root})
	links := 0
	for rest := name; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		switch part {
		case "", ".":
			continue
		case "..":
			trail = trail[:len(trail)-1]
			if len(trail) == 0 {
				return Entry{}, "", ErrOutside
			}
			continue
		}
		entry, err := t.child(trail[len(trail)-1], part)
		if err != nil {
			return Entry{}, "", err
		}
		if entry.Kind != Symlink {
			trail = append(trail, entry)
			continue
		}
		links++
		if links > maxLinks {
			return Entry{}, "", errors.New("the symlinks form a loop")
		}
		target, err := t.Store.Blob(entry.Hash)
		if err != nil {
			return Entry{}, "", err
		}
		if path.IsAbs(string(target)) {
			return Entry{}, "", ErrOutside
		}
		rest = string(target) + "/" + rest
	}
	if links == 0 {
		return trail[len(trail)-1], path.Clean(strings.TrimLeft(name, "/")), nil
	}
	parts := []string{"."}
	for _, entry := range trail {
		parts = append(parts, entry.Name)
	}
	return trail[len(trail)-1], path.Join(parts...), nil
}

// ReadFile returns the content of the file at name.
func (t Tree) ReadFile(name string) ([]byte, error) {
	entry, _, err := t.Lookup(name)
	if err != nil {
		return nil, err
	}
	if entry.Kind != File {
		return nil, errors.New("a folder stands where a file is expected")
	}
	return t.Store.Blob(entry.Hash)
}

// ReadDir returns the entries of the folder at name, sorted by name.
func (t Tree) ReadDir(name string) ([]Entry, error) {
	entry, _, err := t.Lookup(name)
	if err != nil {
		return nil, err
	}
	if entry.Kind != Dir {
		return nil, errors.New("a file stands where a folder is expected")
	}
	return t.Store.Dir(entry.Hash)
}

// Within reports whether name is dir or lies below it.
func Within(name, dir string) bool {
	return dir == "." || strings.HasPrefix(name, dir) && (len(name) == len(dir) || name[len(dir)] == '/')
}

func (t Tree) child(parent Entry, name string) (Entry, error) {
	if parent.Kind != Dir {
		return Entry{}, fs.ErrNotExist
	}
	entries, err := t.Store.Dir(parent.Hash)
	if err != nil {
		return Entry{}, err
	}
	byName := func(e Entry, name string) int { return strings.Compare(e.Name, name) }
	i, found := slices.BinarySearchFunc(entries, name, byName)
	switch {
	case !found:
		return Entry{}, fs.ErrNotExist
	case entries[i].Kind == Submodule:
		return Entry{}, ErrSubmodule
	}
	return entries[i], nil
}
