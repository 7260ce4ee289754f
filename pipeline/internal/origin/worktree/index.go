package worktree

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// gitIndex is the files that git tracks.
type gitIndex struct {
	entries map[string]*index.Entry
	folders map[string]bool // that hold a tracked file
	written time.Time
}

func (c *Checkout) readIndex() (gitIndex, error) {
	x := gitIndex{entries: map[string]*index.Entry{}, folders: map[string]bool{}}
	gitDir, _ := c.repo.Dirs()
	name := filepath.Join(gitDir, "index")
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return x, nil
	}
	if err != nil {
		return x, err
	}
	content, err := os.ReadFile(name)
	if err != nil {
		return x, err
	}
	var decoded index.Index
	err = index.NewDecoder(bytes.NewReader(content)).Decode(&decoded)
	// With index.skipHash, git leaves the checksum zero.
	var zero tree.Hash
	skipsHash := errors.Is(err, index.ErrInvalidChecksum) && bytes.HasSuffix(content, zero[:])
	switch {
	case errors.Is(err, index.ErrUnknownExtension):
		return x, refuse("%s is a split or sparse index, which cannot be read; "+
			"run `git update-index --no-split-index` or `git sparse-checkout reapply --no-sparse-index`", name)
	case err != nil && !skipsHash:
		return x, refuse("%s cannot be read (%v); delete it and run `git reset`", name, err)
	}
	x.written = info.ModTime()
	for _, entry := range decoded.Entries {
		x.entries[entry.Name] = entry
		for dir := path.Dir(entry.Name); !x.folders[dir]; dir = path.Dir(dir) {
			x.folders[dir] = true
		}
	}
	return x, nil
}

// unchanged returns the entry of a file that nobody has touched since git recorded it, or nil.
// Such a file is read from git, so that line endings and filters make no difference from the release.
func (x gitIndex) unchanged(name string, info fs.FileInfo) *index.Entry {
	entry := x.entries[name]
	if entry == nil || entry.IntentToAdd {
		return nil
	}
	if int64(entry.Size) != info.Size() || !entry.ModifiedAt.Equal(info.ModTime()) {
		return nil
	}
	if !entry.ModifiedAt.Before(x.written) {
		return nil // it may have been edited within the same tick of the clock
	}
	return entry
}

func kindOf(entry *index.Entry) tree.Kind {
	switch entry.Mode {
	case filemode.Symlink:
		return tree.Symlink
	case filemode.Submodule:
		return tree.Submodule
	}
	return tree.File
}
