// Package gitrepo reads a git repository in place, and never writes to it.
package gitrepo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rbacledger/rbacledger/pipeline/internal/origin/git/gitconfig"
	"github.com/rbacledger/rbacledger/pipeline/internal/origin/git/pack"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

const (
	objectCacheSize = 4 * cache.MiByte
	maxAlternates   = 16
	cachedFolders   = 4096
)

// ErrNotARepository says that a folder is neither a work tree nor a bare repository.
var ErrNotARepository = errors.New("not a git repository")

// unsupportedExtensions are the settings under [extensions] that change how objects or refs are stored.
var unsupportedExtensions = []struct{ name, value string }{
	{"objectformat", "sha256"},
	{"refstorage", "reftable"},
}

// Repo is an open repository. It is a tree.Store.
type Repo struct {
	// mu guards storage, which is not safe for concurrent use.
	mu        sync.Mutex
	storage   *filesystem.Storage
	packs     *pack.Set
	folders   *lru.Cache[tree.Hash, []tree.Entry]
	gitDir    string
	commonDir string
	damaged   atomic.Bool
}

// Open opens a bare repository, a work tree or a linked work tree.
// It goes to the storage directly because go-git's own Open refuses harmless extensions such as partialclone.
func Open(dir string) (*Repo, error) {
	gitDir, commonDir, err := locate(dir)
	if err != nil {
		return nil, err
	}
	if err := checkFormat(gitconfig.ReadRepository(commonDir)); err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	files := osfs.New(gitDir)
	if commonDir != gitDir {
		files = dotgit.NewRepositoryFilesystem(files, osfs.New(commonDir))
	}
	folders, err := lru.New[tree.Hash, []tree.Entry](cachedFolders)
	if err != nil {
		return nil, err
	}
	options := filesystem.Options{KeepDescriptors: true, AlternatesFS: osfs.New(filepath.VolumeName(commonDir) + string(filepath.Separator))}
	storage := filesystem.NewStorageWithOptions(files, cache.NewObjectLRU(objectCacheSize), options)
	packs := pack.Open(filepath.Join(commonDir, "objects", "pack"), tree.MaxFileSize)
	for _, lender := range alternates(filepath.Join(commonDir, "objects")) {
		packs.Add(filepath.Join(lender, "pack"))
	}
	return &Repo{storage: storage, packs: packs, folders: folders, gitDir: gitDir, commonDir: commonDir}, nil
}

// Close releases the repository's files.
func (r *Repo) Close() error { return errors.Join(r.storage.Close(), r.packs.Close()) }

// Dirs returns the folder with the repository's HEAD and index, and the one with its objects and config.
func (r *Repo) Dirs() (gitDir, commonDir string) { return r.gitDir, r.commonDir }

// Shallow reports whether the clone lacks history.
func (r *Repo) Shallow() bool {
	info, err := os.Stat(filepath.Join(r.commonDir, "shallow"))
	return err == nil && info.Size() > 0
}

func checkFormat(config gitconfig.Config) error {
	for _, extension := range unsupportedExtensions {
		value := strings.ToLower(config.Get("extensions." + extension.name))
		if strings.HasPrefix(value, extension.value) {
			return fmt.Errorf("repositories with %s = %s cannot be read", extension.name, extension.value)
		}
	}
	return nil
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

// alternates returns the object folders that a clone made with --shared or --reference borrows from.
// Left to go-git, their whole index would be loaded again for every object.
func alternates(objects string) []string {
	dirs := []string{objects}
	for i := 0; i < len(dirs) && i < maxAlternates; i++ {
		list, _ := os.ReadFile(filepath.Join(dirs[i], "info", "alternates")) // most repositories have none
		for line := range strings.Lines(string(list)) {
			if dir := relativeTo(dirs[i], line); line[0] != '#' && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs[1:]
}

func relativeTo(dir, pointer string) string {
	if pointer = strings.TrimSpace(pointer); filepath.IsAbs(pointer) {
		return filepath.Clean(pointer)
	}
	return filepath.Join(dir, pointer)
}
