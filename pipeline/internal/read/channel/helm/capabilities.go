package helm

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac/builtin"
)

const (
	defaultKubeVersion = "v1.37.0"
	// lastWithPodSecurityPolicy is a minor version. The type is gone from Kubernetes' libraries, and its dates with it.
	lastWithPodSecurityPolicy = 24
)

// lifecycle is what a beta type of Kubernetes knows of itself.
type lifecycle interface {
	APILifecycleIntroduced() (major, minor int)
	APILifecycleRemoved() (major, minor int)
}

// capabilities returns what templates learn of the cluster.
func (s settings) capabilities() (*common.Capabilities, error) {
	kube, err := common.ParseKubeVersion(cmp.Or(s.KubeVersion, defaultKubeVersion))
	if err != nil {
		return nil, fmt.Errorf("the profile's Kubernetes version: %w", err)
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *kube
	if !s.Template.Offline {
		capabilities.APIVersions = slices.Concat(builtin.APIVersions(), removedSince(minorOf(kube.Version)))
	}
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, s.APIVersions)
	return capabilities, nil
}

// removedSince returns the beta APIs that a cluster of an earlier minor version served, and the table's does not.
func removedSince(minor int) []string {
	current := minorOf(builtin.Version())
	if minor >= current {
		return nil
	}
	var served []string
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		dated, isDated := reflect.New(goType).Interface().(lifecycle)
		if !isDated || !strings.Contains(kind.Version, "beta") {
			continue
		}
		_, introduced := dated.APILifecycleIntroduced()
		_, removed := dated.APILifecycleRemoved()
		if introduced <= minor && minor < removed && removed <= current {
			served = append(served, kind.GroupVersion().String(), path.Join(kind.GroupVersion().String(), kind.Kind))
		}
	}
	if minor <= lastWithPodSecurityPolicy {
		served = append(served, "policy/v1beta1/PodSecurityPolicy")
	}
	slices.Sort(served)
	return slices.Compact(served)
}

// minorOf takes a valid version such as v1.30.2.
func minorOf(version string) int {
	_, rest, _ := strings.Cut(version, ".")
	digits, _, _ := strings.Cut(rest, ".")
	minor, _ := strconv.Atoi(strings.TrimRight(digits, "+"))
	return minor
}
