package store

import (
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/option"
	"github.com/rbacledger/rbacledger/pipeline/internal/compare"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

func (t *Tx) statedOptions(source int64, options []rbac.Option) {
	for i, o := range options {
		t.insert("_stated_option (source_id, position, option_id)", source, i, t.phrase(jsonText(o)))
	}
}

func (r *reader) options() {
	var o rbac.Option
	r.eachPart(partsIn("_stated_option"), "t.position", func(s *rbac.Source) { s.Options = append(s.Options, o) },
		[]column{{"(SELECT text FROM _phrase WHERE id = t.option_id)", jsonInto[rbac.Option]{&o}}})
}

func (w snapshotWriter) options(grants []option.Grant) {
	for i, g := range grants {
		w.insert("_option (snapshot_id, number, install, setting_id, confirmed, forced, narrows, subject_id, "+
			"namespace_id, role_id, binding_id, path_id, line, set_id, rule_list_id)",
			w.id, i, g.Install.Number+1, w.phrase(g.Option.String()), g.Option.Confirmed, g.Option.Forced, g.Narrows,
			w.object(g.Subject), w.phrase(g.Namespace), w.object(g.Role), w.object(g.Binding), w.phrase(g.At.Path),
			orNull(g.At.Line), w.permissionSet(g.Set), w.ruleList(g.Rules))
	}
}

func (t *Tx) newOptions(release int64, options []compare.NewOption) {
	for _, o := range options {
		t.insert("_new_option (release_id, number, set_id, doubt_id)", release, o.Number, t.permissionSet(o.Set),
			t.phrase(o.Doubt))
	}
}
