package statement

import (
	"slices"
	"strings"
	"testing"
)

func TestAdmitsStatementsThatOnlyRead(t *testing.T) {
	for _, query := range []string{
		"select 1",
		"VALUES (1)",
		"-- DROP TABLE t;\nSELECT /* ; */ 1",
		"SELECT ';', '?', \"a;b\", `:c`, [;] FROM t",
		"WITH a AS (SELECT 1) SELECT (1) replace FROM a",
		"WITH a AS (SELECT 'delete') SELECT replace('a', 'b', 'c')",
		"EXPLAIN QUERY PLAN SELECT 1",
		"PRAGMA user_version",
		`PRAGMA main."table_info"(roles)`,
	} {
		for _, end := range []string{"", " ;; -- done"} {
			if got, err := ReadOnly(query + end); got != query || err != nil {
				t.Errorf("%q: got %q, %v", query+end, got, err)
			}
		}
	}
}

func TestRefusesEverythingElse(t *testing.T) {
	for query, want := range map[string]string{
		" ; -- nothing":                       "is empty",
		"EXPLAIN":                             "is empty",
		"SELECT 1\x00":                        "NUL",
		"SELECT 1; SELECT 2":                  "one statement",
		"SELECT :tag":                         "no parameters",
		".tables":                             "dot commands",
		"SELCT 1":                             `did you mean "SELECT"`,
		"\ufeff/**/delete FROM t":             "DELETE is refused",
		"VACUUM INTO 'copy.db'":               "VACUUM is refused",
		"EXPLAIN QUERY PLAN DROP TABLE t":     "DROP is refused",
		"WITH a AS (SELECT 1) UPDATE t":       "UPDATE is refused",
		"WITH a AS (SELECT 1) REPLACE INTO t": "REPLACE is refused",
		"PRAGMA query_only = 0":               "PRAGMA is refused",
		"PRAGMA main.query_only(0)":           "PRAGMA is refused",
		"PRAGMA [optimize]":                   "PRAGMA is refused",
	} {
		if _, err := ReadOnly(query); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", query, err, want)
		}
	}
}

func TestNamesLoseQuotesAndCapitals(t *testing.T) {
	got := Names(`FROM "Roles", [gaps]`)
	if want := []string{"from", "roles", ",", "gaps"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
