package page

import (
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/schema/permission"
)

// topic is a plain heading with the API groups and resources that go under it.
type topic struct {
	title string
	// Each member is a whole group, or "group:resource" to overrule that group's topic. The core group is "".
	members string
}

// topicOf also chooses these topics by rules of its own.
const (
	topicEverything = "Every resource"
	topicAPI        = "API access"
	topicCustom     = "Custom resources"
	topicOther      = "Other resources"
)

// topics are in the order of the page.
var topics = []topic{
	{topicEverything, ""},
	{topicAPI, "apiregistration.k8s.io flowcontrol.apiserver.k8s.io"},
	{"Secrets and configuration", ":secrets :configmaps"},
	{"Identity and access control", `rbac.authorization.k8s.io authentication.k8s.io authorization.k8s.io
		certificates.k8s.io :serviceaccounts :users :groups`},
	{"Pods and nodes", ":pods :nodes :podtemplates node.k8s.io"},
	{"Workloads", "apps extensions :replicationcontrollers"},
	{"Jobs", "batch"},
	{"Networking", `networking.k8s.io discovery.k8s.io gateway.networking.k8s.io :services :endpoints
		extensions:ingresses extensions:networkpolicies`},
	{"Storage", "storage.k8s.io snapshot.storage.k8s.io :persistentvolumes :persistentvolumeclaims"},
	{"Namespaces and quotas", ":namespaces :resourcequotas :limitranges"},
	{"Autoscaling", "autoscaling autoscaling.k8s.io"},
	{"Metrics", "metrics.k8s.io custom.metrics.k8s.io external.metrics.k8s.io"},
	{"Coordination", "coordination.k8s.io"},
	{"Scheduling", `scheduling.k8s.io scheduling.x-k8s.io scheduling.sigs.k8s.io resource.k8s.io
		:bindings :pods/binding`},
	{"Policy", "policy extensions:podsecuritypolicies"},
	{"Admission", "admissionregistration.k8s.io"},
	{"Events", "events.k8s.io :events"},
	{topicCustom, "apiextensions.k8s.io"},
	{topicOther, ""},
}

func topicOf(h access) string {
	switch {
	case h.URL.Valid:
		return topicAPI
	case h.Resource == permission.All && (h.APIGroup == permission.All || h.APIGroup == ""):
		return topicEverything
	}
	group := h.APIGroup
	if group == permission.All {
		group = ""
	}
	parent, _, _ := strings.Cut(h.Resource, "/")
	for _, member := range []string{group + ":" + h.Resource, group + ":" + parent, group} {
		for _, t := range topics {
			if slices.Contains(strings.Fields(t.members), member) {
				return t.title
			}
		}
	}
	// Kubernetes requires a dot in the group of a custom resource.
	if strings.Contains(group, ".") {
		return topicCustom
	}
	return topicOther
}
