package main

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rbacledger/rbacledger/schema"
)

// runViews hold the times and paths of syncs, so they differ even between runs with the same results.
var runViews = []string{"components", "events", "retired_releases"}

// ledger is a folder with a config and a database, and the program to run on them.
type ledger struct{ binary, dir string }

func (l ledger) db() string { return filepath.Join(l.dir, "rbacledger.db") }

func (l ledger) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, l.binary, args...)
	cmd.Dir = l.dir
	return cmd
}

// configure writes the config, but never over one that is there.
func (l ledger) configure(repos []*repo) error {
	var text strings.Builder
	text.WriteString("cache: cache\ncomponents:\n")
	for _, r := range repos {
		fmt.Fprintf(&text, "  - {name: %q, repo: %q}\n", r.name, r.path)
	}
	if err := os.MkdirAll(l.dir, 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(l.dir, "rbacledger.yaml"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text.String())
	return errors.Join(err, file.Close())
}

func (l ledger) size() (bytes int64) {
	for _, path := range []string{l.db(), l.db() + "-wal"} {
		if info, err := os.Stat(path); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}

// copyTo copies the database, which is one file while nothing writes it.
func (l ledger) copyTo(other ledger) error {
	if err := os.MkdirAll(other.dir, 0o755); err != nil {
		return err
	}
	from, err := os.Open(l.db())
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.Create(other.db())
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// describe fills in what the sync found of each repository, and returns the number of all releases.
func (l ledger) describe(ctx context.Context, repos []*repo) (releases int, err error) {
	db, err := schema.OpenReadOnly(ctx, l.db())
	if err != nil {
		return 0, err
	}
	defer db.Close()
	for _, r := range repos {
		const query = `SELECT count(*), ifnull(max(iif(latest AND kind = 'tag', tag, NULL)), '')
			FROM releases WHERE component = ?`
		if err := db.QueryRowContext(ctx, query, r.name).Scan(&r.releases, &r.latest); err != nil {
			return 0, err
		}
		releases += r.releases
	}
	return releases, nil
}

// releaseViews returns the views that can be filtered to one release.
func (l ledger) releaseViews(ctx context.Context) ([]string, error) {
	db, err := schema.OpenReadOnly(ctx, l.db())
	if err != nil {
		return nil, err
	}
	defer db.Close()
	return lines(ctx, db, `SELECT v.name FROM sqlite_schema v WHERE v.type = 'view'
		AND (SELECT count(*) FROM pragma_table_info(v.name) c WHERE c.name IN ('component', 'tag')) = 2`, asIs)
}

// dump writes a line for each row of each release view, sorted by view, component and then text.
func (l ledger) dump(ctx context.Context, path string) (err error) {
	views, err := l.releaseViews(ctx)
	if err != nil {
		return err
	}
	db, err := schema.OpenReadOnly(ctx, l.db())
	if err != nil {
		return err
	}
	defer db.Close()
	components, err := lines(ctx, db, `SELECT component FROM components`, asIs)
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	defer func() { err = errors.Join(err, out.Flush(), file.Close()) }()
	for _, view := range slices.DeleteFunc(views, func(view string) bool { return slices.Contains(runViews, view) }) {
		for _, component := range components {
			rows, err := lines(ctx, db, "SELECT * FROM "+view+" WHERE component = "+literal(component), strconv.Quote)
			if err != nil {
				return fmt.Errorf("%s: %w", view, err)
			}
			for _, row := range rows {
				fmt.Fprintf(out, "%s\t%s\n", view, row)
			}
		}
	}
	return nil
}

// lines returns the sorted rows of a query, with tabs between the values.
func lines(ctx context.Context, db *sql.DB, query string, spell func(string) string) ([]string, error) {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	values := make([]sql.NullString, len(columns))
	into := make([]any, len(columns))
	cells := make([]string, len(columns))
	for i := range values {
		into[i] = &values[i]
	}
	var result []string
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return nil, err
		}
		for i, value := range values {
			cells[i] = "NULL"
			if value.Valid {
				cells[i] = spell(value.String)
			}
		}
		result = append(result, strings.Join(cells, "\t"))
	}
	slices.Sort(result)
	return result, rows.Err()
}

func asIs(text string) string { return text }

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
