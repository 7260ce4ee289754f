package schema

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite tables.sql")

func TestGoldenTablesAreWhatTheMigrationsMake(t *testing.T) {
	create := func(f format) string {
		path := filepath.Join(t.TempDir(), "a.db")
		db, err := f.open(t.Context(), path, true)
		must(t, err)
		must(t, db.Close())
		return path
	}
	const tables = "SELECT sql || ';' FROM sqlite_schema WHERE type != 'view' AND sql IS NOT NULL ORDER BY rowid"
	migrated := create(format{migrations: current.migrations, views: current.views})
	if *update {
		const head = "-- Generated from the migrations by `make docs`. Do not edit.\n\n"
		must(t, os.WriteFile("tables.sql", []byte(head+strings.Join(ask(t, migrated, tables), "\n\n")+"\n"), 0o644))
		return
	}
	state := func(path string) []string {
		return append(rowCounts(t, path), ask(t, path, tables, "PRAGMA user_version", "PRAGMA application_id",
			"SELECT name || ifnull(sql, '') FROM sqlite_schema ORDER BY name")...)
	}
	if diff := cmp.Diff(state(migrated), state(create(current))); diff != "" {
		t.Errorf("run `make docs` (-migrated +new):\n%s", diff)
	}
}
