package rbac

import (
	"fmt"
	"iter"
)

// MaxRulePermissions bounds the cross product of one rule. Readers turn a larger rule into a gap.
const MaxRulePermissions = 100_000

// Location is a place in a repository. Line is 0 when it is not known.
type Location struct {
	Path string `json:",omitempty"`
	Line int    `json:",omitempty"`
}

// Rule is a policy rule as written.
type Rule struct {
	Groups    []string `json:",omitempty"`
	Resources []string `json:",omitempty"`
	Names     []string `json:",omitempty"`
	URLs      []string `json:",omitempty"`
	Verbs     []string `json:",omitempty"`
	// Comment is the author's text beside the rule, on one line and without comment signs.
	Comment string `json:",omitempty"`
	// Doubt is why the rule may not be granted as it stands: it rests on an undecided branch or an unknown value.
	Doubt string `json:",omitempty"`
	At    Location
}

// Permissions yields the rule's cross product, repeats included.
func (r Rule) Permissions() iter.Seq[Permission] {
	names, named := r.Names, len(r.Names) > 0
	if !named {
		names = []string{""}
	}
	return func(yield func(Permission) bool) {
		for _, verb := range r.Verbs {
			for _, url := range r.URLs {
				if !yield(Permission{URL: url, Verb: verb, NonResource: true}) {
					return
				}
			}
			for _, group := range r.Groups {
				for _, resource := range r.Resources {
					for _, name := range names {
						if !yield(Permission{Group: group, Resource: resource, Name: name, Named: named, Verb: verb}) {
							return
						}
					}
				}
			}
		}
	}
}

// Size returns how many permissions the rule yields. It is a float because the product of hostile lists overflows.
func (r Rule) Size() float64 {
	targets := float64(len(r.Groups))*float64(len(r.Resources))*float64(max(1, len(r.Names))) + float64(len(r.URLs))
	return targets * float64(len(r.Verbs))
}

// CheckSize returns an error for a rule too large to expand.
func (r Rule) CheckSize() error {
	if size := r.Size(); size > MaxRulePermissions {
		return fmt.Errorf("the rule expands to %.0f permissions, over the limit of %d", size, MaxRulePermissions)
	}
	return nil
}
