package git

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/rbacledger/rbacledger/pipeline/internal/origin/fetch"
	"github.com/rbacledger/rbacledger/pipeline/internal/release"
	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/gitserver"
)

func TestMirrorGetsTheDefaultBranchOnceItsTagsAreOld(t *testing.T) {
	root, cache := t.TempDir(), t.TempDir()
	repo := gitserver.NewRepo(t, root, "app")
	repo.Commit("a", "released")
	repo.Git("tag", "v1.0.0")
	tagged, err := time.Parse(time.RFC3339, repo.Git("log", "-1", "--format=%cI"))
	if err != nil {
		t.Fatal(err)
	}
	later := tagged.AddDate(3, 0, 0)
	commitAt(t, repo.Dir, later)
	endpoint := fetch.Endpoint{URL: gitserver.HTTP(t, root).URL("app"), Timeout: time.Minute}
	for _, now := range []time.Time{tagged, later} {
		q := release.Query{Now: now}
		o, err := Mirror(t.Context(), endpoint, cache, q)
		if err != nil {
			t.Fatal(err)
		}
		defer o.Close()
		l, err := o.List(t.Context(), q)
		if err != nil || strings.Contains(l.Stale, tagged.UTC().Format(time.DateOnly)) != now.Equal(later) {
			t.Errorf("on %s: %+v, %v", now, l, err)
		}
	}
}

func commitAt(t *testing.T, dir string, when time.Time) {
	t.Helper()
	commit := exec.CommandContext(t.Context(), "git", "-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.test",
		"commit", "--allow-empty", "-m", "unreleased")
	commit.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_COMMITTER_DATE="+when.Format(time.RFC3339))
	if output, err := commit.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}
