package ledger

import "encoding/json"

// Pieces of SQL that several reports use. Each has a space at both ends, and names columns as Select expects them.
const (
	// InRelease takes the component and the tag as the first two parameters.
	InRelease       = ` WHERE component = ?1 AND tag = ?2 `
	PlaceColumns    = ` ifnull(path, '') AS path, ifnull(line, 0) AS line `
	ResourceColumns = ` ifnull(api_group, '') AS apigroup, ifnull(resource, '') AS resource `
	SubjectColumns  = ` ifnull(subject_kind, '') AS subject_kind, ifnull(subject_namespace, '') AS subject_namespace,
		ifnull(subject, '') AS subject `
	RoleColumns = ` role_id AS id, role AS name, kind, ifnull(namespace, '') AS namespace, channel, width,
		resources, permissions,` + PlaceColumns

	// AcceptsFinding matches a row a of acceptances with a row f of findings, as the column accepted does.
	AcceptsFinding = ` a.rule = f.rule AND ifnull(a.component, f.component) = f.component
		AND ifnull(a.role, f.role) IS f.role AND ifnull(a.subject, f.subject) IS f.subject `
)

// AggregationQuery selects each Aggregation of a release.
const AggregationQuery = `SELECT DISTINCT ifnull(role_id, '') AS roleid, role,
	ifnull(into_role_id, '') AS intoid, into_role AS "into" FROM aggregation` + InRelease + `ORDER BY role, into_role`

// Aggregation says that a role is aggregated into another. An id is empty for a role that the release does not ship.
type Aggregation struct{ RoleID, Role, IntoID, Into string }

// JSONList is a column that holds a JSON array of strings.
type JSONList []string

// Scan implements sql.Scanner.
func (l *JSONList) Scan(value any) error {
	text, _ := value.(string)
	return json.Unmarshal([]byte(text), (*[]string)(l))
}
