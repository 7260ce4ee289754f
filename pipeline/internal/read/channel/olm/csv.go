package olm

import (
	"bytes"
	"encoding/json"
	"slices"

	kjson "sigs.k8s.io/json"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
)

type permissionRequest struct {
	ServiceAccountName string                `json:"serviceAccountName"`
	Rules              []manifest.PolicyRule `json:"rules"`
}

type installMode struct {
	Type      string `json:"type"`
	Supported bool   `json:"supported"`
}

type clusterServiceVersion struct {
	Kind string `json:"kind"`
	Spec struct {
		InstallModes []installMode `json:"installModes"`
		Webhooks     []served      `json:"webhookdefinitions"`
		APIServices  struct {
			Owned    []served `json:"owned"`
			Required []served `json:"required"`
		} `json:"apiservicedefinitions"`
		Install struct {
			Spec struct {
				Permissions        []permissionRequest `json:"permissions"`
				ClusterPermissions []permissionRequest `json:"clusterPermissions"`
				Deployments        []struct {
					Name string            `json:"name"`
					Spec manifest.PodOwner `json:"spec"`
				} `json:"deployments"`
			} `json:"spec"`
		} `json:"install"`
	} `json:"spec"`
}

func parse(text []byte) file {
	var f file
	document, syntaxErr := manifest.ParseDocument(text)
	if syntaxErr != nil {
		if isOwnKind(yamltext.WithoutNUL(text)) {
			f.Gaps = []rbac.Gap{{At: rbac.Location{Line: syntaxErr.Line}, Reason: syntaxErr.Error()}}
		}
		return f
	}
	return parseObject(document)
}

// isOwnKind reports whether a document that does not parse is surely a ClusterServiceVersion, in YAML or JSON.
func isOwnKind(text []byte) bool {
	for start, kind := range yamltext.Kinds(text) {
		if string(kind) == kindCSV && bytes.HasPrefix(text[start:], []byte(`kind"`)) {
			return true
		}
	}
	return yamltext.HasTopKind(text, func(kind string) bool { return kind == kindCSV })
}

// parseObject reads a ClusterServiceVersion, or those of a List.
func parseObject(document manifest.Document) file {
	var f file
	var outline struct {
		Kind  string            `json:"kind"`
		Items []json.RawMessage `json:"items"`
	}
	if kjson.UnmarshalCaseSensitivePreserveInts(document.JSON, &outline) != nil {
		return f
	}
	if outline.Kind == kindCSV {
		return parseCSV(document)
	}
	for i, values := range outline.Items {
		item := document
		item.JSON = values
		item.Node = document.Node.Field("items").Item(i)
		found := parseCSV(item)
		f.Add(found.Objects)
		f.Notes = append(f.Notes, found.Notes...)
	}
	return f
}

func parseCSV(document manifest.Document) file {
	var f file
	var csv clusterServiceVersion
	err := kjson.UnmarshalCaseSensitivePreserveInts(document.JSON, &csv)
	if csv.Kind != kindCSV {
		return f
	}
	if err != nil {
		reason := "the " + kindCSV + " cannot be read: " + err.Error()
		f.Gaps = []rbac.Gap{{At: rbac.Location{Line: document.Node.Line(1)}, Reason: reason}}
		return f
	}
	spec := csv.Spec.Install.Spec
	node := document.Node.Field("spec").Field("install").Field("spec")
	f.addRoles(document, rbac.KindClusterRole, spec.ClusterPermissions, node.Field("clusterPermissions"))
	f.addRoles(document, rbac.KindRole, spec.Permissions, node.Field("permissions"))
	allNamespaces := slices.Contains(csv.Spec.InstallModes, installMode{"AllNamespaces", true})
	for _, role := range f.Roles {
		f.bind(role, allNamespaces)
	}
	if allNamespaces && len(spec.Permissions) > 0 {
		f.Notes = []rbac.Note{{Kind: rbac.Assumed, At: rbac.Location{Line: node.Field("permissions").Line(1)},
			Text: "the widest supported install mode, AllNamespaces, " +
				"under which OLM grants `permissions` cluster-wide"}}
		f.addNamespaceReaders()
	}
	services := slices.Concat(csv.Spec.Webhooks, csv.Spec.APIServices.Owned, csv.Spec.APIServices.Required)
	for i, deployment := range spec.Deployments {
		line := node.Field("deployments").Item(i).Line(1)
		f.Workloads = append(f.Workloads, deployment.Spec.Workload(object("Deployment", deployment.Name, line)))
		if deployment.Name != "" && slices.Contains(services, served{deployment.Name}) {
			f.addServingGrants(f.Workloads[i])
		}
	}
	return f
}

// addRoles makes one role for each account, however many entries name it.
func (f *file) addRoles(document manifest.Document, kind string, requests []permissionRequest, list yamltext.Node) {
	for i, r := range requests {
		role := rbac.Role{Object: object(kind, r.ServiceAccountName, list.Item(i).Line(1))}
		at := slices.IndexFunc(f.Roles, func(other rbac.Role) bool { return other.Ref == role.Ref })
		if at < 0 {
			at = len(f.Roles)
			f.Roles = append(f.Roles, role)
		}
		rules, found := document.Rules(r.Rules, list.Item(i).Field("rules"), role.At.Line)
		f.Roles[at].Rules = append(f.Roles[at].Rules, rules...)
		f.Roles[at].Partial = f.Roles[at].Partial || len(found.Gaps) > 0
		f.Add(found)
	}
}

// bind adds the account and the binding that OLM creates for a role. Under AllNamespaces, OLM grants a Role
// cluster-wide. That is modelled as a ClusterRoleBinding to the Role, which no real manifest can hold.
func (f *file) bind(role rbac.Role, allNamespaces bool) {
	account := rbac.Account{Object: object(rbac.KindServiceAccount, role.Name, role.At.Line)}
	if !slices.ContainsFunc(f.Accounts, func(a rbac.Account) bool { return a.Ref == account.Ref }) {
		f.Accounts = append(f.Accounts, account)
	}
	kind, name := rbac.KindClusterRoleBinding, role.Name
	if role.Kind == rbac.KindRole && allNamespaces {
		name += "-all-namespaces"
	} else if role.Kind == rbac.KindRole {
		kind = rbac.KindRoleBinding
	}
	f.grant(object(kind, name, role.At.Line), rbac.Ref{Kind: role.Kind, Name: role.Name}, role.Name)
}

func object(kind, name string, line int) rbac.Object {
	ref := rbac.Ref{Kind: kind, Name: name, Namespace: rbac.UnknownNamespace}
	if manifest.IsClusterScoped(kind) {
		ref.Namespace = ""
	}
	return rbac.Object{Ref: ref, At: rbac.Location{Line: line}}
}
