package gitops

import (
	"encoding/json"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

const (
	fluxGroup       = ".toolkit.fluxcd.io"
	fluxLegacyGroup = "helm.fluxcd.io"
	argoGroup       = "argoproj.io"

	kindConfigMap      = "ConfigMap"
	kindSecret         = "Secret"
	kindHelmRelease    = "HelmRelease"
	kindHelmChart      = "HelmChart"
	kindHelmRepository = "HelmRepository"
	kindOCIRepository  = "OCIRepository"
	kindGitRepository  = "GitRepository"
	kindKustomization  = "Kustomization"
	kindApplication    = "Application"
	kindApplicationSet = "ApplicationSet"

	// maxSupportSize is what an API server stores of one ConfigMap or Secret, several times over.
	maxSupportSize = 4 << 20
)

var (
	installKinds = []string{kindHelmRelease, kindApplication, kindApplicationSet}
	// supportKinds are those that an install refers to, or that change one.
	supportKinds = []string{kindHelmRepository, kindOCIRepository, kindGitRepository, kindHelmChart, kindKustomization,
		kindConfigMap, kindSecret}
)

// object is one object of the repository, as it reaches a cluster.
type object struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"metadata"`
	Spec       json.RawMessage `json:"spec"`
	Data       json.RawMessage `json:"data"`
	StringData json.RawMessage `json:"stringData"`
	// SOPS is set in an encrypted object.
	SOPS json.RawMessage `json:"sops"`

	at rbac.Location
	// root is the kustomization that builds it, or "".
	root string
}

// groupKind tells Flux's and Argo CD's kinds from those of the same name in other groups.
type groupKind struct{ group, kind string }

func (o *object) kind() groupKind {
	group, _, _ := strings.Cut(o.APIVersion, "/")
	if strings.HasSuffix(group, fluxGroup) {
		group = fluxGroup
	}
	return groupKind{group, o.Kind}
}

// content is all of the object that can bear on an install.
func (o *object) content() string { return string(o.Spec) + string(o.Data) + string(o.StringData) }

// objectReference is how one of Flux's objects names another.
type objectReference struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

// scalar is a string that people also write as a number, as in "version: 1.2".
type scalar string

func (s *scalar) UnmarshalJSON(text []byte) error {
	if strings.ContainsAny(string(text[:1]), `"{[n`) {
		return json.Unmarshal(text, (*string)(s))
	}
	*s = scalar(text)
	return nil
}
