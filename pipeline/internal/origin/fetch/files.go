package fetch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const tempPrefix = "tmp-"

func usedWithin(path string, span time.Duration, now time.Time) bool {
	info, err := os.Stat(path)
	return err == nil && now.Sub(info.ModTime()) < span
}

// touch marks a file as used.
func touch(path string) error {
	now := time.Now()
	return os.Chtimes(path, now, now)
}

func isTemp(name string) bool { return strings.HasPrefix(name, tempPrefix) }

func removeChildren(dir string, unwanted func(name string) bool) error {
	children, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, child := range children {
		if unwanted(child.Name()) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, child.Name())))
		}
	}
	return err
}

func writeAtomically(path string, data []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), tempPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
