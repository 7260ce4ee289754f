package main

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rbacledger/rbacledger/pipeline"
	"github.com/rbacledger/rbacledger/reports"
)

// gate is what --fail-on and --fail-on-gaps ask for.
type gate struct {
	failOn reports.Severity
	onGaps bool
}

// severityValue is a pflag.Value.
type severityValue struct{ severity *reports.Severity }

// gateFlags adds --fail-on and --fail-on-gaps.
func gateFlags(cmd *cobra.Command, g *gate) {
	names := reports.SeverityNames()
	cmd.Flags().Var(severityValue{&g.failOn}, "fail-on", "exit 3 on a new finding of this severity or above that is not accepted: "+strings.Join(names, ", "))
	cmd.Flags().BoolVar(&g.onGaps, "fail-on-gaps", false, "exit 3 when something that may hold RBAC can no longer be read, or is new and unreadable")
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("fail-on", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
}

func (g gate) requested() bool { return g.failOn != "" || g.onGaps }

// enforce holds releases of db against their predecessors, and returns the error for exit code 3 or nil.
// It warns of stale acceptances. It does nothing when no gate was requested.
func (a *app) enforce(ctx context.Context, g gate, db *sql.DB, releases ...pipeline.Release) error {
	if !g.requested() {
		return nil
	}
	var failures, warned []string
	for _, release := range releases {
		verdict, err := reports.Diff{Component: release.Component, Tag: release.Tag}.Judge(ctx, db, g.failOn)
		if err != nil {
			return err
		}
		for _, stale := range verdict.StaleAcceptances {
			if !slices.Contains(warned, stale) {
				warned = append(warned, stale)
				fmt.Fprintln(a.stderr, "warning:", printable(stale))
			}
		}
		if found := g.objections(verdict); len(found) > 0 {
			failures = append(failures, fmt.Sprintf("%s %s has %s", release.Component, release.Tag, strings.Join(found, " and ")))
		}
	}
	if len(failures) == 0 {
		return nil
	}
	return &exitError{exitGate, fmt.Errorf("the gate failed: %s", strings.Join(failures, "; "))}
}

func (g gate) objections(verdict reports.Verdict) (found []string) {
	count := func(n int, noun string) string {
		if n > 1 {
			noun += "s"
		}
		return fmt.Sprintf("%d new %s", n, noun)
	}
	if verdict.Findings > 0 {
		found = append(found, fmt.Sprintf("%s rated %s or above", count(verdict.Findings, "finding"), g.failOn))
	}
	if g.onGaps && verdict.Gaps > 0 {
		found = append(found, count(verdict.Gaps, "gap"))
	}
	return found
}

func (v severityValue) String() string { return string(*v.severity) }

func (v severityValue) Type() string { return "severity" }

func (v severityValue) Set(name string) (err error) {
	*v.severity, err = reports.ParseSeverity(name)
	return err
}
