package reports

import (
	"context"
	"database/sql"
	"io"

	"github.com/rbacledger/rbacledger/reports/internal/digest"
	"github.com/rbacledger/rbacledger/reports/internal/table"
	"github.com/rbacledger/rbacledger/schema/record"
)

// Digest is all that has happened since the last digest.
type Digest struct {
	digest *digest.Digest
}

// DigestOptions say what a digest tells of. Watched and Compare are the arguments of LoadDigest.
type DigestOptions struct {
	Watched []string
	Compare func(ctx context.Context, component, from, to string) (*sql.DB, error)
	// Installs has names or globs by component. What concerns only other installs is left out, unless one of them
	// matches no install of the release.
	Installs map[string][]string
}

// Notice is a lasting condition, as a row of the view notices.
type Notice = record.Notice

// LoadDigest gathers the unreported events, and the conditions of the watched components that began or ended. It calls
// compare to find what a moved tag changed, and what a release holds beyond what was told. compare returns what
// pipeline.Compare does for two releases of a component.
func LoadDigest(ctx context.Context, db *sql.DB, watched []string,
	compare func(ctx context.Context, component, from, to string) (*sql.DB, error)) (*Digest, error) {
	return DigestOptions{Watched: watched, Compare: compare}.Load(ctx, db)
}

// Load is LoadDigest with all its options.
func (o DigestOptions) Load(ctx context.Context, db *sql.DB) (*Digest, error) {
	d, err := digest.Load(ctx, db, digest.Options{Watched: o.Watched, Compare: o.Compare, Installs: o.Installs})
	if err != nil {
		return nil, err
	}
	return &Digest{d}, nil
}

// Quiet reports whether there is no news.
func (d *Digest) Quiet() bool { return d.digest.Quiet() }

// Write writes the digest. As a table, its first line is a title and may be all there is.
func (d *Digest) Write(w io.Writer, format Format) error {
	return d.digest.Write(w, table.Format(format))
}

// Verdict counts the new findings of a severity or above, and the new gaps. Stale acceptances are in the digest itself.
// A mistyped severity is a *suggest.UnknownError.
func (d *Digest) Verdict(atLeast Severity) (Verdict, error) {
	rank, err := atLeast.rank()
	return Verdict{Findings: d.digest.Unaccepted(rank), Gaps: d.digest.Gaps()}, err
}

// Judge is Verdict without the error: with a mistyped severity, every new finding counts.
//
// Deprecated: Use Verdict.
func (d *Digest) Judge(atLeast Severity) Verdict {
	verdict, _ := d.Verdict(atLeast)
	return verdict
}

// Covers returns what the next digest can leave out: the events up to lastEvent, and the conditions that hold now.
func (d *Digest) Covers() (lastEvent int64, notices []Notice) {
	for _, n := range d.digest.Conditions {
		notices = append(notices, Notice{Component: n.Component, Kind: n.Kind, Detail: n.Detail})
	}
	return d.digest.LastEvent, notices
}
