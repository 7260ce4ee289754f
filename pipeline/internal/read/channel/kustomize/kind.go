package kustomize

import (
	"regexp"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/manifest"
)

const (
	kindConfigMap = "ConfigMap"
	kindSecret    = rbac.KindSecret
)

var (
	roleKinds   = []string{rbac.KindRole, rbac.KindClusterRole}
	accessKinds = append([]string{rbac.KindServiceAccount}, manifest.RBACKinds...)
	// namedKinds are those whose new names kustomize writes into a rule's resourceNames.
	namedKinds = []string{kindConfigMap, kindSecret, "PersistentVolume"}

	patterns = sync.OnceValue(func() *lru.Cache[string, *regexp.Regexp] {
		cache, _ := lru.New[string, *regexp.Regexp](256) // fails only for a size below 1
		return cache
	})
)

// matches applies one of a selector's patterns. One that does not compile matches, so that kustomize reports it.
func matches(pattern, text string) bool {
	if isLiteral(pattern) {
		return pattern == "" || pattern == text
	}
	compiled, known := patterns().Get(pattern)
	if !known {
		compiled, _ = regexp.Compile("^(?:" + pattern + ")$")
		patterns().Add(pattern, compiled)
	}
	return compiled == nil || compiled.MatchString(text)
}

func isLiteral(pattern string) bool { return regexp.QuoteMeta(pattern) == pattern }

func matchesAny(pattern string, kinds []string) bool {
	return slices.ContainsFunc(kinds, func(kind string) bool { return matches(pattern, kind) })
}

// isOfInterest reports whether objects of a kind are part of the result.
func isOfInterest(kind string) bool {
	return slices.Contains(accessKinds, kind) || slices.Contains(manifest.WorkloadKinds, kind)
}
