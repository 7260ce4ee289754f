package reports

import (
	"context"
	"database/sql"
	"io"
	"time"

	"github.com/rbacledger/rbacledger/reports/internal/diff"
	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/sarif"
	"github.com/rbacledger/rbacledger/reports/internal/table"
	"github.com/rbacledger/rbacledger/schema/record"
)

// Diff names a release, to be compared with its predecessor in the database.
// For any other pair of releases, use the database that pipeline.Compare returns.
type Diff struct {
	// An empty Tag means the latest release.
	Component, Tag string
	// Itself is set when the release was compared with itself. It then has no predecessor, but is not a baseline.
	Itself bool
	// ToolVersion is the version of rbacledger, for SARIF.
	ToolVersion string
	// Installs are names or globs. Judge counts only what concerns one of these installs, or none at all.
	Installs record.Names
	// Review is set when the predecessor is empty, only to make all of the release new. It is not worded as a change.
	Review bool
	// AnyComponent leaves Component out of FormatAccept, where no config names it.
	AnyComponent bool
	// Ledger, where the comparison is in a database of its own, is the one with the other components. It may be nil.
	Ledger *sql.DB
}

// Verdict is what a gate needs to know of a diff.
type Verdict struct {
	// Findings counts those that are new, not accepted and severe enough. A wildcard finding and those that it implies
	// count as one.
	Findings int
	// Gaps counts the new ones.
	Gaps int
	// StaleAcceptances describes each entry under accept: that applies to the component and is expired or unused.
	StaleAcceptances []string
	// OtherFindings counts those that would be among Findings, had Diff.Installs not left them out.
	OtherFindings int
	// Warning is set when one of Diff.Installs matches no install of the release. Then every install counts.
	Warning string
	// WidenedAcceptances describes each entry that covers a wider scope or a higher severity than it did before.
	WidenedAcceptances []string
}

// Predecessor returns the tag of the release before the given one, and the given one's own tag. An empty tag means the
// latest release. previous is empty for a baseline.
func Predecessor(ctx context.Context, db *sql.DB, component, tag string) (previous, resolved string, err error) {
	release, err := ledger.Resolve(ctx, db, component, tag)
	return release.Previous, release.Tag, err
}

// Write writes what the release changed. In SARIF it writes all its findings, with the new ones marked.
func (d Diff) Write(ctx context.Context, db *sql.DB, w io.Writer, format Format) error {
	model, err := d.load(ctx, db)
	if err != nil {
		return err
	}
	if format == FormatAccept {
		block := diff.AcceptBlock{Component: model.To.Component, Today: time.Now()}
		if d.AnyComponent {
			block.Component = ""
		}
		return block.Write(ctx, db, w, model)
	}
	if !format.IsSARIF() {
		return model.Write(w, table.Format(format))
	}
	report := sarif.Report{ForGitHub: format == FormatGitHub,
		ToolVersion: d.ToolVersion, Compared: model.From != nil && !d.Review}
	report.Findings, report.Gaps, err = diff.FindingsAndGaps(ctx, db, model.To)
	if err != nil {
		return err
	}
	return report.Write(w)
}

// Judge counts the release's new findings of a severity or above, and its new gaps.
// A mistyped severity is a *suggest.UnknownError.
func (d Diff) Judge(ctx context.Context, db *sql.DB, atLeast Severity) (Verdict, error) {
	rank, err := atLeast.rank()
	if err != nil {
		return Verdict{}, err
	}
	model, err := d.load(ctx, db)
	if err != nil {
		return Verdict{}, err
	}
	all := len(model.Unaccepted(rank))
	limit, warning := diff.Limit(d.Installs.All()).For(model.To)
	limit.Apply(model)
	verdict := Verdict{Findings: len(model.Unaccepted(rank)), Gaps: len(model.Gaps), Warning: warning}
	verdict.OtherFindings = max(0, all-verdict.Findings)
	verdict.WidenedAcceptances, err = diff.WidenedAcceptances(ctx, db, model.To)
	if err != nil {
		return Verdict{}, err
	}
	verdict.StaleAcceptances, err = diff.StaleAcceptances(ctx, db, model.To)
	return verdict, err
}

// Changes returns the values that Write writes as JSON.
func (d Diff) Changes(ctx context.Context, db *sql.DB) (*Changes, error) {
	model, err := d.load(ctx, db)
	return (*Changes)(model), err
}

func (d Diff) load(ctx context.Context, db *sql.DB) (*diff.Diff, error) {
	release, err := ledger.Resolve(ctx, db, d.Component, d.Tag)
	if err != nil {
		return nil, err
	}
	model, err := diff.Load(ctx, db, d.Component, release.Tag)
	if err != nil {
		return nil, err
	}
	if d.Ledger != nil && d.Ledger != db {
		if err := model.NameShippers(ctx, db, d.Ledger); err != nil {
			return nil, err
		}
	}
	if d.Itself {
		model.From = &model.To
	}
	if d.Review {
		err = model.AsReview(ctx, db)
	}
	return model, err
}
