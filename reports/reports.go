// Package reports reads an rbacledger database through its public views, and writes what they say as tables,
// diffs, pages and a site. It never writes to the database.
package reports

import (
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
	// FormatGitHub is SARIF as GitHub's code scanning needs it.
	FormatGitHub = Format("github")
	// FormatAccept is a diff's open findings as entries for the config.
	FormatAccept = Format("accept")
)

// IsSARIF reports whether the format is one of the two kinds of SARIF.
func (f Format) IsSARIF() bool { return f == FormatSARIF || f == FormatGitHub }

// ErrUsage matches, with errors.Is, an error in the request itself. An unknown name is a *suggest.UnknownError instead.
var ErrUsage = suggest.ErrUsage
