// Package gitrepo reads a git repository in place, without writing to it or running any program.
package gitrepo

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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
	mu         sync.Mutex
	storage    *filesystem.Storage
	packs      *pack.Set
	folders    *lru.Cache[tree.Hash, []tree.Entry]
	gitDir     string
	commonDir  string
	objectDirs []string
	damaged    atomic.Bool
}

// Open opens a bare repository, a work tree or a linked work tree.
// It goes to the storage directly because go-git's own Open refuses harmless extensions such as partialclone.
func Open(dir string) (*Repo, error) {
	gitDir, commonDir, err := locate(dir)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkFormat(gitconfig.ReadRepository(commonDir)), checkRefLinks(commonDir)); err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	files := followingLinks(gitDir)
	if commonDir != gitDir {
		files = dotgit.NewRepositoryFilesystem(files, followingLinks(commonDir))
	}
	folders, err := lru.New[tree.Hash, []tree.Entry](cachedFolders)
	if err != nil {
		return nil, err
	}
	root := filepath.VolumeName(commonDir) + string(filepath.Separator)
	options := filesystem.Options{KeepDescriptors: true, AlternatesFS: osfs.New(root)}
	storage := filesystem.NewStorageWithOptions(files, cache.NewObjectLRU(objectCacheSize), options)
	objectDirs := withAlternates(filepath.Join(commonDir, "objects"))
	packs := pack.Open(filepath.Join(objectDirs[0], "pack"), tree.MaxFileSize)
	for _, alternate := range objectDirs[1:] {
		packs.Add(filepath.Join(alternate, "pack"))
	}
	if err := packs.Unsupported(); err != nil {
		return nil, errors.Join(err, packs.Close())
	}
	return &Repo{storage: storage, packs: packs, folders: folders, gitDir: gitDir, commonDir: commonDir,
		objectDirs: objectDirs}, nil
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
