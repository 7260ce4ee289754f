// Package worktree reads a checkout as `git add --all` would record it, and finds the release that it follows.
// It runs no program and writes nothing.
package worktree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rbacledger/rbacledger/pipeline/internal/origin/git/gitconfig"
	"github.com/rbacledger/rbacledger/pipeline/internal/origin/git/gitrepo"
)

// Checkout is an open work tree.
type Checkout struct {
	// Dir is its top folder, with symlinks resolved.
	Dir   string
	repo  *gitrepo.Repo
	files *os.Root
}

// Refusal is a checkout that cannot be audited until its owner does what the message says.
type Refusal struct{ message string }

func (r *Refusal) Error() string { return r.message }

// Open opens the work tree that dir lies in. The caller closes it.
func Open(dir string) (*Checkout, error) {
	top, err := findTop(dir)
	if err != nil {
		return nil, err
	}
	repo, err := gitrepo.Open(top)
	if err != nil {
		return nil, err
	}
	files, err := os.OpenRoot(top)
	if err != nil {
		return nil, errors.Join(err, repo.Close())
	}
	return &Checkout{top, repo, files}, nil
}

// Close releases the files. No tree that the checkout returned can be read afterwards.
func (c *Checkout) Close() error { return errors.Join(c.repo.Close(), c.files.Close()) }

// Homes returns the paths that may name this repository: this folder, and for a linked work tree the main one.
func (c *Checkout) Homes() []string {
	gitDir, main := c.repo.Dirs()
	if gitDir == main {
		return []string{c.Dir}
	}
	if filepath.Base(main) == ".git" {
		main = filepath.Dir(main)
	}
	return []string{c.Dir, main}
}

// NameOf returns what git calls a file, which need not exist, and whether it lies in the work tree.
func (c *Checkout) NameOf(path string) (name string, inside bool) {
	dir, err := filepath.Abs(filepath.Dir(path))
	if path == "" || err != nil {
		return "", false
	}
	if resolved, exists := resolveFolder(dir); exists {
		dir = resolved
	}
	name, err = filepath.Rel(c.Dir, filepath.Join(dir, filepath.Base(path)))
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// findTop returns the nearest folder at or above dir that has a .git.
func findTop(dir string) (string, error) {
	top, ok := resolveFolder(dir)
	if !ok {
		return "", refuse("%s is not a folder", dir)
	}
	for {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top, nil
		}
		if filepath.Dir(top) == top {
			return "", refuse("%s is not in a git work tree; run this in a checkout, or name one", dir)
		}
		top = filepath.Dir(top)
	}
}

// resolveFolder returns the absolute path of dir without symlinks, and whether it is a folder.
func resolveFolder(dir string) (string, bool) {
	path, err := filepath.Abs(dir)
	if err != nil {
		return "", false
	}
	path, err = filepath.EvalSymlinks(path)
	if err != nil {
		return "", false
	}
	info, err := os.Stat(path)
	return path, err == nil && info.IsDir()
}

// config returns the repository's own settings.
func (c *Checkout) config() gitconfig.Config {
	_, commonDir := c.repo.Dirs()
	return gitconfig.ReadRepository(commonDir)
}

func refuse(format string, args ...any) error { return &Refusal{fmt.Sprintf(format, args...)} }
