package gocode

import (
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

const (
	rbacPackage = "k8s.io/api/rbac/v1"
	corePackage = "k8s.io/api/core/v1"
	metaPackage = "k8s.io/apimachinery/pkg/apis/meta/v1"
	userPackage = "k8s.io/apiserver/pkg/authentication/user"

	kindRule    = "PolicyRule"
	kindSubject = "Subject"
	kindRoleRef = "RoleRef"
	kindMeta    = "ObjectMeta"
)

// constants are those of Kubernetes' own packages that roles and bindings use.
var constants = map[string]map[string]string{
	rbacPackage: {
		"APIGroupAll":             rbac.All,
		"ResourceAll":             rbac.All,
		"VerbAll":                 rbac.All,
		"NonResourceAll":          rbac.All,
		"GroupKind":               rbac.KindGroup,
		"UserKind":                rbac.KindUser,
		"ServiceAccountKind":      rbac.KindServiceAccount,
		"AutoUpdateAnnotationKey": "rbac.authorization.kubernetes.io/autoupdate",
	},
	corePackage: {
		"NamespaceDefault":               "default",
		"NamespaceNodeLease":             "kube-node-lease",
		"ResourcePods":                   "pods",
		"ResourceServices":               "services",
		"ResourceSecrets":                "secrets",
		"ResourceConfigMaps":             "configmaps",
		"ResourcePersistentVolumeClaims": "persistentvolumeclaims",
		"ResourceQuotas":                 "resourcequotas",
		"ResourceReplicationControllers": "replicationcontrollers",
	},
	metaPackage: {
		"NamespaceDefault":            "default",
		"NamespaceSystem":             "kube-system",
		"NamespacePublic":             "kube-public",
		"LabelSelectorOpIn":           "In",
		"LabelSelectorOpNotIn":        "NotIn",
		"LabelSelectorOpExists":       "Exists",
		"LabelSelectorOpDoesNotExist": "DoesNotExist",
	},
	userPackage: {
		"Anonymous":             "system:anonymous",
		"AllAuthenticated":      "system:authenticated",
		"AllUnauthenticated":    "system:unauthenticated",
		"SystemPrivilegedGroup": "system:masters",
		"NodesGroup":            "system:nodes",
	},
	"k8s.io/cluster-bootstrap/token/api": {"ConfigMapClusterInfo": "cluster-info"},
}

// irregularGroups are the API groups that are not their package's folder plus ".k8s.io".
var irregularGroups = map[string]string{
	"core":              "",
	"apps":              "apps",
	"batch":             "batch",
	"autoscaling":       "autoscaling",
	"policy":            "policy",
	"extensions":        "extensions",
	"rbac":              "rbac.authorization.k8s.io",
	"flowcontrol":       "flowcontrol.apiserver.k8s.io",
	"apiserverinternal": "internal.apiserver.k8s.io",
}

// rbacTypes are the types of the RBAC packages that are read.
var rbacTypes = append([]string{kindRule, kindSubject, kindRoleRef}, manifest.RBACKinds...)

// knownValue returns a constant or variable of Kubernetes' own packages.
func knownValue(importPath, name string) (value, bool) {
	if strings.HasPrefix(importPath, rbacPackage) {
		importPath = rbacPackage
	}
	if constant, found := constants[importPath][name]; found {
		return text(constant), true
	}
	switch group, found := groupOf(importPath); {
	case found && name == "GroupName":
		return text(group), true
	case found && name == "SchemeGroupVersion":
		return &record{fields: []*cell{{name: "Group", value: text(group)}}}, true
	}
	return nil, false
}

func groupOf(importPath string) (string, bool) {
	if strings.HasPrefix(importPath, "sigs.k8s.io/gateway-api/apis/") {
		return "gateway.networking.k8s.io", true
	}
	prefixes := []string{"k8s.io/api/", "k8s.io/apiextensions-apiserver/pkg/apis/", "k8s.io/kube-aggregator/pkg/apis/",
		"k8s.io/metrics/pkg/apis/", "k8s.io/kubernetes/pkg/apis/"}
	for _, prefix := range prefixes {
		if rest, found := strings.CutPrefix(importPath, prefix); found {
			folder, _, _ := strings.Cut(rest, "/")
			if group, irregular := irregularGroups[folder]; irregular {
				return group, true
			}
			return folder + ".k8s.io", true
		}
	}
	return "", false
}

// knownCall returns the result of a library function that names and lists are made with.
func (e *evaluator) knownCall(function string, arguments []value) (value, bool) {
	if len(arguments) == 0 {
		return nil, false
	}
	switch function {
	case "fmt.Sprintf":
		return lazily(func() value { return e.format(arguments[0], arguments[1:]) }), true
	case "knative.dev/pkg/kmeta.ChildName":
		return lazily(func() value { return e.join(arguments, "") }), true
	case "strings.Join":
		return lazily(func() value { return e.join(e.items(arguments[0]), e.text(arguments[len(arguments)-1])) }), true
	case "strings.ToLower":
		return lazily(func() value {
			if t, ok := e.force(arguments[0]).(text); ok && !placeholder.In(string(t)) {
				return text(strings.ToLower(string(t)))
			}
			return arguments[0]
		}), true
	case "slices.Clone", "slices.Compact", "k8s.io/utils/ptr.To", "k8s.io/utils/pointer.Bool", "k8s.io/utils/pointer.BoolPtr":
		return arguments[0], true
	case "slices.Concat":
		return lazily(func() value { return e.concat(arguments...) }), true
	}
	return nil, false
}
