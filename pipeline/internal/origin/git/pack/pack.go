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
	"sync"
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

// Add opens the packs of one more folder. It must come before any Read.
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

// Read returns the object with a hash. If it has to be put together, that is done in buffer, which grows as needed.
func (s *Set) Read(hash [hashSize]byte, buffer *[]byte) (Object, error) {
	for _, pack := range s.packs {
		offset, err := pack.index.find(hash)
		if err == nil {
			return s.resolve(pack, offset, buffer)
		}
		if !errors.Is(err, ErrNotFound) {
			return Object{}, err
		}
	}
	return Object{}, ErrNotFound
}

// resolve follows deltas down to a whole object, and applies them on the way back.
func (s *Set) resolve(pack *file, offset int64, buffer *[]byte) (Object, error) {
	chain := make([]*entry, 0, 64) // git's default depth is 50
	for len(chain) == 0 || offset != 0 {
		if len(chain) > maxChain {
			return Object{}, errMalformed
		}
		e, cached := s.cache.get(cacheKey{pack, offset})
		if !cached {
			header, err := pack.entryAt(offset)
			if err != nil {
				return Object{}, err
			}
			e = &header
		}
		chain = append(chain, e)
		offset = e.base
	}
	whole, deltas := chain[len(chain)-1], chain[:len(chain)-1]
	content, err := s.data(pack, whole)
	if err == nil && len(deltas) > 0 {
		content, err = s.patchAll(pack, content, deltas, *buffer)
		*buffer = content
	}
	return Object{whole.kind, content}, err
}

// patchAll applies deltas from the last to the first.
func (s *Set) patchAll(pack *file, base []byte, deltas []*entry, buffer []byte) ([]byte, error) {
	spare := spares.Get().(*[]byte)
	defer spares.Put(spare)
	// The two take turns, so that the last delta writes to buffer.
	buffers := [2]*[]byte{&buffer, spare}
	for i, e := range slices.Backward(deltas) {
		delta, err := s.data(pack, e)
		if err == nil {
			base, err = patch(*buffers[i%2], base, delta, s.maxSize)
		}
		if err != nil {
			return nil, err
		}
		*buffers[i%2] = base
	}
	return base, nil
}

var spares = sync.Pool{New: func() any { return new([]byte) }}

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
