package store

import (
	"context"
	"encoding/hex"
	"time"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

// Component is a row of the components table.
type Component struct {
	ID       int64  `db:"id"`
	Name     string `db:"name"`
	Location string `db:"location"`
	WebURL   string `db:"web_url"`
	// ChartIndex says that the location turned out to be a Helm repository.
	ChartIndex bool `db:"chart_index"`
	Baselined  bool `db:"baselined"`
}

// Event is something that happened to a tag.
type Event struct {
	Kind, Tag, Revision, OldRevision string
}

// The kinds of event.
const (
	EventBaseline = "baseline"
	EventAdded    = "added"
	EventMoved    = "moved"
	EventDeleted  = "deleted"
)

// Components returns all components by name.
func (s *Store) Components(ctx context.Context) ([]Component, error) {
	var components []Component
	err := s.db.SelectContext(ctx, &components, "SELECT id, name, location, ifnull(web_url, '') web_url, chart_index, baselined FROM _component ORDER BY name")
	return components, wrapRead(err)
}

// SaveComponent adds or updates a component, and fills in its ID.
func (t *Tx) SaveComponent(c *Component) {
	c.ID = t.lookup(`INSERT INTO _component VALUES (NULL, ?, ?, ?, ?, ?) ON CONFLICT (name) DO UPDATE
		SET location = excluded.location, web_url = excluded.web_url, chart_index = excluded.chart_index, baselined = excluded.baselined RETURNING id`,
		c.Name, c.Location, orNull(c.WebURL), c.ChartIndex, c.Baselined)
}

// ForgetComponent deletes a component with all its history. Sweep then frees what only it used.
func (t *Tx) ForgetComponent(id int64) { t.exec("DELETE FROM _component WHERE id = ?", id) }

// SetIgnoredTags replaces the reasons, by tag, why tags are not releases.
func (t *Tx) SetIgnoredTags(component int64, reasons map[string]string) {
	t.exec("DELETE FROM _ignored_tag WHERE component_id = ?", component)
	for tag, reason := range reasons {
		t.insert("_ignored_tag", component, tag, t.phrase(reason))
	}
}

// StartRun records that a command began, and returns the run's id.
func (t *Tx) StartRun(command string, now time.Time) int64 {
	return t.insert("_run", nil, command, timestamp(now), nil)
}

// FinishRun records that a run ended by itself.
func (t *Tx) FinishRun(run int64, now time.Time) {
	t.exec("UPDATE _run SET finished_at = ? WHERE id = ?", timestamp(now), run)
}

// RecordOutcome records how a component fared in a run. failure is "" for success.
func (t *Tx) RecordOutcome(component, run int64, releasesRead int, failure string) {
	t.insert("_component_run", component, run, releasesRead, orNull(failure))
}

// RecordEvent adds an event for the next digest.
func (t *Tx) RecordEvent(component, run int64, e Event) {
	t.insert("_event", nil, component, run, e.Kind, e.Tag, orNull(e.Revision), orNull(e.OldRevision), false)
}

// Memo returns the results that earlier syncs of a component stored.
func (s *Store) Memo(ctx context.Context, component int64) (map[memo.Key][]byte, error) {
	rows, err := s.db.QueryContext(context.WithoutCancel(ctx), "SELECT key, value FROM _memo WHERE component_id = ?", component)
	if err != nil {
		return nil, wrapRead(err)
	}
	defer rows.Close()
	stored := map[memo.Key][]byte{}
	for rows.Next() {
		var key, value []byte
		if err := rows.Scan(&key, &value); err != nil {
			return nil, wrapRead(err)
		}
		if len(key) == len(memo.Key{}) {
			stored[memo.Key(key)] = value
		}
	}
	return stored, wrapRead(rows.Err())
}

// AddMemo stores results.
func (t *Tx) AddMemo(component int64, results map[memo.Key][]byte) {
	for key, value := range results {
		t.insert("_memo", component, key[:], blob(string(value)))
	}
}

// DropMemo deletes results that nothing will ask for again.
func (t *Tx) DropMemo(component int64, keys []memo.Key) {
	hexKeys := make([]string, len(keys))
	for i, key := range keys {
		hexKeys[i] = hex.EncodeToString(key[:])
	}
	t.exec("DELETE FROM _memo WHERE component_id = ? AND lower(hex(key)) IN (SELECT value FROM json_each(?))", component, jsonList(hexKeys))
}
