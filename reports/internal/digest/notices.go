package digest

import (
	"context"
	"database/sql"
	"slices"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
)

// conditionsQuery lists the conditions that hold now. An acceptance is in use while it matches a finding of a latest
// release, or of a prerelease after it. It is not called unused while a component that it covers has no release.
const conditionsQuery = `
WITH current_findings AS MATERIALIZED (
  SELECT DISTINCT f.component, f.rule, f.role, f.subject, f.role_names, f.subject_names, f.scopes,
    f.subject_kind, f.subject_namespace
  FROM releases l
  CROSS JOIN releases r ON r.component = l.component
    AND (r.latest OR r.prerelease AND r.family = l.family AND r.seq > l.seq)
  CROSS JOIN findings f ON f.component = r.component AND f.tag = r.tag
  WHERE l.latest AND EXISTS (SELECT 1 FROM acceptances))
SELECT 'failing' AS kind, component, '' AS detail, last_error AS message FROM components WHERE failing
UNION
SELECT iif(expired, 'expired', 'unused'), ifnull(component, ''),` + ledger.AcceptanceInWords + `
  || ifnull(' until ' || expires, ''), reason
FROM acceptances a
WHERE expired OR NOT EXISTS (SELECT 1 FROM current_findings f WHERE` + ledger.NamesFinding + `)
  AND NOT EXISTS (SELECT 1 FROM components c WHERE c.tag IS NULL AND ifnull(a.component, c.component) = c.component)`

func (d *Digest) addNotices(ctx context.Context, db *sql.DB, watched []string) error {
	var reported []Notice
	const query = "SELECT kind, ifnull(component, '') AS component, detail FROM notices ORDER BY component"
	if err := ledger.Select(ctx, db, &reported, query); err != nil {
		return err
	}
	if err := ledger.Select(ctx, db, &d.Conditions, conditionsQuery); err != nil {
		return err
	}
	d.Conditions = list.Filter(d.Conditions, func(n Notice) bool {
		return n.Component == "" || slices.Contains(watched, n.Component)
	})
	for _, n := range d.Conditions {
		if !slices.ContainsFunc(reported, n.same) {
			d.Notices = append(d.Notices, n)
		} else if n.Kind == Failing {
			d.StillFailing = append(d.StillFailing, n.Component)
		}
	}
	for _, n := range reported {
		if n.Kind == Failing && slices.Contains(watched, n.Component) && !slices.ContainsFunc(d.Conditions, n.same) {
			d.Notices = append(d.Notices, Notice{Kind: Recovered, Component: n.Component})
		}
	}
	return nil
}

func (n Notice) same(other Notice) bool {
	return n.Kind == other.Kind && n.Component == other.Component && n.Detail == other.Detail
}
