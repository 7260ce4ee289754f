// Package schema opens rbacledger databases and brings them to the current format.
//
// The views, one documented file each under views/, are the public interface. They join from the component
// and the release outwards with CROSS JOIN, which pins that order: a filter on both never scans all history.
package schema

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// applicationID marks a file as ours. It spells "RBLG".
const applicationID = 0x52424c47

// ErrNotFound says that there is no database to read.
var ErrNotFound = errors.New("no such database")

// Open opens the database at path for writing, creating or upgrading it as needed.
// A file of another program or of a newer rbacledger is refused untouched.
func Open(ctx context.Context, path string) (*sql.DB, error) {
	if err := Check(path); err != nil && !errors.Is(err, ErrNotFound) {
		return nil, err
	}
	db, err := connect(path, "_txlock=immediate&_pragma=foreign_keys(1)&_pragma=synchronous(NORMAL)&_pragma=cache_size(-16000)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if err = migrate(ctx, db); err == nil {
		// Only now, so that the file's own header always says whose it is.
		_, err = db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, explain(err)), db.Close())
	}
	return db, nil
}

// OpenReadOnly opens an existing database for queries. One of an older format is upgraded first.
func OpenReadOnly(ctx context.Context, path string) (*sql.DB, error) {
	if err := Check(path); err != nil {
		return nil, err
	}
	db, err := connect(path, "mode=ro&_pragma=query_only(1)")
	if err != nil {
		return nil, err
	}
	version, err := formatVersion(ctx, db)
	if err == nil && version < len(steps()) {
		var writer *sql.DB
		if writer, err = Open(ctx, path); err == nil {
			err = writer.Close()
		}
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, explain(err)), db.Close())
	}
	return db, nil
}

// OpenScratch returns an empty database that lives in memory until it is closed.
// It has one connection, so finish each query before starting the next.
func OpenScratch(ctx context.Context) (*sql.DB, error) {
	db, err := sql.Open("sqlite", ":memory:?_pragma=foreign_keys(1)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if err := migrate(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// explain adds the likely cause to SQLite's "disk I/O error". Even opening a database writes files beside it.
func explain(err error) error {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		if code := failure.Code() & 0xff; code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR {
			return fmt.Errorf("the disk is full or failing; what was stored before is intact: %w", err)
		}
	}
	return err
}

func connect(path, options string) (*sql.DB, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	location := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"),
		RawQuery: "_pragma=busy_timeout(10000)&" + options}
	return sql.Open("sqlite", location.String())
}

// Check returns an error unless path is a database that this version can open.
// It reads the file itself, because even a read-only connection leaves files beside a foreign database.
func Check(path string) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w; run `rbacledger sync` to create it, or name another with --db", path, ErrNotFound)
	} else if err != nil {
		return err
	}
	defer file.Close()
	header := make([]byte, 100)
	switch _, err := io.ReadFull(file, header); {
	case errors.Is(err, io.EOF):
		return fmt.Errorf("%s: %w; the file is empty, run `rbacledger sync` to fill it", path, ErrNotFound)
	case err != nil && !errors.Is(err, io.ErrUnexpectedEOF):
		return err
	case !strings.HasPrefix(string(header), "SQLite format 3\x00") || binary.BigEndian.Uint32(header[68:]) != applicationID:
		return fmt.Errorf("%s is not an rbacledger database and was left as it is; name another with --db", path)
	}
	if err := checkVersion(int(binary.BigEndian.Uint32(header[60:]))); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
