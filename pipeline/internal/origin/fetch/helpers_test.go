package fetch

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"

	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/gitserver"
)

type serveFunc = func(testing.TB, string) *gitserver.Server

var protocols = map[string]serveFunc{"http": gitserver.HTTP, "https": gitserver.HTTPS, "ssh": gitserver.SSH, "git": gitserver.Git}

func TestMain(m *testing.M) {
	firstPause = time.Millisecond
	if url := os.Getenv("MIRROR_URL"); url != "" { // a child process of TestKilledFetch
		fmt.Println("started")
		if _, err := Mirror(context.Background(), os.Getenv("MIRROR_CACHE"), Endpoint{URL: url}, nil); err != nil {
			os.Exit(1)
		}
		return
	}
	m.Run()
}

// fixture is a served repository with the tag v1.0.0, an empty cache, and a user without settings.
type fixture struct {
	*gitserver.Repo
	t                 testing.TB
	root, home, cache string
	server            *gitserver.Server
	endpoint          Endpoint
}

func newFixture(t testing.TB, serve serveFunc) *fixture {
	t.Helper()
	f := &fixture{t: t, root: t.TempDir(), home: emptyHome(t), cache: t.TempDir()}
	f.Repo = gitserver.NewRepo(t, f.root, "operator")
	f.release("v1.0.0")
	f.server = serve(t, f.root)
	f.endpoint = Endpoint{
		URL:    f.server.URL("operator"),
		Access: Access{CAFile: f.server.CAFile, SSHKey: f.server.KeyFile, KnownHosts: f.server.KnownHosts},
	}
	if f.server.Token != "" {
		t.Setenv("TEST_TOKEN", f.server.Token)
		f.endpoint.Access.TokenEnv = "TEST_TOKEN"
	}
	return f
}

func emptyHome(t testing.TB) string {
	home := t.TempDir()
	for _, name := range strings.Fields(`XDG_CONFIG_HOME NETRC SSH_AUTH_SOCK GIT_CONFIG_COUNT GIT_CONFIG_GLOBAL GIT_CONFIG_PARAMETERS
		GIT_SSL_CAINFO HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy`) {
		t.Setenv(name, "")
		must(t, os.Unsetenv(name))
	}
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	return home
}

func (f *fixture) release(tag string) {
	f.Commit("role.yaml", "release: "+tag)
	f.Git("tag", "--force", "--annotate", "--message", tag, tag)
}

func (f *fixture) mirror(branches ...string) string {
	f.t.Helper()
	dir, err := Mirror(f.t.Context(), f.cache, f.endpoint, branches)
	must(f.t, err)
	return dir
}

// check fetches, and holds the mirror against the repository with both git and go-git.
func (f *fixture) check(branches ...string) string {
	f.t.Helper()
	dir := f.mirror(branches...)
	patterns := []string{"for-each-ref", "refs/tags"}
	for _, branch := range branches {
		patterns = append(patterns, branchPrefix+branch)
	}
	want := f.Git(patterns...)
	if got := gitserver.RunGit(f.t, dir, "for-each-ref"); got != want {
		f.t.Fatalf("the mirror has\n%s\nwant\n%s", got, want)
	}
	gitserver.RunGit(f.t, dir, "fsck", "--full")
	repo, err := git.PlainOpen(dir)
	must(f.t, err)
	for line := range strings.Lines(want) {
		fields := strings.Fields(line)
		ref, err := repo.Reference(plumbing.ReferenceName(fields[2]), true)
		must(f.t, err)
		must(f.t, repo.Storer.HasEncodedObject(ref.Hash()))
	}
	return dir
}

func (f *fixture) fails(want string) error {
	f.t.Helper()
	_, err := Mirror(f.t.Context(), f.cache, f.endpoint, nil)
	wantError(f.t, err, want)
	return err
}

func wantError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("error %v, want %q", err, want)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// filesIn returns the time of every file under dir.
func filesIn(t testing.TB, dir string) map[string]time.Time {
	t.Helper()
	files := map[string]time.Time{}
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			files[path] = info.ModTime()
		}
		return err
	}))
	return files
}

// noise returns seeded bytes that do not compress.
func noise(seed byte, size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return string(data)
}
