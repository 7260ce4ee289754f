package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestQuery(t *testing.T) {
	w := synced(t, "-- role.yaml --\n"+clusterRole("reader", "get pods"))

	t.Run("reads", func(t *testing.T) {
		for query, want := range map[string]string{
			"SELECT role, permissions, namespace FROM roles":                      "role,permissions,namespace\nreader,1,\n",
			"/* ; */ select 'a;b'';drop' AS [x;y]; -- DROP;\n;":                   "x;y\na;b';drop\n",
			"WITH x AS (SELECT replace('a', 'a', 'b') AS \"$c\") SELECT * FROM x": "$c\nb\n",
			"\ufeffVALUES (-1.5, x'00ff')":                                        "column1,column2\n-1.5,x'00ff'\n",
			"PRAGMA query_only":                                                   "query_only\n1\n",
			"PRAGMA main.integrity_check(1)":                                      "integrity_check\nok\n",
		} {
			if got := w.ok("query", "--format", "csv", query); got != want {
				t.Errorf("%s: got %q, want %q", query, got, want)
			}
		}
		contains(t, w.ok("query", "EXPLAIN QUERY PLAN SELECT * FROM roles"), "SEARCH")
		if got := w.exits(0, "query", "--format", "json", "SELECT * FROM gaps"); got.stdout != "[]\n" || got.stderr != "No rows.\n" {
			t.Errorf("an empty result gave %+v", got)
		}
	})

	t.Run("refuses", func(t *testing.T) {
		other := filepath.Join(w.dir, "other.db")
		before, err := os.ReadFile(w.db)
		must(t, err)
		for message, texts := range map[string][]string{
			"query is read-only": {
				"DELETE FROM _release", "/* SELECT */ drop view roles", "INSERT INTO roles (role) VALUES ('x')", "CREATE TEMP TABLE x (y)", "BEGIN IMMEDIATE",
				"WITH x AS (SELECT 1) DELETE FROM _release", "WITH x AS (SELECT 1) REPLACE INTO _phrase VALUES (1, 'x')", "\ufeffVACUUM",
				"ATTACH '" + other + "' AS other", "VACUUM INTO '" + other + "'",
				"PRAGMA query_only = 0", "PRAGMA main.user_version(9)", "EXPLAIN PRAGMA query_only = 0", `PRAGMA "wal_checkpoint"`,
			},
			"one statement":          {"SELECT 1; SELECT 2", "SELECT '--'; VACUUM INTO '" + other + "'"},
			"no parameters":          {"SELECT ?", "SELECT $a(');VACUUM INTO '" + other + "';--')"},
			"the query is empty":     {"", "/* */ ;"},
			"sqlite3 shell":          {".tables"},
			"syntax error":           {"SELECT FROM roles"},
			`did you mean "SELECT"?`: {"selec 1"},
			`unknown view "rolez"; did you mean "roles"?`:   {"SELECT * FROM rolez"},
			`unknown column "widht"; did you mean "width"?`: {"SELECT widht FROM roles", "SELECT r.widht FROM Roles r"},
			"no such column: x.role":                        {"SELECT x.role FROM roles"},
		} {
			for _, text := range texts {
				got := w.exits(exitUsage, "query", text)
				contains(t, got.stderr, message)
				if got.stdout != "" || strings.Count(got.stderr, "\n") != 1 {
					t.Errorf("%s: want one line of error, got %+v", text, got)
				}
			}
		}
		if after, err := os.ReadFile(w.db); err != nil || !slices.Equal(before, after) {
			t.Errorf("the database changed: %v", err)
		}
		if _, err := os.Stat(other); err == nil {
			t.Errorf("%s was created", other)
		}
		w.expect("SELECT role FROM roles", "reader")
	})
}
