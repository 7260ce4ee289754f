package ledger

import (
	"context"
	"slices"
)

// RoleNames has every name of each shipped role of a release, authored or installed, by the role's id.
type RoleNames map[string][]string

// LoadRoleNames returns the names of a release's roles.
func LoadRoleNames(ctx context.Context, db Querier, r Release) (RoleNames, error) {
	var rows []struct{ ID, Name string }
	err := Select(ctx, db, &rows, `SELECT role_id AS id, role AS name FROM roles`+InRelease+
		`UNION SELECT role_id, role FROM declarations`+InRelease+`AND role_id IS NOT NULL`, r.Component, r.Tag)
	names := RoleNames{}
	for _, row := range rows {
		names[row.ID] = append(names[row.ID], row.Name)
	}
	return names, err
}

// Has reports whether the role with an id has a name.
func (n RoleNames) Has(id, name string) bool { return slices.Contains(n[id], name) }
