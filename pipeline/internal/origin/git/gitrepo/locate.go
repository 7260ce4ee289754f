package gitrepo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const maxAlternates = 16

// locate returns the folder with a repository's HEAD and the one with its objects. They differ in a linked work tree.
func locate(dir string) (gitDir, commonDir string, err error) {
	dir, err = filepath.Abs(dir)
	if err != nil {
		return "", "", err
	}
	gitDir = filepath.Join(dir, ".git")
	if pointer, err := os.ReadFile(gitDir); err == nil {
		gitDir = relativeTo(dir, strings.TrimPrefix(string(pointer), "gitdir:"))
	} else if _, err := os.Stat(gitDir); err != nil {
		gitDir = dir
	}
	commonDir = gitDir
	if pointer, err := os.ReadFile(filepath.Join(gitDir, "commondir")); err == nil {
		commonDir = relativeTo(gitDir, string(pointer))
	}
	for _, needed := range []string{filepath.Join(gitDir, "HEAD"), filepath.Join(commonDir, "objects")} {
		_, err := os.Stat(needed)
		if errors.Is(err, os.ErrPermission) {
			return "", "", err
		}
		if err != nil {
			return "", "", fmt.Errorf("%s: %w", dir, ErrNotARepository)
		}
	}
	return gitDir, commonDir, nil
}

// withAlternates adds the object folders that a clone made with --shared or --reference borrows from.
// Left to go-git, their whole index would be loaded again for every object.
func withAlternates(objects string) []string {
	dirs := []string{objects}
	for i := 0; i < len(dirs) && i < maxAlternates; i++ {
		list, _ := os.ReadFile(filepath.Join(dirs[i], "info", "alternates")) // most repositories have none
		for line := range strings.Lines(string(list)) {
			dir := relativeTo(dirs[i], line)
			if line[0] != '#' && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// relativeTo resolves a path that was read from a file in dir.
func relativeTo(dir, pointer string) string {
	pointer = strings.TrimSpace(pointer)
	if filepath.IsAbs(pointer) {
		return filepath.Clean(pointer)
	}
	return filepath.Join(dir, pointer)
}
