package channel

import (
	"context"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// Survey is the files of a release that readers want, before any has a class.
type Survey struct {
	*walker
	// hits are sorted by path. Whether a symlink is followed depends on its class, so links stand apart.
	hits, links []hit
}

// Walk surveys a release. One cache must always be given the same readers.
func Walk(ctx context.Context, readers []Reader, t tree.Tree, cache *memo.Cache) (*Survey, error) {
	s := &Survey{walker: &walker{readers, memo.NewKey(Version(readers)).String(), t.Store, cache}}
	root, err := s.folder(ctx, t.Root, 0)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err == nil && root.size > maxHits {
		err = errTooMany
	}
	if err != nil {
		s.hits = []hit{{path: ".", entry: tree.Entry{Hash: t.Root}, err: err}}
		return s, nil
	}
	all := sortedByPath(root.collect("", make([]hit, 0, root.size)))
	s.hits = all[:0]
	for _, h := range all {
		if h.entry.Kind == tree.Symlink {
			s.links = append(s.links, h)
		} else {
			s.hits = append(s.hits, h)
		}
	}
	return s, nil
}

// Paths returns the readable files in which one of the readers found something, sorted.
func (s *Survey) Paths(readers ...Reader) []string {
	wanted := s.bitsOf(func(c Reader) bool {
		return slices.ContainsFunc(readers, func(r Reader) bool { return r.channel() == c.channel() })
	})
	var paths []string
	for _, h := range s.hits {
		if h.err == nil && h.channels&wanted != 0 {
			paths = append(paths, h.path)
		}
	}
	return paths
}

// Files returns what a reader of the survey found at the paths that keep picks. They have no class.
func Files[T any](s *Survey, d Definition[T], keep func(path string) bool) ([]File[T], error) {
	place := slices.IndexFunc(s.channels, func(c Reader) bool { return c.channel() == d.Channel })
	hits := slices.DeleteFunc(readable(s.hits, place), func(h *hit) bool { return !keep(h.path) })
	return d.files(s.store, s.cache, hits)
}

// readable returns the files of the reader at a place in the list.
func readable(hits []hit, place int) []*hit {
	var own []*hit
	for i := range hits {
		if h := &hits[i]; h.err == nil && h.channels&(1<<place) != 0 {
			own = append(own, h)
		}
	}
	return own
}

func sortedByPath(hits []hit) []hit {
	slices.SortFunc(hits, func(a, b hit) int { return strings.Compare(a.path, b.path) })
	return hits
}
