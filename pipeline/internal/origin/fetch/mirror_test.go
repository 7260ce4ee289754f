package fetch

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/gitserver"
)

func TestMirrorFollowsTheRemote(t *testing.T) {
	for name, serve := range protocols {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, serve)
			f.Commit("large", noise(1, 300_000))
			f.release("v1.1.0")
			if dir := f.check(); dir != MirrorDir(f.cache, f.endpoint.URL) {
				t.Errorf("MirrorDir is not %s", dir)
			}
			sent := f.server.BytesSent()
			f.release("v1.2.0")
			f.release("v1.1.0")              // moved
			f.Git("tag", "-d", "v1.0.0")     // packed and annotated: go-git's prune corrupts packed-refs
			f.Git("tag", "v0.1.0", "HEAD~3") // brings an empty pack
			f.check()
			f.Git("tag", "v0.2.0", "HEAD~4")
			f.check("main")
			if more := f.server.BytesSent() - sent; more > 20_000 {
				t.Errorf("later fetches took %d bytes", more)
			}
		})
	}
}

func TestUnchangedFetchWritesNothing(t *testing.T) {
	f := newFixture(t, gitserver.HTTP)
	before := filesIn(t, f.mirror("main"))
	if after := filesIn(t, f.mirror("main")); !maps.EqualFunc(before, after, time.Time.Equal) || f.server.Packs() != 1 {
		t.Errorf("%d packs; files were\n%v\nand are\n%v", f.server.Packs(), before, after)
	}
}

func TestRefReplacesItsFolder(t *testing.T) {
	f := newFixture(t, gitserver.HTTP)
	for _, tag := range []string{"a/b", "a", "a/b"} {
		f.release(tag)
		f.check()
		f.Git("tag", "-d", tag)
	}
}

func TestBranches(t *testing.T) {
	f := newFixture(t, gitserver.HTTP)
	f.Git("branch", "release/1")
	f.Commit("a", "first")
	f.check("main", "release/1")
	f.Git("commit", "--amend", "--message", "Rewritten")
	f.Git("branch", "-D", "release/1")
	f.check("main")
	_, err := Mirror(t.Context(), f.cache, f.endpoint, []string{"master"})
	wantError(t, err, `no branch "master"; its default branch is "main"`)
}

func TestDefaultBranchWithoutVersionTags(t *testing.T) {
	f := newFixture(t, gitserver.HTTP)
	f.Git("checkout", "-b", "trunk")
	f.Git("tag", "stable")
	f.Git("tag", "-d", "v1.0.0")
	if head := gitserver.RunGit(t, f.mirror(), "rev-parse", "HEAD", "--symbolic-full-name", "HEAD"); head != f.Git("rev-parse", "HEAD")+"\nrefs/heads/trunk" {
		t.Errorf("HEAD is %s", head)
	}
	f.release("v2")
	if head := read(t, filepath.Join(f.mirror(), "HEAD")); !strings.Contains(head, "refs/heads/trunk") {
		t.Errorf("HEAD is %s", head)
	}
}

func TestDefaultBranchOnRequest(t *testing.T) {
	f := newFixture(t, gitserver.HTTP)
	if head := read(t, filepath.Join(f.mirror(), "HEAD")); !strings.Contains(head, unbornHead) {
		t.Errorf("HEAD is %s", head)
	}
	f.mirror(DefaultBranch)
	f.Commit("later", "work")
	if head := gitserver.RunGit(t, f.mirror(), "rev-parse", "HEAD"); head != f.Git("rev-parse", "HEAD") {
		t.Errorf("HEAD is %s", head)
	}
}

func TestEmptyMissingAndShallowRepositories(t *testing.T) {
	for name, serve := range protocols {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, serve)
			f.release("v2.0.0")
			gitserver.RunGit(t, f.root, "clone", "--bare", "--no-local", "--depth=1", "operator", "shallow")
			f.endpoint.URL = f.server.URL("shallow")
			gitserver.RunGit(t, f.mirror(), "fsck")

			f.Repo, f.endpoint.URL = gitserver.NewRepo(t, f.root, "empty"), f.server.URL("empty")
			f.check()
			f.release("v1")
			f.check()

			f.endpoint.URL, f.endpoint.Retries = f.server.URL("missing"), 2
			if err := f.fails("repository"); strings.Contains(err.Error(), "attempts") || errors.Is(err, ErrNoRepository) != strings.HasPrefix(name, "http") {
				t.Error(err)
			}
		})
	}
}

func TestDamagedMirrorHeals(t *testing.T) {
	flip := func(path string) {
		data := []byte(read(t, path))
		data[len(data)/2] ^= 1
		write(t, path, string(data))
		must(t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour)))
	}
	remove := func(path string) { must(t, os.RemoveAll(path)) }
	truncate := func(path string) { must(t, os.Truncate(path, 9)) }
	stray := func(name string) func(string) {
		return func(dir string) { write(t, filepath.Join(dir, name), strings.Repeat("1", 40)) }
	}
	f := newFixture(t, gitserver.HTTP)
	for _, c := range []struct {
		glob   string
		damage func(string)
		clones int
	}{
		{"objects/pack/*.pack", flip, 1},
		{"objects/pack/*.pack", truncate, 1},
		{"objects/pack/*.idx", flip, 1},
		{"objects/pack/*.idx", remove, 1},
		{"objects", remove, 1},
		{manifestName, truncate, 1},
		{"packed-refs", truncate, 0},
		{"HEAD", remove, 0},
		{"config", flip, 0},
		{"refs", remove, 0},
		{"refs", stray("tags/v1.0.0"), 0},
		{"objects/pack", stray("pack-" + strings.Repeat("1", 40) + ".pack"), 0},
		{"objects/pack/*", func(path string) { must(t, os.Chtimes(path, time.Time{}, time.Unix(1e9, 0))) }, 0}, // a restored backup
	} {
		paths, _ := filepath.Glob(filepath.Join(f.mirror(), c.glob))
		c.damage(paths[0])
		before := f.server.Packs()
		f.check()
		if clones := f.server.Packs() - before; clones != c.clones {
			t.Errorf("%s: %d clones, want %d", c.glob, clones, c.clones)
		}
	}
}

func TestComponentsShareAMirror(t *testing.T) {
	f := newFixture(t, gitserver.HTTP)
	branches := []string{"a", "b", "c", "d"}
	for _, branch := range branches {
		f.Commit(branch, branch)
		f.Git("branch", branch)
	}
	var group sync.WaitGroup
	for _, branch := range branches {
		group.Go(func() {
			if _, err := Mirror(t.Context(), f.cache, f.endpoint, []string{branch}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if got := gitserver.RunGit(t, MirrorDir(f.cache, f.endpoint.URL), "branch", "--format=%(refname:short)"); got != "a\nb\nc\nd" {
		t.Errorf("branches %q", got)
	}
}

func TestMirrorNeedsNoGitProgram(t *testing.T) {
	for _, serve := range protocols {
		f := newFixture(t, serve)
		path := os.Getenv("PATH")
		t.Setenv("PATH", t.TempDir())
		f.mirror()
		t.Setenv("PATH", path)
	}
}

// The server's git runs in other processes, so the CPU time of this one is the cost.
func BenchmarkUnchangedFetch(b *testing.B) {
	f := newFixture(b, gitserver.HTTPS)
	var refs strings.Builder
	head := f.Git("rev-parse", "HEAD")
	for i := range 600 {
		fmt.Fprintf(&refs, "%s refs/tags/v2.%d.0\n", head, i)
	}
	for i := range 10_000 {
		fmt.Fprintf(&refs, "%s refs/pull/%d/head\n", head, i)
	}
	write(b, filepath.Join(f.Dir, ".git", "packed-refs"), refs.String())
	f.mirror()
	for b.Loop() {
		f.mirror()
	}
}
