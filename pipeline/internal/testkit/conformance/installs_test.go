//go:build conformance

package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// install is a row of installs.
type install struct{ Tag, Install, Channel, Path string }

// tally counts what was compared.
type tally map[string]int

func (counts tally) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(&text, "\n%7d %s", counts[name], name)
	}
	return text.String()
}

// suite is what the comparisons of all repositories share.
type suite struct {
	programs
	binary  string
	builtIn []object
	counts  tally
}

func newSuite(t *testing.T) *suite {
	t.Helper()
	s := &suite{programs: findPrograms(t), binary: build(t), counts: tally{}}
	c := startCluster(t)
	s.builtIn = c.roles(t)
	c.Stop()
	t.Cleanup(func() { t.Log(s.counts) })
	return s
}

// TestInstalls compares the demo's operators, and a repository that needs each exception and each reason to skip.
func TestInstalls(t *testing.T) {
	s, demo := newSuite(t), t.TempDir()
	_, err := run(demo, s.binary, "demo", "--dir", ".")
	must(t, err)
	archive, err := txtar.ParseFile("testdata/exceptions.txtar")
	must(t, err)
	t.Run("orchard", func(t *testing.T) { s.compare(t, filepath.Join(demo, "orchard"), ".") })
	t.Run("lantern", func(t *testing.T) { s.compare(t, filepath.Join(demo, "lantern"), ".") })
	t.Run("exceptions", func(t *testing.T) { s.compare(t, releaseFiles(t, archive), ".") })

	want := []string{"installs applied"}
	for _, c := range completions {
		want = append(want, "differences: "+c.name)
	}
	for _, e := range exceptions {
		want = append(want, "differences: "+e.name)
	}
	for _, reason := range skipReasons {
		if name := "installs skipped: " + reason.Error(); s.counts[name] != 1 {
			t.Errorf("%d %s, want 1", s.counts[name], name)
		}
	}
	for _, name := range want {
		if s.counts[name] == 0 {
			t.Errorf("no %s", name)
		}
	}
}

// TestRepository compares the repositories that the environment names.
func TestRepository(t *testing.T) {
	entries := filepath.SplitList(os.Getenv("RBACLEDGER_CONFORMANCE_REPO"))
	if len(entries) == 0 {
		t.Skip("RBACLEDGER_CONFORMANCE_REPO names no repository")
	}
	s := newSuite(t)
	for _, entry := range entries {
		repo, tags, _ := strings.Cut(entry, "=")
		repo, err := filepath.Abs(repo)
		must(t, err)
		t.Run(filepath.Base(filepath.Dir(repo))+"_"+filepath.Base(repo), func(t *testing.T) {
			s.compare(t, repo, cmp.Or(tags, os.Getenv("RBACLEDGER_CONFORMANCE_TAGS"), "."))
		})
	}
}

// compare holds each chart and overlay of the latest release against its program. Of each channel, the first that
// grants something and needs no other install and no completion goes to an API server as well.
func (s *suite) compare(t *testing.T, repo, tags string) {
	l := syncLedger(t, s.binary, repo, tags)
	var installs []install
	must(t, l.decode(&installs, "query", `SELECT tag, install, channel, path
		FROM installs JOIN releases USING (component, tag)
		WHERE latest AND channel IN ('helm', 'kustomize') ORDER BY position`))
	if len(installs) == 0 {
		t.Skip("the latest release has no chart and no overlay")
	}
	renderings, applied := s.renderAll(t, checkOut(t, repo, installs[0].Tag), installs), map[string]bool{}
	for _, i := range installs {
		r := renderings[i]
		if r == nil {
			continue
		}
		stored := storedGrants(t, l, i)
		standsAlone := s.compareGrants(t, i, r, stored)
		if standsAlone && len(stored) > 0 && !applied[i.Channel] {
			applied[i.Channel], l.install = true, i.Install
			t.Run("applied/"+i.Install, func(t *testing.T) { s.compareAnswers(t, l, r, stored) })
		}
	}
}

// renderAll leaves out, and counts, the installs that the programs cannot render from the checkout alone.
func (s *suite) renderAll(t *testing.T, checkout string, installs []install) map[install]*rendering {
	t.Helper()
	renderings, clusterScoped := map[install]*rendering{}, map[schema.GroupResource]bool{}
	for _, i := range installs {
		text, err := s.render(checkout, i)
		n := slices.IndexFunc(skipReasons, func(reason error) bool { return errors.Is(err, reason) })
		if n >= 0 {
			t.Logf("skipped %s: %v", i.Install, err)
			s.counts["installs skipped: "+skipReasons[n].Error()]++
			continue
		}
		must(t, err)
		renderings[i] = &rendering{channel: i.Channel, clusterScoped: clusterScoped}
		renderings[i].parse(t, text)
	}
	if len(renderings) > 0 {
		s.counts["repositories compared"]++
	}
	return renderings
}

// compareGrants reports whether the program's output alone accounts for all stored grants.
func (s *suite) compareGrants(t *testing.T, i install, r *rendering, stored grants) bool {
	t.Helper()
	objects := r.appliedIn(installNamespace)
	rendered := grantsOf(objects, s.builtIn)
	differences := func() int { return len(rendered.without(stored)) + len(stored.without(rendered)) }
	standsAlone := len(stored.without(rendered)) == 0
	s.counts["differences"] += differences()
	for _, c := range completions {
		before := differences()
		objects = c.complete(r, objects)
		rendered = grantsOf(objects, s.builtIn)
		if settled := before - differences(); settled != 0 {
			t.Logf("%s: %s, which settles %d differences", i.Install, c.name, settled)
			s.counts["differences: "+c.name] += settled
		}
	}
	subjects := map[identity]bool{}
	for g := range stored {
		subjects[g.holder()] = true
	}
	missed := s.unexcused(r, rendered.without(stored), nil)
	invented := s.unexcused(r, stored.without(rendered), stored)
	expectNone(t, i.Install+": install_access misses", missed)
	expectNone(t, i.Install+": install_access invents", invented)
	t.Logf("%s %s (%s): %d subjects, %d permissions", i.Tag, i.Install, i.Channel, len(subjects), len(stored))
	s.counts["installs compared: "+i.Channel]++
	s.counts["subjects"] += len(subjects)
	s.counts["permissions"] += len(stored)
	s.counts["differences left"] += len(missed) + len(invented)
	return standsAlone
}

// unexcused returns the differences that no exception covers. stored is nil for those that only the program has.
func (s *suite) unexcused(r *rendering, differences []grant, stored grants) []string {
	var left []string
next:
	for _, g := range differences {
		via, isStored := stored[g]
		for _, e := range exceptions {
			if e.stored == isStored && e.excuses(r, g, via) {
				s.counts["differences: "+e.name]++
				continue next
			}
		}
		left = append(left, g.String())
	}
	slices.Sort(left)
	return left
}
