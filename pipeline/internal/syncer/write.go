package syncer

import (
	"context"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis"
	"github.com/rbacledger/rbacledger/pipeline/internal/compare"
	"github.com/rbacledger/rbacledger/pipeline/internal/store"
)

// compare leaves w.result nil for a release that is stored as it should be.
func (s *Sync) compare(ctx context.Context, w *write) error {
	st, previous := w.step, w.step.previous
	st.Basis = ""
	if previous != nil {
		st.Basis = previous.State
		defer func() {
			previous.successors--
			if previous.successors == 0 {
				previous.side, previous.unchanged = nil, nil
			}
		}()
	}
	if w.release == nil && st.Basis == st.stored.Basis {
		return nil
	}
	if w.release == nil {
		side, err := Load(ctx, s.Store, s.Rater, st.stored)
		if err != nil {
			return err
		}
		w.release = side.Release
	}
	switch {
	case previous == nil:
		w.result = compare.Baseline(compare.Side{Release: w.release})
	case previous.unchanged != nil && previous.side.Release == w.release:
		w.result = previous.unchanged
	default:
		if previous.side == nil {
			side, err := Load(ctx, s.Store, s.Rater, previous.stored)
			if err != nil {
				return err
			}
			previous.side = &side
		}
		w.result = compare.Releases(*previous.side, compare.Side{Release: w.release})
	}
	st.State = store.StateOf(w.release.Snapshot, w.result.IDs)
	if st.successors > 0 {
		st.side = &compare.Side{Release: w.release, IDs: w.result.IDs}
		if st.State == st.Basis {
			st.unchanged = w.result
		}
	}
	return nil
}

// Load analyses a stored release again.
func Load(ctx context.Context, from *store.Store, rater *analysis.Rater, r store.Release) (compare.Side, error) {
	inv, err := from.Inventory(ctx, r.SnapshotID)
	if err != nil {
		return compare.Side{}, err
	}
	return WithIDs(ctx, from, rater.Rate(inv), r)
}

// WithIDs gives the analysis of a stored release the ids that it is stored with.
func WithIDs(ctx context.Context, from *store.Store, rated *analysis.Release, r store.Release) (compare.Side, error) {
	ids, err := from.IDs(ctx, r.ID)
	side := compare.Side{Release: rated, IDs: ids}
	// Another version of the analysis may have sorted it into other roles or installs.
	if err == nil && len(side.RoleIDs) != len(side.Roles) {
		side.RoleIDs = compare.Baseline(side).RoleIDs
	}
	if err == nil && len(side.InstallIDs) != len(side.Access.Installs) {
		side.InstallIDs = compare.Baseline(side).InstallIDs
	}
	return side, err
}

func (s *Sync) flush(ctx context.Context, batch []write) error {
	link := func(st *step) {
		st.PreviousID = 0
		if st.previous != nil {
			st.PreviousID = st.previous.ID
		}
	}
	if countResults(batch) == 0 {
		for _, w := range batch {
			link(w.step)
		}
		return nil
	}
	return s.Store.Write(ctx, func(tx *store.Tx) {
		for _, w := range batch {
			link(w.step)
			if w.result != nil {
				s.save(tx, w)
			}
		}
		if s.cache != nil {
			tx.AddMemo(s.Component.ID, s.cache.TakeFresh())
		}
	})
}

func (s *Sync) save(tx *store.Tx, w write) {
	st := w.step
	event := store.Event{Kind: store.EventAdded, Tag: st.Tag, Revision: st.Revision()}
	if st.replaces != nil {
		event.Kind, event.OldRevision = store.EventMoved, st.replaces.Revision()
		tx.RetireRelease(*st.replaces, s.Now)
		s.Moved++
	}
	if st.ID == 0 && s.Component.Baselined {
		tx.RecordEvent(s.Component.ID, s.Run, event)
	}
	if st.read {
		s.Read++
	}
	tx.SaveRelease(&st.Release, w.release, w.result)
	st.stored.Seq = 0 // so that finish writes its whole place
}
