//go:build unix

package nights

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/gitserver"
)

const publishing = "publish: {site: site, database: copy.db}\n"

// bothWays runs a test by URL and by local path. config follows the repository as the component "app", with more keys.
func bothWays(t *testing.T, test func(t *testing.T, repo *gitserver.Repo, config func(more string) string)) {
	t.Parallel()
	for _, way := range []string{"url", "path"} {
		t.Run(way, func(t *testing.T) {
			root := t.TempDir()
			repo := gitserver.NewRepo(t, root, "app")
			location := repo.Dir
			if way == "url" {
				location = gitserver.HTTP(t, root).URL("app")
			}
			test(t, repo, func(more string) string {
				return fmt.Sprintf("cache: cache\nfetch: {retries: 0}\ncomponents: [{name: app, repo: %q, %s}]\n", location, more)
			})
		})
	}
}

// removeObject deletes a loose object, and returns a function that puts it back.
func removeObject(t *testing.T, gitDir, hash string) (restore func()) {
	path := filepath.Join(gitDir, "objects", hash[:2], hash[2:])
	must(t, os.Rename(path, path+"-away"))
	return func() { must(t, os.Rename(path+"-away", path)) }
}

func TestANightWithoutTags(t *testing.T) {
	bothWays(t, func(t *testing.T, repo *gitserver.Repo, config func(string) string) {
		for n := range 4 {
			release(repo, fmt.Sprintf("v1.%d.0", n), "list secrets", fmt.Sprint("get things", n))
		}
		m := newMachine(t, config("branches: [main]")+publishing)
		m.exits(0, "run")
		views, pages := m.views(), m.files("site")
		tags := filepath.Join(repo.Dir, ".git/refs/tags")
		must(t, os.Rename(tags, filepath.Join(repo.Dir, ".git/away")))
		contains(t, m.exits(4, "run").stdout, "4 of the 4 stored releases are gone", "sync --accept-loss app")
		same(t, views, m.viewsOf("copy.db"))
		same(t, pages, m.files("site"))

		must(t, os.Rename(filepath.Join(repo.Dir, ".git/away"), tags))
		back := m.exits(0, "run", "--fail-on", "low").stdout
		contains(t, back, "app has recovered")
		lacks(t, back, "New ")

		repo.Git("tag", "--delete", "v1.0.0", "v1.1.0", "v1.2.0")
		contains(t, m.exits(4, "sync").stderr, "3 of the 4 stored releases are gone from the source (v1.0.0, v1.1.0, v1.2.0)")
		m.exits(2, "sync", "--accept-loss")
		m.exits(0, "sync", "--accept-loss", "app")
		contains(t, m.exits(0, "run").stdout, "v1.2.0 was deleted")
		same(t, []string{"main", "v1.3.0"}, m.tags())
	})
}

func TestATagHidesNoPackagedChart(t *testing.T) {
	for name, c := range map[string]struct{ keys, tag string }{
		"chart is set": {"chart: mill", "v5.0.0"},
		"no version":   {"", "k8s"},
		"left out":     {"tags: '^1'", "v5.0.0"},
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, func(t *testing.T, repo *gitserver.Repo, config func(string) string) {
				repo.Commit("docs/mill-1.0.0.tgz", string(packChart(t, "mill", "1.0.0", "get pods")))
				repo.Git("tag", c.tag)
				m := newMachine(t, config(c.keys))
				m.exits(0, "sync")
				repo.Commit("docs/mill-1.1.0.tgz", string(packChart(t, "mill", "1.1.0", "get pods")))
				must(t, os.RemoveAll(m.path("cache")))
				m.exits(0, "sync")
				same(t, []string{"1.0.0", "1.1.0"}, m.tags())
			})
		})
	}
}

func TestUnchangedPackagedChartsAreNotOpened(t *testing.T) {
	t.Parallel()
	repo := gitserver.NewRepo(t, t.TempDir(), "app")
	m := newMachine(t, fmt.Sprintf("components: [{name: app, repo: %q, chart: mill}]\n", repo.Dir))
	remove := func(name string) func() {
		return removeObject(t, filepath.Join(repo.Dir, ".git"), repo.Git("rev-parse", "HEAD:"+name))
	}
	repo.Commit("mill.tgz", string(packChart(t, "mill", "1.0.0", "get pods")))
	repo.Commit("oven.tgz", string(packChart(t, "oven", "1.0.0", "get pods")))
	restore := remove("oven.tgz")
	contains(t, m.exits(4, "sync").stderr, "oven.tgz: ")
	restore()
	m.exits(0, "sync")
	remove("mill.tgz")
	remove("oven.tgz")
	m.exits(0, "sync")
	same(t, []string{"1.0.0"}, m.tags())
}

func TestANewTagWhoseCommitIsMissing(t *testing.T) {
	bothWays(t, func(t *testing.T, repo *gitserver.Repo, config func(string) string) {
		release(repo, "v1.0.0", "get pods")
		m := newMachine(t, config(""))
		m.exits(0, "run")
		repo.Git("switch", "--quiet", "--detach")
		release(repo, "v1.1.0", "list secrets")
		commit := repo.Git("rev-parse", "HEAD")
		repo.Git("switch", "--quiet", "main")
		restore := removeObject(t, filepath.Join(repo.Dir, ".git"), commit)
		contains(t, m.exits(4, "run").stdout, "app is failing")
		restore()
		contains(t, m.exits(3, "run", "--fail-on", "high").stdout, "[secrets-list]")
	})
}

func TestDamagedMemoRowsAreReadAgain(t *testing.T) {
	bothWays(t, func(t *testing.T, repo *gitserver.Repo, config func(string) string) {
		release(repo, "v1.0.0", "get pods")
		release(repo, "v1.1.0", "get services")
		m := newMachine(t, config(""))
		m.exits(0, "sync")
		// The results still decode.
		m.alter("UPDATE _memo SET value = CAST(replace(value, 'pods', 'jobs') AS BLOB)")
		same(t, []string{"1"}, m.rows("rbacledger.db", "SELECT count(*) FROM _memo WHERE instr(value, CAST('jobs' AS BLOB))"))
		repo.Git("tag", "v1.0.1", "v1.0.0^{}")
		repo.Git("tag", "v1.1.1", "v1.1.0^{}")
		m.exits(0, "sync")
		same(t, []string{"v1.0.0 pods", "v1.0.1 pods", "v1.1.0 services", "v1.1.1 services"},
			m.rows("rbacledger.db", "SELECT tag, resource FROM access"))
	})
}

func TestALostDatabase(t *testing.T) {
	t.Parallel()
	repo := gitserver.NewRepo(t, t.TempDir(), "app")
	release(repo, "v1.0.0", "get pods")
	config := fmt.Sprintf("components: [{name: app, repo: %q}]\n", repo.Dir)
	m := newMachine(t, config+publishing)
	m.exits(0, "run")
	whole, published, database := m.read("rbacledger.db"), m.read("copy.db"), m.path("rbacledger.db")
	release(repo, "v1.1.0", "list secrets")
	for name, content := range map[string]string{
		"empty":       "",
		"cut":         whole[:len(whole)/2],
		"no header":   strings.Repeat("\x00", 4096) + whole[4096:],
		"overwritten": whole[:4096] + strings.Repeat("x", len(whole)-4096),
	} {
		write(t, database, content)
		for _, command := range []string{"run", "sync"} {
			contains(t, name+": "+m.exits(1, command).stderr, "copy", "sync --new-baseline")
		}
		contains(t, name+": "+m.exits(1, "report", "roles").stderr, "published copy")
	}
	m.shell("rm rbacledger.db*").exits(0)
	contains(t, m.exits(1, "run").stderr, "does not exist, but the published copy")
	same(t, true, published == m.read("copy.db"))
	write(t, database, published)
	contains(t, m.exits(3, "run", "--fail-on", "high").stdout, "[secrets-list]")

	m.configure(config + "publish: {site: site}\n")
	m.shell("rm rbacledger.db* && touch rbacledger.db").exits(0)
	contains(t, m.exits(1, "run").stderr, "index.html shows that it had history")
	m.exits(0, "sync", "--new-baseline")
	m.exits(0, "run")
	m.shell("rm rbacledger.db*").exits(0)
	contains(t, m.exits(0, "run", "--quiet").stderr, "This is a new baseline")
}

func TestAllReleasesGoAndComeBack(t *testing.T) {
	bothWays(t, func(t *testing.T, repo *gitserver.Repo, config func(string) string) {
		release(repo, "v1.0.0", "get pods")
		release(repo, "v1.1.0", "get pods")
		m := newMachine(t, config(""))
		m.exits(0, "run")
		m.configure(config("tags: '^v9'"))
		m.exits(4, "sync", "--accept-loss", "app")
		m.exits(4, "run")
		m.configure(config(""))
		contains(t, m.exits(0, "run").stdout, "2 new releases")
	})
}

func TestAMistypedPatternDropsNothing(t *testing.T) {
	bothWays(t, func(t *testing.T, repo *gitserver.Repo, config func(string) string) {
		release(repo, "v1.0.0", "get pods")
		release(repo, "v1.1.0", "list secrets")
		m := newMachine(t, config(""))
		m.exits(0, "run")
		m.configure(config("tags: '^v9'"))
		contains(t, m.exits(4, "run").stdout, "none of the 2 tags is a release")
		same(t, []string{"v1.0.0", "v1.1.0"}, m.tags())
		m.configure(config(""))
		lacks(t, m.exits(0, "run", "--fail-on", "low").stdout, "New ")
	})
}

func TestAnEditOfChartIsNoLoss(t *testing.T) {
	bothWays(t, func(t *testing.T, repo *gitserver.Repo, config func(string) string) {
		for _, version := range []string{"1.0.0", "1.1.0"} {
			repo.Commit("docs/mill-"+version+".tgz", string(packChart(t, "mill", version, "get pods")))
			release(repo, "v"+version, "get pods")
		}
		m := newMachine(t, config(""))
		m.exits(0, "run")
		m.configure(config("chart: mill"))
		m.exits(0, "run")
		same(t, []string{"1.0.0", "1.1.0"}, m.tags())
		m.configure(config(""))
		m.exits(0, "sync", "--offline")
		m.exits(0, "run")
		same(t, []string{"v1.0.0", "v1.1.0"}, m.tags())
		repo.Git("tag", "--delete", "v1.0.0", "v1.1.0")
		contains(t, m.exits(4, "sync").stderr, "2 of the 2 stored releases are gone")
	})
}
