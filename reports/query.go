package reports

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/statement"
	"github.com/rbacledger/rbacledger/reports/internal/table"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

// SQLite has one error code for every mistake in a statement, so an unknown name is recognized by the message.
var (
	driverNoise = regexp.MustCompile(`^SQL logic error: | \(\d+\)$`)
	unknownName = regexp.MustCompile(`^no such (table|column): (?:\w+\.)*(\w+)$`)
)

// WriteQuery runs one statement that only reads, and returns how many rows it gave.
// Any other text, and a mistake in the statement, is an ErrUsage.
func WriteQuery(ctx context.Context, db *sql.DB, w io.Writer, query string, format Format) (rows int, err error) {
	query, err = statement.ReadOnly(query)
	if err != nil {
		return 0, suggest.Usage(err)
	}
	result, err := table.Query(ctx, db, query)
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && failure.Code() == sqlite3.SQLITE_ERROR {
		return 0, suggest.Usage(withSuggestion(ctx, db, query, driverNoise.ReplaceAllString(failure.Error(), "")))
	}
	if err != nil {
		return 0, err
	}
	return len(result.Rows), result.Write(w, table.Format(format))
}

// withSuggestion adds the nearest view, or the nearest column of the query's views, to SQLite's message.
func withSuggestion(ctx context.Context, db *sql.DB, query, message string) error {
	match := unknownName.FindStringSubmatch(message)
	views, err := ledger.Strings(ctx, db, `SELECT name FROM sqlite_schema WHERE type = 'view' ORDER BY name`)
	if match == nil || err != nil {
		return errors.New(message)
	}
	if match[1] == "table" {
		return suggest.Unknown("view", match[2], views)
	}
	var columns []string
	for _, name := range statement.Names(query) {
		if slices.Contains(views, name) {
			// On an error, the message only lacks its hint.
			more, _ := ledger.Strings(ctx, db, `SELECT name FROM pragma_table_info(?)`, name)
			columns = append(columns, more...)
		}
	}
	if len(columns) == 0 || slices.Contains(columns, strings.ToLower(match[2])) {
		return errors.New(message)
	}
	return suggest.Unknown("column", match[2], slices.Compact(slices.Sorted(slices.Values(columns))))
}
