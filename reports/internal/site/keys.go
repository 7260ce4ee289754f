package site

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/site/outdir"
)

// keys are hashes of all that a release's pages depend on. A page whose key is the same need not be made again.
type keys struct {
	// own covers the release alone, history adds its predecessors, and page adds what its page links to.
	own, history, page string
}

// note is what a build keeps of a release whose page it may not read again.
type note struct {
	Summary summary
	Begun   begun
}

// policyQuery has expired, so that a page is made again on the day after an acceptance ends.
const policyQuery = `SELECT json_array(rule, severity, why, advice, cis, disabled) FROM risk_rules
	UNION ALL SELECT json_array(component, rule, role, subject, reason, expires, expired, scope, severity, subject_kind,
	  subject_namespace, permissions) FROM acceptances WHERE ifnull(component, ?1) = ?1`

// setKeys leaves them empty where the program is not known.
func (b builder) setKeys(ctx context.Context, c *component) error {
	if b.Program == "" {
		return nil
	}
	policy, err := ledger.Strings(ctx, b.statements, policyQuery, c.Name)
	if err != nil {
		return err
	}
	shared := keyOf(b.Program, b.assetVersion, b.CompareEach != nil, policy)
	for _, r := range c.Releases {
		// A tag moves these in other releases, which say nothing of it unless they link to it.
		stated := r.Release
		stated.Seq, stated.Latest = 0, false
		r.keys.own = keyOf(shared, stated, r.Content, r.Comparison)
	}
	for _, r := range c.Releases {
		links := &reader{ctx: ctx, db: b.statements, release: r}
		members := links.members()
		if links.err != nil {
			return links.err
		}
		b.linkMembers(members)
		next := ""
		if later := c.next(r); later != nil {
			next = later.Tag
		}
		r.keys.page = keyOf(r.historyKey(), r.Latest, next, members, b.hasUpgrade(c, r))
	}
	return nil
}

func (r *release) historyKey() string {
	if r.keys.history == "" {
		r.keys.history = r.keys.own
		if r.previous != nil {
			r.keys.history = keyOf(r.keys.own, r.previous.historyKey())
		}
	}
	return r.keys.history
}

// keyOf takes values without pointers. It is empty if the first is.
func keyOf(first string, more ...any) string {
	if first == "" {
		return ""
	}
	return hashOf(16, fmt.Sprintf("%q %#v", first, more))
}

// keepRelease reports whether the release's page can stay, and then fills in what was noted of it.
func (b builder) keepRelease(c *component, r *release) bool {
	var n note
	if !b.stage.Keep(releaseFile(c.Name, r.Tag), r.keys.page, &n) {
		return false
	}
	r.summary, r.begun = n.Summary, n.Begun
	return true
}

func (r *release) recipe() (outdir.Recipe, error) {
	text, err := json.Marshal(note{r.summary, r.begun})
	return outdir.Recipe{Key: r.keys.page, Note: text}, err
}
