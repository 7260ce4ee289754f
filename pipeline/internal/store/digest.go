package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"time"

	"github.com/jmoiron/sqlx"
)

// Message is a digest for the webhook.
type Message struct {
	ID    int64  `db:"id"`
	Title string `db:"title"`
	Text  string `db:"text"`
	JSON  string `db:"json"`
}

// OwedDiff is a release whose diff has yet to be published.
type OwedDiff struct {
	Component string `db:"name"`
	Tag       string `db:"tag"`
}

// OweDiffs notes that the releases of the unreported events up to lastEvent need their diffs published.
func (t *Tx) OweDiffs(lastEvent int64) {
	t.exec("INSERT OR IGNORE INTO _owed_diff SELECT component_id, tag FROM _event WHERE id <= ? AND NOT reported AND kind IN ('added', 'moved')", lastEvent)
}

// MarkReported marks the events up to lastEvent, and forgets the notices, which AddNotice then puts back.
func (t *Tx) MarkReported(lastEvent int64) {
	t.exec("UPDATE _event SET reported = 1 WHERE id <= ? AND NOT reported", lastEvent)
	t.exec("DELETE FROM _notice")
	t.exec("DELETE FROM _owed_diff WHERE (component_id, tag) NOT IN (SELECT component_id, tag FROM _release WHERE retired_at IS NULL)")
}

// AddNotice records a lasting condition that has been told of.
func (t *Tx) AddNotice(component, kind, detail string) {
	t.exec("INSERT INTO _notice VALUES ((SELECT id FROM _component WHERE name = ?), ?, ?)", component, kind, detail)
}

// Enqueue adds a message to the outbox.
func (t *Tx) Enqueue(m Message) { t.insert("_outbox", nil, m.Title, m.Text, m.JSON) }

// Dequeue takes a delivered message out of the outbox.
func (t *Tx) Dequeue(id int64) { t.exec("DELETE FROM _outbox WHERE id = ?", id) }

// Outbox returns the undelivered messages, oldest first.
func (s *Store) Outbox(ctx context.Context) ([]Message, error) {
	var messages []Message
	err := s.db.SelectContext(ctx, &messages, "SELECT id, title, text, json FROM _outbox ORDER BY id")
	return messages, wrapRead(err)
}

// OwedDiffs returns the diffs to publish.
func (s *Store) OwedDiffs(ctx context.Context) ([]OwedDiff, error) {
	var owed []OwedDiff
	err := s.db.SelectContext(ctx, &owed, "SELECT name, tag FROM _owed_diff JOIN _component ON id = component_id ORDER BY name, tag")
	return owed, wrapRead(err)
}

// SettleDiff records that a diff was published.
func (t *Tx) SettleDiff(d OwedDiff) {
	t.exec("DELETE FROM _owed_diff WHERE component_id = (SELECT id FROM _component WHERE name = ?) AND tag = ?", d.Component, d.Tag)
}

// Fingerprints returns a digest of settings and of all that a site shows, and the one that SetSite stored.
func (s *Store) Fingerprints(ctx context.Context, settings string) (now, published string, err error) {
	var rows []string
	err = s.db.SelectContext(ctx, &rows, `
		SELECT json_array(component_id, tag, object, seq, previous_id, latest, retired_at, hex(state), hex(basis), hex(rater)) FROM _release
		UNION ALL SELECT json_array(component, web_url, iif(failing, last_error, NULL)) FROM components
		UNION ALL SELECT json_array(component_id, tag) FROM _ignored_tag
		UNION ALL SELECT json_array(expired) FROM acceptances`)
	if err == nil {
		err = s.db.GetContext(ctx, &published, "SELECT ifnull((SELECT fingerprint FROM _site), '')")
	}
	sum := sha256.Sum256([]byte(jsonList(append(rows, settings))))
	return string(sum[:]), published, wrapRead(err)
}

// SetSite records what the published site was built from.
func (t *Tx) SetSite(fingerprint string) {
	t.exec("INSERT OR REPLACE INTO _site VALUES (1, ?)", blob(fingerprint))
}

// LastRun returns when the last finished run of a command began, or the zero time.
func LastRun(ctx context.Context, db *sql.DB, command string) (time.Time, error) {
	var started string
	err := db.QueryRowContext(ctx, "SELECT started_at FROM _run WHERE command = ? AND finished_at IS NOT NULL ORDER BY id DESC LIMIT 1", command).Scan(&started)
	if errors.Is(err, sql.ErrNoRows) {
		return time.Time{}, nil
	} else if err != nil {
		return time.Time{}, wrapRead(err)
	}
	return time.Parse(time.RFC3339, started)
}

// CopyTo writes the database to a new file, without what only its writer needs. The copy has no write-ahead log.
func (s *Store) CopyTo(ctx context.Context, path string) error {
	return explain(withConnection(ctx, s.db, func(conn *sqlx.Conn) error {
		if _, err := conn.ExecContext(ctx, "VACUUM INTO ?", path); err != nil {
			return err
		}
		if _, err := conn.ExecContext(ctx, "ATTACH ? AS copy", path); err != nil {
			return err
		}
		_, err := conn.ExecContext(ctx, `PRAGMA copy.journal_mode = OFF;
			DELETE FROM copy._memo; DELETE FROM copy._outbox; DELETE FROM copy._owed_diff; DELETE FROM copy._site; VACUUM copy`)
		_, detachErr := conn.ExecContext(context.WithoutCancel(ctx), "DETACH copy")
		return errors.Join(err, detachErr)
	}))
}

func withConnection(ctx context.Context, db *sqlx.DB, use func(*sqlx.Conn) error) error {
	conn, err := db.Connx(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return use(conn)
}
