package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis"
	"github.com/rbacledger/rbacledger/pipeline/internal/config"
	"github.com/rbacledger/rbacledger/pipeline/internal/origin"
	"github.com/rbacledger/rbacledger/pipeline/internal/origin/fetch"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/store"
)

// Sync is one component's part in a run.
type Sync struct {
	Store     *store.Store
	Rater     *analysis.Rater
	Run       int64
	Now       time.Time
	File      *config.File
	Config    config.Component
	Component store.Component
	// Offline skips the repository. Reread reads every release again, from its files and not from what is remembered.
	Offline, Reread bool
	// Cores is shared by all components, and has a slot for each release that may be read at once.
	Cores chan struct{}
	// Progress is told of more releases to do, and of those done.
	Progress func(more, done int)

	Outcome
	cache    *memo.Cache
	recloned bool
}

// Outcome is what a sync did.
type Outcome struct {
	Releases, Read, Moved, Deleted int
	Advice                         []string
}

// Do fetches and stores. When the repository cannot be reached, what is stored stays and is still rated by today's rules.
func (s *Sync) Do(ctx context.Context) (err error) {
	defer failOnPanic(&err)
	stored, err := s.Store.Releases(ctx, s.Component.ID)
	if err != nil {
		return err
	}
	known := map[string]store.Release{}
	for _, r := range stored {
		if !r.Retired {
			known[r.Tag] = r
		}
	}
	s.Releases = len(known)
	if s.Offline {
		return s.execute(ctx, s.planOffline(stored))
	}
	listing, err := origin.List(ctx, origin.Request{Component: s.Config, Cache: s.File.Cache, Fetch: s.File.Fetch, Known: known, ChartIndex: s.Component.ChartIndex})
	if err != nil {
		return errors.Join(err, s.execute(ctx, s.planOffline(stored)))
	}
	err = s.update(ctx, listing, known)
	damaged := listing.Repo != nil && listing.Repo.Damaged()
	err = errors.Join(err, listing.Close())
	if damaged && fetch.IsURL(s.Config.Repo) && !s.recloned {
		// What was read from it has gaps that say so, and is read again from the new mirror.
		if err = fetch.Discard(s.File.Cache, s.Config.Repo); err == nil {
			s.recloned = true
			return s.Do(ctx)
		}
	}
	return err
}

func (s *Sync) update(ctx context.Context, listing *origin.Listing, known map[string]store.Release) error {
	healed, err := s.healed(ctx, listing)
	if err != nil {
		return err
	}
	steps, gone := s.plan(listing.Releases, known, healed)
	if err := s.execute(ctx, steps); err != nil {
		return err
	}
	s.Releases, s.Deleted = len(steps), len(gone)
	s.Component.ChartIndex = listing.Repo == nil
	if err := s.Store.Write(ctx, func(tx *store.Tx) { s.finish(tx, steps, gone, listing.Ignored) }); err != nil {
		return err
	}
	if len(steps) == 0 {
		return cmp.Or(errors.Join(listing.Failures...), listing.Explain())
	}
	return errors.Join(append(listing.Failures, s.advise(ctx, steps))...)
}

// healed returns the releases that lacked a git object which is there now.
func (s *Sync) healed(ctx context.Context, listing *origin.Listing) (map[int64]bool, error) {
	healed := map[int64]bool{}
	if listing.Repo == nil {
		return healed, nil
	}
	missing, err := s.Store.MissingObjects(ctx, s.Component.ID)
	for _, m := range missing {
		healed[m.ReleaseID] = healed[m.ReleaseID] || listing.Repo.Has(m.Hash)
	}
	return healed, err
}

// finish settles the order, which only the whole history decides.
func (s *Sync) finish(tx *store.Tx, steps []*step, gone []store.Release, ignored map[string]string) {
	for _, old := range gone {
		tx.RetireRelease(old, s.Now)
		tx.RecordEvent(s.Component.ID, s.Run, store.Event{Kind: store.EventDeleted, Tag: old.Tag, OldRevision: old.Revision()})
	}
	allRead := s.cache != nil
	for _, st := range steps {
		if st.Place != st.stored.Place || st.Object != st.stored.Object {
			tx.MoveRelease(st.Release.Release)
		}
		if st.Latest && !s.Component.Baselined {
			s.Component.Baselined = true
			tx.RecordEvent(s.Component.ID, s.Run, store.Event{Kind: store.EventBaseline, Tag: st.Tag, Revision: st.Revision()})
		}
		allRead = allRead && st.read
	}
	if allRead {
		tx.DropMemo(s.Component.ID, s.cache.Unused())
	}
	tx.SetIgnoredTags(s.Component.ID, ignored)
	tx.SaveComponent(&s.Component)
}

// failOnPanic, deferred, makes a panic the failure of one component instead of the end of the run.
func failOnPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("rbacledger has a bug, please report it: %v\n%s", cause, debug.Stack())
	}
}
