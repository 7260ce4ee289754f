package verifydoc

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/reports/internal/ledger"
	"github.com/rbacledger/rbacledger/reports/internal/list"
)

// holder is a role or a subject, with what the release grants it.
type holder struct {
	ID, Kind, Namespace, Name string
	Installed                 string
	keys                      []string // its authored name, and those under which it is installed
	grants                    []grant
}

// roleOrSubject is one name of a holder.
type roleOrSubject struct{ ID, Name string }

type grant struct {
	scopedPermission
	row *grantRow
}

// grantRow is a permission as the release spells it.
type grantRow struct {
	ID, Kind, Namespace, Name      string // of the holder
	RoleID                         string
	Role, APIGroup, Resource, Verb string
	ResourceName, URL, InNamespace sql.NullString
	Path                           string
	Line                           int
	// role is the holder itself for a grant of a built-in role.
	holder, role *holder
}

const (
	grantColumns = ` role,` + ledger.ResourceColumns + `, resource_name AS resourcename, url, verb,` +
		ledger.PlaceColumns
	grantOrder = ` ORDER BY name, kind, id, url, api_group, resource, resource_name, verb, role, path, line`
)

// loadHolders returns the roles of a release, then its subjects. onlyRole narrows what subjects hold.
// Under a Helm profile a role holds what it grants in that profile.
func loadHolders(ctx context.Context, db *sql.DB, release ledger.Release, profile, onlyRole string) ([]*holder, error) {
	access, err := ledger.AccessOf(ctx, db, release, profile)
	read := func(into any, query string) {
		if err == nil {
			err = ledger.Select(ctx, db, into, query, release.Component, release.Tag)
		}
	}
	var holders []*holder
	var stated, held []*grantRow
	var aliases, installed []roleOrSubject
	read(&holders, `SELECT role_id AS id, kind, ifnull(namespace, '') AS namespace, role AS name
		FROM roles`+ledger.InRelease+`ORDER BY name, kind, id`)
	read(&aliases, `SELECT DISTINCT role_id AS id, role AS name
		FROM declarations`+ledger.InRelease+`AND role_id IS NOT NULL
		UNION SELECT json_array(subject_kind, authored_subject_namespace, authored_subject), subject
		FROM install_access`+ledger.InRelease+`ORDER BY 1, 2`)
	read(&installed, `SELECT role_id AS id, installed_role AS name FROM roles`+ledger.InRelease+`
		UNION ALL SELECT json_array(subject_kind, subject_namespace, subject), installed_subject
		FROM bindings`+ledger.InRelease+`AND subject IS NOT NULL`)
	if profile == "" {
		read(&stated, `SELECT role_id AS id, kind, role AS name,
			iif(kind = 'Role', '`+anyPlaceholder+`', NULL) AS innamespace,`+grantColumns+`
			FROM permissions`+ledger.InRelease+grantOrder)
	} else {
		read(&stated, `SELECT DISTINCT role_id AS id, '' AS kind, role AS name,`+grantColumns+
			`FROM `+access+ledger.InRelease+`AND role_id IS NOT NULL`+grantOrder)
	}
	read(&held, `SELECT DISTINCT json_array(subject_kind, subject_namespace, subject) AS id, subject_kind AS kind,
		ifnull(subject_namespace, '') AS namespace, subject AS name, ifnull(in_namespace, '') AS innamespace,
		ifnull(role_id, '') AS roleid,`+
		grantColumns+`FROM `+access+ledger.InRelease+grantOrder)
	byID := map[string]*holder{}
	for _, h := range holders {
		byID[h.ID] = h
	}
	if onlyRole != "" {
		held = list.Filter(held, func(row *grantRow) bool {
			return nameKey(row.Role) == nameKey(onlyRole) || slices.ContainsFunc(aliases, func(a roleOrSubject) bool {
				return a.ID == row.RoleID && nameKey(a.Name) == nameKey(onlyRole)
			})
		})
	}
	for _, row := range slices.Concat(stated, held) {
		if byID[row.ID] == nil {
			byID[row.ID] = &holder{ID: row.ID, Kind: row.Kind, Namespace: row.Namespace, Name: row.Name}
			holders = append(holders, byID[row.ID])
		}
		byID[row.ID].grants = append(byID[row.ID].grants, grant{row.permission(), row})
	}
	for _, h := range holders {
		h.keys = []string{nameKey(h.Name)}
	}
	for _, alias := range aliases {
		if h := byID[alias.ID]; h != nil {
			h.keys = append(h.keys, nameKey(alias.Name))
		}
	}
	showInstalled(byID, installed)
	return holders, err
}

// showInstalled gives each holder the first name that it is installed under.
func showInstalled(holders map[string]*holder, names []roleOrSubject) {
	for _, installed := range slices.Backward(names) {
		if h := holders[installed.ID]; h != nil {
			h.Installed = installed.Name
		}
	}
	for _, h := range holders {
		for _, g := range h.grants {
			g.row.holder, g.row.role = h, holders[cmp.Or(g.row.RoleID, g.row.ID)]
		}
	}
}

// shownName is the name for a reader.
func (h *holder) shownName() string { return cmp.Or(h.Installed, h.Name) }

func (r *grantRow) permission() scopedPermission {
	return scopedPermission{
		group: strings.ToLower(r.APIGroup), target: strings.ToLower(r.Resource + r.URL.String), isURL: r.URL.Valid,
		name: strings.ToLower(r.ResourceName.String), named: r.ResourceName.Valid, verb: strings.ToLower(r.Verb),
		scope: scope{r.InNamespace.Valid, nameKey(r.InNamespace.String)},
	}
}

// subjectName is empty for a permission of a role.
func (r *grantRow) subjectName() string {
	if r.Kind == "" || strings.HasSuffix(r.Kind, "Role") {
		return ""
	}
	if r.holder != nil {
		return r.Kind + " " + r.holder.shownName()
	}
	return r.Kind + " " + r.Name
}

func (r *grantRow) installedRole() string {
	if r.role != nil && r.role.isRole() {
		return r.role.shownName()
	}
	return r.Role
}

func (h *holder) isRole() bool { return h.Kind == "Role" || h.Kind == "ClusterRole" }

func (h *holder) isSubject() bool { return !h.isRole() }

func namesOfHolders(holders []*holder) []string {
	return list.Distinct(holders, (*holder).shownName)
}
