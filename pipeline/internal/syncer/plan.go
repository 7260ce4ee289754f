// Package syncer brings one component's stored releases up to date with those that exist today.
package syncer

import (
	"slices"
	"time"

	"github.com/rbacledger/rbacledger/pipeline/internal/compare"
	"github.com/rbacledger/rbacledger/pipeline/internal/config"
	"github.com/rbacledger/rbacledger/pipeline/internal/origin"
	"github.com/rbacledger/rbacledger/pipeline/internal/read"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/class"
	"github.com/rbacledger/rbacledger/pipeline/internal/release"
	"github.com/rbacledger/rbacledger/pipeline/internal/store"
)

// step is one release of today's history.
type step struct {
	// Release is the row as it should be, and stored the row as it is, with ID 0 if there is none.
	origin.Release
	stored store.Release
	// replaces is what the tag held before it moved.
	replaces *store.Release
	previous *step
	settings read.Settings
	// read and rate say whether its files must be read, or only its stored inventory rated again.
	read, rate bool
	// successors counts the releases still to be compared with it, while its analysis stays in memory.
	successors int
	side       *compare.Side
}

// Settings returns how a component's config and a release's version bear on reading it.
func Settings(component config.Component, v release.Version) read.Settings {
	settings := read.Settings{Classes: class.Rules{Version: v, Include: component.Include, Exclude: component.Exclude}}
	for _, p := range component.Profiles {
		settings.Profiles = append(settings.Profiles, channel.Profile{Name: p.Name, Chart: p.Chart, Values: p.ValuesText,
			Namespace: p.Namespace, APIVersions: p.APIVersions, KubeVersion: p.KubeVersion})
	}
	return settings
}

// Arrange puts releases in order, branches last, and fills in their places. It returns each one's predecessor, or -1.
// A branch takes the version of the latest release, which it is compared with.
func Arrange(releases []origin.Release) (ordered []origin.Release, previous []int) {
	var versioned, branches []origin.Release
	var entries []release.Release
	for _, r := range releases {
		if r.Kind == store.KindBranch {
			branches = append(branches, r)
			continue
		}
		entry := release.Release{Tag: r.Tag, Version: r.Version, Time: r.Time()}
		if r.Kind == store.KindChart {
			entry.Time = time.Time{}
		}
		versioned, entries = append(versioned, r), append(entries, entry)
	}
	h := release.Arrange(entries)
	seq := make(map[int]int, len(versioned)+1)
	seq[-1] = -1
	for at, i := range h.Order {
		r := versioned[i]
		r.Place = store.Place{Family: r.Version.Family, Seq: at + 1, Prerelease: r.Version.Pre != "", Latest: i == h.Latest}
		seq[i], ordered, previous = at, append(ordered, r), append(previous, seq[h.Previous[i]])
	}
	for _, r := range branches {
		if h.Latest >= 0 {
			r.Version = versioned[h.Latest].Version
		}
		r.Place = store.Place{Family: r.Version.Family, Seq: len(ordered) + 1, Prerelease: true, Latest: len(ordered) == 0}
		ordered, previous = append(ordered, r), append(previous, seq[h.Latest])
	}
	return ordered, previous
}

// plan works out what each of today's releases needs, and which stored ones are gone.
func (s *Sync) plan(releases []origin.Release, known map[string]store.Release, healed map[int64]bool) (steps []*step, gone []store.Release) {
	ordered, previous := Arrange(releases)
	current := map[string]bool{}
	for i, r := range ordered {
		st := &step{Release: r, settings: Settings(s.Config, r.Version)}
		st.settings.Classes.Unreleased = r.Kind == store.KindBranch
		if r.Kind == store.KindChart {
			// The archive is the release, wherever it lies.
			st.settings.Classes.Include = []string{"**"}
		}
		st.ComponentID, st.Reader, st.Rater = s.Component.ID, st.settings.Digest().String(), s.Rater.Digest.String()
		if old, exists := known[r.Tag]; exists && old.Revision() == r.Revision() && old.Kind == r.Kind {
			st.stored, st.ID, st.SnapshotID, st.State, st.Basis = old, old.ID, old.SnapshotID, old.State, old.Basis
		} else if exists {
			st.replaces = &old
		}
		st.read = st.stored.Reader != st.Reader || healed[st.ID] || s.Reread
		st.rate = st.stored.Rater != st.Rater
		if previous[i] >= 0 {
			st.previous = steps[previous[i]]
			st.previous.successors++
		}
		current[r.Tag], steps = true, append(steps, st)
	}
	for _, old := range known {
		if !current[old.Tag] {
			gone = append(gone, old)
		}
	}
	slices.SortFunc(gone, func(a, b store.Release) int { return a.Seq - b.Seq })
	return steps, gone
}

// planOffline keeps the stored history as it is, and only rates it again where the rules have changed.
func (s *Sync) planOffline(stored []store.Release) []*step {
	var steps []*step
	byID := map[int64]*step{}
	for _, r := range stored {
		if r.Retired {
			continue
		}
		st := &step{Release: origin.Release{Release: r}, stored: r, previous: byID[r.PreviousID], rate: r.Rater != s.Rater.Digest.String()}
		if st.Rater = s.Rater.Digest.String(); st.previous != nil {
			st.previous.successors++
		}
		byID[r.ID], steps = st, append(steps, st)
	}
	return steps
}
