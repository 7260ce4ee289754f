package digest

import (
	"context"
	"database/sql"
	"slices"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
)

// lastingQuery lists the conditions that hold now. An acceptance is in use while it matches a finding of a latest release
// or of what will follow it, and is not judged while a component that it covers has no release.
const lastingQuery = `
WITH standing AS MATERIALIZED (
  SELECT DISTINCT f.component, f.rule, f.role, f.subject
  FROM releases l
  CROSS JOIN releases r ON r.component = l.component
    AND (r.latest OR r.prerelease AND r.family = l.family AND r.seq > l.seq)
  CROSS JOIN findings f ON f.component = r.component AND f.tag = r.tag
  WHERE l.latest AND EXISTS (SELECT 1 FROM acceptances))
SELECT 'failing' AS kind, component, '' AS detail, last_error AS message FROM components WHERE failing
UNION
SELECT iif(expired, 'expired', 'unused'), ifnull(component, ''),
  rule || ifnull(' in role ' || role, '') || ifnull(' for ' || subject, '') || ifnull(' until ' || expires, ''), reason
FROM acceptances a
WHERE expired OR NOT EXISTS (SELECT 1 FROM standing f WHERE` + ledger.AcceptsFinding + `)
  AND NOT EXISTS (SELECT 1 FROM components c WHERE c.tag IS NULL AND ifnull(a.component, c.component) = c.component)`

func (d *Digest) addNotices(ctx context.Context, db *sql.DB, watched []string) error {
	var told []Notice
	const query = "SELECT kind, ifnull(component, '') AS component, detail FROM notices ORDER BY component"
	if err := ledger.Select(ctx, db, &told, query); err != nil {
		return err
	}
	if err := ledger.Select(ctx, db, &d.Lasting, lastingQuery); err != nil {
		return err
	}
	d.Lasting = list.Filter(d.Lasting, func(n Notice) bool {
		return n.Component == "" || slices.Contains(watched, n.Component)
	})
	for _, n := range d.Lasting {
		if !slices.ContainsFunc(told, n.same) {
			d.Notices = append(d.Notices, n)
		} else if n.Kind == Failing {
			d.StillFailing = append(d.StillFailing, n.Component)
		}
	}
	for _, n := range told {
		if n.Kind == Failing && slices.Contains(watched, n.Component) && !slices.ContainsFunc(d.Lasting, n.same) {
			d.Notices = append(d.Notices, Notice{Kind: Recovered, Component: n.Component})
		}
	}
	return nil
}

func (n Notice) same(other Notice) bool {
	return n.Kind == other.Kind && n.Component == other.Component && n.Detail == other.Detail
}
