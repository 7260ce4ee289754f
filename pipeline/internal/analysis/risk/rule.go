// Package risk rates permissions. Its rules are data: rules.yaml holds the defaults, and the config changes them.
package risk

import (
	_ "embed"

	"go.yaml.in/yaml/v3"
)

// The scopes of a rule: where a grant must apply for the rule to fire.
const (
	// ScopeTiered has the rule's severity cluster-wide and in kube-system, and one lower in any other namespace.
	ScopeTiered = "tiered"
	// ScopeCluster fires only cluster-wide.
	ScopeCluster = "cluster"
	// ScopeKubeSystem fires cluster-wide and in kube-system.
	ScopeKubeSystem = "kube-system"
	// ScopeAny has the same severity everywhere.
	ScopeAny = "any"
)

// Rule is one kind of finding. One with neither a pattern nor Combo is fired by its id, not by Book.Match.
type Rule struct {
	ID       string
	Severity Severity
	Why      string `json:",omitempty"`
	Advice   string `json:",omitempty"`
	CIS      string `json:",omitempty"`
	Disabled bool   `json:",omitempty"`

	Pattern `yaml:",inline"`
	// Also holds further patterns that fire the rule.
	Also []Pattern `json:",omitempty"`
	// Needs holds patterns of which the subject must hold one as well, in any of its roles.
	Needs []Pattern `json:",omitempty"`
	// Combo lists parts that the subject must all hold. Any one pattern of a part satisfies it.
	Combo [][]Pattern `json:",omitempty"`
	// Pairs, in a rule of two parts, gives for each resource of the first those of the second that complete it.
	Pairs map[string][]string `json:",omitempty"`
	// Under is the general rule that this one, which holds on some clusters only, folds under.
	Under string `json:",omitempty"`

	Scope string `json:",omitempty"`
	// Namespaces are treated as kube-system is.
	Namespaces []string `json:",omitempty"`
	// Named caps the severity of grants that resourceNames restrict, unless the name is one of StrongNames.
	Named       Severity `json:",omitempty"`
	StrongNames []string `json:",omitempty" yaml:"strong_names"`
}

// Pattern matches a grant that allows any of its verbs on any of its resources or URLs, directly or through a wildcard.
// In a pattern "*" means any value, and "pods/*" any subresource. A verb that ends in ":*" means those that a grant
// spells out with that prefix.
type Pattern struct {
	Groups    []string `json:",omitempty"`
	Resources []string `json:",omitempty"`
	// Names, if any, are the only objects of interest. A grant without resourceNames reaches them too.
	Names []string `json:",omitempty"`
	URLs  []string `json:",omitempty"`
	Verbs []string `json:",omitempty"`
	// ClusterScoped marks custom resources that no RoleBinding reaches. Built-in ones are known.
	ClusterScoped bool `json:",omitempty" yaml:"cluster_scoped"`
	// Wildcard names the fields in which the grant itself must hold a wildcard: group, resource, verb or url.
	Wildcard []string   `json:",omitempty"`
	Except   Exceptions `json:",omitzero"`
}

// Exceptions are values, as a grant spells them, that a pattern leaves to another rule.
type Exceptions struct {
	Groups    []string `json:",omitempty"`
	Resources []string `json:",omitempty"`
	Names     []string `json:",omitempty"`
	// Unnamed leaves out grants without resourceNames.
	Unnamed bool `json:",omitempty"`
}

//go:embed rules.yaml
var defaultRules []byte

// Defaults returns a fresh copy of the built-in rules.
func Defaults() []Rule {
	var rules []Rule
	// The file is fixed at build time, and the tests fail if it does not parse.
	if yaml.Unmarshal(defaultRules, &rules) != nil {
		return nil
	}
	return rules
}

// IsAboutPermissions reports whether Book.Match can fire the rule.
func (r Rule) IsAboutPermissions() bool { return len(r.Verbs)+len(r.Combo) > 0 }
