package main

import (
	"context"
	"database/sql"

	"github.com/spf13/cobra"

	"github.com/rbacledger/rbacledger/pipeline"
	"github.com/rbacledger/rbacledger/reports"
)

// selectionFlags adds --install and --profile.
func selectionFlags(cmd *cobra.Command, s *pipeline.Selection) {
	cmd.Flags().StringArrayVar(&s.Installs, "install", nil,
		"only this install, or those that match a glob such as '*@prod'; repeat it for several")
	cmd.Flags().StringVar(&s.Profile, "profile", "",
		`only the charts under this Helm profile ("default": their own values)`)
}

// narrowed runs use on a database that has only the selected installs. Without a selection, that is db itself.
func narrowed(ctx context.Context, db *sql.DB, s pipeline.Selection, scope pipeline.Scope,
	use func(*sql.DB) error) error {
	if s.IsZero() {
		return use(db)
	}
	if scope.Component != "" {
		// A mistyped tag is reported as that, and not as a release without installs.
		if _, _, err := reports.Predecessor(ctx, db, scope.Component, scope.Tag); err != nil {
			return err
		}
	}
	narrow, err := s.Narrow(ctx, db, scope)
	if err != nil {
		return err
	}
	defer narrow.Close()
	return use(narrow)
}
