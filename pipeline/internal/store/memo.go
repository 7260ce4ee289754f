package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"maps"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

// memoRow holds the results of one transaction, since most are a few bytes. Each is its key, its length and its value.
type memoRow struct {
	ID int64 `db:"id"`
	// Key is the hash of Value. SQLite has no checksums, and a damaged result would invent a change.
	Key, Value []byte
}

const selectMemo = "SELECT rowid id, key, value FROM _memo WHERE component_id = ? ORDER BY rowid"

// Memo returns the results that earlier syncs of a component stored.
func (s *Store) Memo(ctx context.Context, component int64) (map[memo.Key][]byte, error) {
	var rows []memoRow
	err := s.db.SelectContext(context.WithoutCancel(ctx), &rows, selectMemo, component)
	stored := map[memo.Key][]byte{}
	for _, row := range rows {
		row.addTo(stored)
	}
	return stored, wrapRead(err)
}

// AddMemo stores results.
func (t *Tx) AddMemo(component int64, results map[memo.Key][]byte) {
	size := 0
	for key, value := range results {
		size += len(key) + binary.MaxVarintLen32 + len(value)
	}
	packed := make([]byte, 0, size)
	for key, value := range results {
		packed = append(binary.AppendUvarint(append(packed, key[:]...), uint64(len(value))), value...)
	}
	if len(packed) > 0 {
		sum := sha256.Sum256(packed)
		t.exec("INSERT INTO _memo (component_id, key, value) VALUES (?, ?, ?)", component, sum[:], packed)
	}
}

// DropMemo deletes results that nothing will ask for again, and damaged ones.
func (t *Tx) DropMemo(component int64, keys []memo.Key) {
	dropped := map[memo.Key]bool{}
	for _, key := range keys {
		dropped[key] = true
	}
	var rows []memoRow
	if t.err == nil {
		t.err = t.tx.SelectContext(t.ctx, &rows, selectMemo, component)
	}
	for _, row := range rows {
		results := map[memo.Key][]byte{}
		row.addTo(results)
		before := len(results)
		maps.DeleteFunc(results, func(key memo.Key, _ []byte) bool { return dropped[key] })
		if len(results) < before || before == 0 {
			t.exec("DELETE FROM _memo WHERE rowid = ?", row.ID)
			t.AddMemo(component, results)
		}
	}
}

// addTo adds nothing of a damaged row.
func (r memoRow) addTo(results map[memo.Key][]byte) {
	if sum := sha256.Sum256(r.Value); !bytes.Equal(sum[:], r.Key) {
		return
	}
	const keySize = len(memo.Key{})
	for rest := r.Value; len(rest) > keySize; {
		key := memo.Key(rest)
		size, width := binary.Uvarint(rest[keySize:])
		if width <= 0 || size > uint64(len(rest)-keySize-width) {
			return
		}
		rest = rest[keySize+width:]
		results[key], rest = rest[:size], rest[size:]
	}
}
