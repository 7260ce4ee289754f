// Package explain finds the decisions about a path, install, role, account or tag.
package explain

import (
	"context"
	"database/sql"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
)

// The kinds of thing that decisions are about.
const (
	kindTag     = "tag"
	kindPath    = "path"
	kindInstall = "install"
	kindRole    = "role"
	kindAccount = "account"
)

// Explanation is what was decided about one thing.
type Explanation struct {
	Release   ledger.Release
	Decisions []Decision
	// Note says why there are no decisions, or why they are about something else than was asked for.
	Note string
}

// Topic is what a decision is about.
type Topic struct{ Kind, About string }

// Decision is a row of the view decisions.
type Decision struct {
	Topic
	Decision, Rule, Evidence string
}

const decisionsQuery = `SELECT DISTINCT kind, about, decision, ifnull(rule, '') AS rule,
	ifnull(evidence, '') AS evidence FROM decisions` + ledger.InRelease

// tagQuery takes the component and a tag, which need not be a release.
const tagQuery = decisionsQuery + `AND kind = 'tag'
	UNION ALL SELECT 'tag', tag, 'is no release', '', reason FROM ignored_tags` + ledger.InRelease

// aliasQuery selects the topics that ?3 is another name for.
const aliasQuery = `
SELECT 'role' AS kind, role AS about FROM roles` + ledger.InRelease + `
  AND role_id IN (SELECT role_id FROM declarations` + ledger.InRelease + `AND role = ?3)
UNION SELECT 'account', authored_subject_namespace || '/' || authored_subject
  FROM install_access` + ledger.InRelease + `
  AND subject_kind = 'ServiceAccount' AND ?3 IN (subject, subject_namespace || '/' || subject)
UNION SELECT 'account', subject_namespace || '/' || subject FROM workloads` + ledger.InRelease + `
  AND ?3 IN (installed_subject, installed_subject_namespace || '/' || installed_subject)
UNION SELECT 'install', install FROM installs` + ledger.InRelease + `AND previous_install = ?3`

// Load returns the decisions about whatever has the name what. If within is not nil, it keeps only the topics that this
// database has too.
func Load(ctx context.Context, db, within *sql.DB, r ledger.Release, what string) (*Explanation, error) {
	var ofTag, all, narrow []Decision
	var aliases []Topic
	var err error
	read := func(db *sql.DB, into any, query string, args ...any) {
		if err == nil {
			err = ledger.Select(ctx, db, into, query, append([]any{r.Component}, args...)...)
		}
	}
	name := normalize(what)
	read(db, &ofTag, tagQuery, what)
	read(db, &all, decisionsQuery, r.Tag)
	read(db, &aliases, aliasQuery, r.Tag, name)
	isOld := len(all) == 0
	if within != nil {
		read(within, &narrow, decisionsQuery, r.Tag)
		all = list.Filter(all, func(d Decision) bool {
			return slices.ContainsFunc(narrow, func(kept Decision) bool { return kept.Topic == d.Topic })
		})
	}
	e := &Explanation{Release: r}
	e.Decisions = slices.Concat(ofTag, list.Filter(all, func(d Decision) bool {
		return d.isCalled(name) || slices.Contains(aliases, d.Topic)
	}))
	if len(e.Decisions) > 0 {
		return e, err
	}
	e.Note = fmt.Sprintf("Nothing was decided about %s in %s %s.", what, r.Component, r.Tag)
	switch folder := enclosing(all, name); {
	case r.Tag == "":
		e.Note = fmt.Sprintf("%s has no tag %s, and no release.", r.Component, what)
	case isOld:
		e.Note += " The release was read by an earlier version, which kept no reasons; run `rbacledger sync`."
	case folder != "":
		e.Note += " A file there would be part of " + folder + "."
		e.Decisions = list.Filter(all, func(d Decision) bool { return d.isPlace() && d.folder() == folder })
	default:
		e.Note += " It is no tag, install, role or account, and no path at which RBAC was found."
	}
	return e, err
}

// normalize takes a path as a shell completes it, and an account as Kubernetes spells it.
func normalize(what string) string {
	if account, ok := strings.CutPrefix(what, "system:serviceaccount:"); ok {
		return strings.Replace(account, ":", "/", 1)
	}
	return path.Clean(what)
}

// isCalled takes a folder for all that lies in it, and an account's name without its namespace.
func (t Topic) isCalled(name string) bool {
	switch {
	case t.isPlace():
		return name == "." || t.About == name || strings.HasPrefix(t.About, name) &&
			strings.ContainsAny(t.About[len(name):len(name)+1], "/@:")
	case t.Kind == kindAccount:
		return t.About == name || path.Base(t.About) == name
	}
	return t.Kind == kindRole && t.About == name
}

func (t Topic) isPlace() bool { return t.Kind == kindPath || t.Kind == kindInstall }

// folder is the name of a chart without its profile.
func (t Topic) folder() string {
	if at := strings.LastIndex(t.About, "@"); at > strings.LastIndex(t.About, "/") {
		return t.About[:at]
	}
	return t.About
}

// enclosing returns the nearest chart, overlay or install that a path lies in, or "".
func enclosing(all []Decision, name string) string {
	if !strings.ContainsAny(name, "/.") {
		return ""
	}
	for folder := name; folder != path.Dir(folder); {
		folder = path.Dir(folder)
		if slices.ContainsFunc(all, func(d Decision) bool { return d.isPlace() && d.folder() == folder }) {
			return folder
		}
	}
	return ""
}
