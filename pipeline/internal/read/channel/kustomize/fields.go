package kustomize

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

const (
	kindConfigMap = "ConfigMap"
	kindSecret    = "Secret"
	directive     = "$patch"
	// maxPodDepth is that of a CronJob's spec.jobTemplate.spec.template.spec.
	maxPodDepth = 5
)

var (
	roleKinds     = []string{rbac.KindRole, rbac.KindClusterRole}
	rbacKinds     = []string{rbac.KindRole, rbac.KindClusterRole, rbac.KindRoleBinding, rbac.KindClusterRoleBinding}
	accessKinds   = append([]string{rbac.KindServiceAccount}, rbacKinds...)
	workloadKinds = []string{"Deployment", "DaemonSet", "StatefulSet", "ReplicaSet", "ReplicationController", "DeploymentConfig", "Job", "CronJob", "Pod"}
	// namedKinds are those whose new names kustomize writes into a rule's resourceNames.
	namedKinds = []string{kindConfigMap, kindSecret, "PersistentVolume"}

	// An outline is an object without its bulk, and of its spec only the way to its pods' account.
	bulkFields    = []string{"data", "stringData", "binaryData", "status", "webhooks"}
	podFields     = []string{"spec", "template", "jobTemplate"}
	accountFields = []string{"serviceAccountName", "serviceAccount", directive}

	patterns = sync.OnceValue(func() *lru.Cache[string, *regexp.Regexp] {
		cache, _ := lru.New[string, *regexp.Regexp](256) // fails only for a size below 1
		return cache
	})
)

// fields is a mapping whose values stay encoded.
type fields map[string]json.RawMessage

// inOutline reports whether an outline keeps the field at path, or some of it.
func inOutline(path []string) bool {
	if len(path) == 0 || path[0] != "spec" {
		return len(path) == 0 || !slices.Contains(bulkFields, path[0])
	}
	for depth, name := range path {
		if depth == maxPodDepth || !slices.Contains(podFields, name) {
			return slices.Contains(accountFields, name)
		}
	}
	return true
}

// outline cuts an object down. Mappings that end up empty mean nothing in a patch, but in an object a patch may add to them.
func (f fields) outline(path []string, keepEmpty bool) fields {
	kept := fields{}
	for name, value := range f {
		inner := append(slices.Clip(path), name)
		if !inOutline(inner) {
			continue
		}
		if inner[0] == "spec" && slices.Contains(podFields, name) && bytes.HasPrefix(value, []byte("{")) {
			nested := f.mapping(name).outline(inner, keepEmpty)
			if len(nested) == 0 && !keepEmpty {
				continue
			}
			value = encode(nested)
		}
		kept[name] = value
	}
	return kept
}

// mapping returns the mapping under name, or an empty one.
func (f fields) mapping(name string) fields {
	var nested fields
	if json.Unmarshal(f[name], &nested) != nil || nested == nil {
		return fields{}
	}
	return nested
}

// text returns the string under name, or "".
func (f fields) text(name string) string {
	var value string
	if json.Unmarshal(f[name], &value) != nil {
		return ""
	}
	return value
}

// annotate sets an annotation of an object in place.
func (f fields) annotate(key, value string) {
	metadata := f.mapping("metadata")
	annotations := metadata.mapping("annotations")
	annotations[key] = encode(value)
	metadata["annotations"] = encode(annotations)
	f["metadata"] = encode(metadata)
}

// encode is for values that were decoded from JSON, and so always encode.
func encode[T any](value T) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}

// matches applies one of a selector's patterns. One that does not compile matches, so that kustomize reports it.
func matches(pattern, text string) bool {
	if !strings.ContainsAny(pattern, `\.+*?()|[]{}^$`) {
		return pattern == "" || pattern == text
	}
	compiled, known := patterns().Get(pattern)
	if !known {
		compiled, _ = regexp.Compile("^(?:" + pattern + ")$")
		patterns().Add(pattern, compiled)
	}
	return compiled == nil || compiled.MatchString(text)
}

func matchesAny(pattern string, kinds []string) bool {
	return slices.ContainsFunc(kinds, func(kind string) bool { return matches(pattern, kind) })
}

func isOfInterest(kind string) bool {
	return slices.Contains(accessKinds, kind) || slices.Contains(workloadKinds, kind)
}

func isClusterKind(kind string) bool { return strings.HasPrefix(kind, "Cluster") }
