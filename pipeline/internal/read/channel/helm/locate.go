package helm

import (
	"slices"
	"strings"
	"sync"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
)

// The weights by which closestObject scores a candidate. The name decides, then the rules; the rest only breaks ties.
const (
	nameWeight = 2
	// Each of the first rulesCompared rules adds up to 1/rulesCompared.
	rulesCompared    = 4
	unusedBonus      = 0.01
	literalKindBonus = 0.005
)

// locator finds the lines that rendered objects came from.
// The engine keeps no record of them, so it looks for the most similar text.
type locator struct {
	template string
	// objects are those of the template and of what it calls; elsewhere adds the chart's files and values.
	objects, elsewhere func() []*sketch
	reached            []excerpt
}

func newLocator(reached []excerpt, sources []file) *locator {
	l := &locator{template: reached[0].Name, reached: reached}
	l.objects = sync.OnceValue(func() (all []*sketch) {
		for i, e := range reached {
			if i == 0 || e.Name != l.template && containsAny(e.Text, []string{"kind:", "verbs"}) {
				all = append(all, sketchOf(e)...)
			}
		}
		return all
	})
	l.elsewhere = sync.OnceValue(func() (all []*sketch) {
		for _, f := range sources {
			all = append(all, sketchOf(excerpt{Name: f.Name, Text: f.Text})...)
		}
		return all
	})
	return l
}

// statesRBAC reports whether the template, or one that it calls, spells out a role or a binding.
func (l *locator) statesRBAC() bool {
	return slices.ContainsFunc(l.reached, excerpt.mentionsRBAC) &&
		slices.ContainsFunc(l.objects(), func(s *sketch) bool {
			return s.outermost && (strings.Contains(s.kind, rbac.KindRole) || s.kind == anyKind && len(s.rules) > 0)
		})
}

// locate returns a copy of one document's objects, with locations in the chart's files instead of the rendered text.
func (l *locator) locate(o rbac.Objects) rbac.Objects {
	first := rbac.Location{Path: l.template}
	o = o.Relocated(func(rbac.Location) rbac.Location { return first })
	for i, object := range o.All() {
		var rules []rbac.Rule
		if i < len(o.Roles) {
			rules = o.Roles[i].Rules
		}
		found := closestObject(l.objects(), object.Ref, rules)
		if found == nil {
			found = closestObject(l.elsewhere(), object.Ref, rules)
		}
		if found == nil {
			found = &sketch{at: rbac.Location{Path: l.template}}
		}
		object.At, found.used = found.at, true
		if i == 0 {
			first = found.at
		}
		for j := range rules {
			rules[j].At = l.locateRule(rules[j], found)
		}
	}
	for i := range o.Gaps {
		o.Gaps[i].At = first
	}
	for i := range o.Problems {
		o.Problems[i].At = first
	}
	return o
}

// locateRule prefers the role's own text, and falls back on the role's line.
func (l *locator) locateRule(rule rbac.Rule, role *sketch) rbac.Location {
	const certain, likely = 1, 0.5
	words := wordsOf(rule)
	best, score := closestRule(role.rules, words)
	for _, others := range []func() []*sketch{l.objects, l.elsewhere} {
		if score >= certain {
			break
		}
		for _, object := range others() {
			// Only rules outside any object can have been included. Another object's rules are its own.
			other, similarity := closestRule(object.rules, words)
			if object.kind == "" && similarity > score {
				best, score = other, similarity
			}
		}
	}
	if score < likely {
		return role.at
	}
	best.used = true
	return best.at
}

func closestObject(candidates []*sketch, ref rbac.Ref, rules []rbac.Rule) *sketch {
	var best *sketch
	bestScore := -1.0
	for _, s := range candidates {
		if s.kind != ref.Kind && s.kind != anyKind {
			continue
		}
		score := nameWeight * nameSimilarity(s.name, ref.Name)
		for _, rule := range rules[:min(len(rules), rulesCompared)] {
			_, similarity := closestRule(s.rules, wordsOf(rule))
			score += similarity / rulesCompared
		}
		if !s.used {
			score += unusedBonus
		}
		if s.kind == ref.Kind {
			score += literalKindBonus
		}
		if score > bestScore {
			best, bestScore = s, score
		}
	}
	return best
}

// nameSimilarity is 0 if the literal parts of pattern rule a name out, and nears 1 as they spell more of it.
func nameSimilarity(pattern, name string) float64 {
	literal, rest := 0, name
	for first := true; ; first = false {
		part, action, more := strings.Cut(pattern, "{{")
		part = strings.TrimSpace(part)
		at := strings.Index(rest, part)
		if at < 0 || first && at > 0 || !more && (!strings.HasSuffix(rest, part) || first && rest != part) {
			return 0
		}
		literal += len(part)
		rest = rest[at+len(part):]
		if !more {
			return 0.5 + 0.5*float64(literal)/float64(len(name)+1)
		}
		_, pattern, _ = strings.Cut(action, "}}")
	}
}

// closestRule returns the rule with the largest share of words in common; of equals, the first that is still free.
func closestRule(candidates []*sketch, words []string) (best *sketch, score float64) {
	for _, s := range candidates {
		shared := 0
		for _, word := range words {
			if slices.Contains(s.words, word) {
				shared++
			}
		}
		similarity := float64(shared) / float64(max(len(words), len(s.words), 1))
		if similarity > score || best != nil && similarity == score && best.used && !s.used {
			best, score = s, similarity
		}
	}
	return best, score
}

func wordsOf(rule rbac.Rule) []string {
	words := slices.Concat(rule.Groups, rule.Resources, rule.Names, rule.URLs, rule.Verbs)
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}
