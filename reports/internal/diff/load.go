package diff

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
)

// reader runs queries until one fails. They never overlap, since a scratch database has only one connection.
type reader struct {
	ctx context.Context
	db  ledger.Querier
	err error
}

// Load compares a stored release with its predecessor.
func Load(ctx context.Context, db ledger.Querier, component, tag string) (*Diff, error) {
	r := &reader{ctx: ctx, db: db}
	d, err := r.sides(component, tag)
	if err != nil || d.From == nil {
		return d, err
	}
	d.Findings = r.findings(d.To, true)
	d.Subjects = r.subjects(*d.From, d.To)
	d.Roles = r.roles(*d.From, d.To)
	d.Bindings = r.bindings(d.To)
	d.Gaps = slices.DeleteFunc(r.gaps(d.To), func(g Gap) bool { return !g.IsNew })
	d.worstFirst()
	d.Doubts = d.doubts()
	return d, r.err
}

// FindingsAndGaps returns every finding and every gap that counts in a release, new or not.
func FindingsAndGaps(ctx context.Context, db ledger.Querier, of Release) ([]Finding, []Gap, error) {
	r := &reader{ctx: ctx, db: db}
	findings := r.findings(of, false)
	gaps := r.gaps(of)
	return findings, gaps, r.err
}

// sides finds the predecessor by its tag. In a scratch database that may be a tag of another component.
func (r *reader) sides(component, tag string) (*Diff, error) {
	const query = `SELECT r.component, r.tag, ifnull(r.commit_sha, '') AS "commit", ifnull(c.web_url, '') AS weburl,
		s.roles, s.wide_roles AS wideroles, s.resources, s.permissions, s.gaps
		FROM releases r JOIN surface s USING (component, tag) JOIN components c USING (component) WHERE `
	d := &Diff{Findings: []Finding{}, Subjects: []Subject{}, Roles: []Role{}, Bindings: []Binding{},
		Doubts: []Doubt{}, Gaps: []Gap{}}
	later := rows[Release](r, Release{Component: component, Tag: tag}, query+`r.component = ?1 AND r.tag = ?2`)
	if len(later) == 0 {
		return nil, cmp.Or(r.err, fmt.Errorf("%s has no release %q", component, tag))
	}
	d.To = later[0]
	earlier := rows[Release](r, d.To, query+`r.tag = (SELECT previous FROM releases WHERE component = ?1 AND tag = ?2)
		AND NOT (r.component = ?1 AND r.tag = ?2) ORDER BY r.component = ?1 DESC LIMIT 1`)
	if len(earlier) > 0 {
		d.From = &earlier[0]
	}
	return d, r.err
}

const uncertainColumn = ` ifnull(uncertain_because, '') AS uncertain `

func (r *reader) bindings(to Release) []Binding {
	return rows[Binding](r, to, `SELECT change, binding, kind, ifnull(namespace, '') AS innamespace,
		ifnull(role, '') AS role, ifnull(role_id, '') AS roleid, ifnull(role_kind, '') AS rolekind,`+
		ledger.SubjectColumns+`,`+ledger.PlaceColumns+`,`+uncertainColumn+`
		FROM binding_changes`+ledger.InRelease+`ORDER BY change, subject, role, namespace, binding`)
}

// gaps returns each gap once, even if several sources have it.
func (r *reader) gaps(of Release) []Gap {
	return rows[Gap](r, of, `SELECT`+ledger.PlaceColumns+`, channel, ifnull(min(source), '') AS source,
		reason, max(is_new) AS isnew FROM gaps`+ledger.InRelease+`AND counts
 GROUP BY path, line, reason, channel ORDER BY path, line, reason, channel`)
}

// rows runs a query whose two parameters are a component and a tag. The result is never nil, so JSON shows an array.
func rows[T any](r *reader, of Release, query string) []T {
	found := []T{}
	if r.err == nil {
		r.err = ledger.Select(r.ctx, r.db, &found, query, of.Component, of.Tag)
	}
	return found
}

func (d *Diff) doubts() []Doubt {
	roles := map[string][]string{}
	note := func(because, role string) {
		if because != "" && !slices.Contains(roles[because], role) {
			roles[because] = append(roles[because], role)
		}
	}
	for _, role := range d.Roles {
		note(role.Uncertain, role.Name)
		for _, g := range role.Grants {
			note(g.Uncertain, role.Name)
		}
		for _, a := range role.Aggregations {
			note(a.Uncertain, role.Name)
		}
	}
	for _, subject := range d.Subjects {
		for _, a := range subject.Access {
			note(a.Uncertain, a.Role)
		}
	}
	for _, b := range d.Bindings {
		note(b.Uncertain, b.Role)
	}
	doubts := []Doubt{}
	for _, because := range slices.Sorted(maps.Keys(roles)) {
		doubts = append(doubts, Doubt{because, roles[because]})
	}
	return doubts
}

// grantColumns and grantGroups fold the verbs of changes or access_changes by rule and resource.
const (
	grantColumns = ` change,` + ledger.ResourceColumns + `, ifnull(resource_name, '') AS resourcename,
		ifnull(url, '') AS url, json_group_array(DISTINCT verb) AS verblist, ifnull(source, '') AS source,` +
		ledger.PlaceColumns + `,` + uncertainColumn
	grantGroups = ` change, url, api_group, resource, resource_name, source, uncertain_because, path, line `
)
