package store

import (
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/access"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// allInstalls is the number that the merged holdings are stored under. Those of an install are under its own plus one.
const allInstalls = 0

func (w snapshotWriter) access(a *access.Access) {
	for _, b := range a.Bindings {
		var installs []*access.Install
		for _, installed := range b.Installed {
			installs = append(installs, installed.Install)
		}
		first := b.Installed[0]
		w.insert("_binding (snapshot_id, number, object_id, role_id, role_number, subject_id, source_id, "+
			"path_id, line, installed_id, installed_role_id, installed_subject_id, installs_id)",
			w.id, b.Number, w.object(b.Ref), w.object(b.Role), numberOf(b.Owner), w.object(b.Subject),
			w.sources[b.Source], w.phrase(b.At.Path), orNull(b.At.Line), w.object(first.Ref), w.object(first.Role),
			w.object(first.Subject), w.names(access.Names(access.InOrder(installs))))
	}
	w.holdings(allInstalls, a.Holdings)
	for _, install := range a.Installs {
		var chart any
		if install.Channel.Templated {
			chart = w.sources[install.Source]
		}
		w.insert("_install (snapshot_id, number, name, channel, path_id, profile, unreferenced, chart_id)",
			w.id, install.Number+1, install.Name, install.Channel.Name, w.phrase(install.Path),
			install.Profile, install.Unreferenced, chart)
		w.holdings(install.Number+1, access.Distinct(install.Holdings))
	}
	for i, workload := range a.Workloads {
		w.insert("_workload (snapshot_id, position, object_id, subject_id, path_id, line, installed_id, "+
			"installed_subject_id)",
			w.id, i, w.object(workload.Ref), w.object(workload.Account), w.phrase(workload.At.Path),
			orNull(workload.At.Line), w.object(workload.Installed.Ref), w.object(workload.Installed.Account))
	}
	for i, pair := range a.Aggregation {
		w.insert("_aggregation (snapshot_id, position, part_id, part_number, whole_id, whole_number)", w.id, i,
			w.object(pair.Part.Authored()), numberOf(pair.Part.Owner), w.object(pair.Whole.Authored()),
			numberOf(pair.Whole.Owner))
	}
}

func (w snapshotWriter) holdings(install int, holdings []access.Holding) {
	for i, h := range holdings {
		var via, installedVia rbac.Ref
		if h.Aggregated {
			via, installedVia = h.From.Authored(), h.From.Ref
		}
		w.insert("_holding (snapshot_id, install, position, binding_number, subject_id, via_id, source_id, set_id, "+
			"rule_list_id, installed_binding_id, installed_role_id, installed_subject_id, installed_via_id)",
			w.id, install, i, h.Merged.Binding.Number, w.object(h.Merged.Subject), w.object(via),
			orNull(w.sources[h.From.Source]), w.permissionSet(h.Set), w.ruleList(h.From.Rules),
			w.object(h.Installed.Binding.Ref), w.object(h.Installed.Binding.Role), w.object(h.Installed.Subject),
			w.object(installedVia))
	}
}
