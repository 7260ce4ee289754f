package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

// season is a repository and a config that change at random. Each grant is a file whose own user can list secrets.
// An account would be taken for another one, renamed.
type season struct {
	w      *workspace
	r      *repo
	random *rand.Rand
	// tags are in version order, and holds has the grants of each.
	tags  []string
	holds map[string][]string
	// excluded are the grants that the config leaves out.
	excluded []string
	made     int
	log      []string
}

// fuse is a context that ends after it has been asked a number of times.
type fuse struct {
	context.Context
	left atomic.Int32
	blow func()
}

func (f *fuse) Done() <-chan struct{} {
	if f.left.Add(-1) < 0 {
		f.blow()
	}
	return f.Context.Done()
}

func (s *season) latest() string { return s.tags[len(s.tags)-1] }

// visible returns the grants of the latest release that count.
func (s *season) visible() []string {
	return slices.DeleteFunc(slices.Clone(s.holds[s.latest()]), func(g string) bool { return slices.Contains(s.excluded, g) })
}

// tag makes or moves a tag. It keeps most of the given grants and adds one, which the config may leave out.
func (s *season) tag(tag string, grants []string) {
	s.made++
	grant := fmt.Sprint("grant", s.made)
	s.holds[tag] = append(slices.DeleteFunc(slices.Clone(grants), func(string) bool { return s.random.IntN(6) == 0 }), grant)
	if s.random.IntN(3) == 0 {
		s.excluded = append(s.excluded, grant)
	}
	files := manager("get pods")
	for _, g := range s.holds[tag] {
		files += "-- " + g + ".yaml --\n" + clusterRole(g, "list secrets") +
			strings.Replace(boundTo(g, g), "[{kind: ServiceAccount, name: "+g+", namespace: ops}]", "[{kind: User, name: "+g+"}]", 1)
	}
	s.r.release(tag, files)
	s.log = append(s.log, fmt.Sprint(tag, " holds ", s.holds[tag]))
}

func (s *season) change() {
	switch i := s.random.IntN(len(s.tags)); s.random.IntN(7) {
	case 0:
		s.r.clock = s.r.clock.AddDate(0, 0, -5)
		fallthrough
	case 1, 2:
		tag := fmt.Sprintf("v1.%d.0", s.made)
		s.tag(tag, s.holds[s.latest()])
		s.tags = append(s.tags, tag)
	case 3:
		s.tag(s.latest(), s.holds[s.latest()])
	case 4:
		s.tag(s.tags[i], s.holds[s.tags[i]])
	case 5:
		if i = max(i, s.random.IntN(len(s.tags))); len(s.tags) > 1 {
			s.log = append(s.log, s.r.git("tag", "-d", s.tags[i]))
			s.tags = slices.Delete(s.tags, i, i+1)
		}
	case 6:
		s.excluded = nil
	}
	s.log = append(s.log, fmt.Sprint("excluded: ", s.excluded))
	s.w.configure("    exclude: [none" + strings.Join(append([]string{""}, s.excluded...), ".yaml, ") + ".yaml]\n")
}

// night runs until a run comes to its end, and returns the tags under which each account was told, and the exit code.
func (s *season) night() (told map[string][]string, code int) {
	args := []string{"run", "--fail-on", "high", "--format", "json"}
	var runs []result
	switch s.random.IntN(5) {
	case 0:
		runs = append(runs, s.w.cutShort(s.w.t.Context(), args...))
	case 1:
		ctx, blow := context.WithCancel(s.w.t.Context())
		short := &fuse{Context: ctx, blow: blow}
		short.left.Store(s.random.Int32N(60))
		execute(short, []string{"sync", "--config", s.w.config, "--db", s.w.db}, io.Discard, io.Discard)
		blow()
	case 2:
		s.w.ok("sync", "--reread")
	}
	runs = append(runs, s.w.run(args...))
	told = map[string][]string{}
	for _, run := range runs {
		var digest struct {
			Text     string
			Findings []struct{ Tag, Subject, Rule string }
		}
		must(s.w.t, json.Unmarshal([]byte(run.stdout), &digest))
		s.log = append(s.log, digest.Text+run.stderr)
		for _, f := range digest.Findings {
			if f.Rule == "secrets-list" {
				told[f.Subject] = append(told[f.Subject], f.Tag)
			}
		}
	}
	return told, runs[len(runs)-1].code
}

func TestRandomNightsTellEachNewFindingOnce(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s := &season{w: newWorkspace(t), random: rand.New(rand.NewPCG(seed, 14)), tags: []string{"v1.0.0"},
				holds: map[string][]string{}}
			s.r = s.w.repo("app")
			s.r.release("v1.0.0", manager("get pods"))
			s.made++
			s.w.ok("run")
			for range 8 {
				before := s.visible()
				for range s.random.IntN(4) {
					s.change()
				}
				told, code := s.night()
				s.judge(before, told, code)
			}
			s.w.quietNight()
		})
	}
}

// judge holds a night against the grants that the latest release had on the night before.
func (s *season) judge(before []string, told map[string][]string, code int) {
	fail := func(format string, args ...any) {
		s.w.t.Fatalf("%s\n%s", fmt.Sprintf(format, args...), strings.Join(s.log, "\n"))
	}
	for _, grant := range s.visible() {
		tags := told[grant]
		switch isOld := slices.Contains(before, grant); {
		case isOld && slices.Contains(tags, s.latest()):
			fail("%s was told again", grant)
		case !isOld && len(tags) != 1:
			fail("%s was told for %v", grant, tags)
		}
	}
	if want := min(len(told), 1) * exitGate; code != want {
		fail("exit code %d, want %d", code, want)
	}
}
