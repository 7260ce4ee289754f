package syncer

import (
	"maps"
	"slices"

	"github.com/rbacledger/rbacledger/pipeline/internal/compare"
	"github.com/rbacledger/rbacledger/pipeline/internal/config"
	"github.com/rbacledger/rbacledger/pipeline/internal/read"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/class"
	"github.com/rbacledger/rbacledger/pipeline/internal/release"
	"github.com/rbacledger/rbacledger/pipeline/internal/store"
)

// step is one release of today's history.
type step struct {
	// Release is the row as it should be, and stored the row as it is, with ID 0 if there is none.
	store.Release
	stored store.Release
	// replaces is what the tag held before it moved.
	replaces *store.Release
	previous *step
	settings read.Settings
	// read and rate say whether its files must be read, or only its stored inventory rated again.
	read, rate bool
	// unfetched is why a stored release that had to be read again was not.
	unfetched error
	// successors counts the releases still to be compared with it. Until that is 0, side keeps its analysis in memory.
	successors int
	side       *compare.Side
	// unchanged is kept with side if the release equals its predecessor. An equal successor has the same result.
	unchanged *compare.Result
}

// Settings returns how a component's config and a release bear on reading that release.
func Settings(component config.Component, r release.Release) read.Settings {
	settings := read.Settings{Classes: class.Rules{
		Version:    r.Version,
		Unreleased: r.Kind == release.KindBranch || r.Kind == release.KindWorkTree,
		Include:    component.Include,
		Exclude:    component.Exclude,
	}}
	switch r.Kind {
	case release.KindChart:
		// The archive is the release, wherever it lies.
		settings.Classes.Include = []string{"**"}
	case release.KindWorkTree:
		// An edit may be to any chart, whichever was tagged last.
		settings.Tag.Chart = component.Chart
	default:
		settings.Tag = helm.Tag{Chart: component.Chart, Version: r.Version, Series: r.Series}
	}
	for _, p := range component.Profiles {
		settings.Profiles = append(settings.Profiles,
			channel.Profile{Name: p.Name, Chart: p.Chart, Values: string(p.Values), Namespace: p.Namespace,
				APIVersions: p.APIVersions, KubeVersion: p.KubeVersion, Release: p.Release})
	}
	return settings
}

// plan works out what each of today's releases needs, and which stored ones are gone.
// completed has the stored releases that lacked something which can be read now.
func (s *Sync) plan(today []release.Release, stored []store.Release,
	completed map[int64]bool) (steps []*step, gone []store.Release) {
	unseen := map[string]store.Release{}
	for _, r := range stored {
		unseen[r.Tag] = r
	}
	for _, r := range release.Arrange(today, s.Config.Query().Stable) {
		st := &step{settings: Settings(s.Config, r.Release)}
		st.Release = store.Release{Release: r.Release, Place: r.Place, ComponentID: s.Component.ID,
			Reader: s.readerOf(r.Tag, st.settings), Rater: s.Rater.Hash.String()}
		switch old, exists := unseen[r.Tag]; {
		// Format 1 has no revision for a chart that has no digest in its index.
		case exists && (old.Revision() == r.Revision() || old.Revision() == "") && old.Kind == r.Kind:
			st.stored = old
			st.ID, st.SnapshotID, st.State, st.Basis = old.ID, old.SnapshotID, old.State, old.Basis
			st.Resolution = old.Resolution
		case exists:
			st.replaces = &old
		}
		delete(unseen, r.Tag)
		st.read = st.stored.Reader != st.Reader || completed[st.ID] || s.Reread || st.stored.Revision() != r.Revision()
		st.rate = st.stored.Rater != st.Rater
		if r.Previous >= 0 {
			st.follow(steps[r.Previous])
		}
		steps = append(steps, st)
	}
	return steps, slices.SortedFunc(maps.Values(unseen), func(a, b store.Release) int { return a.Seq - b.Seq })
}

// planOffline keeps the stored history as it is, and only rates it again where the rules have changed.
func (s *Sync) planOffline(stored []store.Release) []*step {
	var steps []*step
	byID := map[int64]*step{}
	for _, r := range stored {
		st := &step{Release: r, stored: r}
		st.Rater = s.Rater.Hash.String()
		st.rate = st.stored.Rater != st.Rater
		if previous := byID[r.PreviousID]; previous != nil {
			st.follow(previous)
		}
		byID[r.ID] = st
		steps = append(steps, st)
	}
	return steps
}

func (st *step) follow(previous *step) {
	st.previous = previous
	previous.successors++
}
