package schema

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/gofrs/flock"
)

const writeOptions = "&_txlock=immediate&_pragma=foreign_keys(1)&_pragma=synchronous(NORMAL)&_pragma=cache_size(-16000)"

// Open opens the database at path for writing, creating or upgrading it as needed. It holds the writer's lock only
// during an upgrade. A file of another program or of a newer rbacledger is refused untouched.
func Open(ctx context.Context, path string) (*sql.DB, error) { return current.open(ctx, path, false) }

// OpenLocked is Open, and holds the writer's lock until the database is closed. Readers are never kept out.
// The lock is the operating system's, so it ends with the process however that ends.
func OpenLocked(ctx context.Context, path string) (*sql.DB, error) {
	return current.open(ctx, path, true)
}

// OpenScratch returns an empty database that lives in memory until it is closed.
// It has one connection, so finish each query before starting the next.
func OpenScratch(ctx context.Context) (*sql.DB, error) {
	db := connect(":memory:", nil)
	db.SetMaxOpenConns(1)
	if err := current.migrate(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (f format) open(ctx context.Context, path string, keepLock bool) (*sql.DB, error) {
	// A foreign file gets no lock file beside it.
	if err := Check(path); err != nil && !errors.Is(err, ErrNotFound) {
		return nil, err
	}
	uri, err := fileURI(path)
	if err != nil {
		return nil, err
	}
	lock := lockOf(path)
	if keepLock {
		if err := acquire(lock); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	db := connect(uri+writeOptions, lock.Unlock)
	db.SetMaxOpenConns(1)
	err = f.prepare(ctx, db, lock)
	if err == nil && !keepLock {
		err = lock.Unlock()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, Explain(err)), db.Close())
	}
	return db, nil
}

// prepare brings a file to the format, and turns on its write-ahead log.
func (f format) prepare(ctx context.Context, db *sql.DB, lock *flock.Flock) error {
	version, err := f.versionOf(ctx, db)
	if err != nil {
		return err
	}
	switch version {
	case f.version():
		return useLog(ctx, db)
	case 0:
		// The log comes second, so that the file's own header always says whose it is.
		if err := f.migrate(ctx, db); err != nil {
			return err
		}
		return useLog(ctx, db)
	}
	if err := acquire(lock); err != nil {
		return err
	}
	// The log comes first: without it, a kill would leave a journal that only a writer may roll back.
	if err := useLog(ctx, db); err != nil {
		return err
	}
	if err := f.migrate(ctx, db); err != nil {
		return fmt.Errorf("format %d could not be upgraded, and was left as it is: %w", version, err)
	}
	return nil
}

func useLog(ctx context.Context, db *sql.DB) error {
	_, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
	return err
}

// lockOf gives every name of a file the same lock.
func lockOf(path string) *flock.Flock {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return flock.New(path + ".lock")
}

// acquire does nothing for a lock that is held already.
func acquire(lock *flock.Flock) error {
	locked, err := lock.TryLock()
	switch {
	case err != nil:
		return fmt.Errorf("cannot write it: %w", err)
	case !locked:
		return fmt.Errorf("%w; try again when it has finished", ErrLocked)
	}
	return nil
}
