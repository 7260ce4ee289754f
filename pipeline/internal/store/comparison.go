package store

import (
	"github.com/rbacledger/rbacledger/pipeline/internal/compare"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

// comparisonTables hold what a release changed since its predecessor.
var comparisonTables = []string{
	"_lineage", "_change", "_role_change", "_binding_change", "_access_change", "_new_finding", "_new_gap",
	"_new_drift",
}

// StateOf returns a hash of all that a comparison with a release depends on.
func StateOf(snapshot memo.Key, roleIDs []string) string {
	return memo.NewKey(append([]string{snapshot.String()}, roleIDs...)...).String()
}

func (t *Tx) deleteComparison(release int64) {
	for _, table := range comparisonTables {
		t.exec("DELETE FROM "+table+" WHERE release_id = ?", release)
	}
}

func (t *Tx) comparison(release int64, result *compare.Result) {
	for number, id := range result.RoleIDs {
		t.insert("_lineage (release_id, role_number, key_id)", release, number, t.phrase(id))
	}
	for i, c := range result.Changes {
		t.insert("_change (release_id, position, added, role_id, key_id, channel, source_name_id, set_id, "+
			"rule_list_id, doubt_id)",
			release, i, c.Added, t.object(c.Role), t.phrase(c.RoleID), c.In.Source.Channel.Name,
			t.phrase(c.In.Source.Name), t.permissionSet(c.Set), t.ruleList(c.In.Rules), t.phrase(c.Doubt))
	}
	for i, c := range result.Roles {
		t.insert("_role_change (release_id, position, change, role_id, key_id, other_id, path_id, line, doubt_id)",
			release, i, c.Change, t.object(c.Role), t.phrase(c.RoleID), t.object(c.Other), t.phrase(c.At.Path),
			orNull(c.At.Line), t.phrase(c.Doubt))
	}
	for i, c := range result.Bindings {
		t.insert("_binding_change (release_id, position, added, binding_id, role_id, key_id, subject_id, "+
			"path_id, line, doubt_id)",
			release, i, c.Added, t.object(c.Ref), t.object(c.Role), t.phrase(c.RoleID), t.object(c.Subject),
			t.phrase(c.At.Path), orNull(c.At.Line), t.phrase(c.Doubt))
	}
	for i, c := range result.Access {
		t.insert("_access_change (release_id, position, added, binding_id, role_id, key_id, subject_id, "+
			"source_name_id, set_id, rule_list_id, doubt_id)",
			release, i, c.Added, t.object(c.Binding.Ref), t.object(c.Binding.Role), t.phrase(c.RoleID),
			t.object(c.Subject), t.phrase(c.Source().Name), t.permissionSet(c.Set), t.ruleList(c.From.Rules),
			t.phrase(c.Doubt))
	}
	for _, number := range result.NewFindings {
		t.insert("_new_finding (release_id, number)", release, number)
	}
	for _, gap := range result.NewGaps {
		t.insert("_new_gap (release_id, source_position, position)", release, gap.Source, gap.Gap)
	}
	for _, d := range result.NewDrift {
		t.insert("_new_drift (release_id, key_id, present_in, absent_in, set_id)", release, t.phrase(d.RoleID),
			d.Present.Name, d.Absent.Name, t.permissionSet(d.Set))
	}
}
