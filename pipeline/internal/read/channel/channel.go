// Package channel is the contract between the readers of RBAC and the walk that feeds them.
package channel

import (
	"context"
	"fmt"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// Definition describes one channel. T is what it learns from a single file.
type Definition[T any] struct {
	// Channel has the name and the traits. Every source that Read returns is given it.
	Channel rbac.Channel
	// Version comes from memo.CodeVersion, and must change whenever the same input would be read differently.
	// That is what reads stored releases again.
	Version string
	// Wants picks files by their base name.
	Wants func(name string) bool
	// Scan sees each distinct content once and returns nil for one without interest, which it should tell quickly.
	// Its result is stored as JSON, and must keep no part of content. If Scan itself is nil, every wanted file reaches
	// Read unopened.
	Scan func(name string, content []byte) *T
	// Read turns the files of one release, sorted by path, into sources.
	// What a repository gets wrong is a gap; an error is for failures of the machine, and fails the component.
	// Without Read, the files only serve a Survey, and one that is unreadable is no gap.
	Read func(ctx context.Context, release *Release, files []File[T]) (Result, error)
	// Link, if set, completes the channel's sources once those of all channels are known and classified.
	Link func(inv *rbac.Inventory, own rbac.Channel)
}

// File is a wanted file of a release.
type File[T any] struct {
	Path  string
	Hash  tree.Hash
	Class rbac.Class
	// Found is what Scan returned. It is shared between releases and must not be changed.
	Found *T
}

// Release is what a channel may consult. Several releases are read at once.
type Release struct {
	Tree  tree.Tree
	Cache *memo.Cache
	// Classify returns the class of a file or folder.
	Classify func(path string) rbac.Class
	// Counts reports whether a class is part of the surface. Costly sources are read only if theirs is.
	Counts   func(rbac.Class) bool
	Profiles []Profile
	// Resolver may be nil. Channels ask it through Resolve.
	Resolver Resolver
}

// Profile is a named set of Helm settings from the config.
type Profile struct {
	Name string
	// Chart limits the profile to the chart with this name or folder.
	Chart string
	// Values is YAML, laid over the chart's own values.
	Values      string
	Namespace   string
	APIVersions []string
	KubeVersion string
	Release     string
}

// Result is what a channel found in a release. Gaps belong to sources: one that could not be read at all holds only its
// gap.
type Result struct {
	Sources []rbac.Source
	Markers []rbac.Marker
	// Owned lists the folders whose files belong to this channel and are never plain manifests.
	Owned []string
	// Fragments lists the files that are patches or settings of an overlay.
	Fragments []string
	// Built lists the files whose objects are part of one of the sources.
	Built []string
	// Listed has every file that a kustomization names, and Kustomized each folder whose kustomization could be read.
	Listed, Kustomized []string
}

// Reader is a Definition of any type.
type Reader interface {
	channel() rbac.Channel
	version() string
	wants(name string) bool
	scans() bool
	reads() bool
	// scan reports whether the file is of interest.
	scan(cache *memo.Cache, entry tree.Entry, content []byte) (bool, error)
	read(ctx context.Context, release *Release, hits []*hit) (Result, error)
	link(inv *rbac.Inventory)
}

func (d Definition[T]) channel() rbac.Channel  { return d.Channel }
func (d Definition[T]) version() string        { return d.Channel.Name + d.Version }
func (d Definition[T]) wants(name string) bool { return d.Wants(name) }
func (d Definition[T]) scans() bool            { return d.Scan != nil }
func (d Definition[T]) reads() bool            { return d.Read != nil }

func (d Definition[T]) scan(cache *memo.Cache, entry tree.Entry, content []byte) (bool, error) {
	if d.Scan == nil {
		return true, nil
	}
	found := d.Scan(entry.Name, content)
	if found == nil {
		return false, nil
	}
	_, err := memo.Do(cache, d.key(entry), func() (*T, error) { return found, nil })
	return true, err
}

func (d Definition[T]) read(ctx context.Context, release *Release, hits []*hit) (Result, error) {
	files, err := d.files(release.Tree.Store, release.Cache, hits)
	if err != nil {
		return Result{}, err
	}
	for i := range files {
		files[i].Class = release.Classify(files[i].Path)
	}
	result, err := d.Read(ctx, release, files)
	for i := range result.Sources {
		result.Sources[i].Channel = d.Channel
	}
	return result, err
}

func (d Definition[T]) files(store tree.Store, cache *memo.Cache, hits []*hit) ([]File[T], error) {
	files := make([]File[T], len(hits))
	for i, h := range hits {
		files[i] = File[T]{Path: h.path, Hash: h.entry.Hash}
		if d.Scan == nil {
			continue
		}
		if files[i].Found, _ = h.foundBy(d.Channel.Name).(*T); files[i].Found != nil {
			continue
		}
		var err error
		files[i].Found, err = memo.Do(cache, d.key(h.entry), func() (*T, error) {
			text, err := store.Blob(h.entry.Hash)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", h.path, err)
			}
			return d.Scan(h.entry.Name, text), nil
		})
		if err != nil {
			return nil, err
		}
		h.scans.Store(&scanResult{d.Channel.Name, files[i].Found, h.scans.Load()})
	}
	return files, nil
}

func (d Definition[T]) link(inv *rbac.Inventory) {
	if d.Link != nil {
		d.Link(inv, d.Channel)
	}
}

func (d Definition[T]) key(entry tree.Entry) memo.Key {
	return memo.NewKey("scan", d.Channel.Name, d.Version, entry.Name, string(entry.Hash[:]))
}
