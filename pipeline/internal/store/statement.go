package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"
)

// rowsPerInsert is how many rows share a statement, since starting one costs about as much as storing a row.
const rowsPerInsert = 8

// queue is the rows that wait for one table.
type queue struct {
	one, many string
	columns   int
	values    []any
}

// insert adds a row to a table that is written with its columns, as in "_lineage (release_id, role_number, key_id)".
// The row may wait until the next exec or the commit, so no other row may point at it.
func (t *Tx) insert(into string, values ...any) { t.enqueue("INSERT", into, values) }

// insertOrIgnore is insert for a row that may be there already.
func (t *Tx) insertOrIgnore(into string, values ...any) { t.enqueue("INSERT OR IGNORE", into, values) }

// insertIfNew adds a row at once and returns its id, or 0 if a unique key of the table has the row already.
func (t *Tx) insertIfNew(into string, values ...any) int64 {
	return t.run("INSERT INTO "+into+" VALUES "+parameters(len(values))+" ON CONFLICT DO NOTHING", values...)
}

// exec runs a statement after all rows so far. It returns the id of the last inserted row, or 0 if it changed none.
func (t *Tx) exec(query string, args ...any) int64 {
	t.flush()
	return t.run(query, args...)
}

// lookup returns the number that a query finds, or 0. It does not see rows that wait.
func (t *Tx) lookup(query string, args ...any) int64 {
	statement := t.prepared(query)
	var id int64
	if t.err == nil {
		if err := statement.QueryRowContext(t.ctx, args...).Scan(&id); !errors.Is(err, sql.ErrNoRows) {
			t.err = err
		}
	}
	return id
}

func (t *Tx) enqueue(verb, into string, values []any) {
	q := remember(t.queues, into, func() *queue {
		row := parameters(len(values))
		one := verb + " INTO " + into + " VALUES " + row
		return &queue{one: one, many: one + strings.Repeat(", "+row, rowsPerInsert-1), columns: len(values)}
	})
	if len(q.values) == 0 {
		t.waiting = append(t.waiting, q)
	}
	q.values = append(q.values, values...)
	if len(q.values) == rowsPerInsert*q.columns {
		t.run(q.many, q.values...)
		q.values = q.values[:0]
	}
}

func (t *Tx) flush() {
	for _, q := range t.waiting {
		for row := range slices.Chunk(q.values, q.columns) {
			t.run(q.one, row...)
		}
		q.values = q.values[:0]
	}
	t.waiting = t.waiting[:0]
}

// run is exec without the rows that wait.
func (t *Tx) run(query string, args ...any) int64 {
	statement := t.prepared(query)
	if t.err != nil {
		return 0
	}
	result, err := statement.ExecContext(t.ctx, args...)
	if err != nil {
		t.err = fmt.Errorf("%s: %w", strings.Join(strings.Fields(query)[:3], " "), err)
		return 0
	}
	var id int64
	if changed, _ := result.RowsAffected(); changed > 0 { // the driver has both at hand, and cannot fail
		id, _ = result.LastInsertId()
	}
	return id
}

func (t *Tx) prepared(query string) *sqlx.Stmt {
	if statement := t.statements[query]; t.err != nil || statement != nil {
		return statement
	}
	if lasting := t.lasting[query]; lasting != nil {
		t.statements[query] = t.tx.StmtxContext(t.ctx, lasting)
	} else if t.statements[query], t.err = t.tx.PreparexContext(t.ctx, query); t.err == nil {
		t.lasting[query] = nil
	}
	return t.statements[query]
}

// prepareLasting prepares for good what earlier transactions used. They cannot, since they hold the only connection.
func (s *Store) prepareLasting(ctx context.Context) (err error) {
	for query, statement := range s.lasting {
		if statement == nil && err == nil {
			s.lasting[query], err = s.db.PreparexContext(ctx, query)
		}
	}
	return err
}

func parameters(count int) string { return "(?" + strings.Repeat(", ?", count-1) + ")" }
