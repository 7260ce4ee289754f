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
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/gitserver"
)

// lastMinor gives more releases than share one transaction.
const lastMinor = 19

// The nights that a kill can cut short.
const (
	firstNight   = "first"   // there is no database
	upgradeNight = "upgrade" // the database has format 1
	laterNight   = "later"   // tags were added, moved and deleted, and charts published
)

// killCases are taken in turn.
var killCases = []struct{ night, stage string }{
	{firstNight, "fetch"}, {laterNight, "read"}, {upgradeNight, "migration"}, {laterNight, "publish"},
	{firstNight, "write"}, {laterNight, "Ctrl-C"}, {laterNight, "fetch"}, {upgradeNight, "read"},
	{firstNight, "migration"}, {firstNight, "publish"}, {laterNight, "write"}, {upgradeNight, "any"},
	{laterNight, "Ctrl-C at a fork"},
}

// killWorld has a git repository, a Helm repository and a registry. The git repository's releases refer to charts of
// the other two, and to a base in a second git repository.
type killWorld struct {
	config    string
	git       *gitserver.Server
	charts    *chartHost
	yesterday *machine
}

// cleanRun is a run that nobody killed: what it left, and what it took.
type cleanRun struct {
	views, files []string
	report       string
	requests     int
	// opened, asked and told are when it took the lock, made its first request and printed its digest.
	opened, asked, told, ended time.Duration
}

// watched is a run, with the signs of how far it has come.
type watched struct {
	*process
	requests func() int
}

// TestKills ends a run at a seeded moment and runs it again.
func TestKills(t *testing.T) {
	t.Parallel()
	kills, err := strconv.Atoi(cmp.Or(os.Getenv("RBACLEDGER_KILLS"), strconv.Itoa(len(killCases))))
	must(t, err)
	w := newKillWorld(t)
	clean := map[string]cleanRun{}
	for _, night := range []string{firstNight, upgradeNight, laterNight} {
		clean[night] = w.runClean(t, night)
	}
	same(t, clean[firstNight].views, clean[laterNight].views)
	contains(t, strings.Join(clean[firstNight].views, "\n"), "from-index", "from-registry", "from-base")

	hits := map[string]int{}
	for i := range kills {
		c := killCases[i%len(killCases)]
		t.Run(fmt.Sprint(i, "-", c.night, "-", c.stage), func(t *testing.T) {
			want := clean[c.night]
			for share := rand.New(rand.NewPCG(5, uint64(i))).Float64(); ; share /= 2 {
				hook := newWebhook(t)
				m := w.machine(t, c.night, hook)
				p := w.start(m)
				code, inStage := p.kill(c.stage, share, want)
				if p.wait().code == 0 || !inStage && share > 0.01 {
					continue // it was too late, so try an earlier moment
				}
				printed := p.exits(code).stdout + m.exits(0, "run").stdout
				hits[c.stage]++
				same(t, want.views, m.views())
				same(t, want.views, m.viewsOf("out/copy.db"))
				same(t, want.files, m.files("out"))
				same(t, want.report, m.read("out/roles.md"))
				m.intact("rbacledger.db")
				m.intact("out/copy.db")
				checkNews(m, c.night != laterNight, printed, strings.Join(hook.received(), ""))
				return
			}
		})
	}
	t.Logf("kills by stage: %v", hits)
}

func newKillWorld(t *testing.T) *killWorld {
	root := t.TempDir()
	w := &killWorld{git: gitserver.HTTP(t, root), charts: newChartHost(t)}
	w.config = fmt.Sprintf("cache: cache\nfetch: {allow: [%q, %q, %q]}\ncomponents:\n%s"+
		"  - {name: mill, repo: %[1]q, chart: mill}\n  - {name: oven, repo: '%[2]s/oven'}\n",
		w.charts.url, w.charts.registry(), w.git.URL("base"), component("app", w.git)) + notifyOnce +
		"publish: {diffs: {dir: out/diffs}, database: out/copy.db, site: out/site, reports: [{name: roles, file: out/roles.md}]}\n"
	w.charts.publish("sieve", "1.0.0", "get from-index")
	w.charts.push("scale", "1.0.0", "get from-registry")
	base, app := gitserver.NewRepo(t, root, "base"), gitserver.NewRepo(t, root, "app")
	write(t, filepath.Join(base.Dir, "kustomization.yaml"), "resources: [rbac.yaml]\n")
	base.Commit("rbac.yaml", rbac("base", "get from-base"))
	base.Git("tag", "v1.0.0")
	write(t, filepath.Join(app.Dir, "install/kustomization.yaml"), fmt.Sprintf("resources: ['%s//.?ref=v1.0.0']\n", w.git.URL("base")))
	write(t, filepath.Join(app.Dir, "charts/all/Chart.yaml"), fmt.Sprintf("apiVersion: v2\nname: all\nversion: 1.0.0\ndependencies:\n"+
		"- {name: sieve, version: 1.0.0, repository: %q}\n- {name: scale, version: 1.0.0, repository: %q}\n",
		w.charts.url, w.charts.registry()))
	grow(t, app, 0, 3)
	w.charts.publish("mill", "1.0.0", "get pods")
	w.charts.push("oven", "1.0.0", "get pods")
	w.yesterday = newMachine(t, w.config, newWebhook(t).env)
	w.yesterday.exits(0, "run")

	grow(t, app, 4, lastMinor)
	release(app, "v1.2.0", "list secrets")
	app.Git("tag", "--delete", "v1.1.0")
	w.charts.publish("mill", "1.1.0", "get services")
	w.charts.push("oven", "1.1.0", "get services")
	return w
}

// machine returns one as a night finds it.
func (w *killWorld) machine(t *testing.T, night string, hook *webhook) *machine {
	m := newMachine(t, w.config, hook.env)
	switch night {
	case upgradeNight:
		write(t, m.path("rbacledger.db"), format1(t))
	case laterNight:
		must(t, os.Remove(m.path("rbacledger.yaml")))
		must(t, os.CopyFS(m.dir, os.DirFS(w.yesterday.dir)))
	}
	return m
}

func (w *killWorld) start(m *machine) watched {
	total := func() int { return w.git.Connections() + w.charts.count("") }
	before := total()
	return watched{m.start("run"), func() int { return total() - before }}
}

func (w *killWorld) runClean(t *testing.T, night string) (c cleanRun) {
	m := w.machine(t, night, newWebhook(t))
	p, start := w.start(m), time.Now()
	when := func(condition func() bool) time.Duration {
		p.reaches(condition)
		return time.Since(start)
	}
	c.opened, c.asked, c.told = when(p.hasOpened), when(p.hasAsked), when(p.hasTold)
	p.exits(0)
	c.ended, c.requests = time.Since(start), p.requests()
	c.views, c.files, c.report = m.views(), m.files("out"), m.read("out/roles.md")
	same(t, nil, m.rows("rbacledger.db", "SELECT reason FROM gaps WHERE component IN ('app', 'mill', 'oven')"))
	return c
}

func (p watched) hasOpened() bool { return size(p.m.path("rbacledger.db.lock")) >= 0 }
func (p watched) hasAsked() bool  { return p.requests() > 0 }
func (p watched) hasTold() bool   { return p.stdout.String() != "" }

// hasChild is always false where there is no /proc.
func (p watched) hasChild() bool {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", p.Process.Pid))
	return slices.ContainsFunc(lists, func(list string) bool {
		children, _ := os.ReadFile(list)
		return len(children) > 0
	})
}

// kill ends the run a share of the way through a stage. It returns the exit code to expect, and whether the stage was
// still going on.
func (p watched) kill(stage string, share float64, clean cleanRun) (code int, inStage bool) {
	begun, span, over := p.hasAsked, clean.told-clean.asked, p.hasTold
	switch stage {
	case "migration":
		begun, span, over = p.hasOpened, clean.asked-clean.opened, p.hasAsked
	case "fetch":
		begun, span = func() bool { return float64(p.requests()) > share*float64(clean.requests) }, 2*time.Millisecond
	case "write":
		begun, span = func() bool { return p.hasAsked() && float64(size(p.m.path("rbacledger.db-wal"))) > share*2e6 }, 0
	case "publish":
		begun, span, over = p.hasTold, clean.ended-clean.told, func() bool { return false }
	case "Ctrl-C at a fork":
		begun, span = func() bool { return p.hasAsked() && p.hasChild() }, 0
	case "any":
		begun, span, over = func() bool { return true }, clean.ended, func() bool { return false }
	}
	if p.reaches(func() bool { return begun() || over() }) && !over() {
		time.Sleep(time.Duration(share * float64(span)))
	}
	inStage = !over()
	if strings.HasPrefix(stage, "Ctrl-C") {
		p.ctrlC()
		return 130, inStage
	}
	_ = p.Process.Kill()
	return -1, inStage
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
	events, news := []string{"baseline v1.19.0", "baseline 1.1.0", "baseline 1.1.0"}, []string{"app v1.19.0 at "}
	news = append(news, "mill 1.1.0 at ", "oven 1.1.0 at ")
	if !first {
		events = []string{"baseline v1.3.0", "deleted v1.1.0", "moved v1.2.0", "baseline 1.0.0", "baseline 1.0.0", "added 1.1.0", "added 1.1.0"}
		news = append(news, "v1.1.0 was deleted", "v1.2.0 moved", "[secrets-list]")
		for n := 4; n <= lastMinor; n++ {
			tag := fmt.Sprintf("v1.%d.0", n)
			events, news = append(events, "added "+tag), append(news, "app "+tag+" at ")
			contains(m.t, m.read("out/diffs/app/"+tag+".md"), "things")
		}
	}
	same(m.t, slices.Sorted(slices.Values(events)), m.rows("rbacledger.db", "SELECT event, tag FROM events WHERE reported AND component IN ('app', 'mill', 'oven')"))
	contains(m.t, printed, news...)
	contains(m.t, posted, news...)
	lacks(m.t, printed, "failing", "new gap")
}

// size is -1 for a file that does not exist.
func size(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return -1
}
