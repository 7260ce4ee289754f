package rbac

import (
	"crypto/sha256"
	"encoding/binary"
	"sync"
)

// maxRecent is how many permissions the inputs of one generation of a Recent may have. It is a few releases' worth.
const maxRecent = 10_000

// Recent remembers the latest results of a function of permissions, since most roles are the same in the next install
// and the next release. Results are shared, so callers must not change them. It is safe for concurrent use.
type Recent[V any] struct {
	mu sync.Mutex
	// When young is full it becomes old, and what was not asked for meanwhile is dropped.
	young, old map[Hash]V
	size       int
}

// Get takes a hash of all that the result depends on, and the number of permissions in that.
func (r *Recent[V]) Get(input Hash, size int, compute func() V) V {
	r.mu.Lock()
	value, isYoung := r.young[input]
	kept, isOld := r.old[input]
	r.mu.Unlock()
	switch {
	case isYoung:
		return value
	case isOld:
		value = kept
	default:
		value = compute()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.young == nil || r.size > maxRecent {
		r.old, r.young, r.size = r.young, map[Hash]V{}, 0
	}
	r.young[input], r.size = value, r.size+size+1
	return value
}

// Hash identifies content within one process.
type Hash [sha256.Size]byte

// Hasher gathers the parts of a Hash.
type Hasher struct{ text []byte }

var hashers = sync.Pool{New: func() any { return &Hasher{} }}

// HashOf returns the hash of what write adds.
func HashOf(write func(*Hasher)) Hash {
	h, _ := hashers.Get().(*Hasher)
	defer hashers.Put(h)
	h.text = h.text[:0]
	write(h)
	return sha256.Sum256(h.text)
}

// Int adds a number.
func (h *Hasher) Int(n int) { h.text = binary.AppendVarint(h.text, int64(n)) }

// Strings adds a list.
func (h *Hasher) Strings(list ...string) {
	h.Int(len(list))
	for _, s := range list {
		h.Int(len(s))
		h.text = append(h.text, s...)
	}
}

// Set adds a set's members with the rules that state them.
func (h *Hasher) Set(s *Set) {
	hash := s.Hash()
	h.text = append(h.text, hash[:]...)
}
