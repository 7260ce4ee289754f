package main

import (
	"database/sql"

	"github.com/spf13/cobra"

	"github.com/rbacledger/rbacledger/reports"
)

func (a *app) queryCommand() *cobra.Command {
	var format reports.Format
	cmd := &cobra.Command{
		Use:   "query SQL",
		Short: "Run one read-only SQL statement on the views",
		Long: `Run one read-only SQL statement on the views. A write, ATTACH, VACUUM, a PRAGMA that sets something and a second
statement are refused with exit code 2. Each view documents its columns in its own SQL.`,
		Example: `  rbacledger query "SELECT tag, roles, permissions FROM surface WHERE component = 'orchard'"
  rbacledger query "SELECT name FROM sqlite_schema WHERE type = 'view'" --format csv`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.readOrAbandon(cmd.Context(), func(db *sql.DB) error {
				return a.noteEmpty(reports.WriteQuery(cmd.Context(), db, a.stdout, args[0], format))
			})
		},
	}
	formatFlag(cmd, &format)
	return cmd
}
