package fetch

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/gitserver"
)

func TestOvergrownMirrorIsClonedAgain(t *testing.T) {
	f := newFixture(t, gitserver.HTTP)
	if os.Symlink("role.yaml", filepath.Join(f.Dir, "link")) != nil { // go-git's own repacking fails on one
		t.Log("no symbolic links here")
	}
	first := f.mirror()
	for i := range maxPacks {
		f.Commit("role.yaml", fmt.Sprint(i))
		f.mirror("main")
	}
	second := f.check("main")
	if files := filesIn(t, packDir(second)); second == first || len(files) != 2 {
		t.Fatalf("%s has %d files", second, len(files))
	}
	keep := []string{f.endpoint.URL}
	must(t, Prune(f.cache, keep, time.Now()))
	gitserver.RunGit(t, first, "fsck") // someone may still be reading it
	must(t, Prune(f.cache, keep, time.Now().AddDate(0, 0, 1)))
	if exists(first) || f.check("main") != second {
		t.Error("the replaced clone stayed, or its successor went")
	}
}

func TestOvergrownBySize(t *testing.T) {
	for size, want := range map[int64]bool{200 << 20: false, 240 << 20: true} {
		if m := (manifest{ClonedSize: 100 << 20, Files: map[string]fileStamp{"a": {Size: size}}}); m.needsReclone() != want {
			t.Errorf("at %d bytes, overgrown is %t", size, !want)
		}
	}
}

func TestPrune(t *testing.T) {
	f := newFixture(t, gitserver.HTTP)
	must(t, Prune(filepath.Join(f.cache, "absent"), nil, time.Now()))
	dir := f.mirror()
	leftovers := []string{filepath.Join(dir, "..", "tmp-clone", "x"), filepath.Join(packDir(dir), "tmp-1")}
	foreign := filepath.Join(f.cache, "remotes", "notes", "x")
	for _, path := range append(leftovers, foreign) {
		write(t, path, "")
	}
	later := time.Now().AddDate(0, 0, 31)
	must(t, Prune(f.cache, []string{f.endpoint.URL + "/"}, later))
	must(t, Prune(f.cache, nil, time.Now().AddDate(0, 0, 29)))
	must(t, entryFor(f.cache, f.endpoint.URL).withLock(t.Context(), func() error { return Prune(f.cache, nil, later) }))
	if !exists(dir) || exists(leftovers[0]) || exists(leftovers[1]) {
		t.Fatalf("the cache holds %v", filesIn(t, f.cache))
	}
	must(t, Prune(f.cache, nil, later))
	if exists(filepath.Dir(dir)) || !exists(foreign) {
		t.Errorf("the cache holds %v", filesIn(t, f.cache))
	}
}

func TestUnchangedFetchCountsAsUse(t *testing.T) {
	f := newFixture(t, gitserver.HTTP)
	must(t, os.Chtimes(f.mirror(), time.Time{}, time.Now().AddDate(0, 0, -40)))
	dir := f.mirror()
	if must(t, Prune(f.cache, nil, time.Now())); !exists(dir) {
		t.Error("pruned")
	}
}

func TestDiscard(t *testing.T) {
	f := newFixture(t, gitserver.HTTP)
	must(t, Discard(f.cache, f.endpoint.URL))
	dir := f.mirror()
	if must(t, Discard(f.cache, f.endpoint.URL)); exists(dir) {
		t.Error("still there")
	}
	f.check()
}
