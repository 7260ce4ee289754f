package diff

import (
	"context"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
	"github.com/rbacledger/rbacledger/reports/internal/route"
	"github.com/rbacledger/rbacledger/schema/plural"
)

// AsReview makes the diff a review of its later release.
func (d *Diff) AsReview(ctx context.Context, db ledger.Querier) error {
	const query = `SELECT DISTINCT` + ledger.PlaceColumns + `, channel, source, note AS reason FROM source_notes` +
		ledger.InRelease + `AND kind IN ('wholesale', 'unreached')
		AND source IN (SELECT install FROM installs` + ledger.InRelease + `) ORDER BY kind DESC, path, line, note`
	reaches, err := route.LoadSummary(ctx, db, d.To.Component, d.To.Tag, false)
	if err != nil {
		return err
	}
	d.Review, d.Reaches = true, reaches
	return ledger.Select(ctx, db, &d.OpenOptions, query, d.To.Component, d.To.Tag)
}

func (d *Diff) reviewSummary() string {
	if d.Empty() {
		return "no roles or bindings found"
	}
	parts := []string{
		plural.Count(len(d.Findings), "finding") + d.acceptedNote(),
		plural.Count(d.To.Roles, "role"),
		plural.Count(d.To.Permissions, "permission"),
		plural.Count(len(d.Subjects), "subject"),
	}
	if len(d.Options) > 0 {
		parts = append(parts, plural.Count(len(d.Options), "option"))
	}
	if len(d.Gaps) > 0 {
		parts = append(parts, plural.Count(len(d.Gaps), "gap"))
	}
	return strings.Join(parts, ", ")
}

// asReview takes the word "new" out of the titles, since there is nothing earlier.
func asReview(sections []section) []section {
	return list.Map(sections, func(s section) section {
		if rest, isNew := strings.CutPrefix(s.title, "New "); isNew {
			s.title = ledger.Capitalized(rest)
		}
		return s
	})
}
