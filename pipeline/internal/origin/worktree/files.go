package worktree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

type walker struct {
	*Checkout
	tracked
	builder tree.Builder
}

// Files returns the tracked files that still exist and the untracked ones that are not ignored, as they are on disk.
// Symlinks are recorded and never followed. A folder that is the same in base has the same hash as there.
func (c *Checkout) Files(ctx context.Context, base tree.Tree) (tree.Tree, error) {
	w := &walker{Checkout: c}
	var err error
	if w.tracked, err = c.readIndex(); err != nil {
		return tree.Tree{}, err
	}
	// What a sparse checkout leaves out is not deleted.
	for name, entry := range w.entries {
		if entry.SkipWorktree {
			w.addRecorded(name, entry)
		}
	}
	if err := w.folder(ctx, "", c.globalIgnores(), false); err != nil {
		return tree.Tree{}, err
	}
	return graft(w.builder.Tree(), base), nil
}

// folder takes a name with a final slash, or "" for the top.
func (w *walker) folder(ctx context.Context, dir string, patterns ignores, ignored bool) error {
	entries, err := fs.ReadDir(w.files.FS(), path.Clean(dir))
	if err != nil {
		return fmt.Errorf("reading the work tree: %w", err)
	}
	if info, err := w.files.Lstat(dir + ".gitignore"); err == nil && info.Mode().IsRegular() {
		if text, err := w.read(dir+".gitignore", info); err == nil {
			patterns = patterns.with(dir, string(text))
		}
	}
	for _, entry := range entries {
		name := dir + entry.Name()
		isIgnored := ignored || patterns.match(name, entry.IsDir())
		recorded := w.entries[name]
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case entry.Name() == ".git" || isIgnored && recorded == nil && !w.folders[name]:
		case !entry.IsDir():
			err = w.file(name)
		case recorded != nil && kindOf(recorded) == tree.Submodule:
			w.addRecorded(name, recorded)
		case !w.folders[name] && w.isRepository(name):
			w.builder.Add(name, tree.Submodule, nil)
		default:
			err = w.folder(ctx, name+"/", patterns, isIgnored)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) isRepository(dir string) bool {
	if info, err := w.files.Lstat(dir + "/.git"); err != nil || !info.IsDir() {
		return err == nil
	}
	_, err := w.files.Lstat(dir + "/.git/HEAD")
	return err == nil
}

// file keeps no content in memory. One that cannot be read becomes a gap, if any channel wants it.
func (w *walker) file(name string) error {
	info, err := w.files.Lstat(name)
	if err != nil {
		return fmt.Errorf("reading the work tree: %w", err)
	}
	if entry := w.unchanged(name, info); entry != nil {
		w.addRecorded(name, entry)
		return nil
	}
	kind := tree.File
	if info.Mode()&fs.ModeSymlink != 0 {
		kind = tree.Symlink
	} else if !info.Mode().IsRegular() {
		return nil // git records no socket, pipe or device
	}
	content, err := w.read(name, info)
	if err != nil {
		content = fmt.Appendf(nil, "unread\x00%s\x00%d", name, info.Size())
	}
	w.builder.AddLazy(name, kind, tree.HashOf(content), func() ([]byte, error) { return w.read(name, info) })
	return nil
}

func (w *walker) addRecorded(name string, entry *index.Entry) {
	hash := tree.Hash(entry.Hash)
	w.builder.AddLazy(name, kindOf(entry), hash, func() ([]byte, error) { return w.repo.Blob(hash) })
}

func (w *walker) read(name string, info fs.FileInfo) ([]byte, error) {
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := w.files.Readlink(name)
		return []byte(filepath.ToSlash(target)), err
	}
	if info.Size() > tree.MaxFileSize {
		return nil, tree.ErrTooLarge
	}
	content, err := w.files.ReadFile(name)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("the file cannot be read: %w", failure.Err)
	}
	return content, err
}
