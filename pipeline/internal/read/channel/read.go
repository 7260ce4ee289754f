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
	survey, err := Walk(ctx, channels, release.Tree, release.Cache)
	if err != nil {
		return Result{}, err
	}
	return survey.Read(ctx, release)
}

// Read gives each channel its files.
func (s *Survey) Read(ctx context.Context, release *Release) (Result, error) {
	hits := s.withLinksFollowed(ctx, release)
	var all Result
	for _, h := range hits {
		if h.err != nil && (h.channels == 0 || h.channels&s.reading() != 0) {
			all.Sources = append(all.Sources, s.unreadable(h, release.Classify(h.path)))
		}
	}
	sources := [][]rbac.Source{all.Sources}
	for i, c := range s.channels {
		if !c.reads() {
			continue
		}
		own := readable(hits, i)
		result, err := c.read(ctx, new(*release), own) // what it mounts is its own
		if err != nil {
			return Result{}, fmt.Errorf("reading the %s channel: %w", c.channel(), err)
		}
		sources = append(sources, result.Sources)
		all.Markers = append(all.Markers, result.Markers...)
		all.Owned = append(all.Owned, result.Owned...)
		all.Fragments = append(all.Fragments, result.Fragments...)
		all.Built = append(all.Built, result.Built...)
		all.Listed = append(all.Listed, result.Listed...)
		all.Kustomized = append(all.Kustomized, result.Kustomized...)
	}
	all.Sources = slices.Concat(sources...)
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

func (s *Survey) withLinksFollowed(ctx context.Context, release *Release) []hit {
	var linked []hit
	for _, link := range s.links {
		if len(s.hits)+len(linked) < maxHits {
			linked = append(linked, s.follow(ctx, release, link)...)
		}
	}
	if len(linked) == 0 {
		return s.hits
	}
	return sortedByPath(slices.Concat(s.hits, linked))
}

// reading has the bits of the channels that make sources.
func (w *walker) reading() uint { return w.bitsOf(Reader.reads) }

func (w *walker) unreadable(h hit, class rbac.Class) rbac.Source {
	source := rbac.Source{Channel: w.channels[0].channel(), Name: h.path, Path: h.path, Class: class}
	if h.channels != 0 {
		source.Channel = w.channels[bits.TrailingZeros(h.channels&w.reading())].channel()
	}
	source.Gaps = []rbac.Gap{Unreadable(h.path, h.entry.Hash, h.err)}
	return source
}
