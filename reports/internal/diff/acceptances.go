package diff

import (
	"context"
	"database/sql"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
)

// StaleAcceptances describes the entries under accept: that apply to a component and have expired,
// or match no finding of that release.
func StaleAcceptances(ctx context.Context, db *sql.DB, of Release) ([]string, error) {
	type row struct {
		Rule, Role, Subject, Expires string
		Expired                      bool
	}
	r := &reader{ctx: ctx, db: db}
	stale := rows[row](r, of, `SELECT rule, ifnull(role, '') AS role, ifnull(subject, '') AS subject,
		ifnull(expires, '') AS expires, expired
		FROM acceptances a WHERE ifnull(a.component, ?1) = ?1
		AND (expired OR NOT EXISTS (SELECT 1 FROM findings f
		WHERE f.component = ?1 AND f.tag = ?2 AND `+ledger.AcceptsFinding+`))`)
	return list.Map(stale, func(a row) string {
		words := []string{"the acceptance of", a.Rule}
		if a.Role != "" {
			words = append(words, "in role", a.Role)
		}
		if a.Subject != "" {
			words = append(words, "for", a.Subject)
		}
		if a.Expired {
			return strings.Join(append(words, "expired after", a.Expires), " ")
		}
		return strings.Join(append(words, "is unused: it matches no finding of", of.Component, of.Tag), " ")
	}), r.err
}
