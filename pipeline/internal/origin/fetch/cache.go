package fetch

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// The cache holds:
//
//	remotes/NAME-KEY/N.git     the Nth clone of a repository
//	remotes/NAME-KEY/*.chart   the downloads from a Helm repository
//	locks/KKK                  the lock of every KEY that begins so; shared, so that none need ever be deleted
const (
	tempPrefix = "tmp-"
	keyLength  = 24

	unusedLifetime   = 30 * 24 * time.Hour
	replacedLifetime = 12 * time.Hour // how long a reader may still be in a clone that has a successor
)

var (
	entryName  = regexp.MustCompile(fmt.Sprintf(`^[a-z0-9_-]*-[0-9a-f]{%d}$`, keyLength))
	unsafeName = regexp.MustCompile(`[^a-z0-9_-]+`)
)

// Discard deletes all that the cache holds of url, also under anyone who is reading it.
func Discard(cacheDir, url string) error {
	entry := entryFor(cacheDir, url)
	if _, err := os.Stat(entry.dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return entry.locked(context.Background(), func() error { return os.RemoveAll(entry.dir) })
}

// Prune deletes the leftovers of interrupted fetches, and the mirrors and downloads that belong to no URL in keep
// and were not used in the 30 days before now. It passes over what is being fetched, and files that are not its own.
func Prune(cacheDir string, keep []string, now time.Time) error {
	kept := map[entry]bool{}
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

// entry is one URL's part of the cache.
type entry struct{ dir, lock string }

// entryFor ignores credentials, so that a new token finds the old mirror.
func entryFor(cacheDir, url string) entry {
	plain := strings.TrimRight(Redact(url), "/")
	name := unsafeName.ReplaceAllString(strings.ToLower(strings.TrimSuffix(path.Base(plain), ".git")), "_")
	return entryNamed(cacheDir, name[:min(len(name), 40)]+"-"+keyOf(plain))
}

func entryNamed(cacheDir, name string) entry {
	key := name[len(name)-keyLength:]
	return entry{dir: filepath.Join(cacheDir, "remotes", name), lock: filepath.Join(cacheDir, "locks", key[:3])}
}

func keyOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])[:keyLength]
}

// locked runs work under a lock of the operating system, which ends with the process.
func (e entry) locked(ctx context.Context, work func() error) error {
	if err := os.MkdirAll(filepath.Dir(e.lock), 0o700); err != nil {
		return err
	}
	lock := flock.New(e.lock)
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return err
	}
	return work()
}

func (e entry) prune(kept bool, now time.Time) error {
	if err := os.MkdirAll(filepath.Dir(e.lock), 0o700); err != nil {
		return err
	}
	lock := flock.New(e.lock)
	defer lock.Close()
	if free, err := lock.TryLock(); !free {
		return err
	}
	if err := e.sweep(now); err != nil {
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

// sweep removes unfinished clones and downloads, and replaced clones. The caller holds the lock.
func (e entry) sweep(now time.Time) error {
	current := e.generation()
	return removeChildren(e.dir, func(name string) bool {
		n := generationOf(name)
		return isTemp(name) || 0 < n && n < current && !usedWithin(filepath.Join(e.dir, name), replacedLifetime, now)
	})
}

func usedWithin(path string, span time.Duration, now time.Time) bool {
	info, err := os.Stat(path)
	return err == nil && now.Sub(info.ModTime()) < span
}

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
