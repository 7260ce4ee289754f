package scope

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/schema/permission"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

var (
	// clause is "VERB,VERB TARGET,TARGET".
	clause = regexp.MustCompile(`^([^\s\[\]?]+) (\S+)$`)
	// target is a URL, or a resource with its group and name.
	target = regexp.MustCompile(`^(?:(/[^\[\]?]*)|([^./\[\]?][^\[\]?]*)(?:\[([^\[\]?]+)\])?)$`)
	comma  = regexp.MustCompile(`\s*,\s*`)
)

// Key returns a permission as the column permissions of the view findings has it: "VERB RESOURCE GROUP NAME", or
// "VERB URL". The core group and the lack of a name are empty.
func Key(p permission.Permission) string {
	if p.NonResource {
		return escape(p.Verb) + " /" + strings.TrimPrefix(escape(p.URL), "/")
	}
	resource := strings.ReplaceAll(escape(p.Resource), ".", "%2E")
	if rest, isPath := strings.CutPrefix(resource, "/"); isPath {
		resource = "%2F" + rest
	}
	var group, name string
	if p.Group != "" {
		group = strings.ReplaceAll(escape(p.Group), "/", "%2F")
	}
	if p.Named {
		name = escape(p.Name)
	}
	return strings.Join([]string{escape(p.Verb), resource, group, name}, " ")
}

// escape also drops the labels of placeholders, since renaming one changes nothing.
func escape(word string) string {
	if word != "" && placeholder.IsPlain(word) {
		return word
	}
	var escaped []byte
	for _, c := range []byte(placeholder.ReplaceAll(word, "{{}}")) {
		// These would end a word of a pin, or mean something to GLOB.
		if c <= ' ' || strings.IndexByte("\x7f%;,?[]", c) >= 0 {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return cmp.Or(string(escaped), `""`)
}

// SpellPermissions returns the narrowest pin that covers these keys, as in "get,list pods,secrets[tls]; get /metrics".
func SpellPermissions(keys []string) string {
	verbs := map[string][]string{}
	for _, key := range keys {
		words := append(strings.Split(key, " "), "", "", "")
		spelt := permission.Spell(words[2], words[1])
		if words[3] != "" {
			spelt += "[" + words[3] + "]"
		}
		verbs[spelt] = append(verbs[spelt], words[0])
	}
	targets := map[string][]string{}
	for spelt, its := range verbs {
		targets[joinSorted(its)] = append(targets[joinSorted(its)], spelt)
	}
	var clauses []string
	for action, its := range targets {
		clauses = append(clauses, action+" "+joinSorted(its))
	}
	slices.Sort(clauses)
	return strings.Join(clauses, "; ")
}

func joinSorted(words []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(words))), ",")
}

// ParsePermissions returns a pattern for SQLite's GLOB for each permission of a pin. It matches the keys of the
// permissions that this one covers. An empty text has none.
func ParsePermissions(text string) (patterns []string, err error) {
	if text == "" {
		return nil, nil
	}
	for part := range strings.SplitSeq(text, ";") {
		part = strings.Join(strings.Fields(part), " ")
		wrong := fmt.Errorf("permissions must read as in `get,list pods,jobs.batch; get secrets[tls]`, not %q", part)
		words := clause.FindStringSubmatch(comma.ReplaceAllString(part, ","))
		if words == nil {
			return nil, wrong
		}
		for spelt := range strings.SplitSeq(words[2], ",") {
			for verb := range strings.SplitSeq(words[1], ",") {
				parts := target.FindStringSubmatch(spelt)
				if parts == nil || verb == "" {
					return nil, wrong
				}
				patterns = append(patterns, patternOf(verb)+" "+targetPattern(parts[1], parts[2], parts[3]))
			}
		}
	}
	return patterns, nil
}

func targetPattern(url, spelt, name string) string {
	if url != "" {
		prefix := strings.TrimRight(url, permission.All)
		return literal(prefix) + url[len(prefix):]
	}
	r, _ := permission.Parse(spelt)
	resources := patternOf(r.Resource)
	if subresource, isWildcard := strings.CutPrefix(r.Resource, "*/"); isWildcard {
		resources = "*/" + literal(subresource)
	}
	return resources + " " + patternOf(r.Group) + " " + cmp.Or(literal(name), "*")
}

// patternOf leaves a star a wildcard only where it stands alone, as Kubernetes does.
func patternOf(word string) string {
	if word == permission.All {
		return word
	}
	return literal(word)
}

func literal(word string) string { return strings.ReplaceAll(word, "*", "[*]") }
