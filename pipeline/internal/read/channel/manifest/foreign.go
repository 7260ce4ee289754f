package manifest

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/search"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/yamltext"
)

// foreignExtensions are those of languages that can state RBAC and that no channel reads.
var foreignExtensions = strings.Fields(`.jsonnet .libsonnet .cue .dhall .nix .ncl .pkl .k .star .tf .tofu .hcl .bicep
	.sh .bash .ps1 .py .ts .java .kt .scala .groovy .cs .rs .rb .tpl .template .gotmpl .gotpl .tftpl .j2 .jinja .jinja2
	.mustache .erb`)

const (
	// longestValue bounds the text that is matched after a key.
	longestValue = 4 << 10
	// assigned leads from a key to its value, in an object, a call or a builder.
	assigned = `\\?["']?\s*(?::{1,3}|\+:|=|\(|=>)\s*`
	// listStart is what may stand before the first item: brackets, a constructor, or YAML's dash.
	listStart = `(?:(?:Some|vec!|new|List\.of|listOf|Arrays\.asList|Seq|Listing|List<string>)\s*|[\[({\]]\s*)*(?:-\s+)?`
	verbWord  = `(?:(?:get|list|watch|create|update|patch|delete|deletecollection|bind|escalate|impersonate|use|` +
		`approve|sign|proxy)\b|\*)`
)

var (
	// These are how other languages name their tests, and text that is documentation.
	asidePrefixes = strings.Fields("test_ conftest. README NOTES CHANGELOG")
	asideEndings  = strings.Fields("Test Tests IT .spec _spec .stories _stories .mock _mock .mocks _mocks .cy _cy .d _d")

	commentSigns = []string{"#", "//", "* ", "*/", "/*", "-- ", "--\t"}
	// aboutRBAC tells roles from audit policies and access reviews, which have verbs and resources too.
	aboutRBAC = regexp.MustCompile(`(?i)rbac\.authorization\.k8s\.io|cluster_?role|role_?binding|policy_?rule|` +
		`kubernetes_role|rbac\W?v1|\brole\.(?:new|with|mixin)|kind\W+role\b`)
	// These start with a word without its first letter, whose case varies: a literal lets the search skip ahead.
	verbsList     = search.NewPattern("erbs", assigned+listStart+`\\?["']?`+verbWord)
	resourcesList = search.NewPattern("esource", `(?:s|_?(?:URLs|Urls|urls))`+assigned)
	// roleReference follows that key. It needs an object or a call, which a type's field or a lookup lacks.
	roleReference = regexp.MustCompile(`^(?:\\?["']?\s*(?::{1,3}|\+:|=)?\s*(?:\{|\r?\n\s+\w+:)|` +
		`\.with|\s*=\s*[\w.]+\()[^}]{0,200}?(?:[nN]ame\\?["']?\s*(?::|=|\()\s*\\?(["']?)([^\s"',)}\\]+))`)
	continuedText = regexp.MustCompile(`^["']\s*[+%]`)
	subjectsList  = search.NewPattern("ubject", `s?(?:`+assigned+`|\s*\{)`)
	createCommand = regexp.MustCompile(`^[^#\n]*?(?:kubectl|KUBECTL\}?"?|\boc)\s[^\n]*?` +
		`(?:create\s+(?:cluster)?role(?:binding)?\s|policy\s+add-(?:cluster-)?role-to-)`)
	printCommand = regexp.MustCompile(`^\s*(?:echo|printf|print|log\w*|warn\w*|info)\b`)
)

// foreign is the RBAC that a text in another language spells out.
type foreign struct {
	// Line is where the first of it stands.
	Line int
	// Rules has the words of each rule's lists. It holds nil for a rule that is computed, and for a command.
	Rules []*foreignRule `json:",omitempty"`
	// Bound has the names of the roles that it binds, where they are written out.
	Bound []string `json:",omitempty"`
}

type foreignRule struct{ Resources, Verbs []string }

func isForeignName(name string) bool {
	ext := path.Ext(name)
	starts := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	ends := func(ending string) bool { return strings.HasSuffix(name[:len(name)-len(ext)], ending) }
	return slices.Contains(foreignExtensions, strings.ToLower(ext)) && !IsManifestName(name) &&
		!slices.ContainsFunc(asidePrefixes, starts) && !slices.ContainsFunc(asideEndings, ends)
}

// scanForeign returns nil unless the text has a rule with literal verbs, a binding, or a command that creates either.
// Names of kinds alone are no RBAC.
func scanForeign(text []byte) *foreign {
	if !search.Has(text, "Role", "rbac", "Rbac", "Rule", "_role", "kubectl", "KUBECTL", "oc ") ||
		!search.Has(text, "erbs", "role", "RoleRef") {
		return nil
	}
	text = withoutComments(yamltext.WithBlankSchemas(text))
	var f foreign
	starts := append(f.addRules(text), f.addBindings(text)...)
	// The group is spelt out in the large files, which the pattern would take long over.
	if len(starts) > 0 && !search.Has(text, "rbac.authorization.k8s.io") && !aboutRBAC.Match(text) {
		f, starts = foreign{}, nil
	}
	starts = append(starts, f.addCommands(text)...)
	if len(starts) == 0 {
		return nil
	}
	f.Line = 1 + bytes.Count(text[:slices.Min(starts)], []byte("\n"))
	return &f
}

// withoutComments empties the lines that are comments in any of the languages. It looks for the signs, since a
// script that holds a bundle has many lines and few comments.
func withoutComments(text []byte) []byte {
	var comments []int
	for _, sign := range commentSigns {
		for at := range search.All(text, sign) {
			if before := bytes.TrimRight(text[:at], " \t"); len(before) == 0 || before[len(before)-1] == '\n' {
				comments = append(comments, len(before))
			}
		}
	}
	slices.Sort(comments)
	kept, done := make([]byte, 0, len(text)), 0
	for _, start := range comments {
		kept = append(append(kept, text[done:start]...), '\n')
		_, rest, _ := bytes.Cut(text[start:], []byte("\n"))
		done = len(text) - len(rest)
	}
	return append(kept, text[done:]...)
}

// addCommands adds the commands that create a role or a binding, and returns where their lines start.
func (f *foreign) addCommands(text []byte) (starts []int) {
	for end := 0; ; {
		at := search.Index(text[end:], "role")
		if at < 0 {
			return starts
		}
		start := bytes.LastIndexByte(text[:end+at], '\n') + 1
		line, rest, _ := bytes.Cut(text[start:], []byte("\n"))
		end = len(text) - len(rest)
		mayCreate := search.Has(line, "role ", "rolebinding ", "role-to-")
		if mayCreate && createCommand.Match(text[start:end]) && !printCommand.Match(line) {
			f.Rules, starts = append(f.Rules, nil), append(starts, start)
		}
	}
}

// addRules pairs the lists of verbs with those of resources in order. It returns where the rules start.
func (f *foreign) addRules(text []byte) (starts []int) {
	starts = slices.Collect(verbsList.Starts(text))
	if len(starts) == 0 {
		return nil
	}
	resources := slices.Collect(resourcesList.Starts(text))
	if len(resources) == 0 {
		return nil
	}
	for _, at := range starts {
		rule := &foreignRule{Verbs: literalList(text[at:])}
		// Either order occurs, so both neighbours are candidates.
		after, _ := slices.BinarySearch(resources, at)
		for _, i := range []int{after - 1, after} {
			if i >= 0 && i < len(resources) && rule.Resources == nil && inOneObject(text, resources[i], at) {
				rule.Resources = literalList(text[resources[i]:])
			}
		}
		if rule.Verbs == nil || rule.Resources == nil {
			rule = nil
		}
		f.Rules = append(f.Rules, rule)
	}
	return starts
}

func (f *foreign) addBindings(text []byte) (starts []int) {
	if !subjectsList.Match(text) {
		return nil
	}
	for _, word := range []string{"oleRef", "ole_ref"} {
		for start, end := range search.All(text, word) {
			rest := text[end:min(len(text), end+longestValue)]
			at := roleReference.FindSubmatchIndex(rest)
			if at == nil {
				continue
			}
			name, isQuoted := string(rest[at[4]:at[5]]), at[3] > at[2]
			if !isQuoted && (strings.HasPrefix(name, "string") || strings.HasPrefix(name, "{")) {
				continue // a type or a schema
			}
			starts = append(starts, start)
			if (isQuoted || !strings.ContainsAny(name, ".$")) && !continuedText.Match(rest[at[5]:]) {
				f.Bound = append(f.Bound, name)
			}
		}
	}
	return starts
}

var (
	bracketedList = regexp.MustCompile(`^[^\[\n]*\[((?:\s*["'][^"'\n]*["']\s*,?)+)\s*\]`)
	quotedWord    = regexp.MustCompile(`["']([^"'\n]*)["']`)
	objectBorder  = regexp.MustCompile(`[{}]|\.new\(|\)\s*[,;]`)
)

// literalList returns the sorted words of the list that text starts with, or nil unless all are written out.
func literalList(text []byte) (words []string) {
	list := bracketedList.FindSubmatch(text[:min(len(text), longestValue)])
	if list == nil {
		return nil
	}
	for _, word := range quotedWord.FindAllSubmatch(list[1], -1) {
		words = append(words, string(word[1]))
	}
	return sortedWords(words)
}

func inOneObject(text []byte, a, b int) bool {
	const farthest = 4 << 10
	between := text[min(a, b):max(a, b)]
	return len(between) < farthest && !objectBorder.Match(between)
}

func sortedWords(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }
