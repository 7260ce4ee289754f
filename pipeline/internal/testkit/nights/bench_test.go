//go:build unix

package nights

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/gitserver"
)

// BenchmarkQuietNight reports the CPU time of a whole run, from the start of its process, when nothing is new.
func BenchmarkQuietNight(b *testing.B) {
	const components, releases, limit = 4, 150, 0.2
	root := b.TempDir()
	server, repo := gitserver.HTTPS(b, root), gitserver.NewRepo(b, root, "app0")
	grow(b, repo, 1, releases)
	var entries strings.Builder
	for i := range components {
		name := fmt.Sprint("app", i)
		if i > 0 {
			gitserver.RunGit(b, root, "clone", "--quiet", "--bare", "app0", name)
		}
		entries.WriteString(component(name, server))
	}
	config := "components:\n" + entries.String() + notifyOnce + "accept: [{rule: secrets-list, reason: Reviewed.}]\n"
	m := newMachine(b, config, newWebhook(b).env, "GIT_TOKEN="+server.Token)
	for _, variant := range [][2]string{{"digest", ""}, {"publishing", publishAll}} {
		b.Run(variant[0], func(b *testing.B) {
			m.t = b
			m.configure(config + variant[1])
			m.exits(0, "run")
			var cpu time.Duration
			for b.Loop() {
				r := m.exits(0, "run", "--quiet")
				same(b, "", r.stdout+r.stderr)
				cpu += r.cpu
			}
			cost := cpu.Seconds() / float64(b.N) / components
			if b.ReportMetric(cost, "cpu-s/component"); cost > limit {
				b.Errorf("%.3f CPU seconds a component, want under %v", cost, limit)
			}
		})
	}
}
