//go:build unix

package nights

import (
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/gitserver"
)

// moment is a stage of a run: it begins when its condition first holds, and lasts at most for its span.
type moment struct {
	name  string
	begun func() bool
	span  time.Duration
}

// TestKills ends a run at a seeded moment and runs it again. Every other one is a first run; the rest find tags added, moved and deleted.
func TestKills(t *testing.T) {
	t.Parallel()
	kills, err := strconv.Atoi(cmp.Or(os.Getenv("RBACLEDGER_KILLS"), "10"))
	must(t, err)
	root := t.TempDir()
	server, repo := gitserver.HTTP(t, root), gitserver.NewRepo(t, root, "app")
	config := "cache: cache\ncomponents:\n" + component("app", server) + notifyOnce + "publish: {diffs: {dir: diffs}, database: copy.db}\n"
	grow(t, repo, 0, 5)
	yesterday := newMachine(t, config, newWebhook(t).env)
	yesterday.exits(0, "run")
	grow(t, repo, 6, 20)
	release(repo, "v1.3.0", "list secrets")
	repo.Git("tag", "--delete", "v1.1.0")
	clean, start := newMachine(t, config), time.Now()
	clean.exits(0, "sync")
	whole, want := time.Since(start), clean.views()

	hits := map[string]int{}
	for i := range kills {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			random, first := rand.New(rand.NewPCG(5, uint64(i))), i%2 == 0
			for share := random.Float64(); ; share /= 2 {
				hook := newWebhook(t)
				m := newMachine(t, config, hook.env)
				if !first {
					must(t, os.Remove(m.path("rbacledger.yaml")))
					must(t, os.CopyFS(m.dir, os.DirFS(yesterday.dir)))
				}
				connections, packs := server.Connections(), server.Packs()
				moments := []moment{
					{"fetch", func() bool { return server.Connections() > connections }, whole / 8},
					{"read", func() bool { return server.Packs() > packs }, whole},
					{"write", func() bool { return float64(size(m.path("rbacledger.db-wal"))) > share*1e6 }, 0},
					{"any", func() bool { return true }, whole * 3 / 2},
					{"Ctrl-C", func() bool { return server.Packs() > packs }, whole},
				}
				at, p := moments[i%len(moments)], m.start("run")
				if p.reaches(at.begun) {
					time.Sleep(time.Duration(share * float64(at.span)))
				}
				code := -1
				if at.name == "Ctrl-C" {
					code = 130
					p.ctrlC()
				} else {
					_ = p.Process.Kill()
				}
				if p.wait().code == 0 {
					continue // it finished first, so try an earlier moment
				}
				printed := p.exits(code).stdout + m.exits(0, "run").stdout
				hits[at.name]++
				same(t, want, m.views())
				m.intact("rbacledger.db")
				m.intact("copy.db")
				checkNews(m, first, printed, strings.Join(hook.received(), ""))
				return
			}
		})
	}
	t.Logf("kills by moment: %v", hits)
}

func TestAKillAfterTheDigestKeepsTheGatesCode(t *testing.T) {
	t.Parallel()
	repo := gitserver.NewRepo(t, t.TempDir(), "app")
	release(repo, "v1.0.0", "get pods")
	var called atomic.Bool
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if !called.Swap(true) {
			<-r.Context().Done()
		}
	}))
	defer hook.Close()
	config := fmt.Sprintf("components: [{name: app, repo: %q}]\n", repo.Dir)
	m := newMachine(t, config, "WEBHOOK_URL="+hook.URL)
	m.exits(0, "run")
	release(repo, "v1.1.0", "list secrets")
	m.configure(config + notifyOnce)
	p := m.start("run", "--fail-on", "high")
	p.await(called.Load)
	must(t, p.Process.Kill())
	contains(t, p.exits(-1).stdout, "[secrets-list]")
	next := m.exits(3, "run", "--fail-on", "high")
	contains(t, next.stderr, "the gate failed in a run that was cut short")
	lacks(t, next.stdout, "[secrets-list]")
	m.exits(0, "run", "--fail-on", "high")
}

// checkNews holds that each event was recorded once, and printed, posted and published at least once.
func checkNews(m *machine, first bool, printed, posted string) {
	events, news := []string{"baseline v1.20.0"}, []string{"app v1.20.0 at "}
	if !first {
		events, news = []string{"baseline v1.5.0", "deleted v1.1.0", "moved v1.3.0"}, []string{"v1.1.0 was deleted", "v1.3.0 moved", "[secrets-list]"}
		for n := 6; n <= 20; n++ {
			tag := fmt.Sprintf("v1.%d.0", n)
			events, news = append(events, "added "+tag), append(news, "app "+tag+" at ")
			contains(m.t, m.read("diffs/app/"+tag+".md"), "things")
		}
	}
	same(m.t, slices.Sorted(slices.Values(events)), m.rows("rbacledger.db", "SELECT event, tag FROM events WHERE reported"))
	contains(m.t, printed, news...)
	contains(m.t, posted, news...)
	lacks(m.t, printed, "failing", "new gap")
}

func size(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}
