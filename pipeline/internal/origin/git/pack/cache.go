package pack

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	cacheSize = 40 << 20
	// entryCost is roughly what keeping an object takes beyond its content.
	entryCost = 160
)

type cacheKey struct {
	pack   *file
	offset int64
}

// cache keeps the objects used last, which are the bases of the next deltas.
type cache struct {
	mu      sync.Mutex
	objects *simplelru.LRU[cacheKey, Object]
	size    int
}

func (c *cache) get(key cacheKey) (Object, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.objects == nil {
		return Object{}, false
	}
	return c.objects.Get(key)
}

func (c *cache) put(key cacheKey, object Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.objects == nil {
		c.objects, _ = simplelru.NewLRU[cacheKey, Object](math.MaxInt32, nil) // fails only for a size below 1
	}
	if len(object.Content) > cacheSize/2 || c.objects.Contains(key) {
		return
	}
	c.objects.Add(key, object)
	c.size += len(object.Content) + entryCost
	for c.size > cacheSize {
		_, oldest, _ := c.objects.RemoveOldest()
		c.size -= len(oldest.Content) + entryCost
	}
}
