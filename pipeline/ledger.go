package pipeline

import (
	"context"
	"database/sql"

	"github.com/rbacledger/rbacledger/pipeline/internal/store"
	"github.com/rbacledger/rbacledger/schema"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

// ErrLocked says that another process is writing the database.
var ErrLocked = schema.ErrLocked

// Ledger is a database that is open for writing. There is one at a time for a file; readers are never kept out.
type Ledger struct {
	db    *sql.DB
	store *store.Store
}

// Open takes the writer's lock and opens the database at path, creating or upgrading it if need be.
// The lock is the operating system's, so it ends with the process however that ends.
func Open(ctx context.Context, path string) (*Ledger, error) {
	db, err := schema.OpenLocked(ctx, path)
	if err != nil {
		return nil, err
	}
	return &Ledger{db, store.New(db)}, nil
}

// Close closes the database and gives up the lock.
func (l *Ledger) Close() error { return l.db.Close() }

// Forget deletes a component with all its history.
func (l *Ledger) Forget(ctx context.Context, name string) error {
	component, err := findComponent(ctx, l.store, name)
	if err != nil {
		return err
	}
	if err := l.store.Write(ctx, func(tx *store.Tx) { tx.ForgetComponent(component.ID) }); err != nil {
		return err
	}
	return l.store.Sweep(ctx)
}

func findComponent(ctx context.Context, in *store.Store, name string) (store.Component, error) {
	components, err := in.Components(ctx)
	if err != nil {
		return store.Component{}, err
	}
	var names []string
	for _, component := range components {
		if component.Name == name {
			return component, nil
		}
		names = append(names, component.Name)
	}
	return store.Component{}, suggest.Unknown("component", name, names)
}
