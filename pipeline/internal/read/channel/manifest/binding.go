package manifest

import (
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

type reference struct {
	APIGroup   string `json:"apiGroup"`
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Namespace  string `json:"namespace"`
}

type bindingDocument struct {
	header
	Metadata metadata    `json:"metadata"`
	RoleRef  reference   `json:"roleRef"`
	Subjects []reference `json:"subjects"`
	// UserNames and GroupNames are OpenShift's, and replace Subjects when set.
	UserNames  []string `json:"userNames"`
	GroupNames []string `json:"groupNames"`
}

func (r *reader) binding(h header, values []byte, line int, openShift bool) {
	var document bindingDocument
	object, _, ok := decodeStrictly(r, h.Kind, values, &document, &document.Metadata, line)
	if !ok {
		return
	}
	if openShift {
		document.fromOpenShift()
	} else if cause := document.wrongGroup(); cause != "" {
		r.refused(line, object.String()+" "+cause)
		return
	}
	binding := rbac.Binding{Object: object, Role: rbac.Ref{Kind: document.RoleRef.Kind, Name: document.RoleRef.Name}}
	for _, s := range document.Subjects {
		subject := rbac.Ref{Kind: s.Kind, Name: s.Name}
		if s.Kind == rbac.KindServiceAccount {
			subject.Namespace = s.Namespace
		}
		if strings.HasSuffix(h.APIVersion, "/v1alpha1") && subject == (rbac.Ref{Kind: rbac.KindUser, Name: rbac.All}) {
			subject = rbac.Ref{Kind: rbac.KindGroup, Name: "system:authenticated"}
		}
		binding.Subjects = append(binding.Subjects, subject)
	}
	r.Bindings = append(r.Bindings, binding)
}

// wrongGroup names an apiGroup that the API server refuses. The model keeps no groups, so they are checked here.
func (d *bindingDocument) wrongGroup() string {
	isWrong := func(group, wanted string) bool { return group != "" && group != wanted && !placeholder.In(group) }
	if isWrong(d.RoleRef.APIGroup, rbacGroup) {
		return "has a roleRef outside " + rbacGroup
	}
	isWrongAccount := func(s reference) bool { return s.Kind == rbac.KindServiceAccount && isWrong(s.APIGroup, "") }
	if slices.ContainsFunc(d.Subjects, isWrongAccount) {
		return "has a ServiceAccount subject with an apiGroup"
	}
	if slices.ContainsFunc(d.Subjects, func(s reference) bool { return isWrong(s.APIGroup, rbacGroup) }) {
		return "has a subject outside " + rbacGroup
	}
	return ""
}

func (d *bindingDocument) fromOpenShift() {
	d.RoleRef.Kind = rbac.KindClusterRole
	if d.RoleRef.Namespace != "" {
		d.RoleRef.Kind = rbac.KindRole
	}
	if d.UserNames != nil || d.GroupNames != nil {
		d.Subjects = nil
		for _, name := range d.UserNames {
			d.Subjects = append(d.Subjects, reference{Kind: rbac.KindUser, Name: name})
		}
		for _, name := range d.GroupNames {
			d.Subjects = append(d.Subjects, reference{Kind: rbac.KindGroup, Name: name})
		}
	}
	for i := range d.Subjects {
		d.Subjects[i].Kind = strings.TrimPrefix(d.Subjects[i].Kind, "System")
	}
}
