package store

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

func TestMemoKeepsWhatIsNeitherDroppedNorDamaged(t *testing.T) {
	s, c := open(t), Component{Name: "app"}
	empty, long, dropped, damaged := memo.Key{1}, memo.Key{2}, memo.Key{3}, memo.Key{4}
	want := map[memo.Key][]byte{empty: {}, long: make([]byte, 300), dropped: []byte("x")}
	expect := func(rows int) {
		t.Helper()
		got, err := s.Memo(t.Context(), c.ID)
		must(t, err)
		if diff := cmp.Diff(want, got); diff != "" || rowCounts(t, s)["_memo"] != rows {
			t.Errorf("%d rows, want %d (-want +got):\n%s", rowCounts(t, s)["_memo"], rows, diff)
		}
	}
	must(t, s.Write(t.Context(), func(tx *Tx) {
		tx.SaveComponent(&c)
		tx.AddMemo(c.ID, map[memo.Key][]byte{damaged: []byte("pods")})
		tx.exec("UPDATE _memo SET value = CAST(replace(value, 'pods', 'jobs') AS BLOB)")
		tx.AddMemo(c.ID, want)
		tx.AddMemo(c.ID, nil)
	}))
	expect(2)
	must(t, s.Write(t.Context(), func(tx *Tx) { tx.DropMemo(c.ID, []memo.Key{dropped}) }))
	delete(want, dropped)
	expect(1)
}
