package class

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

// pathRules look at a whole path. The first that matches decides.
var pathRules = []struct {
	name  string
	class rbac.Class
	match func(r Rules, name string) (evidence string, matches bool)
}{
	{"exclude", rbac.Excluded, func(r Rules, name string) (string, bool) { return matchingGlob(r.Exclude, name) }},
	{IncludeRule, rbac.Shipped, func(r Rules, name string) (string, bool) { return matchingGlob(r.Include, name) }},
	{"other-chart", rbac.Unreleased, func(r Rules, name string) (string, bool) {
		isInside := func(chart string) bool { return tree.Within(name, chart) }
		if r.Only == nil || slices.ContainsFunc(r.Only, isInside) {
			return "", false
		}
		return r.Only[0], true
	}},
	{"fragment", rbac.Patch, func(r Rules, name string) (string, bool) {
		return name, slices.Contains(r.Fragments, name)
	}},
	{"go-test", rbac.Test, func(_ Rules, name string) (string, bool) {
		return "_test.go", strings.HasSuffix(name, "_test.go")
	}},
	{embeddedRule, rbac.Shipped, byEmbedding},
	{operandRule, rbac.Shipped, func(r Rules, name string) (string, bool) { return lookUp(r.Operands, name) }},
	{StaleRule, rbac.Historical, func(r Rules, name string) (string, bool) { return lookUp(r.Stale, name) }},
	{documentedRule, rbac.Shipped, func(r Rules, name string) (string, bool) { return lookUp(r.Documented, name) }},
}

// segmentRules look at one name in a path, and return "" if they say nothing about it. byVersion comes after them.
var segmentRules = []struct {
	name     string
	classify func(segment) rbac.Class
}{
	{"file-word", byFileWord},
	{"folder-word", byFolderWord},
	{"folder-name", byFolderName},
	{"dot-folder", byDotFolder},
}

// The rules that other code asks for. The unlisted and the default rule come after the tables.
const (
	IncludeRule      = "include"
	StaleRule        = "stale-bundle"
	OtherVersionRule = "other-version"
	DefaultRule      = "default"

	embeddedRule   = "embedded"
	operandRule    = "operand"
	documentedRule = "documented"
	unlistedRule   = "unlisted"
)

// IsEvidence reports whether a rule ships a path for what the release says about it, whatever its name.
func IsEvidence(rule string) bool {
	return rule == embeddedRule || rule == operandRule || rule == documentedRule
}

func isWordSeparator(r rune) bool { return r == '-' || r == '_' || r == '.' }

// words mark a folder wherever they stand in its name, and a file at the end of its name: "test-overlay",
// "foo_example.yaml".
var words = map[string]rbac.Class{
	"test": rbac.Test, "tests": rbac.Test, "testdata": rbac.Test, "fixtures": rbac.Test,
	"e2e": rbac.Test, "e2etest": rbac.Test, "e2etests": rbac.Test,
	"example": rbac.Example, "examples": rbac.Example, "sample": rbac.Example, "samples": rbac.Example,
	"demo": rbac.Example, "demos": rbac.Example,
}

// kindOfTest is a word such as "systemtest". A list of beginnings keeps "latest" and "attest" out.
var kindOfTest = regexp.MustCompile(`^(?:system|sys|smoke|unit|integration|int|func|functional|perf|performance|` +
	`load|stress|scale|soak|acceptance|regression|upgrade|conformance|chaos|manual|ci)test(?:s|ing)?$`)

// folderNames mark a folder only when they are its whole name.
var folderNames = []struct {
	class rbac.Class
	names []string
}{
	{rbac.Test, strings.Fields(`testing testutil testutils testhelper testhelpers testenv envtest envtestutil fixture
		integration conformance mock mocks fake benchmark benchmarks golden kuttl chainsaw`)},
	{rbac.Example, strings.Fields(`doc docs documentation site website tutorial tutorials keps design proposals
		enhancements contrib`)},
	{rbac.Tooling, strings.Fields(`hack scripts script tools make ci devel dev dev-env devenv development tilt prow
		third_party`)},
}

// Below a folder of controllers or APIs, some of those names are the kinds that they serve.
var (
	parentsOfKinds = strings.Fields("controller controllers reconciler reconcilers api apis rbac")
	kinds          = strings.Fields("integration benchmark site website design script tutorial")
)

// product is a name such as "load-test-operator". It captures the first word, since "test-my-operator" is a test.
var product = regexp.MustCompile(`^([^-_.]+)[-_].+[-_](?:operator|controller)$`)

// matchingGlob lets a glob that names a folder take in everything below it.
func matchingGlob(globs []string, name string) (string, bool) {
	for _, glob := range globs {
		clean := path.Clean(strings.TrimPrefix(glob, "/"))
		if doublestar.MatchUnvalidated(clean, name) || doublestar.MatchUnvalidated(clean+"/**", name) {
			return glob, true
		}
	}
	return "", false
}

func lookUp(evidence map[string]string, name string) (string, bool) {
	found, ok := evidence[name]
	return found, ok
}

// byEmbedding ships what is built into the program or, by ko, into its image. A test stays a test.
func byEmbedding(r Rules, name string) (string, bool) {
	evidence, embedded := r.Embedded[name]
	if !embedded && strings.Contains(name, "kodata/") {
		program, _, found := strings.Cut("/"+name, "/kodata/")
		if !found {
			return "", false
		}
		evidence = strings.TrimPrefix(program+"/kodata", "/")
		embedded = true
		for range r.ByName(evidence) {
			return "", false
		}
	}
	if !embedded {
		return "", false
	}
	for class := range r.ByName(name) {
		if class == rbac.Test {
			return "", false
		}
	}
	return evidence, true
}

// byFileWord looks only at the last word, so that a scaffold's "test_editor_role.yaml", named after a resource, ships.
func byFileWord(s segment) rbac.Class {
	if s.isFolder() || strings.HasSuffix(s.name, ".go") {
		return ""
	}
	stem := strings.TrimSuffix(s.name, path.Ext(s.name))
	return words[stem[strings.LastIndexFunc(stem, isWordSeparator)+1:]]
}

func byFolderWord(s segment) rbac.Class {
	if !s.isFolder() {
		return ""
	}
	for word := range strings.FieldsFuncSeq(s.name, isWordSeparator) {
		class := words[word]
		if strings.Contains(word, "test") && kindOfTest.MatchString(word) {
			class = rbac.Test
		}
		if class == "" {
			continue
		}
		if match := product.FindStringSubmatch(s.name); match != nil && match[1] != word {
			return ""
		}
		return class
	}
	return ""
}

func byFolderName(s segment) rbac.Class {
	for _, folders := range folderNames {
		if slices.Contains(folders.names, s.name) && !s.isKind() {
			return folders.class
		}
	}
	return ""
}

func (s segment) isKind() bool {
	return slices.Contains(parentsOfKinds, s.parent) && slices.Contains(kinds, s.name)
}

// byDotFolder takes a dot file only at the top, where it configures a tool. Below, it is applied with its folder.
func byDotFolder(s segment) rbac.Class {
	if (s.isFolder() || !strings.Contains(s.path, "/")) && strings.HasPrefix(s.name, ".") && s.name != "." {
		return rbac.Tooling
	}
	return ""
}

// byVersion spares Go files, since a package named after a version is still compiled in.
func byVersion(r Rules, m mark) rbac.Class {
	if strings.HasSuffix(m.path, ".go") {
		return ""
	}
	if r.isOtherVersion(m.version) && (r.Archives[m.dir] || !mayBeKubernetes(m.version)) {
		return rbac.Historical
	}
	return ""
}
