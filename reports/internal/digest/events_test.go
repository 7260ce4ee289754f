package digest

import (
	"context"
	"database/sql"
	"errors"
	"testing"
)

func TestDescribesEventsThatHaveNoDiff(t *testing.T) {
	failing := func(context.Context, string, string, string) (*sql.DB, error) { return nil, errors.New("not stored") }
	for _, c := range []struct {
		event      Event
		kind, note string
	}{
		{Event{Event: Deleted, Kind: "tag"}, Deleted, ""},
		{Event{Event: Deleted, Kind: "tag", Note: "ignored"}, Dropped, "ignored"},
		{Event{Event: Deleted, Kind: "branch"}, Dropped, "it is not under branches: in the config"},
		{Event{Event: Added, Gone: true}, Added, "it is no longer a release"},
		{Event{Event: Moved, Kind: "tag"}, Moved, "what that changed is not known: not stored"},
		{Event{Event: Moved, Kind: "chart"}, Republished, "what that changed is not known: not stored"},
	} {
		e := c.event
		if err := e.describe(t.Context(), nil, failing, nil, nil); err != nil || e.Event != c.kind || e.Note != c.note {
			t.Errorf("%+v: got %s (%s), %v; want %s (%s)", c.event, e.Event, e.Note, err, c.kind, c.note)
		}
	}
}
