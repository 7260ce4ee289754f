package fetch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// Mirror brings the bare mirror of a git repository up to date and returns its directory.
//
// The mirror holds the remote's tags and the named branches, and may hold branches that earlier calls named. Only
// when no tag contains a digit does HEAD resolve, to the remote's default branch. A damaged mirror is cloned again,
// and a failed fetch leaves a sound one as it was. Others may read the mirror during a fetch.
func Mirror(ctx context.Context, cacheDir string, e Endpoint, branches []string) (gitDir string, err error) {
	var hidden secrets
	entry := entryFor(cacheDir, e.URL)
	err = entry.locked(ctx, func() error {
		return e.withRetries(ctx, func(ctx context.Context) error {
			s, err := openService(ctx, e, &hidden)
			if err != nil {
				return err
			}
			defer s.close()
			return entry.update(ctx, s, branches)
		})
	})
	if err != nil {
		return "", hidden.hide("fetch", e.URL, err)
	}
	return MirrorDir(cacheDir, e.URL), nil
}

// MirrorDir returns where the mirror of url is, or would be. A later Mirror may clone to another directory.
func MirrorDir(cacheDir, url string) string {
	entry := entryFor(cacheDir, url)
	return entry.gitDir(max(entry.generation(), 1))
}

// update makes one attempt at a fetch.
func (e entry) update(ctx context.Context, s service, branches []string) error {
	if err := e.sweep(time.Now()); err != nil {
		return err
	}
	gitDir := e.gitDir(e.generation())
	held, sound := loadManifest(gitDir)
	if !sound {
		held = &manifest{}
		if err := removeChildren(e.dir, func(name string) bool { return generationOf(name) > 0 }); err != nil {
			return err
		}
	} else if err := held.save(gitDir); err != nil { // finishes or undoes an interrupted fetch
		return err
	}
	advertised, err := listRefs(ctx, s)
	if err != nil {
		return err
	}
	refs, err := chooseRefs(advertised, branches, held.Refs)
	if err != nil {
		return err
	}
	if !sound || held.overgrown() {
		return e.clone(ctx, s, advertised.Capabilities, refs)
	}
	if err := held.fetch(ctx, s, advertised.Capabilities, gitDir, refs); err != nil {
		return err
	}
	return touch(gitDir)
}

// clone builds the next generation aside. The one before stays for a while, for those who are reading it.
func (e entry) clone(ctx context.Context, s service, offered *capability.List, refs refSet) error {
	temp := filepath.Join(e.dir, tempPrefix+"clone")
	defer os.RemoveAll(temp)
	if err := os.MkdirAll(packDir(temp), 0o700); err != nil {
		return err
	}
	fresh := &manifest{Files: map[string]fileStamp{}}
	if err := fresh.fetch(ctx, s, offered, temp, refs); err != nil {
		return err
	}
	return os.Rename(temp, e.gitDir(e.generation()+1))
}

// fetch downloads what refs need and m lacks, and only then moves the refs, all at once.
func (m *manifest) fetch(ctx context.Context, s service, offered *capability.List, gitDir string, refs refSet) error {
	if wants := refs.tipsNotIn(m.Refs); len(wants) > 0 {
		pack, err := requestPack(ctx, s, offered, wants, m.Refs.tipsNotIn(refSet{}))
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
		objects := filesystem.NewStorage(osfs.New(gitDir), cache.NewObjectLRU(cache.MiByte))
		defer objects.Close()
		for _, want := range wants {
			if err := objects.HasEncodedObject(want); err != nil {
				return fmt.Errorf("the server did not send %s: %w", want, err)
			}
		}
	}
	if m.ClonedSize == 0 {
		m.ClonedSize = m.size()
	}
	m.Refs = refs
	return m.save(gitDir)
}

// generation returns the number of the newest clone, or 0.
func (e entry) generation() (newest int) {
	children, _ := os.ReadDir(e.dir)
	for _, child := range children {
		newest = max(newest, generationOf(child.Name()))
	}
	return newest
}

func (e entry) gitDir(generation int) string {
	return filepath.Join(e.dir, strconv.Itoa(generation)+".git")
}

func generationOf(name string) int {
	n, _ := strconv.Atoi(strings.TrimSuffix(name, ".git"))
	return n
}
