// Package pack reads objects from git's pack files, from many goroutines at once.
//
// go-git's reader serves one goroutine, holds every index in memory, and inflates and hashes most objects more than
// once, which would be most of the cost of a sync. Callers use it only for objects that are not found here.
package pack

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The errors that are not about damage.
var (
	ErrNotFound = errors.New("the object is in no pack")
	ErrTooLarge = errors.New("the object is too large")
)

// Object is a commit, tree, blob or tag. Its content is shared and must not be changed.
type Object struct {
	// Type is git's number for it.
	Type    byte
	Content []byte
}

// Set is the packs of one repository.
type Set struct {
	packs   []*file
	maxSize int64
	cache   cache
	oldPack string // the path of a pack with a version 1 index
}

type file struct {
	data  *os.File
	index *index
}

// Open opens the packs in dir, skipping any that it cannot use. No object over maxSize, which must be under
// 4 GiB, is ever held in memory.
func Open(dir string, maxSize int64) *Set {
	s := &Set{maxSize: maxSize}
	s.Add(dir)
	return s
}

// Add opens the packs of one more folder. It must come before any Lend.
func (s *Set) Add(dir string) {
	entries, _ := os.ReadDir(dir) // no folder means no packs
	for _, entry := range entries {
		name, isIndex := strings.CutSuffix(filepath.Join(dir, entry.Name()), ".idx")
		if !isIndex {
			continue
		}
		data, err := os.Open(name + ".pack")
		if err != nil {
			continue
		}
		index, err := openIndex(name + ".idx")
		if errors.Is(err, errVersion1) {
			s.oldPack = name + ".pack"
		}
		if err != nil {
			data.Close()
			continue
		}
		s.packs = append(s.packs, &file{data, index})
	}
}

// HasAllIn reports whether every pack that is in dir now is in use.
func (s *Set) HasAllIn(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		isOpen := func(f *file) bool { return f.data.Name() == filepath.Join(dir, entry.Name()) }
		return filepath.Ext(entry.Name()) == ".pack" && !slices.ContainsFunc(s.packs, isOpen)
	})
}

// Unsupported returns an error if a sound pack was skipped, whose objects would otherwise seem to be missing.
func (s *Set) Unsupported() error {
	if s.oldPack == "" {
		return nil
	}
	return fmt.Errorf("%w, which cannot be read: run `git index-pack --index-version=2 %s`, "+
		"and unset pack.indexVersion in the git config", errVersion1, s.oldPack)
}

// Close closes all files.
func (s *Set) Close() error {
	var errs []error
	for _, pack := range s.packs {
		errs = append(errs, pack.data.Close(), pack.index.file.Close())
	}
	return errors.Join(errs...)
}

// Lend calls use with the object of a hash, unless it fails. use must keep no part of the content.
func (s *Set) Lend(hash [hashSize]byte, use func(Object)) error {
	for _, pack := range s.packs {
		offset, err := pack.index.find(hash)
		if err == nil {
			return s.lend(pack, offset, use)
		}
		if !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	return ErrNotFound
}

// lend follows deltas down to a whole object, and applies them on the way back.
func (s *Set) lend(pack *file, offset int64, use func(Object)) error {
	chain := make([]*entry, 0, 64) // git's default depth is 50
	for len(chain) == 0 || offset != 0 {
		if len(chain) > maxChain {
			return errMalformed
		}
		e, err := s.entry(pack, offset)
		if err != nil {
			return err
		}
		chain, offset = append(chain, e), e.base
	}
	whole, spaces := chain[len(chain)-1], smallSpaces
	if whole.size > largeObject {
		spaces = largeSpaces
	}
	w := spaces.Get().(*workspace)
	defer spaces.Put(w)
	content, err := s.build(w, pack, chain)
	if err == nil {
		use(Object{whole.kind, content})
	}
	return err
}

func (s *Set) entry(pack *file, offset int64) (*entry, error) {
	if e, cached := s.cache.get(cacheKey{pack, offset}); cached {
		return e, nil
	}
	e, err := pack.entryAt(offset, s.maxSize)
	if err == nil && e.data != nil {
		s.cache.put(cacheKey{pack, offset}, e)
	}
	return e, err
}

// data returns an entry's inflated object or delta.
func (s *Set) data(pack *file, e *entry) ([]byte, error) {
	if e.data != nil {
		return e.data, nil
	}
	data, err := pack.inflate(*e, s.maxSize)
	if err == nil {
		inflated := *e
		inflated.data = data
		s.cache.put(cacheKey{pack, e.offset}, &inflated)
	}
	return data, err
}
