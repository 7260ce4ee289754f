package reference

import (
	"strings"
	"testing"
	"time"

	"github.com/rbacledger/rbacledger/pipeline/internal/config"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/gitserver"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
	names "github.com/rbacledger/rbacledger/schema/record"
)

func TestGitReferences(t *testing.T) {
	root := t.TempDir()
	repo := gitserver.NewRepo(t, root, "oven")
	for _, tag := range []string{"v1.0.0", "v1.1.0", "v2.0.0"} {
		repo.Commit("name", tag)
		repo.Git("tag", tag)
	}
	repo.Commit("name", "head")
	repo.Git("checkout", "-q", "-b", "side")
	repo.Commit("name", "side")
	repo.Git("checkout", "-q", "-")
	server := gitserver.HTTP(t, root)
	resolve := func(revision string, allow ...string) string {
		file := &config.File{Settings: config.Settings{Cache: t.TempDir(),
			Fetch: config.Fetch{Retries: new(0), Allow: names.NamesOf(allow...)}}}
		r := New(file, config.Component{Name: "app", Repo: t.TempDir()}, "")
		defer r.Close()
		found, err := r.For(tree.Tree{}, time.Now().AddDate(50, 0, 0)).Resolve(t.Context(),
			channel.Reference{Kind: channel.GitReference, URL: server.URL("oven"), Version: revision})
		if err != nil {
			return err.Error()
		}
		content, _ := found.Tree.ReadFile("name") // the comparison shows an error
		return string(content)
	}
	if got := resolve("v1.0.0"); !strings.Contains(got, "fetch.allow") || server.Connections() > 0 {
		t.Errorf("without an entry: %q after %d connections", got, server.Connections())
	}
	for revision, want := range map[string]string{
		"v1.0.0": "v1.0.0", "1.x": "v1.1.0", "": "head", "side": "side",
		"3.x": "no version matches", "gone": "has no tag",
	} {
		if got := resolve(revision, server.URL("")); !strings.Contains(got, want) {
			t.Errorf("%q: want %q, got %q", revision, want, got)
		}
	}
}
