package store

import (
	"context"
	"fmt"
	"time"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis"
	"github.com/rbacledger/rbacledger/pipeline/internal/compare"
)

// The kinds of release.
const (
	KindTag      = "tag"
	KindBranch   = "branch"
	KindChart    = "chart"
	KindWorkTree = "worktree"
)

// Release is a row of the releases table. The digests are raw bytes.
type Release struct {
	ID          int64  `db:"id"`
	ComponentID int64  `db:"component_id"`
	Tag         string `db:"tag"`
	Kind        string `db:"kind"`
	Object      string `db:"object"`
	Commit      string `db:"commit_sha"`
	ReleasedAt  string `db:"released_at"`
	Place
	Retired    bool   `db:"retired"`
	SnapshotID int64  `db:"snapshot_id"`
	Reader     string `db:"reader"`
	Rater      string `db:"rater"`
	State      string `db:"state"`
	Basis      string `db:"basis"`
}

// Place is where a release stands in its component's history.
type Place struct {
	Family     string `db:"family"`
	Seq        int    `db:"seq"`
	PreviousID int64  `db:"previous_id"`
	Prerelease bool   `db:"prerelease"`
	Latest     bool   `db:"latest"`
}

// Revision is what a tag is said to have moved from or to.
func (r Release) Revision() string {
	if r.Kind == KindChart {
		return r.Object
	}
	return r.Commit
}

// Time parses ReleasedAt.
func (r Release) Time() time.Time {
	t, _ := time.Parse(time.RFC3339, r.ReleasedAt) // written by SetTime
	return t
}

// SetTime sets ReleasedAt.
func (r *Release) SetTime(t time.Time) { r.ReleasedAt = timestamp(t) }

// Releases returns a component's releases in order, the retired ones too.
func (s *Store) Releases(ctx context.Context, component int64) ([]Release, error) {
	var releases []Release
	err := s.db.SelectContext(ctx, &releases, `SELECT id, component_id, tag, kind, object, ifnull(commit_sha, '') commit_sha, released_at,
		family, seq, ifnull(previous_id, 0) previous_id, prerelease, latest, retired_at IS NOT NULL retired,
		snapshot_id, reader, rater, state, ifnull(basis, '') basis FROM _release WHERE component_id = ? ORDER BY seq, id`, component)
	return releases, wrapRead(err)
}

// RoleIDs returns the ids of a release's roles, by number.
func (s *Store) RoleIDs(ctx context.Context, release int64) ([]string, error) {
	ids := []string{}
	err := s.db.SelectContext(ctx, &ids, "SELECT text FROM _lineage JOIN _phrase ON id = key_id WHERE release_id = ? ORDER BY role_number", release)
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

// Summary sizes up a snapshot.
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
// It fills in the release's ID, SnapshotID and State.
func (t *Tx) SaveRelease(r *Release, content *analysis.Release, result *compare.Result) {
	r.SnapshotID, r.State = t.snapshot(content), StateOf(content.Snapshot, result.RoleIDs)
	if r.ID != 0 {
		for _, table := range []string{"_lineage", "_change", "_role_change", "_binding_change", "_access_change", "_new_finding", "_new_gap", "_new_drift"} {
			t.exec("DELETE FROM "+table+" WHERE release_id = ?", r.ID)
		}
	}
	r.ID = t.lookup(`INSERT INTO _release VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET object = excluded.object, family = excluded.family, seq = excluded.seq, previous_id = excluded.previous_id,
			prerelease = excluded.prerelease, snapshot_id = excluded.snapshot_id,
			reader = excluded.reader, rater = excluded.rater, state = excluded.state, basis = excluded.basis
		RETURNING id`,
		orNull(r.ID), r.ComponentID, r.Tag, r.Kind, r.Object, orNull(r.Commit), r.ReleasedAt, r.Family, r.Seq, orNull(r.PreviousID), r.Prerelease, false,
		r.SnapshotID, blob(r.Reader), blob(r.Rater), blob(r.State), blob(r.Basis))
	t.comparison(r.ID, result)
}

// MoveRelease updates what can change about a release without anything being read or compared again.
func (t *Tx) MoveRelease(r Release) {
	t.exec("UPDATE _release SET object = ?, family = ?, seq = ?, previous_id = ?, prerelease = ?, latest = ? WHERE id = ?",
		r.Object, r.Family, r.Seq, orNull(r.PreviousID), r.Prerelease, r.Latest, r.ID)
}

// RetireRelease takes a release out of the views and keeps what it held.
// Of a branch, which moves all the time, only the heads that a digest has yet to tell of are kept.
func (t *Tx) RetireRelease(r Release, now time.Time) {
	t.exec(`DELETE FROM _release WHERE component_id = ?1 AND tag = ?2 AND kind = 'branch' AND retired_at IS NOT NULL AND NOT EXISTS
		(SELECT 1 FROM _event WHERE component_id = ?1 AND NOT reported AND commit_sha IN (revision, old_revision))`, r.ComponentID, r.Tag)
	t.exec("UPDATE _release SET retired_at = ?, latest = 0 WHERE id = ?", timestamp(now), r.ID)
}

func (t *Tx) comparison(release int64, result *compare.Result) {
	for number, id := range result.RoleIDs {
		t.insert("_lineage", release, number, t.phrase(id))
	}
	for i, c := range result.Changes {
		t.insert("_change", release, i, c.Added, t.object(c.Role), t.phrase(c.RoleID), c.In.Source.Channel.Name, t.phrase(c.In.Source.Name),
			t.permissionSet(c.Set), t.ruleList(c.In.Rules), t.phrase(c.Doubt))
	}
	for i, c := range result.Roles {
		t.insert("_role_change", release, i, c.Change, t.object(c.Role), t.phrase(c.RoleID), t.object(c.Other), t.phrase(c.At.Path), orNull(c.At.Line), t.phrase(c.Doubt))
	}
	for i, c := range result.Bindings {
		t.insert("_binding_change", release, i, c.Added, t.object(c.Ref), t.object(c.Role), t.phrase(c.RoleID), t.object(c.Subject),
			t.phrase(c.At.Path), orNull(c.At.Line), t.phrase(c.Doubt))
	}
	for i, c := range result.Access {
		t.insert("_access_change", release, i, c.Added, t.object(c.Binding.Ref), t.object(c.Binding.Role), t.phrase(c.RoleID), t.object(c.Subject),
			t.phrase(c.Source().Name), t.permissionSet(c.Set), t.ruleList(c.From.Rules), t.phrase(c.Doubt))
	}
	for _, number := range result.NewFindings {
		t.insert("_new_finding", release, number)
	}
	for _, gap := range result.NewGaps {
		t.insert("_new_gap", release, gap.Source, gap.Gap)
	}
	for _, d := range result.NewDrift {
		t.insert("_new_drift", release, t.phrase(d.RoleID), d.Present.Name, d.Absent.Name, t.permissionSet(d.Set))
	}
}

func blob(digest string) any {
	if digest == "" {
		return nil
	}
	return []byte(digest)
}

func wrapRead(err error) error {
	if err != nil {
		return fmt.Errorf("reading the database: %w", err)
	}
	return nil
}
