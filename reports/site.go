package reports

import (
	"context"
	"database/sql"

	"github.com/rbacledger/rbacledger/reports/internal/site"
)

// WriteSite writes a static HTML site into dir, for the named components or else for all. It starts at index.html.
//
// The old site stays until the new one is complete. Pages of an earlier call that are no longer needed are removed;
// no other file in dir is deleted or overwritten. An unknown component is a *suggest.UnknownError.
func WriteSite(ctx context.Context, db *sql.DB, dir string, components ...string) error {
	return site.Build(ctx, db, dir, components)
}
