package schema

import (
	"compress/gzip"
	"context"
	"crypto/sha256"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"modernc.org/sqlite"

	"github.com/rbacledger/rbacledger/migrations"
)

// victimVariable names the database that a child process is killed in the middle of upgrading.
const victimVariable = "RBACLEDGER_TEST_VICTIM"

func TestMain(m *testing.M) {
	if path := os.Getenv(victimVariable); path != "" {
		sqlite.MustRegisterScalarFunction("die", 0, func(*sqlite.FunctionContext, []driver.Value) (driver.Value, error) {
			fmt.Println("dying")
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Kill()
			select {}
		})
		// More than the cache holds, so that the transaction has reached the disk.
		_, err := followedBy("CREATE TABLE _big AS SELECT zeroblob(20000000); SELECT die()").open(context.Background(), path, true)
		fmt.Println(err)
		return
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// followedBy returns the current format with one more migration.
func followedBy(migration string) format {
	files := fstest.MapFS{"9999_test.sql": {Data: []byte(migration)}}
	for _, name := range sqlFiles(migrations.Files, "*.sql") {
		text, _ := migrations.Files.ReadFile(name)
		files[name] = &fstest.MapFile{Data: text}
	}
	return format{migrations: files, views: viewFiles}
}

// frozen returns a copy of the database that the release of format 1 wrote, after running some SQL on it.
func frozen(t *testing.T, statements string) string {
	t.Helper()
	packed, err := os.Open("../cmd/rbacledger/testdata/format-1.db.gz")
	must(t, err)
	defer packed.Close()
	reader, err := gzip.NewReader(packed)
	must(t, err)
	content, err := io.ReadAll(reader)
	must(t, err)
	path := filepath.Join(t.TempDir(), "a.db")
	must(t, os.WriteFile(path, content, 0o644))
	db := connect(path, nil)
	_, err = db.ExecContext(t.Context(), statements)
	must(t, errors.Join(err, db.Close()))
	return path
}

// ask runs queries of one column on the file itself, without the right to repair it.
func ask(t *testing.T, path string, queries ...string) (values []string) {
	t.Helper()
	db := connect("file:"+path+"?mode=ro", nil)
	defer db.Close()
	tx, err := db.BeginTx(t.Context(), nil)
	must(t, err)
	defer func() { must(t, tx.Rollback()) }()
	for _, query := range queries {
		more, err := queryStrings(t.Context(), tx, query)
		must(t, err)
		values = append(values, more...)
	}
	return values
}

func rowCounts(t *testing.T, path string) []string {
	t.Helper()
	return ask(t, path, ask(t, path, `SELECT 'SELECT ''' || name || ' '' || count(*) FROM ' || name FROM sqlite_schema
		WHERE type IN ('table', 'view') ORDER BY name`)...)
}

func expectFormat1(t *testing.T, path string) {
	t.Helper()
	state := func(path string) []string {
		return append(rowCounts(t, path), ask(t, path, "PRAGMA user_version", "PRAGMA integrity_check",
			"SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL")...)
	}
	if diff := cmp.Diff(state(frozen(t, "")), state(path)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func upgrade(t *testing.T, path string) {
	t.Helper()
	db, err := Open(t.Context(), path)
	must(t, err)
	must(t, db.Close())
}

// among keeps the counts of the tables and views that there were before.
func among(before, after []string) []string {
	return slices.DeleteFunc(after, func(count string) bool {
		name, _, _ := strings.Cut(count, " ")
		return !slices.ContainsFunc(before, func(old string) bool { return strings.HasPrefix(old, name+" ") })
	})
}

func TestFormat1HasOneInstallUntilItIsRatedAgain(t *testing.T) {
	path := frozen(t, "")
	upgrade(t, path)
	got := ask(t, path, "SELECT DISTINCT install FROM installs",
		"SELECT (SELECT count(*) FROM install_access) = count(*) AND min(subject = installed_subject) FROM access")
	if diff := cmp.Diff([]string{"*", "1"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAnUpgradeKeepsEveryRow(t *testing.T) {
	path := frozen(t, `UPDATE _component SET chart_index = name = 'lantern';
		CREATE VIEW mine AS SELECT tag FROM releases; CREATE INDEX by_time ON _release (released_at);
		CREATE TABLE notes (about INTEGER REFERENCES _release); INSERT INTO notes (about) VALUES (404)`)
	before := rowCounts(t, path)
	if slices.Contains(before, "_lineage 0") || slices.Contains(before, "_change 0") {
		t.Fatalf("there is nothing to lose: %v", before)
	}
	db, err := Open(t.Context(), path)
	must(t, err)
	defer db.Close()
	if diff := cmp.Diff(before, among(before, rowCounts(t, path))); diff != "" {
		t.Errorf("(-before +after):\n%s", diff)
	}
	got := ask(t, path, "PRAGMA user_version", "SELECT name FROM _component WHERE origin = 'helm'",
		"SELECT name FROM pragma_index_list('_release') ORDER BY name")
	want := []string{fmt.Sprint(current.version()), "lantern", "_release_by_component", "_release_by_previous", "_release_by_tag", "by_time"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	// The rebuilt tables take a new kind, and the keys that point at them work again.
	_, err = db.ExecContext(t.Context(), "UPDATE _release SET kind = 'unheard of'; DROP TABLE notes; DELETE FROM _component")
	must(t, err)
	if after := rowCounts(t, path); !slices.Contains(after, "_lineage 0") {
		t.Errorf("deleting the components leaves %v", after)
	}
}

func TestOnlyNewlyBrokenKeysStopAnUpgrade(t *testing.T) {
	path := frozen(t, "PRAGMA foreign_keys = OFF; DELETE FROM _component WHERE name = 'lantern'")
	before := rowCounts(t, path)
	if _, err := followedBy("DELETE FROM _component").open(t.Context(), path, false); err == nil {
		t.Fatal("more rows lost their component, and the upgrade passed")
	}
	db, err := OpenReadOnly(t.Context(), path)
	must(t, err)
	must(t, db.Close())
	upgrade(t, path)
	if diff := cmp.Diff(before, among(before, rowCounts(t, path))); diff != "" {
		t.Errorf("(-before +after):\n%s", diff)
	}
}

func TestAFailedUpgradeLeavesFormat1(t *testing.T) {
	for migration, want := range map[string]string{
		"DELETE FROM _release": "_lineage refers to missing rows of _release",
		"SELECT nonsense":      "applying 9999_test.sql",
		"PRAGMA max_page_count = 1; CREATE TABLE _big AS SELECT zeroblob(1000000)": "the disk is full",
	} {
		path := frozen(t, "")
		_, err := followedBy(migration).open(t.Context(), path, false)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "format 1 could not be upgraded") {
			t.Errorf("%s: %v", migration, err)
		}
		expectFormat1(t, path)
		upgrade(t, path)
	}
}

func TestAKilledUpgradeLeavesFormat1(t *testing.T) {
	for _, journal := range []string{"DELETE", "WAL"} {
		path := frozen(t, "PRAGMA journal_mode = "+journal)
		child := exec.CommandContext(t.Context(), os.Args[0])
		child.Env = append(os.Environ(), victimVariable+"="+path)
		if output, err := child.CombinedOutput(); err == nil || string(output) != "dying\n" {
			t.Fatalf("the child was not killed: %v: %s", err, output)
		}
		if log, err := os.Stat(path + "-wal"); err != nil || log.Size() == 0 {
			t.Fatalf("the kill came before anything was written: %v", err)
		}
		expectFormat1(t, path)
		upgrade(t, path)
	}
}

func TestAnUpgradeNeedsTheWritersLock(t *testing.T) {
	path := frozen(t, "")
	earlierRelease := lockOf(path)
	must(t, acquire(earlierRelease))
	if _, err := Open(t.Context(), path); !errors.Is(err, ErrLocked) {
		t.Errorf("beside a writer: %v", err)
	}
	reader, err := OpenReadOnly(t.Context(), path)
	must(t, err)
	must(t, reader.Close())
	expectFormat1(t, path)
	must(t, earlierRelease.Unlock())

	unlocked, err := Open(t.Context(), path)
	must(t, err)
	defer unlocked.Close()
	writer, err := OpenLocked(t.Context(), path)
	must(t, err)
	if _, err := OpenLocked(t.Context(), path); !errors.Is(err, ErrLocked) {
		t.Errorf("a second writer: %v", err)
	}
	must(t, writer.Close())
	must(t, acquire(earlierRelease))
	must(t, earlierRelease.Unlock())
}

func TestAnOlderFormatIsReadFromACopy(t *testing.T) {
	path := frozen(t, "PRAGMA journal_mode = WAL")
	db, err := OpenReadOnly(t.Context(), path)
	must(t, err)
	defer db.Close()
	// The copy must outlive idle connections, and serve several at once.
	db.SetMaxIdleConns(0)
	first, err := db.BeginTx(t.Context(), nil)
	must(t, err)
	outer, err := queryStrings(t.Context(), first, "SELECT DISTINCT ifnull(origin, 'unknown') FROM _component")
	must(t, err)
	var releases int
	must(t, db.QueryRowContext(t.Context(), "SELECT count(*) FROM releases").Scan(&releases))
	must(t, first.Rollback())
	if len(outer) != 1 || !slices.Contains(rowCounts(t, path), fmt.Sprint("releases ", releases)) {
		t.Errorf("the copy has %v and %d releases", outer, releases)
	}
	if _, err := db.ExecContext(t.Context(), "DELETE FROM _release"); err == nil {
		t.Error("a reader can write")
	}
	expectFormat1(t, path)
}

func TestTheReleasedMigrationAndItsDatabaseNeverChange(t *testing.T) {
	const statements = "SELECT sql || ';' FROM sqlite_schema WHERE sql IS NOT NULL AND %s ORDER BY name"
	released := frozen(t, "")
	want, err := os.ReadFile("../cmd/rbacledger/testdata/format-1.sha256")
	must(t, err)
	text := strings.Join(ask(t, released, fmt.Sprintf(statements, "true")), "\n")
	if got := fmt.Sprintf("%x\n", sha256.Sum256([]byte(text))); got != string(want) {
		t.Errorf("the frozen database's schema has the hash %s", got)
	}

	first, err := migrations.Files.ReadFile("0001_initial.sql")
	must(t, err)
	path := filepath.Join(t.TempDir(), "b.db")
	db, err := format{fstest.MapFS{"0001.sql": {Data: first}}, fstest.MapFS{}, ""}.open(t.Context(), path, false)
	must(t, err)
	must(t, db.Close())
	tables := fmt.Sprintf(statements, "type <> 'view'")
	if diff := cmp.Diff(ask(t, released, tables), ask(t, path, tables)); diff != "" {
		t.Errorf("(-released +today):\n%s", diff)
	}
}
