package pack

import (
	"slices"
	"sync"
)

// largeObject is the size from which the copying of a delta's base is most of what reading an object costs.
const largeObject = 64 << 10

// workspace has the last two results of applying deltas, the latest first. The next large object often builds on one.
type workspace [2]result

type result struct {
	of   cacheKey
	data []byte
}

// The many small objects have workspaces of their own, so that they overwrite no large one.
var smallSpaces, largeSpaces = newSpaces(), newSpaces()

func newSpaces() *sync.Pool { return &sync.Pool{New: func() any { return new(workspace) }} }

// build applies a chain's deltas from the last to the first. The content lasts until w is used again.
func (s *Set) build(w *workspace, pack *file, chain []*entry) (content []byte, err error) {
	known := w.nearest(pack, chain)
	if known >= 0 {
		content = w[0].data
	} else {
		known = len(chain) - 1
		if content, err = s.data(pack, chain[known]); err != nil {
			return nil, err
		}
	}
	for _, e := range slices.Backward(chain[:known]) {
		delta, err := s.data(pack, e)
		if err != nil {
			return nil, err
		}
		w[1].of = cacheKey{} // a delta that fails has overwritten a part
		if content, err = patch(w[1].data, content, delta, s.maxSize); err != nil {
			return nil, err
		}
		w[0], w[1] = result{cacheKey{pack, e.offset}, content}, w[0]
	}
	return content, nil
}

// nearest returns the first place in a chain whose result w has, and makes that the latest. It is -1 if there is none.
func (w *workspace) nearest(pack *file, chain []*entry) int {
	for i, e := range chain {
		switch (cacheKey{pack, e.offset}) {
		case w[1].of:
			w[0], w[1] = w[1], w[0]
			return i
		case w[0].of:
			return i
		}
	}
	return -1
}
