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
	gitIndex
	builder tree.Builder
}

// Files returns the tracked files that still exist and the untracked ones that are not ignored, as they are on disk.
// Symlinks are recorded and never followed. A folder that is the same in base has the same hash as there.
func (c *Checkout) Files(ctx context.Context, base tree.Tree) (tree.Tree, error) {
	tracked, err := c.readIndex()
	if err != nil {
		return tree.Tree{}, err
	}
	w := &walker{Checkout: c, gitIndex: tracked}
	// What a sparse checkout leaves out is not deleted.
	for name, entry := range w.entries {
		if entry.SkipWorktree {
			w.addFromIndex(name, entry)
		}
	}
	if err := w.addFolder(ctx, "", c.globalIgnores(), false); err != nil {
		return tree.Tree{}, err
	}
	return reuseBaseHashes(w.builder.Tree(), base), nil
}

// addFolder takes a name with a final slash, or "" for the top. An ignored folder may still hold tracked files.
func (w *walker) addFolder(ctx context.Context, dir string, patterns ignores, ignored bool) error {
	entries, err := fs.ReadDir(w.files.FS(), path.Clean(dir))
	if err != nil {
		return fmt.Errorf("reading the work tree: %w", err)
	}
	patterns = patterns.with(dir, w.readGitignore(dir))
	for _, entry := range entries {
		name := dir + entry.Name()
		isIgnored := ignored || patterns.match(name, entry.IsDir())
		indexed := w.entries[name]
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case entry.Name() == ".git" || isIgnored && indexed == nil && !w.folders[name]:
			continue
		case !entry.IsDir():
			err = w.addFile(name)
		case indexed != nil && kindOf(indexed) == tree.Submodule:
			w.addFromIndex(name, indexed)
		case !w.folders[name] && w.isRepository(name):
			w.builder.Add(name, tree.Submodule, nil)
		default:
			err = w.addFolder(ctx, name+"/", patterns, isIgnored)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readGitignore returns "" if dir has none. Like git, it does not follow a symlink.
func (w *walker) readGitignore(dir string) string {
	name := dir + ".gitignore"
	info, err := w.files.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, err := w.read(name, info)
	if err != nil {
		return ""
	}
	return string(text)
}

func (w *walker) isRepository(dir string) bool {
	info, err := w.files.Lstat(dir + "/.git")
	if err != nil {
		return false
	}
	if !info.IsDir() {
		return true // it points to the repository
	}
	_, err = w.files.Lstat(dir + "/.git/HEAD")
	return err == nil
}

// addFile keeps no content in memory. A file that cannot be read becomes a gap, if any channel wants it.
func (w *walker) addFile(name string) error {
	info, err := w.files.Lstat(name)
	if err != nil {
		return fmt.Errorf("reading the work tree: %w", err)
	}
	if entry := w.unchanged(name, info); entry != nil {
		w.addFromIndex(name, entry)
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
		// A stand-in, so that the file has a hash of its own.
		content = fmt.Appendf(nil, "unread\x00%s\x00%d", name, info.Size())
	}
	w.builder.AddLazy(name, kind, tree.HashOf(content), func() ([]byte, error) { return w.read(name, info) })
	return nil
}

func (w *walker) addFromIndex(name string, entry *index.Entry) {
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
