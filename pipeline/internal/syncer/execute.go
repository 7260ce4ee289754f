package syncer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis"
	"github.com/rbacledger/rbacledger/pipeline/internal/compare"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/release"
	"github.com/rbacledger/rbacledger/pipeline/internal/store"
)

// batchSize is how many releases share a transaction, and so how many a kill can cost.
const batchSize = 16

type analysed struct {
	release *analysis.Release
	// unfetched is why a stored release could not be read again.
	unfetched, err error
}

// onceAnalysed lets equal releases that are read at the same time wait for one analysis.
type onceAnalysed func() *analysis.Release

// write is a release that is ready to be stored.
type write struct {
	step    *step
	release *analysis.Release
	result  *compare.Result
}

// execute reads and analyses releases ahead on all cores, and compares and stores them in order.
// Each stored release records what it was compared with, so a sync that was killed picks up where it stopped.
func (s *Sync) execute(ctx context.Context, steps []*step) (err error) {
	work := slices.DeleteFunc(slices.Clone(steps), func(st *step) bool { return !st.read && !st.rate })
	if slices.ContainsFunc(work, func(st *step) bool { return st.read }) {
		if err := s.loadCache(ctx); err != nil {
			return err
		}
	}
	s.Progress(len(work), 0)
	var workers sync.WaitGroup
	defer workers.Wait()
	readCtx, stop := context.WithCancel(ctx)
	defer stop()
	ahead := s.readAhead(readCtx, &workers, work)

	var batch []write
	defer func() { err = cmp.Or(err, s.flush(ctx, batch)) }()
	for _, st := range steps {
		w := write{step: st}
		if st.read || st.rate {
			done, more := <-ahead
			if !more {
				return ctx.Err()
			}
			next := <-done
			if next.err != nil {
				return fmt.Errorf("%s: %w", st.Tag, next.err)
			}
			if next.unfetched != nil {
				st.read, st.Reader, st.unfetched = false, st.stored.Reader, next.unfetched
			}
			w.release = next.release
			s.Progress(0, 1)
		}
		if err := s.compare(ctx, &w); err != nil {
			return fmt.Errorf("%s: %w", st.Tag, err)
		}
		batch = append(batch, w)
		if w.result != nil && countResults(batch) == batchSize {
			full := batch
			batch = nil
			if err := s.flush(ctx, full); err != nil {
				return err
			}
		}
	}
	return nil
}

func countResults(batch []write) int {
	n := 0
	for _, w := range batch {
		if w.result != nil {
			n++
		}
	}
	return n
}

func (s *Sync) loadCache(ctx context.Context) error {
	stored, err := s.Store.Memo(ctx, s.Component.ID)
	if err == nil && s.Reread {
		err = s.Store.Write(ctx, func(tx *store.Tx) { tx.DropMemo(s.Component.ID, slices.Collect(maps.Keys(stored))) })
		stored = nil
	}
	s.cache = memo.New(stored)
	return err
}

// readAhead returns one channel for each step, in order. Its capacity bounds the releases held in memory.
// Most patch releases equal the one before, and share its analysis.
func (s *Sync) readAhead(ctx context.Context, workers *sync.WaitGroup, work []*step) <-chan chan analysed {
	ahead := make(chan chan analysed, 2*cap(s.Cores))
	recent, _ := lru.New[memo.Key, onceAnalysed](4) // fails only for a size below 1
	workers.Go(func() {
		defer close(ahead)
		for _, st := range work {
			done := make(chan analysed, 1)
			select {
			case s.Cores <- struct{}{}:
				workers.Go(func() {
					defer func() { <-s.Cores }()
					done <- s.analyse(ctx, st, recent)
				})
			case <-ctx.Done():
				return
			}
			select {
			case ahead <- done:
			case <-ctx.Done():
				return
			}
		}
	})
	return ahead
}

func (s *Sync) analyse(ctx context.Context, st *step, recent *lru.Cache[memo.Key, onceAnalysed]) (a analysed) {
	defer failOnPanic(&a.err)
	var inv *rbac.Inventory
	if inv, a.unfetched, a.err = s.inventory(ctx, st); a.err != nil {
		return a
	}
	hashes := s.Rater.Identify(inv)
	analyse := sync.OnceValue(func() *analysis.Release { return s.Rater.Analyse(inv, hashes) })
	if earlier, same, _ := recent.PeekOrAdd(hashes.Snapshot, analyse); same {
		analyse = earlier
	}
	a.release = analyse()
	return a
}

// inventory falls back on what is stored of a release whose files are gone, so that it holds up no other.
func (s *Sync) inventory(ctx context.Context, st *step) (inv *rbac.Inventory, unfetched, err error) {
	if st.read && st.Kind == release.KindPlatform {
		inv, err = s.assemble(ctx, st)
		return inv, nil, err
	}
	if st.read {
		files, err := s.origin.Files(ctx, st.Release.Release)
		if err == nil {
			inv, st.Resolution, err = s.resolver.Read(ctx, files, st.Time, s.cache, st.settings)
			return inv, nil, err
		}
		if st.stored.ID == 0 {
			return nil, nil, err
		}
		unfetched = err
	}
	inv, err = s.Store.Inventory(ctx, st.stored.SnapshotID)
	return inv, unfetched, err
}
