package schema

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const queryOnly = "&_pragma=query_only(1)"

// OpenReadOnly opens an existing database for queries, and never changes it or needs the right to.
// One of an older format is copied into memory and upgraded there.
func OpenReadOnly(ctx context.Context, path string) (*sql.DB, error) {
	if err := Check(path); err != nil {
		return nil, err
	}
	db, err := openReader(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return db, nil
}

func openReader(ctx context.Context, path string) (*sql.DB, error) {
	uri, err := fileURI(path)
	if err != nil {
		return nil, err
	}
	uri += "&mode=ro"
	db := connect(uri+queryOnly, nil)
	version, openErr := current.versionOf(ctx, db)
	if openErr == nil && version == current.version() {
		return db, nil
	}
	if err := db.Close(); err != nil {
		return nil, err
	}
	if openErr == nil {
		return openCopy(ctx, uri)
	}
	// SQLite writes files beside a database that has a write-ahead log, even to read it, which a read-only folder or a
	// full disk refuses. It can do without them only if nobody writes meanwhile, so that is checked, and queries use a
	// copy.
	before, idle := statIdle(path)
	if !idle {
		return nil, Explain(openErr)
	}
	if db, err = openCopy(ctx, uri+"&immutable=1"); err != nil {
		return nil, err
	}
	if after, idle := statIdle(path); !idle || !after.ModTime().Equal(before.ModTime()) {
		return nil, errors.Join(errors.New("it was written while it was being read; try again"), db.Close())
	}
	return db, nil
}

// statIdle also reports whether the file holds the whole database, with nothing in a log or a journal beside it.
func statIdle(path string) (info os.FileInfo, idle bool) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, false
	}
	for _, suffix := range []string{"-wal", "-journal"} {
		if beside, err := os.Stat(path + suffix); err == nil && beside.Size() > 0 {
			return nil, false
		}
	}
	info, err = os.Stat(path)
	return info, err == nil
}

// openCopy returns a copy in memory, in the current format. Its connections share it.
func openCopy(ctx context.Context, uri string) (*sql.DB, error) {
	copyURI := "file:/" + rand.Text() + "?vfs=memdb"
	// The copy lives as long as a connection to it does, and sql.DB may close any connection that is not held.
	owner := connect(copyURI, nil)
	held, err := owner.Conn(ctx)
	if err != nil {
		return nil, errors.Join(err, owner.Close())
	}
	db := connect(copyURI+queryOnly, func() error { return errors.Join(held.Close(), owner.Close()) })
	source := connect(uri, nil)
	defer source.Close()
	if _, err = source.ExecContext(ctx, "VACUUM INTO ?", copyURI); err == nil {
		err = current.migrate(ctx, owner)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("reading it into memory: %w", err), db.Close())
	}
	return db, nil
}
