package risk

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/schema/suggest"
)

// Override is one entry of the config's risks list. Fields left empty keep the rule's values.
type Override struct {
	ID            string   `yaml:"id" doc:"Required. A rule to change, or the id of a new one."`
	Severity      string   `yaml:"severity" doc:"critical, high, medium, low or info. Required for a new rule."`
	Why           string   `yaml:"why" doc:"Why it matters."`
	Advice        string   `yaml:"advice" doc:"What to do about it."`
	CIS           string   `yaml:"cis" doc:"Its number in the CIS Kubernetes Benchmark."`
	Scope         string   `yaml:"scope" doc:"tiered, cluster, kube-system or any."`
	Disabled      bool     `yaml:"disabled" doc:"Turns the rule off."`
	APIGroups     []string `yaml:"api_groups" doc:"The groups that it matches; an empty text is the core group."`
	Resources     []string `yaml:"resources" doc:"The resources that it matches."`
	ResourceNames []string `yaml:"resource_names" doc:"The only objects of interest."`
	URLs          []string `yaml:"urls" doc:"The non-resource URLs that it matches."`
	Verbs         []string `yaml:"verbs" doc:"The verbs that it matches."`
}

var validID = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]*$`)

// Apply returns rules with one of them changed, or a new one added. It leaves its argument as it is.
func Apply(rules []Rule, o Override) ([]Rule, error) {
	if o.ID == "" {
		return nil, errors.New("a risk rule needs an id")
	}
	rules = slices.Clone(rules)
	i := slices.IndexFunc(rules, func(r Rule) bool { return r.ID == o.ID })
	var err error
	switch {
	case i < 0 && !o.hasPattern():
		return nil, fmt.Errorf("%w A new rule needs verbs, and resources or urls",
			suggest.Unknown("risk rule", o.ID, IDs(rules)))
	case i < 0 && !validID.MatchString(o.ID):
		err = errors.New("an id is made of lower-case letters, digits, dots, dashes and underscores")
	case i < 0 && o.Severity == "":
		err = errors.New("a new rule needs a severity")
	case i < 0:
		rules = append(rules, Rule{ID: o.ID, Scope: ScopeTiered, Why: "The config marks this permission as a risk."})
		err = o.edit(&rules[len(rules)-1])
	case !rules[i].IsAboutPermissions() && (o.hasPattern() || o.Scope != ""):
		err = errors.New("it is not about permissions, so only severity, why, advice, cis and disabled can be set")
	case len(rules[i].Combo) > 0 && o.hasPattern():
		err = errors.New("the parts of a combination cannot be changed")
	default:
		err = o.edit(&rules[i])
	}
	if err != nil {
		return nil, fmt.Errorf("risk rule %q: %w", o.ID, err)
	}
	return rules, nil
}

// IDs returns the ids of rules.
func IDs(rules []Rule) []string {
	ids := make([]string, len(rules))
	for i, rule := range rules {
		ids[i] = rule.ID
	}
	return ids
}

func (o Override) hasPattern() bool {
	return len(o.APIGroups)+len(o.Resources)+len(o.ResourceNames)+len(o.URLs)+len(o.Verbs) > 0
}

func (o Override) edit(rule *Rule) error {
	severity, err := ParseSeverity(cmp.Or(o.Severity, string(rule.Severity)))
	if err != nil {
		return err
	}
	if !slices.Contains([]string{"", ScopeTiered, ScopeCluster, ScopeKubeSystem, ScopeAny}, o.Scope) {
		return fmt.Errorf("unknown scope %q: use tiered, cluster, kube-system or any", o.Scope)
	}
	rule.Severity, rule.Scope, rule.Disabled = severity, cmp.Or(o.Scope, rule.Scope), rule.Disabled || o.Disabled
	rule.Why, rule.Advice, rule.CIS = cmp.Or(o.Why, rule.Why), cmp.Or(o.Advice, rule.Advice), cmp.Or(o.CIS, rule.CIS)
	// Who rates a rule for one cloud runs that cloud.
	if o.Severity != "" {
		rule.Under = ""
	}
	if !o.hasPattern() {
		return nil
	}
	if len(o.Resources) > 0 {
		rule.Pairs = nil
	}
	replace(&rule.Groups, o.APIGroups)
	replace(&rule.Resources, o.Resources)
	replace(&rule.Names, o.ResourceNames)
	replace(&rule.URLs, o.URLs)
	replace(&rule.Verbs, o.Verbs)
	rule.Also = nil
	return checkPattern(rule.Pattern)
}

func replace(list *[]string, with []string) {
	if len(with) > 0 {
		*list = slices.Clone(with)
	}
}

// checkPattern refuses a pattern that could never fire, since a silent rule looks like a clean audit.
func checkPattern(p Pattern) error {
	switch {
	case len(p.Verbs) == 0:
		return errors.New(`it needs verbs; "*" means any`)
	case len(p.URLs) > 0 && len(p.Groups)+len(p.Resources)+len(p.Names) > 0:
		return errors.New("urls cannot be mixed with api_groups, resources or resource_names")
	case len(p.URLs) == 0 && len(p.Resources) == 0:
		return errors.New("it needs resources or urls")
	case len(p.URLs) == 0 && len(p.Groups) == 0:
		return errors.New(`it needs api_groups; "" is the core group and "*" means any`)
	case slices.Contains(p.Groups, "core"):
		return errors.New(`the core group is written ""`)
	case slices.Contains(p.Names, "*"):
		return errors.New("leave resource_names out to mean any name")
	}
	for _, word := range slices.Concat(p.Groups, p.Resources, p.Verbs) {
		if word != strings.ToLower(word) || strings.ContainsAny(word, ", ") {
			return fmt.Errorf("%q must be one lower-case word", word)
		}
	}
	for _, url := range p.URLs {
		if url != "*" && !strings.HasPrefix(url, "/") {
			return fmt.Errorf("the URL %q must start with /", url)
		}
	}
	return nil
}
