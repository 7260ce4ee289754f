package diff

import (
	"context"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/schema/record"
)

// Member is a member of a platform that came, went or moved.
type Member struct {
	Change string `json:"change"`
	Name   string `json:"member"`
	// Pin is the tag, version or commit as the config has it, and Revision what that stands for.
	Pin              string `json:"pin,omitempty"`
	Revision         string `json:"revision,omitempty"`
	PreviousPin      string `json:"previous_pin,omitempty"`
	PreviousRevision string `json:"previous_revision,omitempty"`
	// Installs are the names and globs that choose among its installs.
	Installs         record.Names `json:"installs,omitzero"`
	PreviousInstalls record.Names `json:"previous_installs,omitzero"`
}

// FileURL is the address of a line of one of the release's files, or "".
func (r Release) FileURL(at Place) string {
	return r.Pins.FileURL(ledger.ForgeOf(r.WebURL, r.Forge), r.Commit, at.Path, at.Line)
}

func (r *reader) members(to Release) []Member {
	if to.Pins == "" {
		return nil
	}
	return rows[Member](r, to, `SELECT change, member AS name, ifnull(pin, '') AS pin, ifnull(revision, '') AS revision,
		ifnull(previous_pin, '') AS previouspin, ifnull(previous_revision, '') AS previousrevision,
		ifnull(installs, '[]') AS installs, ifnull(previous_installs, '[]') AS previousinstalls
		FROM pins`+ledger.InRelease+`AND change IS NOT NULL ORDER BY member`)
}

func memberEntry(m Member) Entry {
	text := m.text()
	return Entry{Head: Line{Change: m.Change, Label: "Member", Code: m.Name, Text: text,
		Sentence: Sentence{Text: "the member " + m.Name + " was " + text}}}
}

func (m Member) text() string {
	spell := func(pin, revision string, installs record.Names) string {
		if m.Pin == m.PreviousPin && m.Revision != m.PreviousRevision {
			pin += " at " + ledger.ShortSHA(revision)
		}
		return join(" ", pin, parenthesized(installs.All()))
	}
	now, was := spell(m.Pin, m.Revision, m.Installs), spell(m.PreviousPin, m.PreviousRevision, m.PreviousInstalls)
	switch m.Change {
	case Added:
		return "added at " + now
	case Removed:
		return "removed, at " + was
	}
	return "moved from " + was + " to " + now
}

// NameShippers notes, of each new binding to a ClusterRole that the release lacks, which components of a ledger have it.
// db is where the diff was loaded from.
func (d *Diff) NameShippers(ctx context.Context, db, components ledger.Querier) error {
	const query = `SELECT role FROM bindings` + ledger.InRelease + `AND role_kind = 'ClusterRole' AND role = ?3
		AND ifnull(subject, '') = ?4`
	for i, f := range d.Findings {
		if f.Rule != "dangling-role" {
			continue
		}
		roles, err := ledger.Strings(ctx, db, query, d.To.Component, d.To.Tag, f.Role, f.Name)
		if err != nil {
			return err
		}
		if len(roles) == 0 {
			continue
		}
		shippers, err := ledger.Shippers(ctx, components, d.To.Component, f.InstalledRole)
		if err != nil {
			return err
		}
		d.Findings[i].ShippedBy = record.NamesOf(shippers...)
	}
	return nil
}
