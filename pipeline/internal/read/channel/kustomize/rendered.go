package kustomize

import (
	"encoding/json"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// documentsOf writes a chart's objects out again, so that the layers above can rename and patch them.
func documentsOf(rendered rbac.Objects) []*document {
	var all []*document
	add := func(o rbac.Object, authored rbac.Objects, apiVersion string, metadata, object fields) {
		annotations := metadata.mapping("annotations")
		annotations[konfig.HelmGeneratedAnnotation] = encode("true") // kustomize leaves the namespaces of these to the chart
		metadata["annotations"] = encode(annotations)
		metadata["name"] = encode(o.Name)
		if o.Namespace != "" {
			metadata["namespace"] = encode(o.Namespace)
		}
		object["apiVersion"], object["kind"], object["metadata"] = encode(apiVersion), encode(o.Kind), encode(metadata)
		if b := newBody(object); b != nil {
			all = append(all, &document{kind: o.Kind, authored: authored, line: o.At.Line, body: func() *body { return b }})
		}
	}
	rbacVersion := rbacv1.SchemeGroupVersion.String()
	for _, r := range rendered.Roles {
		if r.Class == "" {
			add(r.Object, rbac.Objects{Roles: []rbac.Role{r}}, rbacVersion, fields{"labels": encode(r.Labels)}, roleFields(r))
		}
	}
	for _, b := range rendered.Bindings {
		add(b.Object, rbac.Objects{Bindings: []rbac.Binding{b}}, rbacVersion, fields{}, bindingFields(b))
	}
	for _, a := range rendered.Accounts {
		metadata := fields{}
		if a.CloudIdentity != "" {
			// The model does not tell one cloud's annotation from another's.
			metadata["annotations"] = encode(map[string]string{"eks.amazonaws.com/role-arn": a.CloudIdentity})
		}
		add(a.Object, rbac.Objects{Accounts: []rbac.Account{a}}, "v1", metadata, fields{})
	}
	for _, w := range rendered.Workloads {
		apiVersion, object := workloadFields(w)
		add(w.Object, rbac.Objects{Workloads: []rbac.Workload{w}}, apiVersion, fields{}, object)
	}
	return all
}

func roleFields(role rbac.Role) fields {
	rules := []rbacv1.PolicyRule{}
	for _, r := range role.Rules {
		rules = append(rules, rbacv1.PolicyRule{APIGroups: r.Groups, Resources: r.Resources, ResourceNames: r.Names, NonResourceURLs: r.URLs, Verbs: r.Verbs})
	}
	object := fields{"rules": encode(rules)}
	var selectors []json.RawMessage
	for _, selector := range role.Selectors {
		selectors = append(selectors, json.RawMessage(selector))
	}
	if len(selectors) > 0 {
		object["aggregationRule"] = encode(fields{"clusterRoleSelectors": encode(selectors)})
	}
	return object
}

func bindingFields(b rbac.Binding) fields {
	subjects := []rbacv1.Subject{}
	for _, s := range b.Subjects {
		subjects = append(subjects, rbacv1.Subject{Kind: s.Kind, Namespace: s.Namespace, Name: s.Name})
	}
	return fields{"roleRef": encode(rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: b.Role.Kind, Name: b.Role.Name}), "subjects": encode(subjects)}
}

func workloadFields(w rbac.Workload) (apiVersion string, object fields) {
	apiVersion, path := "apps/v1", []string{"spec", "template", "spec"}
	switch w.Kind {
	case "Pod":
		apiVersion, path = "v1", path[:1]
	case "ReplicationController":
		apiVersion = "v1"
	case "Job":
		apiVersion = "batch/v1"
	case "CronJob":
		apiVersion, path = "batch/v1", append([]string{"spec", "jobTemplate"}, path...)
	case "DeploymentConfig":
		apiVersion = "apps.openshift.io/v1"
	}
	object = fields{"serviceAccountName": encode(w.Account)}
	for _, name := range slices.Backward(path) {
		object = fields{name: encode(object)}
	}
	return apiVersion, object
}
