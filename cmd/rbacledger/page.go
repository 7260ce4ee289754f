package main

import (
	"database/sql"

	"github.com/spf13/cobra"

	"github.com/rbacledger/rbacledger/reports"
)

func (a *app) pageCommand() *cobra.Command {
	options := reports.PageOptions{Style: reports.PageRoles}
	cmd := &cobra.Command{
		Use:   "page COMPONENT [TAG]",
		Short: "Write a release's permissions as a Markdown page",
		Long: `Write the permissions of a release, by default the latest, as a Markdown page in one of three styles:

  roles    a graph, the bindings, every rule, the markers, and the changes since the previous release
  table    one table for each role, with a description of each rule
  purpose  what each subject may do, under plain headings, for a security review

Descriptions come from the component's "descriptions" in the config, or from comments beside rules and markers.`,
		Example: `  rbacledger page orchard
  rbacledger page orchard v0.11.0 --style table
  rbacledger page lantern --style purpose --profile default`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			config, err := a.optionalConfig(cmd)
			if err != nil {
				return err
			}
			options.Component = args[0]
			options.Descriptions = config.Descriptions(args[0])
			if len(args) > 1 {
				options.Tag = args[1]
			}
			return a.read(cmd.Context(), func(db *sql.DB) error {
				return reports.WritePage(cmd.Context(), db, a.stdout, options)
			})
		},
	}
	choiceFlag(cmd, &options.Style, "style", "style", "the form of the page",
		reports.PageRoles, reports.PageTable, reports.PagePurpose)
	roleFlag(cmd, &options.Role)
	cmd.Flags().StringVar(&options.Profile, "profile", "",
		`with --style purpose, only what charts grant under this Helm profile ("default": their own values)`)
	return cmd
}
