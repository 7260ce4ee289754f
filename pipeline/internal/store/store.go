// Package store keeps releases in the database's private tables, and reads their inventories back.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/rbacledger/rbacledger/schema"
)

// ErrWrite marks a failure of the database itself, which no component is to blame for.
var ErrWrite = errors.New("cannot write the database")

// Store is a database. It is safe for concurrent use.
type Store struct {
	db *sqlx.DB
	// mu lets one transaction run at a time, and guards known and lasting.
	mu    sync.Mutex
	known *knownIDs
	// lasting has the statements that outlive a transaction, and nil for those that are yet to be prepared.
	lasting map[string]*sqlx.Stmt
}

// Tx is a transaction. After a failure its methods do nothing, and Write returns the error.
type Tx struct {
	ctx        context.Context
	tx         *sqlx.Tx
	known      *knownIDs
	statements map[string]*sqlx.Stmt
	lasting    map[string]*sqlx.Stmt
	// waiting has those of queues that may have rows.
	queues  map[string]*queue
	waiting []*queue
	// ruleLists goes by address, which spares hashing what many rows share. It would keep releases in memory, and so
	// lasts only as long as the transaction.
	ruleLists map[rulesAt]int64
	// findingRows is a buffer.
	findingRows []findingRow
	err         error
}

// New wraps a database that package schema opened.
func New(db *sql.DB) *Store {
	return &Store{db: sqlx.NewDb(db, "sqlite"), known: newKnownIDs(), lasting: map[string]*sqlx.Stmt{}}
}

// Write runs write in a transaction, which lands whole or not at all.
func (s *Store) Write(ctx context.Context, write func(*Tx)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	// The driver checks a context that can end with a goroutine for every statement, which doubles the cost of an
	// insert.
	uninterrupted := context.WithoutCancel(ctx)
	if err := s.prepareLasting(uninterrupted); err != nil {
		return wrapWrite(err)
	}
	tx, err := s.db.BeginTxx(uninterrupted, nil)
	if err != nil {
		return wrapWrite(err)
	}
	t := &Tx{ctx: uninterrupted, tx: tx, known: s.known, lasting: s.lasting, statements: map[string]*sqlx.Stmt{},
		queues: map[string]*queue{}, ruleLists: map[rulesAt]int64{}}
	committed := false
	defer func() {
		if !committed {
			_ = tx.Rollback() // a full disk has rolled back already
		}
		if !committed || s.known.count() > maxKnownIDs {
			s.known = newKnownIDs()
		}
	}()
	write(t)
	t.flush()
	if t.err == nil {
		t.err = tx.Commit()
	}
	committed = t.err == nil
	return wrapWrite(t.err)
}

func wrapWrite(err error) error {
	if err != nil {
		return fmt.Errorf("%w: %w", ErrWrite, schema.Explain(err))
	}
	return nil
}

// orNull stores a zero value as NULL.
func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// parseTimestamp also reads the years beyond 9999 that a commit may claim, so that a stored release keeps its place.
func parseTimestamp(text string) time.Time {
	var year, month, day, hour, minute, second int
	_, _ = fmt.Sscanf(text, "%d-%d-%dT%d:%d:%dZ", &year, &month, &day, &hour, &minute, &second) // written by timestamp
	return time.Date(year, time.Month(month), day, hour, minute, second, 0, time.UTC)
}

// blob stores raw bytes, and "" as NULL.
func blob[T string | []byte](raw T) any {
	if len(raw) == 0 {
		return nil
	}
	return []byte(raw)
}

func wrapRead(err error) error {
	if err != nil {
		return fmt.Errorf("reading the database: %w", schema.Explain(err))
	}
	return nil
}
