package gitrepo

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/rbacledger/rbacledger/pipeline/internal/origin/git/pack"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// Has reports whether the repository can read the object with this hash.
func (r *Repo) Has(hash string) bool {
	return r.Lend(tree.Hash(plumbing.NewHash(hash)), func([]byte) {}) == nil
}

// Damaged reports whether an object that was asked for turned out to be corrupt.
func (r *Repo) Damaged() bool { return r.damaged.Load() }

// Blob returns a file's content.
func (r *Repo) Blob(hash tree.Hash) ([]byte, error) { return tree.Inspect(r, hash, bytes.Clone) }

// Lend makes the repository a tree.Lender.
func (r *Repo) Lend(hash tree.Hash, use func([]byte)) error {
	return r.lendObject(hash, func(object pack.Object) { use(object.Content) })
}

// Dir returns a folder's entries. It parses them itself, since go-git's walkers take damage for the end of a tree.
func (r *Repo) Dir(hash tree.Hash) ([]tree.Entry, error) {
	if entries, found := r.folders.Get(hash); found {
		return entries, nil
	}
	text, err := tree.Inspect(r, hash, func(content []byte) string { return string(content) })
	if err != nil {
		return nil, err
	}
	entries, err := parseTree(text)
	if err != nil {
		return nil, err
	}
	r.folders.Add(hash, entries)
	return entries, nil
}

// parseTree reads records of the form "MODE NAME\x00HASH", and sorts them by name.
func parseTree(text string) ([]tree.Entry, error) {
	const typicalRecordSize = 40
	entries := make([]tree.Entry, 0, len(text)/typicalRecordSize+1)
	for text != "" {
		head, rest, _ := strings.Cut(text, "\x00")
		mode, name, found := strings.Cut(head, " ")
		entry := tree.Entry{Name: name, Kind: kindOf(mode)}
		if !found || len(rest) < len(entry.Hash) {
			return nil, tree.ErrDamaged
		}
		copy(entry.Hash[:], rest)
		entries = append(entries, entry)
		text = rest[len(entry.Hash):]
	}
	slices.SortFunc(entries, func(a, b tree.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

func (r *Repo) lendObject(hash tree.Hash, use func(pack.Object)) error {
	err := r.packs.Lend(hash, use)
	if errors.Is(err, pack.ErrNotFound) && r.mayHaveOutsidePacks(hash) {
		var object pack.Object
		if object, err = r.readWithGoGit(plumbing.Hash(hash)); err == nil {
			use(object)
		}
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, plumbing.ErrObjectNotFound), errors.Is(err, pack.ErrNotFound):
		return tree.ErrMissing
	case errors.Is(err, pack.ErrTooLarge):
		return tree.ErrTooLarge
	}
	r.damaged.Store(true)
	return fmt.Errorf("%w: %w", tree.ErrDamaged, err)
}

// mayHaveOutsidePacks spares a partial clone go-git, which loads every index to find that an object is missing.
func (r *Repo) mayHaveOutsidePacks(hash tree.Hash) bool {
	name := hash.String()
	return slices.ContainsFunc(r.objectDirs, func(dir string) bool {
		_, err := os.Lstat(filepath.Join(dir, name[:2], name[2:]))
		return !errors.Is(err, fs.ErrNotExist) || !r.packs.HasAllIn(filepath.Join(dir, "pack"))
	})
}

// readWithGoGit reads what r.packs lacks: a loose object, or one in a pack that was added after Open.
func (r *Repo) readWithGoGit(hash plumbing.Hash) (pack.Object, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if size, err := r.storage.EncodedObjectSize(hash); err == nil && size > tree.MaxFileSize {
		return pack.Object{}, pack.ErrTooLarge
	}
	object, err := r.storage.EncodedObject(plumbing.AnyObject, hash)
	if err != nil {
		return pack.Object{}, err
	}
	reader, err := object.Reader()
	if err != nil {
		return pack.Object{}, err
	}
	defer reader.Close()
	content, err := io.ReadAll(io.LimitReader(reader, tree.MaxFileSize+1))
	if len(content) > tree.MaxFileSize {
		return pack.Object{}, pack.ErrTooLarge
	}
	return pack.Object{Type: byte(object.Type()), Content: content}, err
}

func kindOf(mode string) tree.Kind {
	switch strings.TrimLeft(mode, "0") {
	case "40000":
		return tree.Dir
	case "120000":
		return tree.Symlink
	case "160000":
		return tree.Submodule
	}
	return tree.File
}
