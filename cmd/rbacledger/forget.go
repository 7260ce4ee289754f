package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rbacledger/rbacledger/pipeline"
	"github.com/rbacledger/rbacledger/schema"
)

func (a *app) forgetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "forget COMPONENT",
		Short: "Delete a component and all its history from the database",
		Long: `Delete a component and all its history from the database, with what its moved and deleted tags held.
Taking a component out of the config deletes nothing. One that is still in the config comes back with the next sync.`,
		Example: "  rbacledger forget orchard",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := schema.Check(a.dbPath); err != nil {
				return err
			}
			return a.write(cmd.Context(), func(ledger *pipeline.Ledger) error {
				err := ledger.Forget(cmd.Context(), args[0])
				if err == nil {
					fmt.Fprintf(a.stderr, "Forgot %s.\n", args[0])
				}
				return err
			})
		},
	}
}
