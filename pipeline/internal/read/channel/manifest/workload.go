package manifest

import (
	"cmp"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

var (
	workloadGroups = []string{"", "apps", "batch", "extensions", "apps.openshift.io"}

	cloudIdentityAnnotations = []string{
		"eks.amazonaws.com/role-arn", "iam.gke.io/gcp-service-account", "azure.workload.identity/client-id",
	}
)

// PodOwner is the part of a workload's spec that leads to its pods' account, however deep the kind nests it.
type PodOwner struct {
	ServiceAccountName string  `json:"serviceAccountName"`
	ServiceAccount     string  `json:"serviceAccount"`
	Template           *nested `json:"template"`
	JobTemplate        *nested `json:"jobTemplate"`
}

type nested struct {
	Spec PodOwner `json:"spec"`
}

// Account returns the service account that the pods run as.
func (o PodOwner) Account() string {
	if inner := cmp.Or(o.JobTemplate, o.Template); inner != nil {
		return inner.Spec.Account()
	}
	return cmp.Or(o.ServiceAccountName, o.ServiceAccount, "default")
}

func (r *reader) workload(h header, values []byte, line int) {
	var document struct {
		Metadata metadata `json:"metadata"`
		Spec     PodOwner `json:"spec"`
	}
	if decode(values, &document) == nil && document.Metadata.Name != "" {
		r.Workloads = append(r.Workloads, rbac.Workload{
			Object:  document.Metadata.object(h.Kind, line),
			Account: document.Spec.Account(),
		})
	}
}

func (r *reader) account(values []byte, line int) {
	var document struct {
		Metadata metadata `json:"metadata"`
	}
	if decode(values, &document) != nil || document.Metadata.Name == "" {
		return
	}
	account := rbac.Account{Object: document.Metadata.object(rbac.KindServiceAccount, line)}
	var annotations map[string]string
	if decode(document.Metadata.Annotations, &annotations) == nil {
		for _, key := range cloudIdentityAnnotations {
			account.CloudIdentity = cmp.Or(account.CloudIdentity, annotations[key])
		}
	}
	r.Accounts = append(r.Accounts, account)
}

func (r *reader) definition(values []byte) {
	var document struct {
		Spec struct {
			Group string `json:"group"`
			Scope string `json:"scope"`
			Names struct {
				Plural string `json:"plural"`
			} `json:"names"`
		} `json:"spec"`
	}
	if decode(values, &document) != nil || document.Spec.Names.Plural == "" {
		return
	}
	resource := rbac.GroupResource{Group: document.Spec.Group, Resource: document.Spec.Names.Plural}
	if document.Spec.Scope == "Cluster" {
		r.ClusterScoped = append(r.ClusterScoped, resource)
	} else {
		r.Namespaced = append(r.Namespaced, resource)
	}
}
