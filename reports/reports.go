// Package reports reads an rbacledger database through its public views, and writes what they say as tables,
// diffs, pages and a site. It never writes to the database.
package reports

import (
	"slices"

	"github.com/rbacledger/rbacledger/reports/internal/table"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

// Format is a way of writing a result.
type Format string

// Every result has the first four formats. Only findings have SARIF.
const (
	FormatTable    = Format(table.Text)
	FormatMarkdown = Format(table.Markdown)
	FormatCSV      = Format(table.CSV)
	FormatJSON     = Format(table.JSON)
	FormatSARIF    = Format("sarif")
)

// FormatNames lists the four formats that every result has, and then those in also.
func FormatNames(also ...Format) []string {
	var names []string
	for _, format := range append([]Format{FormatTable, FormatMarkdown, FormatCSV, FormatJSON}, also...) {
		names = append(names, string(format))
	}
	return names
}

// ParseFormat returns the format of that name among FormatNames(also...), or a *suggest.UnknownError.
func ParseFormat(name string, also ...Format) (Format, error) {
	if valid := FormatNames(also...); !slices.Contains(valid, name) {
		return "", suggest.Unknown("format", name, valid)
	}
	return Format(name), nil
}

// UsageError is a request that cannot be met as it was put. Commands exit with the code for wrong usage on it.
type UsageError struct {
	cause error
}

func (e *UsageError) Error() string { return e.cause.Error() }

func (e *UsageError) Unwrap() error { return e.cause }
