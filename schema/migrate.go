package schema

import (
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"

	"github.com/rbacledger/rbacledger/migrations"
)

//go:embed views/*.sql
var viewFiles embed.FS

// migrate applies the missing migrations and the views in one transaction.
// Views are replaced only here, so a release that changes one adds a migration, even an empty one.
func migrate(ctx context.Context, db *sql.DB) error {
	if version, err := formatVersion(ctx, db); err != nil || version == len(steps()) {
		return err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	// Another process may have migrated since the first look.
	version, err := formatVersion(ctx, tx)
	if err != nil {
		return err
	}
	var dropViews string
	const listViews = `SELECT ifnull(group_concat('DROP VIEW ' || name, ';'), '') FROM sqlite_schema
		WHERE type = 'view' AND 'views/' || name || '.sql' IN (SELECT value FROM json_each(?))`
	views := sqlFiles(viewFiles, "views/*.sql")
	if err := tx.QueryRowContext(ctx, listViews, jsonList(views)).Scan(&dropViews); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d; %s", applicationID, len(steps()), dropViews)); err != nil {
		return err
	}
	if err := runFiles(ctx, tx, migrations.Files, steps()[version:]); err != nil {
		return err
	}
	if err := runFiles(ctx, tx, viewFiles, views); err != nil {
		return err
	}
	return tx.Commit()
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

type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func formatVersion(ctx context.Context, db querier) (int, error) {
	var version int
	if err := db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return 0, err
	}
	return version, checkVersion(version)
}

func checkVersion(version int) error {
	if known := len(steps()); version > known || version < 0 {
		return fmt.Errorf("the database has format %d and this rbacledger knows up to %d; it was left as it is, upgrade rbacledger", version, known)
	}
	return nil
}

func steps() []string { return sqlFiles(migrations.Files, "*.sql") }

func sqlFiles(files fs.FS, pattern string) []string {
	names, _ := fs.Glob(files, pattern) // fails only for a malformed pattern
	return names
}

func jsonList(names []string) string {
	text, _ := json.Marshal(names) // strings always encode
	return string(text)
}
