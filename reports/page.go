package reports

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io"

	"github.com/rbacledger/rbacledger/reports/internal/page"
	"github.com/rbacledger/rbacledger/schema/record"
	"github.com/rbacledger/rbacledger/schema/suggest"
)

// PageStyle is a form of permission page.
type PageStyle string

// The styles of a page.
const (
	// PageRoles has a graph, the bindings, every rule, the markers and the changes since the previous release.
	PageRoles PageStyle = page.StyleRoles
	// PageTable has one table for each role, with descriptions.
	PageTable PageStyle = page.StyleTable
	// PagePurpose lists what each subject may do under plain headings.
	PagePurpose PageStyle = page.StylePurpose
)

// PageOptions choose a page. Only Component is required.
type PageOptions struct {
	Component string
	Tag       string    // default: the latest release
	Style     PageStyle // default: PageRoles
	Role      string    // default: every role
	// Profile narrows the page to what charts grant under one Helm profile, or with their own values for "default".
	Profile      string
	Descriptions []Description
	// Narrowed says that the database is from pipeline.Selection.Narrow. The page then names its installs.
	Narrowed bool
}

// Description says why a permission is needed. It takes the place of a comment in the source.
type Description = record.Description

// WritePage writes the permissions of a release as Markdown.
// An unknown component, tag, style, role or profile is a *suggest.UnknownError, and a profile with another style than
// PagePurpose an ErrUsage.
func WritePage(ctx context.Context, db *sql.DB, w io.Writer, options PageOptions) error {
	style := cmp.Or(options.Style, PageRoles)
	if options.Profile != "" && (style == PageRoles || style == PageTable) {
		return suggest.Usage(errors.New("only the purpose style can show a Helm profile; add --style purpose"))
	}
	return page.Write(ctx, db, w, page.Options{Component: options.Component, Tag: options.Tag, Style: string(style),
		Role: options.Role, Profile: options.Profile, Descriptions: options.Descriptions,
		Narrowed: options.Narrowed})
}
