package validate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac/builtin"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

// The ids of the risk rules that mistakes are reported under.
const (
	WrongAPIGroup  = "wrong-api-group"
	MatchesNothing = "matches-nothing"
)

// Mistake is a part of a rule that does not grant what its author meant.
type Mistake struct{ Rule, Message string }

const audienceVerb = "request-serviceaccounts-token-audience"

var apiVersion = regexp.MustCompile(`(^|/)v\d+((alpha|beta)\d+)?$`)

// Rule returns the mistakes of a rule that the API server accepts.
func Rule(rule rbac.Rule) []Mistake {
	var mistakes []Mistake
	add := func(id, message string) {
		if m := (Mistake{id, message}); message != "" && !slices.Contains(mistakes, m) {
			mistakes = append(mistakes, m)
		}
	}
	judge := func(field string, items []string, fault func(string) string) {
		for _, item := range items {
			if cause := fault(item); cause != "" && !placeholder.MayBeIn(item) {
				add(MatchesNothing, fmt.Sprintf("the %s %q matches nothing: %s", field, item, cause))
			}
		}
	}
	judge("API group", rule.Groups, deadGroup)
	// In such a rule the resources are audiences, which may be any text.
	if slices.Contains(rule.Verbs, audienceVerb) {
		return mistakes
	}
	isMadeUp := func(resource string) bool { return IsMadeUp(rule.Groups, resource) }
	judge("resource", slices.DeleteFunc(slices.Clone(rule.Resources), isMadeUp), deadResource)
	judge("verb", rule.Verbs, deadWord)
	judge("URL", rule.URLs, deadURL)
	// The certificates API itself asks about signers named "example.com/*", and so may an aggregated API.
	if !slices.Contains(rule.Resources, "signers") && !slices.ContainsFunc(rule.Resources, isMadeUp) {
		judge("resource name", rule.Names, deadName)
	}
	for _, resource := range rule.Resources {
		add(MatchesNothing, namesWithNamelessVerbs(rule, resource))
		add(WrongAPIGroup, wrongGroup(rule.Groups, resource))
	}
	return mistakes
}

// IsMadeUp reports whether a resource with a dot may be one that an aggregated API of one of the groups asks the
// authorizer about. One that ends in a group is written as for kubectl.
func IsMadeUp(groups []string, resource string) bool {
	parent, _, _ := strings.Cut(resource, "/")
	_, suffix, dotted := strings.Cut(parent, ".")
	isCustom := func(group string) bool { return !builtin.IsGroup(group) }
	return dotted && slices.ContainsFunc(groups, isCustom) && isCustom(suffix) && !slices.Contains(groups, suffix)
}

func deadGroup(group string) string {
	switch {
	case group == "":
		return ""
	case group == "core":
		return `the core group is written ""`
	case strings.ContainsFunc(group, unicode.IsDigit) && !builtin.IsGroup(group) && apiVersion.MatchString(group):
		return "a group is written without its version"
	}
	return deadWord(group)
}

func deadResource(resource string) string {
	parent, sub, nested := strings.Cut(resource, "/")
	switch {
	case nested && strings.Contains(sub, rbac.All):
		return "subresources have no wildcard, so each must be named"
	case strings.Contains(parent, "."):
		return "the group belongs in apiGroups"
	case strings.ContainsAny(sub, separators):
		return deadWord(sub)
	}
	return deadWord(parent)
}

const separators = ",; \t"

func deadWord(word string) string {
	switch {
	case word == "":
		return "it is empty"
	case placeholder.IsPlain(word):
	case strings.ContainsAny(word, separators):
		return "it is read as one item"
	case strings.ContainsAny(word, "'\"`‘’“”"):
		return "the quotes are part of it"
	case word != rbac.All && strings.Contains(word, rbac.All):
		return "* is a wildcard only on its own"
	case word != strings.ToLower(word):
		return "requests are in lower case"
	}
	return ""
}

func deadURL(url string) string {
	switch prefix := strings.TrimRight(url, rbac.All); {
	case strings.Contains(prefix, rbac.All):
		return "* is a wildcard only at the end"
	case url == "" || prefix != "" && !strings.HasPrefix(url, "/"):
		return "paths start with /"
	}
	return ""
}

func deadName(name string) string {
	if strings.Contains(name, rbac.All) {
		return "names have no wildcard; leave resourceNames out to allow all"
	}
	return ""
}

// CarriesName reports whether a request with a verb can name its object, if that is no subresource.
func CarriesName(verb string) bool { return verb != "create" && verb != "deletecollection" }

// namesWithNamelessVerbs spares subresources, where a create request does name its object.
func namesWithNamelessVerbs(rule rbac.Rule, resource string) string {
	if len(rule.Names) == 0 || len(rule.Verbs) == 0 || slices.Contains(rule.Names, "") ||
		slices.ContainsFunc(rule.Verbs, CarriesName) ||
		strings.ContainsAny(resource, "/*") || placeholder.MayBeIn(resource) || IsMadeUp(rule.Groups, resource) {
		return ""
	}
	return fmt.Sprintf("%s on %s with resourceNames matches nothing: such a request carries no name", strings.Join(rule.Verbs, ", "), resource)
}

// wrongGroup stays silent once a custom group is listed, since that group may have a resource of the same name.
func wrongGroup(groups []string, resource string) string {
	right := builtin.GroupsOf(resource)
	mayServe := func(group string) bool {
		return !builtin.IsGroup(group) || builtin.EverServed(rbac.GroupResource{Group: group, Resource: resource})
	}
	if len(right) == 0 || len(groups) == 0 || strings.HasSuffix(resource, "/finalizers") || slices.ContainsFunc(groups, mayServe) {
		return ""
	}
	return fmt.Sprintf("%s is in %s, not in %s", resource, spellGroups(right), spellGroups(groups))
}

func spellGroups(groups []string) string {
	names := slices.Compact(slices.Sorted(slices.Values(groups)))
	if names[0] == "" {
		names[0] = "the core group"
	}
	return strings.Join(names, " or ")
}
