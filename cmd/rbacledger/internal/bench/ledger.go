package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rbacledger/rbacledger/schema"
)

// ledger is a folder with a config and a database, and the program to run on them.
type ledger struct{ binary, dir string }

func (b *bench) newLedger(name string) ledger {
	return ledger{b.binary, filepath.Join(b.scratch, name)}
}

func (l ledger) db() string { return filepath.Join(l.dir, "rbacledger.db") }

func (l ledger) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, l.binary, args...)
	cmd.Dir = l.dir
	return cmd
}

// configure writes a config that ends with more.
func (l ledger) configure(more string, repos ...*repo) error {
	text := "cache: cache\ncomponents:\n"
	for _, r := range repos {
		text += fmt.Sprintf("  - {name: %q, repo: %q, tags: %q}\n", r.name, r.path, r.filter)
	}
	return errors.Join(os.MkdirAll(l.dir, 0o755),
		os.WriteFile(filepath.Join(l.dir, "rbacledger.yaml"), []byte(text+more), 0o644))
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
	content, err := os.ReadFile(l.db())
	return errors.Join(err, os.WriteFile(other.db(), content, 0o644))
}

// queryRow runs a query that has one row.
func (l ledger) queryRow(ctx context.Context, query string, into ...any) error {
	db, err := schema.OpenReadOnly(ctx, l.db())
	if err != nil {
		return err
	}
	defer db.Close()
	return db.QueryRowContext(ctx, query).Scan(into...)
}

// count returns the number of a view's rows.
func (l ledger) count(ctx context.Context, view string) (rows int, err error) {
	err = l.queryRow(ctx, "SELECT count(*) FROM "+view, &rows)
	return rows, err
}

// describe fills in what the sync found of each repository, and returns the number of all releases.
func (l ledger) describe(ctx context.Context, repos []*repo) (releases int, err error) {
	const query = `SELECT count(*), ifnull(max(iif(latest AND kind = 'tag', tag, NULL)), '')
		FROM releases WHERE component = `
	for _, r := range repos {
		if err := l.queryRow(ctx, query+literal(r.name), &r.releases, &r.latest); err != nil {
			return 0, err
		}
		releases += r.releases
	}
	return releases, nil
}

// releaseViews returns the views that can be filtered to one release.
func (l ledger) releaseViews(ctx context.Context) ([]string, error) {
	var names string
	err := l.queryRow(ctx, `SELECT group_concat(v.name) FROM sqlite_schema v WHERE v.type = 'view'
		AND (SELECT count(*) FROM pragma_table_info(v.name) c WHERE c.name IN ('component', 'tag')) = 2`, &names)
	return strings.Split(names, ","), err
}

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
