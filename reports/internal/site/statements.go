package site

import (
	"context"
	"sync"

	"github.com/jmoiron/sqlx"
)

// statements prepares each query once. Planning a query on the views costs more than running it on one release.
type statements struct {
	db       *sqlx.DB
	mutex    sync.Mutex
	prepared map[string]*sqlx.Stmt
}

func (s *statements) selectInto(ctx context.Context, into any, query string, args ...any) error {
	statement, err := s.prepare(ctx, query)
	if err != nil {
		return err
	}
	return statement.SelectContext(ctx, into, args...)
}

func (s *statements) prepare(ctx context.Context, query string) (*sqlx.Stmt, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if statement := s.prepared[query]; statement != nil {
		return statement, nil
	}
	statement, err := s.db.PreparexContext(ctx, query)
	if err == nil {
		s.prepared[query] = statement
	}
	return statement, err
}

func (s *statements) close() {
	for _, statement := range s.prepared {
		// Nothing was written through it, so nothing can be lost.
		_ = statement.Close()
	}
}
