// Package memo remembers results by the content that they came from, within a sync and from one sync to the next.
package memo

import "sync"

// Cache holds the results for one component. It is safe for concurrent use.
// Values are shared between callers, who must not change them.
type Cache struct {
	mu      sync.Mutex
	entries map[Key]*entry
	stored  map[Key][]byte
	fresh   map[Key][]byte
	ages    ages
}

type entry struct {
	sync.Mutex
	done  bool
	value any
	// encoded is what Do computed, and outlasts a value that expires.
	encoded []byte
}

// New returns a cache that starts with the results that earlier syncs stored.
func New(stored map[Key][]byte) *Cache {
	return &Cache{entries: map[Key]*entry{}, stored: stored, fresh: map[Key][]byte{}}
}

// Do returns the result for key, computing it at most once. The result is kept in the database as JSON,
// so it should be small and survive that trip unchanged. An error is not remembered.
func Do[T any](c *Cache, key Key, compute func() (T, error)) (T, error) {
	e := c.entry(key)
	return resultOf(e, func() (T, error) {
		encoded := e.encoded
		if encoded == nil {
			encoded = c.stored[key]
		}
		if encoded != nil {
			if value, err := decode[T](encoded); err == nil {
				return value, nil
			}
		}
		value, err := compute()
		if err != nil {
			return value, err
		}
		if e.encoded, err = encode(value); err != nil {
			return value, err
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.fresh[key] = e.encoded
		return value, nil
	})
}

// Transient is Do for a result that is kept in memory only, until the component's sync ends.
func Transient[T any](c *Cache, key Key, compute func() (T, error)) (T, error) {
	return resultOf(c.entry(key), compute)
}

func (c *Cache) entry(key Key) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[key]
	if e == nil {
		e = &entry{}
		c.entries[key] = e
	}
	return e
}

func resultOf[T any](e *entry, compute func() (T, error)) (T, error) {
	e.Lock()
	defer e.Unlock()
	if value, ok := e.value.(T); ok && e.done {
		return value, nil
	}
	value, err := compute()
	if err == nil {
		e.value, e.done = value, true
	}
	return value, err
}

// TakeFresh returns the encoded results that Do has computed since the last call.
func (c *Cache) TakeFresh() map[Key][]byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	fresh := c.fresh
	c.fresh = map[Key][]byte{}
	return fresh
}

// Unused returns the stored keys that nobody asked for.
func (c *Cache) Unused() []Key {
	c.mu.Lock()
	defer c.mu.Unlock()
	var unused []Key
	for key := range c.stored {
		if c.entries[key] == nil {
			unused = append(unused, key)
		}
	}
	return unused
}
