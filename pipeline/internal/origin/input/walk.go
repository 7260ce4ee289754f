package input

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

const maxFiles = 200_000

// upwardPath finds what a chart or an overlay may name outside its folder. A path too many is read and never shipped.
var upwardPath = regexp.MustCompile(`\.\.(?:/[^\s"',\]}#]*)?`)

// walker adds paths to a tree, and then those that their charts, overlays and symlinks name.
type walker struct {
	root    *os.Root
	builder tree.Builder
	pending []string
	seen    map[string]bool
}

func (w *walker) walk(ctx context.Context) error {
	for ; len(w.pending) > 0; w.pending = w.pending[1:] {
		err := fs.WalkDir(w.root.FS(), w.pending[0], func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || ctx.Err() != nil:
				return errors.Join(err, ctx.Err())
			case len(w.seen) > maxFiles:
				return fmt.Errorf("it has over %d files; name a folder below it", maxFiles)
			case entry.IsDir() && (w.seen[name] || entry.Name() == ".git"):
				return fs.SkipDir
			case !entry.IsDir() && !w.seen[name]:
				err = w.add(name)
			}
			w.seen[name] = true
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// add keeps no content in memory. A file that cannot be read becomes a gap, if any channel wants it.
func (w *walker) add(name string) error {
	info, err := w.root.Lstat(name)
	switch {
	case err != nil:
		return err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := w.root.Readlink(name)
		w.builder.Add(name, tree.Symlink, []byte(filepath.ToSlash(target)))
		w.follow(name, filepath.ToSlash(target))
		return err
	case !info.Mode().IsRegular():
		return nil
	}
	read := func() ([]byte, error) {
		if info.Size() > tree.MaxFileSize {
			return nil, tree.ErrTooLarge
		}
		return w.root.ReadFile(name)
	}
	content, err := read()
	if err != nil {
		content = fmt.Appendf(nil, "unread\x00%s\x00%d", name, info.Size())
	}
	w.builder.AddLazy(name, tree.File, tree.HashOf(content), read)
	if definesFolder(path.Base(name)) {
		for _, reference := range upwardPath.FindAll(content, -1) {
			w.follow(name, string(reference))
		}
	}
	return nil
}

// follow leaves out what is absent or outside the root. The reader that misses it makes that a gap.
func (w *walker) follow(from, reference string) {
	name := path.Join(path.Dir(from), reference)
	if _, err := w.root.Stat(name); err == nil {
		w.pending = append(w.pending, name)
	}
}
