package channel

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// Version changes whenever one of the channels would read something differently.
func Version(channels []Reader) string {
	versions := make([]string, len(channels))
	for i, c := range channels {
		versions[i] = c.version()
	}
	return strings.Join(versions, " ")
}

// Read walks a release once and returns what all channels found in it, with a gap for everything unreadable.
func Read(ctx context.Context, channels []Reader, release *Release) (Result, error) {
	w := &walker{channels, Version(channels), release.Tree.Store, release.Cache}
	hits, err := w.release(ctx, release)
	if err != nil {
		return Result{}, err
	}
	var all Result
	for _, h := range hits {
		if h.err != nil {
			all.Sources = append(all.Sources, w.unreadable(h, release.Classify(h.path)))
		}
	}
	own := make([]hit, 0, len(hits))
	for i, c := range channels {
		own = own[:0]
		for _, h := range hits {
			if h.err == nil && h.channels&(1<<i) != 0 {
				own = append(own, h)
			}
		}
		result, err := c.read(ctx, release, own)
		if err != nil {
			return Result{}, fmt.Errorf("reading the %s channel: %w", c.channel(), err)
		}
		all.Sources = append(all.Sources, result.Sources...)
		all.Markers = append(all.Markers, result.Markers...)
		all.Owned = append(all.Owned, result.Owned...)
		all.Fragments = append(all.Fragments, result.Fragments...)
		all.Built = append(all.Built, result.Built...)
	}
	return all, ctx.Err()
}

// Link lets each channel complete its sources.
func Link(channels []Reader, inv *rbac.Inventory) {
	for _, c := range channels {
		c.link(inv)
	}
}

// Named returns the channel of a name, and whether there is one.
func Named(channels []Reader, name string) (rbac.Channel, bool) {
	for _, c := range channels {
		if c.channel().Name == name {
			return c.channel(), true
		}
	}
	return rbac.Channel{}, false
}

// Unreadable returns the gap for a file or folder that a store could not give.
func Unreadable(path string, hash tree.Hash, err error) rbac.Gap {
	return rbac.Gap{At: rbac.Location{Path: path}, Reason: err.Error(), Content: hash.String(),
		Missing:   errors.Is(err, tree.ErrMissing) || errors.Is(err, tree.ErrDamaged),
		Submodule: errors.Is(err, tree.ErrSubmodule)}
}

func (w *walker) release(ctx context.Context, release *Release) ([]hit, error) {
	root, err := w.folder(ctx, release.Tree.Root, 0)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err == nil && root.size > maxHits {
		err = errTooMany
	}
	if err != nil {
		return []hit{{path: ".", entry: tree.Entry{Hash: release.Tree.Root}, err: err}}, nil
	}
	hits := make([]hit, 0, root.size)
	for _, h := range root.collect("", make([]hit, 0, root.size)) {
		if h.entry.Kind != tree.Symlink {
			hits = append(hits, h)
		} else if len(hits) < maxHits {
			hits = append(hits, w.follow(ctx, release, h)...)
		}
	}
	slices.SortFunc(hits, func(a, b hit) int { return strings.Compare(a.path, b.path) })
	return hits, nil
}

func (w *walker) unreadable(h hit, class rbac.Class) rbac.Source {
	source := rbac.Source{Channel: w.channels[0].channel(), Name: h.path, Path: h.path, Class: class}
	if h.channels != 0 {
		source.Channel = w.channels[bits.TrailingZeros(h.channels)].channel()
	}
	source.Gaps = []rbac.Gap{Unreadable(h.path, h.entry.Hash, h.err)}
	return source
}
