package reports

import (
	"cmp"
	"context"
	"database/sql"
	"io"

	"github.com/rbacledger/rbacledger/reports/internal/explain"
	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/table"
)

// Explain asks why something was taken as it was.
type Explain struct {
	// An empty Tag means the latest release.
	Component, Tag string
	// What is a tag, a file, a folder, an install, or any name of a role or an account.
	What string
	// Within, if not nil, is a database from pipeline.Selection.Narrow. Only what it has is explained.
	Within *sql.DB
}

// Write writes the decisions. The note, which may be empty, says why there are none or why they are about a folder
// above. An unknown component or tag is a *suggest.UnknownError.
func (e Explain) Write(ctx context.Context, db *sql.DB, w io.Writer, format Format) (note string, err error) {
	// A component without releases may still have tags to explain.
	component, err := ledger.FindComponent(ctx, db, e.Component)
	release := ledger.Release{Component: e.Component}
	if err == nil && cmp.Or(e.Tag, component.Latest) != "" {
		release, err = ledger.Resolve(ctx, db, e.Component, e.Tag)
	}
	if err != nil {
		return "", err
	}
	found, err := explain.Load(ctx, db, e.Within, release, e.What)
	if err != nil {
		return "", err
	}
	return found.Note, found.Write(w, table.Format(cmp.Or(format, FormatTable)))
}
