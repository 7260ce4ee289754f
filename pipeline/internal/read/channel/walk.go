package channel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// maxHits bounds the files of interest in one release. A tree that names one subtree many times over has billions.
const maxHits = 200_000

var (
	errTooDeep = fmt.Errorf("the folder is nested over the limit of %d levels", tree.MaxDepth)
	errTooMany = fmt.Errorf("the release holds over %d files to read", maxHits)
)

// hit is a file that some channels care about, a symlink, or something unreadable.
type hit struct {
	path  string
	entry tree.Entry
	// channels has one bit for each channel, by its place in the list.
	channels uint
	err      error
	// scans has what channels have asked of the file so far, which spares later releases looking it up.
	scans *atomic.Pointer[scanResult]
}

// scanResult is an item of a list that only grows at its start.
type scanResult struct {
	channel string
	found   any
	next    *scanResult
}

func (h *hit) foundBy(channel string) any {
	for s := h.scans.Load(); s != nil; s = s.next {
		if s.channel == channel {
			return s.found
		}
	}
	return nil
}

// folder is the part of a tree that matters, shared by every release that has the same tree.
type folder struct {
	files   []hit
	folders []subfolder
	size    int
}

type subfolder struct {
	name string
	*folder
}

type walker struct {
	channels []Reader
	version  string
	store    tree.Store
	cache    *memo.Cache
}

func (w *walker) folder(ctx context.Context, hash tree.Hash, depth int) (*folder, error) {
	if depth > tree.MaxDepth {
		return nil, errTooDeep
	}
	// The depth is in the key so that the limit does not depend on where a tree was first seen.
	key := memo.NewKey("folder", string(hash[:]), string(rune(depth)))
	return memo.Transient(w.cache, key, func() (*folder, error) {
		entries, err := w.store.Dir(hash)
		if err != nil {
			return nil, err
		}
		f := &folder{}
		for _, entry := range entries {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			w.visit(ctx, f, entry, depth)
		}
		f.size += len(f.files)
		return f, ctx.Err()
	})
}

func (w *walker) visit(ctx context.Context, f *folder, entry tree.Entry, depth int) {
	if entry.Kind != tree.File && (entry.Name == "vendor" || entry.Name == "node_modules") {
		return
	}
	h := hit{entry: entry}
	switch entry.Kind {
	case tree.Dir:
		var sub *folder
		if sub, h.err = w.folder(ctx, entry.Hash, depth+1); h.err == nil && sub.size > 0 {
			f.folders = append(f.folders, subfolder{strings.Clone(entry.Name), sub})
			f.size = min(f.size+sub.size, maxHits+1)
		}
	case tree.File:
		h.channels, h.err = w.file(entry)
	case tree.Submodule:
		h.err = tree.ErrSubmodule
	}
	if h.channels != 0 || h.err != nil || entry.Kind == tree.Symlink {
		// The name is part of the folder's whole listing, which it would keep in memory.
		h.path = strings.Clone(entry.Name)
		h.entry.Name, h.scans = h.path, new(atomic.Pointer[scanResult])
		f.files = append(f.files, h)
	}
}

// file returns the channels that find something in a file, or with an error those that wanted it.
func (w *walker) file(entry tree.Entry) (uint, error) {
	wanted := w.wanted(entry.Name)
	if wanted == 0 || wanted&w.bitsOf(Reader.scans) == 0 {
		return wanted, nil
	}
	key := memo.NewKey("file", w.version, entry.Name, string(entry.Hash[:]))
	found, err := memo.Do(w.cache, key, func() (found uint, _ error) {
		scanErr, readErr := tree.Inspect(w.store, entry.Hash, func(content []byte) (err error) {
			found, err = w.scan(entry, wanted, content)
			return err
		})
		return found, cmp.Or(readErr, scanErr)
	})
	if err != nil {
		return wanted, err
	}
	return found, nil
}

// scan returns those of the wanted channels that find something in a file.
func (w *walker) scan(entry tree.Entry, wanted uint, content []byte) (found uint, _ error) {
	for i, c := range w.channels {
		if wanted&(1<<i) == 0 {
			continue
		}
		interested, err := c.scan(w.cache, entry, content)
		if err != nil {
			return 0, err
		}
		if interested {
			found |= 1 << i
		}
	}
	return found, nil
}

func (w *walker) wanted(name string) uint {
	return w.bitsOf(func(c Reader) bool { return c.wants(name) })
}

func (w *walker) bitsOf(has func(Reader) bool) uint {
	var set uint
	for i, c := range w.channels {
		if has(c) {
			set |= 1 << i
		}
	}
	return set
}

func (f *folder) collect(prefix string, hits []hit) []hit {
	for _, h := range f.files {
		h.path = prefix + h.path
		hits = append(hits, h)
	}
	for _, sub := range f.folders {
		hits = sub.collect(prefix+sub.name+"/", hits)
	}
	return hits
}

// follow returns what a symlink adds to a release. A target that counts in its own place is not read twice.
func (w *walker) follow(ctx context.Context, release *Release, link hit) []hit {
	if !release.Counts(release.Classify(link.path)) {
		return nil
	}
	link.channels = w.wanted(link.entry.Name) & w.reading()
	target, resolved, err := release.Tree.Lookup(link.path)
	if err != nil {
		mayBeFolder := !strings.Contains(link.entry.Name, ".") && errors.Is(err, tree.ErrOutside)
		if link.channels == 0 && !mayBeFolder {
			return nil
		}
		link.err = fmt.Errorf("the symlink cannot be followed: %w", err)
		return []hit{link}
	}
	readInPlace := release.Counts(release.Classify(resolved)) && !strings.Contains("/"+resolved+"/", "/vendor/")
	if readInPlace && (target.Kind == tree.Dir || w.wanted(target.Name)&w.reading() == link.channels) {
		return nil
	}
	target.Name = link.entry.Name
	var f folder
	w.visit(ctx, &f, target, strings.Count(link.path, "/"))
	if f.size > maxHits {
		link.err = errTooMany
		return []hit{link}
	}
	return f.collect(strings.TrimSuffix(link.path, link.entry.Name), nil)
}
