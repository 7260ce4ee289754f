package reports

import (
	"context"
	"database/sql"
	"io"
	"slices"

	"github.com/rbacledger/rbacledger/reports/internal/diff"
	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/sarif"
	"github.com/rbacledger/rbacledger/reports/internal/table"
)

// Diff names a release, to be held against its predecessor in the database.
type Diff struct {
	Component, Tag string
	// Itself says that the release was compared with itself, so that having no predecessor does not make it a baseline.
	Itself bool
	// ToolVersion is the version of rbacledger, for SARIF.
	ToolVersion string
}

// Severity is how much a finding matters. The zero value is none.
type Severity string

// Verdict is what a gate needs to know of a diff.
type Verdict struct {
	// Findings counts those that are new, not accepted and severe enough. A wildcard stands for what it implies.
	Findings int
	// Gaps counts the new ones.
	Gaps int
	// StaleAcceptances describes each entry under accept: that applies to the component and is expired or unused.
	StaleAcceptances []string
}

// Severities lists them, lowest first.
func Severities() []Severity { return []Severity{"info", "low", "medium", "high", "critical"} }

// Predecessor returns the tag of a release, the latest if tag is empty, and that of the one before, which a baseline lacks.
func Predecessor(ctx context.Context, db *sql.DB, component, tag string) (previous, resolved string, err error) {
	release, err := ledger.Resolve(ctx, db, component, tag)
	return release.Previous, release.Tag, err
}

// Write writes what the release changed. In SARIF it writes all its findings, with the new ones marked.
func (d Diff) Write(ctx context.Context, db *sql.DB, w io.Writer, format Format) error {
	model, err := diff.Load(ctx, db, d.Component, d.Tag)
	if err != nil {
		return err
	}
	if d.Itself {
		model.From = &model.To
	}
	if format != FormatSARIF {
		return model.Write(w, table.Format(format))
	}
	report := sarif.Report{ToolVersion: d.ToolVersion, Compared: model.From != nil}
	if report.Findings, report.Gaps, err = diff.Standing(ctx, db, model.To); err != nil {
		return err
	}
	return report.Write(w)
}

// Judge counts the release's new findings of a severity or above, and its new gaps.
func (d Diff) Judge(ctx context.Context, db *sql.DB, atLeast Severity) (Verdict, error) {
	model, err := diff.Load(ctx, db, d.Component, d.Tag)
	if err != nil {
		return Verdict{}, err
	}
	verdict := Verdict{Gaps: len(model.Gaps)}
	if atLeast != "" {
		verdict.Findings = len(model.Unaccepted(slices.Index(Severities(), atLeast)))
	}
	verdict.StaleAcceptances, err = diff.StaleAcceptances(ctx, db, model.To)
	return verdict, err
}
