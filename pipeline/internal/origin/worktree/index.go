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

// tracked is what git's index says.
type tracked struct {
	entries map[string]*index.Entry
	folders map[string]bool
	written time.Time
}

func (c *Checkout) readIndex() (tracked, error) {
	t := tracked{entries: map[string]*index.Entry{}, folders: map[string]bool{}}
	gitDir, _ := c.repo.Dirs()
	name := filepath.Join(gitDir, "index")
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return t, nil
	} else if err != nil {
		return t, err
	}
	content, err := os.ReadFile(name)
	if err != nil {
		return t, err
	}
	var decoded index.Index
	err = index.NewDecoder(bytes.NewReader(content)).Decode(&decoded)
	// With index.skipHash, git leaves the checksum zero.
	unsummed := errors.Is(err, index.ErrInvalidChecksum) && bytes.HasSuffix(content, make([]byte, len(tree.Hash{})))
	switch {
	case errors.Is(err, index.ErrUnknownExtension):
		return t, refuse("%s is a split or sparse index, which cannot be read; run `git update-index --no-split-index` "+
			"or `git sparse-checkout reapply --no-sparse-index`", name)
	case err != nil && !unsummed:
		return t, refuse("%s cannot be read (%v); delete it and run `git reset`", name, err)
	}
	t.written = info.ModTime()
	for _, entry := range decoded.Entries {
		t.entries[entry.Name] = entry
		for dir := path.Dir(entry.Name); !t.folders[dir]; dir = path.Dir(dir) {
			t.folders[dir] = true
		}
	}
	return t, nil
}

// unchanged returns the entry of a file that nobody has touched since git recorded it, or nil.
// Such a file is read from git, so that line endings and filters make no difference from the release.
func (t tracked) unchanged(name string, info fs.FileInfo) *index.Entry {
	entry := t.entries[name]
	if entry == nil || entry.IntentToAdd || int64(entry.Size) != info.Size() || !entry.ModifiedAt.Equal(info.ModTime()) {
		return nil
	}
	if !entry.ModifiedAt.Before(t.written) {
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
