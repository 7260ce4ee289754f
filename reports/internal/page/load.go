package page

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"

	"github.com/rbacledger/rbacledger/reports/internal/diff"
	"github.com/rbacledger/rbacledger/reports/internal/ledger"
)

// contents is what a page says, narrowed to the role that was asked for.
type contents struct {
	release     ledger.Release
	roles       []role
	rules       map[string][]rule // by role id
	bindings    []binding
	markers     []rule
	aggregation []aggregation
	gaps        []gap
	holdings    []holding  // StylePurpose only
	changes     *diff.Diff // StyleRoles only
}

type place struct {
	Path string
	Line int
}

type role struct {
	ID, Name, Kind, Namespace, Channel, Width string
	Resources, Permissions                    int
	place
}

// rule is a rule of a role, or a marker.
type rule struct {
	RoleID, Role                          string
	Groups, Resources, Names, URLs, Verbs jsonList
	Comment                               string
	Namespace, Ignored, Class             string // of a marker
	place
}

type subject struct {
	Kind      string `db:"subject_kind"`
	Namespace string `db:"subject_namespace"`
	Name      string `db:"subject"`
}

type binding struct {
	Binding, BindingKind, InNamespace string
	RoleID, Role, RoleKind            string
	subject
	place
}

type aggregation struct{ RoleID, Role, WholeID, Whole string }

type gap struct {
	Reason string
	place
}

// holding is the verbs that a subject has on one resource or URL through one role.
type holding struct {
	subject
	InNamespace, RoleID, Role, ViaRole, ViaGroup string
	APIGroup, Resource                           string
	ResourceName, URL                            sql.NullString
	Verbs                                        jsonList
	place
}

type jsonList []string

const (
	inRelease      = ` WHERE component = ?1 AND tag = ?2 `
	ofRole         = ` AND (?3 = '' OR role = ?3) `
	placeColumns   = ` ifnull(path, '') AS path, ifnull(line, 0) AS line `
	subjectColumns = ` ifnull(subject_kind, '') AS subject_kind, ifnull(subject_namespace, '') AS subject_namespace, ifnull(subject, '') AS subject `
	ruleColumns    = ` ifnull(role_id, '') AS roleid, ifnull(role, '') AS role, api_groups AS "groups", resources,
		resource_names AS names, urls, verbs, ifnull(comment, '') AS comment,` + placeColumns
)

func load(ctx context.Context, db *sql.DB, o Options) (*contents, error) {
	release, err := ledger.Resolve(ctx, db, o.Component, o.Tag)
	if err == nil && o.Role != "" {
		err = ledger.Require(ctx, db, "role", o.Role,
			`SELECT role FROM roles`+inRelease+`UNION SELECT role FROM bindings`+inRelease, release.Component, release.Tag)
	}
	if err != nil {
		return nil, err
	}
	c := &contents{release: release, rules: map[string][]rule{}}
	read := func(into any, query string) {
		if err == nil {
			err = ledger.Select(ctx, db, into, query, release.Component, release.Tag, o.Role)
		}
	}
	var rules []rule
	read(&c.roles, `SELECT role_id AS id, role AS name, kind, ifnull(namespace, '') AS namespace, channel, width, resources, permissions,`+
		placeColumns+`FROM roles`+inRelease+ofRole+`ORDER BY role, kind, role_id`)
	read(&rules, `SELECT`+ruleColumns+`FROM rules`+inRelease+`ORDER BY role_id, position`)
	read(&c.markers, `SELECT`+ruleColumns+`, ifnull(namespace, '') AS namespace, ifnull(ignored, '') AS ignored, class
		FROM markers`+inRelease+ofRole+`ORDER BY path, line`)
	read(&c.bindings, `SELECT DISTINCT binding, kind AS bindingkind, ifnull(namespace, '') AS innamespace, ifnull(role_id, '') AS roleid,
		ifnull(role, '') AS role, ifnull(role_kind, '') AS rolekind,`+subjectColumns+`,`+placeColumns+`
		FROM bindings`+inRelease+ofRole+`ORDER BY subject, subject_kind, subject_namespace, role, binding, innamespace, path, line`)
	read(&c.aggregation, `SELECT DISTINCT ifnull(role_id, '') AS roleid, role, ifnull(into_role_id, '') AS wholeid, into_role AS whole
		FROM aggregation`+inRelease+`ORDER BY role, into_role`)
	read(&c.gaps, `SELECT DISTINCT reason,`+placeColumns+`FROM gaps`+inRelease+`AND counts ORDER BY path, line, reason`)
	for _, r := range rules {
		c.rules[r.RoleID] = append(c.rules[r.RoleID], r)
	}
	if o.Style == StylePurpose && err == nil {
		var access string
		access, err = ledger.AccessOf(ctx, db, release, o.Profile)
		read(&c.holdings, `SELECT`+subjectColumns+`, ifnull(in_namespace, '') AS innamespace, ifnull(role_id, '') AS roleid, role,
			ifnull(via_role, '') AS viarole, ifnull(via_group, '') AS viagroup, ifnull(api_group, '') AS apigroup,
			ifnull(resource, '') AS resource, resource_name AS resourcename, url, json_group_array(DISTINCT verb) AS verbs,
			ifnull(path, '') AS path, ifnull(min(line), 0) AS line FROM `+access+inRelease+ofRole+`
			GROUP BY subject, subject_kind, subject_namespace, in_namespace, role, role_id, via_role, via_group, api_group, resource, resource_name, url, path
			ORDER BY subject, subject_kind, subject_namespace, in_namespace, role, role_id, via_role, via_group, api_group, resource, resource_name, url, path`)
	}
	if o.Style == StyleRoles && err == nil {
		c.changes, err = diff.Load(ctx, db, release.Component, release.Tag)
	}
	return c, err
}

func (l *jsonList) Scan(value any) error {
	text, _ := value.(string)
	return json.Unmarshal([]byte(text), (*[]string)(l))
}

// onResources and onURLs are both false for a rule that lacks a part and so grants nothing.
func (r rule) onResources() bool {
	return len(r.Verbs) > 0 && len(r.Groups) > 0 && len(r.Resources) > 0
}

func (r rule) onURLs() bool { return len(r.Verbs) > 0 && len(r.URLs) > 0 }

func (p *page) grantsNothing() bool {
	if p.options.Profile != "" {
		return len(p.holdings) == 0
	}
	return len(p.holdings) == 0 && !slices.ContainsFunc(p.roles, func(r role) bool { return r.Permissions > 0 })
}
