package fetch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	unusedLifetime   = 30 * 24 * time.Hour
	replacedLifetime = 12 * time.Hour // how long a reader may still be using a clone that was replaced
)

// Discard deletes all that the cache holds of url, even while someone is reading it.
func Discard(cacheDir, url string) error {
	entry := entryFor(cacheDir, url)
	if _, err := os.Stat(entry.dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return entry.withLock(context.Background(), func() error { return os.RemoveAll(entry.dir) })
}

// Prune deletes the leftovers of interrupted fetches, and the mirrors and downloads that belong to no URL in keep
// and were not used in the 30 days before now. It skips what is being fetched, and files that are not its own.
func Prune(cacheDir string, keep []string, now time.Time) error {
	kept := map[cacheEntry]bool{}
	for _, url := range keep {
		kept[entryFor(cacheDir, url)] = true
	}
	children, err := os.ReadDir(filepath.Join(cacheDir, "remotes"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, child := range children {
		if entryName.MatchString(child.Name()) {
			entry := entryNamed(cacheDir, child.Name())
			err = errors.Join(err, entry.prune(kept[entry], now))
		}
	}
	return err
}

func (e cacheEntry) prune(kept bool, now time.Time) error {
	lock, err := e.newLock()
	if err != nil {
		return err
	}
	defer lock.Close()
	if locked, err := lock.TryLock(); !locked {
		return err
	}
	if err := e.removeStale(now); err != nil {
		return err
	}
	children, _ := os.ReadDir(e.dir)
	for _, child := range children {
		if kept || usedWithin(filepath.Join(e.dir, child.Name()), unusedLifetime, now) {
			current := e.gitDir(e.generation())
			return errors.Join(removeChildren(current, isTemp), removeChildren(packDir(current), isTemp))
		}
	}
	return os.RemoveAll(e.dir)
}

// removeStale removes unfinished clones and downloads, and clones that were replaced. The caller holds the lock.
func (e cacheEntry) removeStale(now time.Time) error {
	current := e.generation()
	return removeChildren(e.dir, func(name string) bool {
		if isClone(name) && generationOf(name) < current {
			return !usedWithin(filepath.Join(e.dir, name), replacedLifetime, now)
		}
		return isTemp(name)
	})
}
