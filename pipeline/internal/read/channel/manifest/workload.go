package manifest

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

var (
	workloadGroups = []string{"", "apps", "batch", "extensions", "apps.openshift.io"}
	// workloadKeys are all that is read of a workload, at any depth.
	workloadKeys = strings.Fields(`apiVersion kind metadata name generateName namespace spec template jobTemplate
		serviceAccountName serviceAccount automountServiceAccountToken containers initContainers securityContext privileged
		volumes projected sources serviceAccountToken audience`)

	cloudIdentityAnnotations = []string{
		"eks.amazonaws.com/role-arn", "iam.gke.io/gcp-service-account", "azure.workload.identity/client-id",
	}
)

func (r *reader) workload(h header, values []byte, line int) {
	var document struct {
		Metadata metadata `json:"metadata"`
		Spec     PodOwner `json:"spec"`
	}
	if decode(values, &document) == nil && cmp.Or(document.Metadata.Name, document.Metadata.GenerateName) != "" {
		r.Workloads = append(r.Workloads, document.Spec.Workload(document.Metadata.object(h.Kind, line)))
	}
}

func (r *reader) account(values []byte, line int) {
	var document struct {
		Metadata  metadata        `json:"metadata"`
		Automount json.RawMessage `json:"automountServiceAccountToken"`
	}
	if decode(values, &document) != nil || document.Metadata.Name == "" {
		return
	}
	account := rbac.Account{Object: document.Metadata.object(rbac.KindServiceAccount, line)}
	account.NoToken = string(document.Automount) == "false"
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
