package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis"
	"github.com/rbacledger/rbacledger/pipeline/internal/compare"
	"github.com/rbacledger/rbacledger/pipeline/internal/release"
)

// Release is a stored release. The hashes are raw bytes.
type Release struct {
	release.Release
	release.Place
	ID          int64 `db:"id"`
	ComponentID int64 `db:"component_id"`
	// PreviousID is 0 for a baseline.
	PreviousID int64 `db:"previous_id"`
	SnapshotID int64 `db:"snapshot_id"`
	Retired    bool
	// Reader and Rater are hashes of the code and settings that read and rated it.
	Reader, Rater string
	// State is what StateOf gave for it, and Basis for the release that it was compared with.
	State, Basis string
	// Resolution is the resolver's record of its references.
	Resolution string
}

// Releases returns a component's releases in order, the retired ones too.
func (s *Store) Releases(ctx context.Context, component int64) ([]Release, error) {
	var rows []struct {
		Release
		ReleasedAt string `db:"released_at"`
	}
	err := s.db.SelectContext(ctx, &rows, `SELECT id, component_id, tag, kind, object, ifnull(commit_sha, '') "commit", released_at,
		family, seq, ifnull(previous_id, 0) previous_id, prerelease, latest, rule, evidence, note, retired_at IS NOT NULL retired,
		snapshot_id, reader, rater, state, ifnull(basis, '') basis, resolution
		FROM _release WHERE component_id = ? ORDER BY seq, id`, component)
	releases := make([]Release, len(rows))
	for i, row := range rows {
		row.Time = parseTimestamp(row.ReleasedAt)
		row.Version, _ = release.ParseVersion(row.Tag) // a branch may have none
		releases[i] = row.Release
	}
	return releases, wrapRead(err)
}

// CurrentReleases is Releases without the retired ones.
func (s *Store) CurrentReleases(ctx context.Context, component int64) ([]Release, error) {
	releases, err := s.Releases(ctx, component)
	return slices.DeleteFunc(releases, func(r Release) bool { return r.Retired }), err
}

// IDs returns the ids of a release's roles and installs.
func (s *Store) IDs(ctx context.Context, releaseID int64) (compare.IDs, error) {
	ids := compare.IDs{RoleIDs: []string{}, InstallIDs: []string{}}
	err := s.db.SelectContext(ctx, &ids.RoleIDs,
		"SELECT text FROM _lineage JOIN _phrase ON id = key_id WHERE release_id = ? ORDER BY role_number", releaseID)
	if err == nil {
		err = s.db.SelectContext(ctx, &ids.InstallIDs,
			"SELECT text FROM _install_lineage JOIN _phrase ON id = key_id WHERE release_id = ? ORDER BY number", releaseID)
	}
	return ids, wrapRead(err)
}

// Summary is the size of what a snapshot holds.
type Summary struct {
	Roles          int  `db:"roles"`
	Gaps           int  `db:"gaps"`
	CountsExamples bool `db:"counts_examples"`
	// Declarations are of any class. Hidden counts what the charts' values leave turned off.
	Declarations int `db:"declarations"`
	Hidden       int `db:"hidden"`
}

// Summary returns the size of a snapshot.
func (s *Store) Summary(ctx context.Context, snapshot int64) (Summary, error) {
	var summary Summary
	err := s.db.GetContext(ctx, &summary, `SELECT roles, gaps, counts_examples,
		(SELECT count(*) FROM _snapshot_source JOIN _declaration USING (source_id) WHERE snapshot_id = ?1) declarations,
		(SELECT count(*) FROM _snapshot_source JOIN _note USING (source_id) WHERE snapshot_id = ?1 AND kind = 'hidden') hidden
		FROM _snapshot WHERE id = ?1`, snapshot)
	return summary, wrapRead(err)
}

// MissingObject is a git object whose absence left a gap in a stored release.
type MissingObject struct {
	ReleaseID int64  `db:"id"`
	Hash      string `db:"content"`
}

// MissingObjects lists what a component's current releases lacked when they were read.
func (s *Store) MissingObjects(ctx context.Context, component int64) ([]MissingObject, error) {
	var missing []MissingObject
	err := s.db.SelectContext(ctx, &missing, `SELECT r.id, g.content FROM _release r
		CROSS JOIN _snapshot n ON n.id = r.snapshot_id AND n.gaps > 0
		CROSS JOIN _snapshot_source ss ON ss.snapshot_id = n.id CROSS JOIN _gap g ON g.source_id = ss.source_id AND g.missing
		WHERE r.component_id = ? AND r.retired_at IS NULL`, component)
	return missing, wrapRead(err)
}

// SaveRelease stores a release with what it holds and what it changed, replacing the row with its ID if it has one.
// It fills in the release's ID, SnapshotID and State. Only MoveRelease makes a release the latest.
func (t *Tx) SaveRelease(r *Release, content *analysis.Release, result *compare.Result) {
	r.SnapshotID = t.snapshot(content.WithFindings(result.Findings))
	r.State = StateOf(content.Snapshot, result.IDs)
	if r.ID != 0 {
		t.deleteComparison(r.ID)
	}
	added := t.run(`INSERT INTO _release (id, component_id, tag, kind, object, commit_sha, released_at, family,
			seq, previous_id, prerelease, latest, snapshot_id, reader, rater, state, basis, decisions_id, resolution)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, false, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET object = excluded.object, family = excluded.family, seq = excluded.seq,
			previous_id = excluded.previous_id, prerelease = excluded.prerelease, snapshot_id = excluded.snapshot_id,
			reader = excluded.reader, rater = excluded.rater, state = excluded.state, basis = excluded.basis,
			decisions_id = excluded.decisions_id, resolution = excluded.resolution`,
		orNull(r.ID), r.ComponentID, r.Tag, string(r.Kind), r.Object, orNull(r.Commit), timestamp(r.Time), r.Family,
		r.Seq, orNull(r.PreviousID), r.Prerelease, r.SnapshotID, blob(r.Reader), blob(r.Rater), blob(r.State),
		blob(r.Basis), t.decisions(result.Decisions), r.Resolution)
	r.ID = cmp.Or(r.ID, added)
	t.comparison(r.ID, result)
}

// MoveRelease updates what can change about a release without anything being read or compared again.
func (t *Tx) MoveRelease(r Release) {
	t.exec("UPDATE _release SET object = ?, family = ?, seq = ?, previous_id = ?, prerelease = ?, "+
		"latest = ?, rule = ?, evidence = ?, note = ? WHERE id = ?",
		r.Object, r.Family, r.Seq, orNull(r.PreviousID), r.Prerelease, r.Latest, r.Rule, r.Evidence, r.Note, r.ID)
}

// DeleteReleases deletes every release. What they held stays until a sweep, so saving it again is cheap.
func (t *Tx) DeleteReleases() { t.exec("DELETE FROM _release") }

// RetireRelease takes a release out of the views and keeps what it held.
// Of a branch, which moves all the time, only the heads that a digest has yet to tell of are kept.
func (t *Tx) RetireRelease(r Release, now time.Time) {
	t.exec(`DELETE FROM _release WHERE component_id = ?1 AND tag = ?2 AND kind = 'branch' AND retired_at IS NOT NULL AND NOT EXISTS
		(SELECT 1 FROM _event WHERE component_id = ?1 AND NOT reported AND commit_sha IN (revision, old_revision))`, r.ComponentID, r.Tag)
	t.exec("UPDATE _release SET retired_at = ?, latest = 0 WHERE id = ?", timestamp(now), r.ID)
}
