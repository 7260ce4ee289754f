// Package gitrepo reads a git repository in place, and never writes to it.
package gitrepo

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

const (
	objectCacheSize = 32 * cache.MiByte
	cachedFolders   = 4096
)

// ErrNotARepository says that a folder is neither a work tree nor a bare repository.
var ErrNotARepository = errors.New("not a git repository")

var unsupportedFormat = regexp.MustCompile(`(?im)^\s*(objectformat\s*=\s*sha256|refstorage\s*=\s*reftable)`)

// Repo is an open repository. It is a tree.Store.
type Repo struct {
	// mu guards storage, which is not safe for concurrent use.
	mu        sync.Mutex
	storage   *filesystem.Storage
	folders   *lru.Cache[tree.Hash, []tree.Entry]
	commonDir string
	damaged   bool
}

// Open opens a bare repository, a work tree or a linked work tree.
// It goes to the storage directly because go-git's own Open refuses harmless extensions such as partialclone.
func Open(dir string) (*Repo, error) {
	gitDir, commonDir, err := locate(dir)
	if err != nil {
		return nil, err
	}
	if config, err := os.ReadFile(filepath.Join(commonDir, "config")); err == nil {
		if setting := unsupportedFormat.Find(config); setting != nil {
			return nil, fmt.Errorf("%s: repositories with %s cannot be read", dir, bytes.TrimSpace(setting))
		}
	}
	var files billy.Filesystem = osfs.New(gitDir)
	if commonDir != gitDir {
		files = dotgit.NewRepositoryFilesystem(files, osfs.New(commonDir))
	}
	folders, err := lru.New[tree.Hash, []tree.Entry](cachedFolders)
	if err != nil {
		return nil, err
	}
	options := filesystem.Options{KeepDescriptors: true, AlternatesFS: osfs.New(filepath.VolumeName(commonDir) + string(filepath.Separator))}
	storage := filesystem.NewStorageWithOptions(files, cache.NewObjectLRU(objectCacheSize), options)
	return &Repo{storage: storage, folders: folders, commonDir: commonDir}, nil
}

// Close releases the repository's files.
func (r *Repo) Close() error { return r.storage.Close() }

// Shallow reports whether the clone lacks history.
func (r *Repo) Shallow() bool {
	info, err := os.Stat(filepath.Join(r.commonDir, "shallow"))
	return err == nil && info.Size() > 0
}

// Has reports whether the repository can give the object with this hash.
func (r *Repo) Has(hash string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, err := r.content(plumbing.AnyObject, tree.Hash(plumbing.NewHash(hash)))
	return err == nil
}

// Damaged reports whether an object that was asked for turned out to be corrupt.
func (r *Repo) Damaged() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.damaged
}

// Blob returns a file's content.
func (r *Repo) Blob(hash tree.Hash) ([]byte, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	size, err := r.storage.EncodedObjectSize(plumbing.Hash(hash))
	if err == nil && size > tree.MaxFileSize {
		return nil, tree.ErrTooLarge
	}
	return r.content(plumbing.BlobObject, hash)
}

// Dir returns a folder's entries. It parses them itself, since go-git's walkers take damage for the end of a tree.
func (r *Repo) Dir(hash tree.Hash) ([]tree.Entry, error) {
	if entries, found := r.folders.Get(hash); found {
		return entries, nil
	}
	r.mu.Lock()
	content, err := r.content(plumbing.TreeObject, hash)
	r.mu.Unlock()
	if err != nil {
		return nil, err
	}
	var entries []tree.Entry
	for text := string(content); text != ""; {
		head, rest, _ := strings.Cut(text, "\x00")
		mode, name, found := strings.Cut(head, " ")
		if !found || len(rest) < len(hash) {
			return nil, tree.ErrDamaged
		}
		entry := tree.Entry{Name: name, Kind: kindOf(mode)}
		text = rest[copy(entry.Hash[:], rest):]
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, func(a, b tree.Entry) int { return strings.Compare(a.Name, b.Name) })
	r.folders.Add(hash, entries)
	return entries, nil
}

func (r *Repo) content(kind plumbing.ObjectType, hash tree.Hash) ([]byte, error) {
	object, err := r.storage.EncodedObject(kind, plumbing.Hash(hash))
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		return nil, tree.ErrMissing
	}
	var content []byte
	if err == nil {
		content, err = readAll(object)
	}
	if err != nil {
		r.damaged = true
		return nil, fmt.Errorf("%w: %w", tree.ErrDamaged, err)
	}
	return content, nil
}

func readAll(object plumbing.EncodedObject) ([]byte, error) {
	reader, err := object.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	content := make([]byte, object.Size())
	if _, err = io.ReadFull(reader, content); err == nil {
		// The checksum of a compressed stream is only held against it at its end.
		_, err = io.Copy(io.Discard, reader)
	}
	return content, err
}

func kindOf(mode string) tree.Kind {
	switch strings.TrimLeft(mode, "0") {
	case "40000":
		return tree.Dir
	case "120000":
		return tree.Symlink
	case "160000":
		return tree.Submodule
	}
	return tree.File
}

// locate returns the folder with a repository's HEAD and the one with its objects, which differ in a linked work tree.
func locate(dir string) (gitDir, commonDir string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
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
		if _, err := os.Stat(needed); errors.Is(err, os.ErrPermission) {
			return "", "", err
		} else if err != nil {
			return "", "", fmt.Errorf("%s: %w", dir, ErrNotARepository)
		}
	}
	return gitDir, commonDir, nil
}

func relativeTo(dir, pointer string) string {
	if pointer = strings.TrimSpace(pointer); filepath.IsAbs(pointer) {
		return filepath.Clean(pointer)
	}
	return filepath.Join(dir, pointer)
}
