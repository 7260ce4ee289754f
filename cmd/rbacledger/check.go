package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rbacledger/rbacledger/pipeline"
	"github.com/rbacledger/rbacledger/reports"
	"github.com/rbacledger/rbacledger/schema/record"
)

func (a *app) checkCommand() *cobra.Command {
	var options pipeline.CheckOptions
	var r reviewOptions
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Audit a work tree against its last release",
		Long: `Audit the git work tree that DIR lies in against its last release: the highest stable version that HEAD descends
from, or else the latest release. Uncommitted edits count, and so do untracked files that git does not ignore.

It needs no config and writes no file. With a config, it uses the risks and accept lists, and the settings of the
only component, of the one that is this repository, or of the one that --component names.`,
		Example: `  rbacledger check orchard
  rbacledger check orchard --against HEAD --fail-on high
  rbacledger check orchard --format sarif`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				options.Dir = args[0]
			}
			return a.check(cmd, options, r)
		},
	}
	cmd.Flags().StringVar(&options.Against, "against", "",
		"compare with this tag, branch or commit instead of the last release")
	cmd.Flags().StringVar(&options.Component, "component", "", "use the config's settings for this component")
	reviewFlags(cmd, &r)
	return cmd
}

func (a *app) check(cmd *cobra.Command, options pipeline.CheckOptions, r reviewOptions) error {
	config, err := a.optionalConfig(cmd)
	if err != nil {
		return err
	}
	options.Selection = &r.selection
	checked, err := pipeline.Check(cmd.Context(), config, options)
	if err != nil {
		return err
	}
	defer checked.DB.Close()
	if checked.Unreleased {
		fmt.Fprintln(a.stderr,
			"The repository has no release, so the work tree is compared with nothing and all of it is new.",
			"To compare it with a branch, use --against.")
	}
	diff := reports.Diff{Component: checked.WorkTree.Component, Tag: checked.WorkTree.Tag}
	diff.Installs = record.NamesOf(r.gated(config, diff.Component)...)
	return a.review(cmd.Context(), checked.DB, diff, r)
}
