package store

import (
	"errors"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/pipeline/internal/release"
)

func TestWaitingRowsAreSeenByLaterStatementsAndCommitted(t *testing.T) {
	s := open(t)
	for _, count := range []int{1, rowsPerInsert - 1, rowsPerInsert, 2*rowsPerInsert + 3} {
		c := Component{Name: strconv.Itoa(count)}
		want := map[string]release.ChartID{}
		for i := range count {
			want[strconv.Itoa(i)] = release.ChartID{Name: strconv.Itoa(i)}
		}
		must(t, s.Write(t.Context(), func(tx *Tx) {
			tx.SaveComponent(&c)
			tx.SetArchives(c.ID, map[string]release.ChartID{"replaced": {}})
			tx.SetArchives(c.ID, want)
		}))
		got, err := s.Archives(t.Context(), c.ID)
		must(t, err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%d rows (-want +got):\n%s", count, diff)
		}
	}
}

func TestABadLastRowUndoesTheTransaction(t *testing.T) {
	s := open(t)
	err := s.Write(t.Context(), func(tx *Tx) {
		c := Component{Name: "app"}
		tx.SaveComponent(&c)
		tx.SetArchives(c.ID+1, map[string]release.ChartID{"hash": {}})
	})
	if counts := rowCounts(t, s); !errors.Is(err, ErrWrite) || len(counts) > 0 {
		t.Errorf("got the error %v and the rows %v, want ErrWrite and none", err, counts)
	}
}

func TestAnotherStoreFindsWhatIsShared(t *testing.T) {
	s := open(t)
	must(t, s.Write(t.Context(), func(tx *Tx) { save(tx, "a", everything()) }))
	before := rowCounts(t, s)
	more := everything()
	more.CountsExamples = false
	must(t, New(s.db.DB).Write(t.Context(), func(tx *Tx) { save(tx, "b", more) }))
	after := rowCounts(t, s)
	for _, table := range []string{"_phrase", "_object", "_permission", "_source", "_rule", "_grant", "_finding"} {
		if before[table] == 0 || after[table] != before[table] {
			t.Errorf("%s went from %d to %d rows", table, before[table], after[table])
		}
	}
}
