// Package gitconfig reads git's configuration. It runs no program.
package gitconfig

import (
	"slices"
	"strings"
)

// Config is a list of settings in the order that git reads them, so a later one overrides an earlier one.
//
// A key is "section.name" or "section.subsection.name". Only the subsection is case-sensitive.
type Config []setting

type setting struct {
	key   key
	value string
}

// key has its section and name in lower case.
type key struct{ section, subsection, name string }

// Get returns the last value of a key, or "".
func (c Config) Get(key string) string {
	value, _ := c.Lookup(key)
	return value
}

// Lookup returns the last value of a key, and whether it is set.
func (c Config) Lookup(key string) (string, bool) {
	values := c.All(key)
	if len(values) == 0 {
		return "", false
	}
	return values[len(values)-1], true
}

// All returns every value of a key.
func (c Config) All(key string) []string {
	wanted := parseKey(key)
	var values []string
	for _, s := range c {
		if s.key == wanted {
			values = append(values, s.value)
		}
	}
	return values
}

// Remotes returns the names of the remotes, in the order of their first settings.
func (c Config) Remotes() []string {
	var names []string
	for _, s := range c {
		if s.key.section == "remote" && s.key.subsection != "" && !slices.Contains(names, s.key.subsection) {
			names = append(names, s.key.subsection)
		}
	}
	return names
}

// RewriteURL applies the url.<base>.insteadOf rule with the longest match.
func (c Config) RewriteURL(url string) string {
	rewritten, longest := url, 0
	for _, s := range c {
		if s.key.section != "url" || s.key.subsection == "" || s.key.name != "insteadof" {
			continue
		}
		if rest, ok := strings.CutPrefix(url, s.value); ok && len(s.value) > longest {
			rewritten = s.key.subsection + rest
			longest = len(s.value)
		}
	}
	return rewritten
}

// parseKey splits at the first and the last dot, since a subsection may contain dots.
func parseKey(text string) key {
	section, name, _ := strings.Cut(text, ".")
	subsection := ""
	if dot := strings.LastIndex(name, "."); dot >= 0 {
		subsection, name = name[:dot], name[dot+1:]
	}
	return key{strings.ToLower(section), subsection, strings.ToLower(name)}
}
