package solve

import (
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
)

var (
	comment   = regexp.MustCompile(`(?m)(^|\s)#.*`)
	bearsRBAC = regexp.MustCompile(
		`\b(apiGroups|verbs|resourceNames|nonResourceURLs|roleRef):|kind: *"?(Cluster)?Role|aggregate-to-`)
	// rbacWords has a part of each match of bearsRBAC.
	rbacWords = []string{"apiGroups", "verbs", "resourceNames", "nonResourceURLs", "roleRef", "Role", "aggregate-to-"}
	kindWord  = regexp.MustCompile(`^\s*(Cluster|(Cluster)?Role(Binding)?)\b`)

	grantSections = []string{"rules", "subjects", "roleRef", "aggregationRule"}
	// wordKeys are those of a rule under which any word is a grant.
	wordKeys = []string{"apiGroups", "resources", "verbs", "nonResourceURLs"}
)

// outline is where in a YAML document the output stands: under which top key, and after which key of any depth.
type outline struct{ section, key string }

func (w *walker) noteText(at Place, printed string) {
	if !w.emitting {
		return
	}
	text := outlineOf(printed)
	if text.continues && slices.Contains(grantSections, w.section) || text.bearsRBAC || w.key == "kind" && text.isKind {
		w.addBranch(at, true)
	}
	for _, key := range text.keys {
		w.key = key.name
		// A named template is indented by its caller, so its keys only seem to be at the top.
		if !key.indented && (len(w.calls) == 1 || isTopKey(w.key)) {
			w.section = w.key
		}
	}
}

// textOutline is what a piece of text says wherever it is printed.
type textOutline struct {
	continues, bearsRBAC, isKind bool
	keys                         []yamlKey
}

// yamlKey is a key at the start of a line. One without a name is the start of a document.
type yamlKey struct {
	name     string
	indented bool
}

var outlineOf = sandbox.Remember(func(text string) textOutline {
	if strings.Contains(text, "#") {
		text = comment.ReplaceAllString(text, "")
	}
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	o := textOutline{
		continues: first != "" && first != "---" && !strings.HasPrefix(first, "apiVersion"),
		bearsRBAC: search.Has([]byte(text), rbacWords...) && bearsRBAC.MatchString(text),
		isKind:    kindWord.MatchString(first),
	}
	for line := range strings.Lines(text) {
		key := strings.TrimLeft(line, " \t-")
		rest := strings.TrimLeftFunc(key, search.IsWordLetter)
		if strings.HasPrefix(line, "---") {
			o.keys = append(o.keys, yamlKey{})
		} else if rest != key && strings.HasPrefix(rest, ":") {
			o.keys = append(o.keys, yamlKey{key[:len(key)-len(rest)], key != line})
		}
	}
	return o
})

func isTopKey(key string) bool {
	return slices.Contains(grantSections, key) || key == "" || key == "apiVersion" || key == "metadata" || key == "spec"
}

// noteAction looks at what an action prints.
func (w *walker) noteAction(at Place, result *term) {
	if result.is(choiceTerm) && (w.key == "kind" || slices.Contains(grantSections, w.section)) {
		w.addBranch(at, false, guard{term: result.args[0], want: true})
		w.addBranch(at, false, guard{term: result.args[0]})
	}
	w.noteNames(at, result)
	values := w.values(result)
	// What a file or a default value holds is granted although the template has no text for it.
	hasContent := func(value *term) bool { return truthy.holds(w.defaultOf(wholeOf(value.path))) }
	mayGrant := w.section == "" || slices.Contains(grantSections, w.section)
	if mayGrant && (result == nil || slices.ContainsFunc(values, hasContent)) {
		w.addBranch(at, false)
	}
	for _, value := range values {
		u := w.useOf(value.path)
		u.printed = true
		// A namespace that is left empty by default can send a role or a binding anywhere.
		if w.section == "metadata" && w.key == "namespace" && !hasContent(value) {
			w.addBranch(at, false, guard{term: value, want: true})
		}
		_, isText := w.defaultOf(value.path).(string)
		// A list that is made from one text, or into one, has only words.
		whole := w.useOf(wholeOf(value.path))
		hasWords := whole.separator != "" || whole.joined
		isText = isText || hasWords
		takesRules := w.section == "rules" && w.key != "resourceNames" && (!hasWords || slices.Contains(wordKeys, w.key))
		takesObjects := w.section == "" && !isText && (u.asList || slices.Contains(value.path, anyItem))
		if takesRules || takesObjects {
			w.addWholesale(at, value.path, takesObjects)
		}
	}
}

// noteNames adds the branch on which a list of resource names is empty, which allows every name.
func (w *walker) noteNames(at Place, names *term) {
	if w.key != "resourceNames" || !names.is(valueTerm) {
		return
	}
	if _, isList := w.defaultOf(names.path).([]any); isList {
		w.addBranch(at, false, guard{term: names})
	}
}

func (w *walker) addWholesale(at Place, path []string, objects bool) {
	key := spellPath(wholeOf(path))
	if key != "" && !slices.ContainsFunc(w.Wholesale, func(other Wholesale) bool { return other.Key == key }) {
		w.Wholesale = append(w.Wholesale, Wholesale{at, key, objects})
	}
}

// wholeOf returns the path of the list or open table that a value is part of, or else its own.
func wholeOf(path []string) []string {
	if i := slices.IndexFunc(path, func(key string) bool { return key == anyItem || key == Placeholder }); i >= 0 {
		return path[:i]
	}
	return path
}

func (w *walker) addBranch(at Place, text bool, more ...guard) {
	if w.emitting {
		w.Branches = append(w.Branches, Branch{at, text, slices.Concat(w.guards, more)})
	}
}

// onlyRestricts reports whether a body adds resource names to a rule that stands without it.
func onlyRestricts(body *parse.ListNode) bool {
	var text []byte
	for _, node := range body.Nodes {
		if node, isText := node.(*parse.TextNode); isText {
			text = append(text, node.Text...)
		}
	}
	return strings.Contains(string(text), "resourceNames") && !strings.Contains(string(text), "resources:")
}
