package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
	"github.com/rbacledger/rbacledger/schema/record"
)

// reader runs queries until one fails. They never overlap, since a scratch database has only one connection.
type reader struct {
	ctx     context.Context
	db      ledger.Querier
	err     error
	catalog catalog
	// known may be nil. inSeries says that it outlives the reader.
	known    answers
	inSeries bool
}

// Load compares a stored release with its predecessor.
func Load(ctx context.Context, db ledger.Querier, component, tag string) (*Diff, error) {
	r := &reader{ctx: ctx, db: db, known: answers{}}
	return r.load(component, tag)
}

func (r *reader) load(component, tag string) (*Diff, error) {
	d, err := r.sides(component, tag)
	if err != nil || d.From == nil {
		return d, err
	}
	d.Members = r.members(d.To)
	d.Installs = r.installChanges(d.To)
	d.Reclassified = r.reclassified(d.To)
	d.Paths = r.paths(d.To)
	d.Findings = r.findings(d.To, true)
	d.Subjects = r.subjects(*d.From, d.To)
	d.Roles = r.roles(*d.From, d.To)
	d.Bindings = r.bindings(d.To)
	d.Options = r.newOptions(d.To)
	d.Gaps = slices.DeleteFunc(r.gaps(d.To), func(g Gap) bool { return !g.IsNew })
	r.addNarrowing(d)
	r.nameSources(d)
	d.worstFirst()
	d.Doubts = d.doubts()
	if r.err != nil {
		return d, r.err
	}
	return d, d.NameShippers(r.ctx, r.db, r.db)
}

// FindingsAndGaps returns every finding and every gap that counts in a release, new or not.
func FindingsAndGaps(ctx context.Context, db ledger.Querier, of Release) ([]Finding, []Gap, error) {
	r := &reader{ctx: ctx, db: db}
	r.catalog.now = r.installs(of)
	findings := r.findings(of, false)
	gaps := r.gaps(of)
	return findings, gaps, r.err
}

// sides finds the predecessor by its tag. In a scratch database that may be a tag of another component.
func (r *reader) sides(component, tag string) (*Diff, error) {
	const query = `SELECT r.component, r.tag, ifnull(r.commit_sha, '') AS "commit", ifnull(c.web_url, '') AS weburl,
		ifnull(c.forge, '') AS forge, s.roles, s.wide_roles AS wideroles, s.resources, s.permissions,` + ledger.PinsColumn + `
		FROM releases r JOIN surface s USING (component, tag) JOIN components c USING (component) WHERE `
	d := &Diff{Findings: []Finding{}, Subjects: []Subject{}, Roles: []Role{}, Bindings: []Binding{},
		Doubts: []Doubt{}, Gaps: []Gap{}, Installs: []InstallChange{}, Reclassified: []Reclassification{},
		Options: []Option{}, Paths: []Path{}}
	later := rows[Release](r, Release{Component: component, Tag: tag}, query+`r.component = ?1 AND r.tag = ?2`)
	if len(later) == 0 {
		return nil, cmp.Or(r.err, fmt.Errorf("%s has no release %q", component, tag))
	}
	d.To = later[0]
	r.catalog.now = r.installs(d.To)
	d.To.Installs = record.NamesOf(namesOf(r.catalog.now)...)
	d.To.Gaps = len(r.gaps(d.To))
	earlier := rows[Release](r, d.To, query+`r.tag = (SELECT previous FROM releases WHERE component = ?1 AND tag = ?2)
		AND NOT (r.component = ?1 AND r.tag = ?2) ORDER BY r.component = ?1 DESC LIMIT 1`)
	if len(earlier) > 0 {
		d.From = &earlier[0]
		r.catalog.before = r.installs(*d.From)
		d.From.Installs = record.NamesOf(namesOf(r.catalog.before)...)
		d.From.Gaps = len(r.gaps(*d.From))
	}
	return d, r.err
}

const uncertainColumn = ` ifnull(uncertain_because, '') AS uncertain `

func (r *reader) bindings(to Release) []Binding {
	bindings := rows[Binding](r, to, `SELECT change, binding, kind, ifnull(namespace, '') AS innamespace,
		ifnull(role, '') AS role, ifnull(role_id, '') AS roleid, ifnull(role_kind, '') AS rolekind,`+
		ledger.SubjectColumns+`,`+ledger.PlaceColumns+`,`+uncertainColumn+`,`+ledger.InstalledSubjectColumns+`,
		installed_binding AS installedname, ifnull(installed_namespace, '') AS installedinnamespace,
		ifnull(installed_role, '') AS installedrole, installs
		FROM binding_changes`+ledger.InRelease+`ORDER BY change, subject, role, namespace, binding`)
	for i := range bindings {
		r.catalog.describe(&bindings[i].Reach)
	}
	return bindings
}

// nameSources spares readers the name of a generator run, which is no path.
func (r *reader) nameSources(d *Diff) {
	const query = `SELECT source FROM sources` + ledger.InRelease + `AND source <> path AND channel = 'markers'`
	runs := slices.Concat(heldRows[Grant](r, d.To, query), rows[Grant](r, *d.From, query))
	for _, role := range d.Roles {
		for i, g := range role.Grants {
			if slices.ContainsFunc(runs, func(run Grant) bool { return run.Source == g.Source }) {
				role.Grants[i].SourceInWords = "the markers"
			}
		}
	}
}

// gaps returns each gap once, even if several sources or channels have it.
func (r *reader) gaps(of Release) []Gap {
	type key struct {
		Place
		reason string
	}
	all := rows[Gap](r, of, `SELECT DISTINCT`+ledger.PlaceColumns+`, channel, ifnull(source, '') AS source,
		reason, is_new AS isnew FROM gaps`+ledger.InRelease+`AND counts
		ORDER BY path, line, reason, is_new DESC, channel, source`)
	grouped := list.GroupBy(all, func(g Gap) key { return key{g.Place, g.Reason} })
	return list.Map(grouped, func(same []Gap) Gap {
		gap := same[0]
		same = list.Filter(same, func(g Gap) bool { return g.IsNew == gap.IsNew })
		if !slices.ContainsFunc(same, func(g Gap) bool { return !r.catalog.find(g.Source).isBuilt() }) {
			gap.Installs = record.NamesOf(list.Distinct(same, func(g Gap) string { return g.Source })...)
		}
		return gap
	})
}

// rows runs a query whose two parameters are a component and a tag. The result is never nil, so JSON shows an array.
func rows[T any](r *reader, of Release, query string) []T {
	found := []T{}
	if r.err == nil {
		r.err = ledger.Select(r.ctx, r.db, &found, query, of.Component, of.Tag)
	}
	return found
}

// grantColumns and grantGroups fold the verbs of changes or access_changes by rule and resource.
const (
	grantColumns = ` change,` + ledger.ResourceColumns + `, ifnull(resource_name, '') AS resourcename,
		ifnull(url, '') AS url, json_group_array(DISTINCT verb) AS verblist, ifnull(source, '') AS source,` +
		ledger.PlaceColumns + `,` + uncertainColumn + `, ifnull(installed_role, '') AS installedrole, installs `
	grantGroups = ` change, url, api_group, resource, resource_name, source, uncertain_because, path, line, installs `
)
