package reports

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"

	"github.com/rbacledger/rbacledger/reports/internal/layout"
	"github.com/rbacledger/rbacledger/reports/internal/table"
	"github.com/rbacledger/rbacledger/reports/internal/verifydoc"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

// VerifyOptions say what a page is compared with. Only Component is required.
type VerifyOptions struct {
	File      string // the page's name in errors
	Component string
	Tag       string   // default: the latest release
	Roles     []string // roles or subjects; default: those that the page names
	Section   string   // a heading; default: the whole page
	Profile   string   // a Helm profile; default: the one that the page states, or every install
	AllRoles  bool     // whether a role that the page does not mention is a difference
}

// Verification is the outcome of VerifyPage.
type Verification struct {
	Differences int
	// Notes say what was compared with what, and what was not. They are safe to print.
	Notes []string
}

// VerifyPage compares a published permission page with a release, and writes the differences to w.
// A page in which it finds no permissions is an error. An unknown name in the options is a *suggest.UnknownError,
// and roles that no section of the page is about an ErrUsage.
func VerifyPage(ctx context.Context, db *sql.DB, page io.Reader, w io.Writer,
	format Format, options VerifyOptions) (Verification, error) {
	result, err := verifydoc.Verify(ctx, db, page, verifydoc.Options(options))
	if errors.Is(err, verifydoc.ErrAmbiguous) {
		return Verification{}, suggest.Usage(fmt.Errorf("%w; say which part is about it with --section HEADING", err))
	}
	if err != nil {
		return Verification{}, err
	}
	verdict := Verification{Differences: len(result.Differences)}
	for _, note := range result.Notes {
		verdict.Notes = append(verdict.Notes, table.Terminal(note))
	}
	differences := result.Table()
	if format == FormatTable || format == FormatMarkdown {
		differences = layout.AsInstalled(differences)
	}
	return verdict, differences.Write(w, table.Format(format))
}
