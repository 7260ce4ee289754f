package fetch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// Mirror brings the bare mirror of a git repository up to date and returns its directory.
//
// The mirror holds the remote's tags and the named branches, and may hold branches that earlier calls named. HEAD
// resolves if it holds the default branch, as it does when no tag contains a digit. A damaged mirror is cloned again,
// and a failed fetch leaves an intact one as it was. Others may read the mirror during a fetch.
func Mirror(ctx context.Context, cacheDir string, e Endpoint, branches []string) (gitDir string, err error) {
	var secrets redactor
	entry := entryFor(cacheDir, e.URL)
	err = entry.withLock(ctx, func() error {
		return e.withRetries(ctx, func(ctx context.Context) error {
			s, err := openSession(ctx, e, &secrets)
			if err != nil {
				return err
			}
			defer s.close()
			return entry.update(ctx, s, branches)
		})
	})
	if err != nil {
		return "", secrets.wrap("fetch", e.URL, err)
	}
	return MirrorDir(cacheDir, e.URL), nil
}

// MirrorDir returns where the mirror of url is, or would be. A later Mirror may clone to another directory.
func MirrorDir(cacheDir, url string) string {
	entry := entryFor(cacheDir, url)
	return entry.gitDir(max(entry.generation(), 1))
}

// update makes one attempt at a fetch.
func (e cacheEntry) update(ctx context.Context, s session, branches []string) error {
	if err := e.removeStale(time.Now()); err != nil {
		return err
	}
	gitDir := e.gitDir(e.generation())
	current, intact := loadManifest(gitDir)
	var err error
	if intact {
		err = current.save(gitDir) // finishes or undoes an interrupted fetch
	} else {
		current = &manifest{}
		err = removeChildren(e.dir, isClone)
	}
	if err != nil {
		return err
	}
	advertised, err := listRefs(ctx, s)
	if err != nil {
		return err
	}
	refs, err := chooseRefs(advertised, branches, current.Refs)
	if err != nil {
		return err
	}
	remote := remote{session: s, capabilities: advertised.Capabilities}
	if !intact || current.needsReclone() {
		return e.clone(ctx, remote, refs)
	}
	if err := current.fetch(ctx, remote, gitDir, refs); err != nil {
		return err
	}
	return touch(gitDir)
}

// remote is a session that has listed its refs.
type remote struct {
	session      session
	capabilities *capability.List
}

// clone builds the next generation in a temporary directory. The one before stays a while for its readers.
func (e cacheEntry) clone(ctx context.Context, remote remote, refs refSet) error {
	temp := filepath.Join(e.dir, tempPrefix+"clone")
	defer os.RemoveAll(temp)
	if err := os.MkdirAll(packDir(temp), 0o700); err != nil {
		return err
	}
	fresh := &manifest{Files: map[string]fileStamp{}}
	if err := fresh.fetch(ctx, remote, temp, refs); err != nil {
		return err
	}
	return os.Rename(temp, e.gitDir(e.generation()+1))
}

// fetch downloads what refs need and m lacks, and only then moves the refs, all at once.
func (m *manifest) fetch(ctx context.Context, remote remote, gitDir string, refs refSet) error {
	if wants := refs.tipsNotIn(m.Refs); len(wants) > 0 {
		if err := m.addPack(ctx, remote, gitDir, wants); err != nil {
			return err
		}
		if err := requireObjects(gitDir, wants); err != nil {
			return err
		}
	}
	if m.ClonedSize == 0 {
		m.ClonedSize = m.size()
	}
	m.Refs = refs
	return m.save(gitDir)
}

func (m *manifest) addPack(ctx context.Context, remote remote, gitDir string, wants []plumbing.Hash) error {
	haves := m.Refs.tipsNotIn(refSet{})
	req, err := newPackRequest(remote.capabilities, wants, haves)
	if err != nil {
		return err
	}
	pack, err := requestPack(ctx, remote.session, req)
	if err != nil {
		return err
	}
	names, err := storePack(ctx, packDir(gitDir), pack)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := m.record(gitDir, name); err != nil {
			return err
		}
	}
	return nil
}

func requireObjects(gitDir string, hashes []plumbing.Hash) error {
	objects := filesystem.NewStorage(osfs.New(gitDir), cache.NewObjectLRU(cache.MiByte))
	defer objects.Close()
	for _, hash := range hashes {
		if err := objects.HasEncodedObject(hash); err != nil {
			return fmt.Errorf("the server did not send %s: %w", hash, err)
		}
	}
	return nil
}
