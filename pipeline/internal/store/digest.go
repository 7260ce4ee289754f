package store

import (
	"context"
)

// Message is a digest for the webhook.
type Message struct {
	ID    int64  `db:"id"`
	Title string `db:"title"`
	Text  string `db:"text"`
	JSON  string `db:"json"`
}

// QueuedDiff is a release whose diff has yet to be published.
type QueuedDiff struct {
	Component string `db:"name"`
	Tag       string `db:"tag"`
}

// QueueDiffs notes that the releases of the unreported events up to lastEvent need their diffs published.
func (t *Tx) QueueDiffs(lastEvent int64) {
	t.exec("INSERT OR IGNORE INTO _owed_diff (component_id, tag) SELECT component_id, "+
		"tag FROM _event WHERE id <= ? AND NOT reported AND kind IN ('added', 'moved')",
		lastEvent)
}

// MarkReported marks the events up to lastEvent as reported. It clears the notices, so add those that still hold.
func (t *Tx) MarkReported(lastEvent int64) {
	t.exec("UPDATE _event SET reported = 1 WHERE id <= ? AND NOT reported", lastEvent)
	t.exec("DELETE FROM _notice")
	t.exec("DELETE FROM _owed_diff WHERE (component_id, tag) NOT IN (SELECT component_id, tag FROM _release WHERE retired_at IS NULL)")
}

// AddNotice records a lasting condition that has been told of.
func (t *Tx) AddNotice(component, kind, detail string) {
	t.exec("INSERT INTO _notice (component_id, kind, detail) VALUES ((SELECT id FROM _component WHERE name = ?), ?, ?)",
		component, kind, detail)
}

// Enqueue adds a message to the outbox.
func (t *Tx) Enqueue(m Message) { t.insert("_outbox (title, text, json)", m.Title, m.Text, m.JSON) }

// Dequeue takes a delivered message out of the outbox.
func (t *Tx) Dequeue(id int64) { t.exec("DELETE FROM _outbox WHERE id = ?", id) }

// Outbox returns the undelivered messages, oldest first.
func (s *Store) Outbox(ctx context.Context) ([]Message, error) {
	var messages []Message
	err := s.db.SelectContext(ctx, &messages, "SELECT id, title, text, json FROM _outbox ORDER BY id")
	return messages, wrapRead(err)
}

// QueuedDiffs returns the diffs to publish.
func (s *Store) QueuedDiffs(ctx context.Context) ([]QueuedDiff, error) {
	var queued []QueuedDiff
	err := s.db.SelectContext(ctx, &queued,
		"SELECT name, tag FROM _owed_diff JOIN _component ON id = component_id ORDER BY name, tag")
	return queued, wrapRead(err)
}

// DequeueDiff records that a diff was published.
func (t *Tx) DequeueDiff(d QueuedDiff) {
	t.exec("DELETE FROM _owed_diff WHERE component_id = (SELECT id FROM _component WHERE name = ?) AND tag = ?",
		d.Component, d.Tag)
}
