package verifydoc

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rbacledger/rbacledger/schema/permission"
)

var (
	tokenSyntax = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^']*'|“[^”]*”|‘[^’]*’|\([^()]*\)|(?:\{\{.*?\}\}|\$\([^()]*\)|<[^<>]*>|[^\s,;|\[\]()"])+`)
	namesRemark = regexp.MustCompile(`(?i)resource[ _-]?names?\s*[:=]\s*(.*?)(?:\.\s|\)\s*$|$)`)
	apiVersion  = regexp.MustCompile(`(?:^|/)v\d+(?:(?:alpha|beta)\d+)?$`)
	groupRemark = regexp.MustCompile(`^(?:core|apps|batch|policy|autoscaling|extensions|[a-z0-9-]+(?:\.[a-z0-9-]+)+)$`)
)

var (
	nounsAfterAll = []string{"verb", "verbs", "resource", "resources", "api", "group", "groups", "name", "names"}
	clusterWide   = []string{"cluster-wide", "cluster wide", "clusterwide", "cluster", "all", "all namespaces", "*"}
)

// token is one value of a list, in lower case. A quoted one is taken literally. Without quotes, "all" and "core" have
// their English meaning.
type token struct {
	text             string
	quoted, inParens bool
}

// target is a resource or a URL as a page spells it.
type target struct {
	text   string
	isURL  bool
	groups []string // nil when the page gives none
	names  []string
}

func tokens(text string) []token {
	var found []token
	for _, match := range tokenSyntax.FindAllString(text, -1) {
		t := tokenOf(match)
		t.text = strings.ToLower(t.text)
		if !t.is("", "and", "or", "&", "-", "–", "—", "n/a", "none") {
			found = append(found, t)
		}
	}
	return found
}

// tokenOf takes off the quotes or parentheses, or else the dot that ends a sentence.
func tokenOf(match string) token {
	runes := []rune(match)
	first, last := runes[0], runes[len(runes)-1]
	quoted := first == '"' || strings.ContainsRune("'“‘", first) && strings.ContainsRune("'”’", last)
	if len(runes) < 2 || !quoted && first != '(' {
		return token{text: strings.TrimRight(match, ".")}
	}
	t := token{text: string(runes[1 : len(runes)-1]), quoted: quoted, inParens: !quoted}
	if unquoted, err := strconv.Unquote(match); err == nil {
		t.text = unquoted
	}
	return t
}

func (t token) is(words ...string) bool {
	return !t.quoted && !t.inParens && slices.Contains(words, t.text)
}

// withWildcards reads "all", "all verbs" and "any resource" as a star.
func withWildcards(words []token) []token {
	var out []token
	for i := 0; i < len(words); i++ {
		t := words[i]
		if t.is("all", "any") {
			t.text = permission.All
			for i+1 < len(words) && words[i+1].is(nounsAfterAll...) {
				i++
			}
		}
		out = append(out, t)
	}
	return out
}

func verbsOf(text string) []string {
	var verbs []string
	for _, t := range withWildcards(tokens(text)) {
		switch {
		case t.quoted:
			verbs = append(verbs, t.text)
		case !t.inParens:
			verbs = append(verbs, strings.FieldsFunc(t.text, func(r rune) bool { return r == '/' })...)
		}
	}
	return verbs
}

func groupsOf(text string) []string {
	var groups []string
	for _, t := range withWildcards(tokens(text)) {
		group := t.text
		if !t.quoted {
			group = apiVersion.ReplaceAllString(group, "")
		}
		switch {
		case !t.quoted && (group == "core" || group == "empty" || group == ""):
			groups = append(groups, "")
		case !t.inParens && (len(groups) == 0 || groups[len(groups)-1] != "" || !t.is("api", "group")):
			groups = append(groups, group)
		}
	}
	return slices.Compact(groups)
}

// namesOf returns nil for any name.
func namesOf(text string) []string {
	var names []string
	for _, t := range withWildcards(tokens(text)) {
		if t.is("*") {
			return nil
		}
		if !t.inParens {
			names = append(names, t.text)
		}
	}
	return names
}

func namesInRemark(text string) []string {
	if match := namesRemark.FindStringSubmatch(text); match != nil {
		return namesOf(match[1])
	}
	return nil
}

func urlsOf(text string) []target {
	var urls []target
	for _, t := range withWildcards(tokens(text)) {
		if !t.inParens {
			urls = append(urls, target{text: t.text, isURL: true})
		}
	}
	return urls
}

// resourcesOf also reads URLs, "pods in metrics.k8s.io", "pods (metrics.k8s.io)" and "deployments.apps".
func resourcesOf(text string, groups []string) []target {
	var targets []target
	ungrouped := 0
	words := withWildcards(tokens(text))
	for i := 0; i < len(words); i++ {
		switch t := words[i]; {
		case t.is("in") && i+1 < len(words):
			i++
			if words[i].is("the") && i+1 < len(words) {
				i++
			}
			for ; ungrouped < len(targets); ungrouped++ {
				targets[ungrouped].groups = groupsOf(words[i].spelled())
			}
			for i+1 < len(words) && words[i+1].is("api", "group") {
				i++
			}
		case t.inParens && len(targets) > 0:
			if last := &targets[len(targets)-1]; groupRemark.MatchString(t.text) {
				last.groups = groupsOf(t.text)
				ungrouped = len(targets)
			} else {
				last.names = namesInRemark(t.text)
			}
		case t.inParens:
		case strings.HasPrefix(t.text, "/") && (!t.quoted || groups == nil):
			targets = append(targets, target{text: t.text, isURL: true})
		case groups == nil && strings.Contains(t.text, "."):
			r, _ := permission.Parse(t.text)
			targets = append(targets, target{text: r.Resource, groups: []string{r.Group}})
		default:
			targets = append(targets, target{text: t.text, groups: groups})
		}
	}
	return targets
}

func (t token) spelled() string {
	if t.quoted {
		return strconv.Quote(t.text)
	}
	return t.text
}

// scopeOf reads "cluster-wide" and "namespace x". With bare, for a Namespace field, it also reads "x" alone.
func scopeOf(text string, bare bool) scope {
	text = nameKey(text)
	namespace, named := strings.CutPrefix(text, "namespace ")
	switch {
	case slices.Contains(clusterWide, text):
		return scope{known: true}
	case text == "namespace" || text == "namespaced" || text == "namespace only":
		return scope{true, anyPlaceholder}
	case named || bare && len(tokens(text)) == 1:
		return scope{true, namespace}
	}
	return scope{}
}
