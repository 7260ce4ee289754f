package main

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rbacledger/rbacledger/reports"
	"github.com/rbacledger/rbacledger/schema/plural"
)

// gate is what --fail-on and --fail-on-gaps ask for.
type gate struct {
	failOn reports.Severity
	onGaps bool
}

// gateFlags adds --fail-on and --fail-on-gaps.
func gateFlags(cmd *cobra.Command, g *gate) {
	choiceFlag(cmd, &g.failOn, "fail-on", "severity",
		"exit 3 on a new finding of this severity or above that is not accepted", reports.Severities()...)
	cmd.Flags().BoolVar(&g.onGaps, "fail-on-gaps", false,
		"exit 3 when something that may hold RBAC can no longer be read, or is new and unreadable")
}

func (g gate) requested() bool { return g.failOn != "" || g.onGaps }

// enforce applies the gate to a diff, and warns of stale and widened acceptances. Without a gate it does nothing.
func (a *app) enforce(ctx context.Context, g gate, db *sql.DB, diff reports.Diff) error {
	if !g.requested() {
		return nil
	}
	verdict, err := diff.Judge(ctx, db, g.failOn)
	if err != nil {
		return err
	}
	for _, warning := range slices.Concat(verdict.StaleAcceptances, verdict.WidenedAcceptances) {
		a.tell("warning:", warning)
	}
	if verdict.Warning != "" {
		a.tell("warning:", verdict.Warning)
	}
	if verdict.OtherFindings > 0 {
		fmt.Fprintf(a.stderr, "note: installs: in the config keeps %s from the gate\n",
			plural.Count(verdict.OtherFindings, "new finding"))
	}
	what := diff.Component + " " + diff.Tag
	g.noteGaps(a.stderr, what, verdict)
	return g.judge(what, verdict)
}

// judge returns the error for exit code 3, or nil.
func (g gate) judge(what string, verdict reports.Verdict) error {
	if failure := g.failure(verdict); failure != "" {
		return &exitError{exitGate, fmt.Errorf("the gate failed: %s has %s", what, failure)}
	}
	return nil
}

// failure says what fails the gate, or is "".
func (g gate) failure(verdict reports.Verdict) string {
	var found []string
	if verdict.Findings > 0 {
		found = append(found, fmt.Sprintf("%s rated %s or above", plural.Count(verdict.Findings, "new finding"), g.failOn))
	}
	if g.onGaps && verdict.Gaps > 0 {
		found = append(found, plural.Count(verdict.Gaps, "new gap"))
	}
	return strings.Join(found, " and ")
}

// inherit returns the error for exit code 3 that earlier runs did not live to return, or nil.
func (g gate) inherit(failures []string) error {
	if !g.requested() || len(failures) == 0 {
		return nil
	}
	return &exitError{exitGate,
		fmt.Errorf("the gate failed in a run that was cut short: %s", strings.Join(failures, "; "))}
}

// noteGaps keeps a gate from passing in silence on what could not be read.
func (g gate) noteGaps(w io.Writer, what string, verdict reports.Verdict) {
	if g.requested() && verdict.Gaps > 0 && g.failure(verdict) == "" {
		fmt.Fprintf(w, "the gate passed, but %s has %s, where a grant may go unseen; --fail-on-gaps fails on that\n",
			printable(what), plural.Count(verdict.Gaps, "new gap"))
	}
}
