package schema

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/migrations"
)

//go:embed views/*.sql
var viewFiles embed.FS

//go:embed tables.sql
var tables string

// A format is reached by running its migrations in order, and then creating its views.
// Views are replaced only by a migration, so a release that changes one adds a migration, even an empty one.
type format struct {
	migrations, views fs.FS
	// tables, if set, is what the migrations make of nothing. SQLite takes several times as long over their steps.
	tables string
}

var current = format{migrations.Files, viewFiles, tables}

// userObjects are the indexes and triggers that somebody added to the file. Ours start with an underscore.
const userObjects = `SELECT sql FROM sqlite_schema WHERE type IN ('index', 'trigger') AND sql IS NOT NULL AND name NOT GLOB '_*'`

// brokenKeys counts the rows of our tables that refer to missing ones.
const brokenKeys = `SELECT t.name || ' refers to missing rows of ' || k.parent || ' in ' || count(*) || ' places'
	FROM sqlite_schema t, pragma_foreign_key_check(t.name) k WHERE t.type = 'table' AND t.name GLOB '_*'
	GROUP BY t.name, k.parent`

func (f format) version() int { return len(sqlFiles(f.migrations, "*.sql")) }

// migrate brings a database to the format in one transaction, by the procedure of sqlite.org/lang_altertable.html.
func (f format) migrate(ctx context.Context, db *sql.DB) (err error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	// With foreign keys on, dropping a table deletes every row that refers to it, and inside a transaction they cannot
	// be turned off. Without legacy_alter_table, a user's view on one of ours would stop a rename while ours are
	// dropped.
	if _, err := conn.ExecContext(ctx, "PRAGMA foreign_keys = OFF; PRAGMA legacy_alter_table = ON"); err != nil {
		return err
	}
	defer func() {
		_, restoreErr := conn.ExecContext(context.WithoutCancel(ctx),
			"PRAGMA foreign_keys = ON; PRAGMA legacy_alter_table = OFF")
		err = errors.Join(err, restoreErr)
	}()
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // fails only after a commit, or when a full disk has rolled back already
	if err := f.apply(ctx, tx); err != nil {
		return err
	}
	return tx.Commit()
}

func (f format) apply(ctx context.Context, tx *sql.Tx) error {
	// Another process may have created the file since the caller looked.
	version, err := f.versionOf(ctx, tx)
	if err != nil || version == f.version() {
		return err
	}
	added, err := queryStrings(ctx, tx, userObjects)
	if err != nil {
		return err
	}
	brokenBefore, err := queryStrings(ctx, tx, brokenKeys)
	if err != nil {
		return err
	}
	views := sqlFiles(f.views, "views/*.sql")
	start := fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d;", applicationID, f.version())
	for _, name := range views {
		start += "DROP VIEW IF EXISTS " + strings.TrimSuffix(path.Base(name), ".sql") + ";"
	}
	pending := sqlFiles(f.migrations, "*.sql")[version:]
	if version == 0 && f.tables != "" {
		start, pending = start+f.tables, nil
	}
	if _, err := tx.ExecContext(ctx, start); err != nil {
		return err
	}
	if err := runFiles(ctx, tx, f.migrations, pending); err != nil {
		return err
	}
	if err := runFiles(ctx, tx, f.views, views); err != nil {
		return err
	}
	if err := restoreUserObjects(ctx, tx, added); err != nil {
		return err
	}
	return checkForeignKeys(ctx, tx, brokenBefore)
}

func runFiles(ctx context.Context, tx *sql.Tx, files fs.FS, names []string) error {
	for _, name := range names {
		text, err := fs.ReadFile(files, name)
		if err == nil {
			_, err = tx.ExecContext(ctx, string(text))
		}
		if err != nil {
			return fmt.Errorf("applying %s: %w", name, err)
		}
	}
	return nil
}

// restoreUserObjects creates again those that were dropped with a table or a view.
func restoreUserObjects(ctx context.Context, tx *sql.Tx, statements []string) error {
	kept, err := queryStrings(ctx, tx, userObjects)
	if err != nil {
		return err
	}
	for _, statement := range statements {
		if slices.Contains(kept, statement) {
			continue
		}
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("%q does not fit the new format, so drop it: %w", statement, err)
		}
	}
	return nil
}

// checkForeignKeys lets pass what was broken before, as by a delete in the sqlite3 shell, which has the keys off.
func checkForeignKeys(ctx context.Context, tx *sql.Tx, brokenBefore []string) error {
	broken, err := queryStrings(ctx, tx, brokenKeys)
	broken = slices.DeleteFunc(broken, func(key string) bool { return slices.Contains(brokenBefore, key) })
	if err == nil && len(broken) > 0 {
		err = errors.New(strings.Join(broken, ", "))
	}
	return err
}

type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// versionOf returns the format version of a database, and an error for a later one than f.
func (f format) versionOf(ctx context.Context, db querier) (int, error) {
	var version int
	if err := db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return 0, err
	}
	return version, f.check(version)
}

func (f format) check(version int) error {
	if version > f.version() || version < 0 {
		return fmt.Errorf("the database has format %d and this rbacledger knows up to %d; it was left as it is, upgrade rbacledger", version, f.version())
	}
	return nil
}

func queryStrings(ctx context.Context, tx *sql.Tx, query string) ([]string, error) {
	rows, err := tx.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var values []string
	for rows.Next() {
		var value string
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

func sqlFiles(files fs.FS, pattern string) []string {
	names, _ := fs.Glob(files, pattern) // fails only for a malformed pattern
	return names
}
