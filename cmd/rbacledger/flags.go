package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/rbacledger/rbacledger/reports"
)

// formatValue is a pflag.Value that takes only the formats of its command.
type formatValue struct {
	format *reports.Format
	also   []reports.Format
}

// formatFlag adds --format, with the four formats of every table and those in also. It starts as table.
func formatFlag(cmd *cobra.Command, format *reports.Format, also ...reports.Format) {
	*format = reports.FormatTable
	names := reports.FormatNames(also...)
	cmd.Flags().Var(formatValue{format, also}, "format", "the output format: "+strings.Join(names, ", "))
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
}

func componentFlag(cmd *cobra.Command, component *string) {
	cmd.Flags().StringVar(component, "component", "", "only this component")
}

func tagFlag(cmd *cobra.Command, tag *string) {
	cmd.Flags().StringVar(tag, "tag", "", "this release of the component instead of its latest")
}

func roleFlag(cmd *cobra.Command, role *string) {
	cmd.Flags().StringVar(role, "role", "", "only the role of this name")
}

func (v formatValue) String() string { return string(*v.format) }

func (v formatValue) Type() string { return "format" }

func (v formatValue) Set(name string) error {
	format, err := reports.ParseFormat(name, v.also...)
	if err == nil {
		*v.format = format
	}
	return err
}
