package gocode

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/channeltest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

const userOfHelpers = "-- a.go --\n" + header + `func role() *rbacv1.ClusterRole {
	urls := []string{"/", url(), paths{}.of()}
	if enabled {
		urls = append(urls, "/enabled")
	}
	rules := append(more(), rbacv1.PolicyRule{Verbs: []string{verb}, NonResourceURLs: urls})
	return &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "a"}, Rules: rules}
}
-- b.go --
`

// helperParts has the forms that each part of the other file can take.
var helperParts = [][]string{
	{"", "//go:build linux\n", "// Shifted.\n\n"},
	{"package kiln\nimport rbacv1 \"k8s.io/api/rbac/v1\""},
	{`import f "fmt"`, `import f "example.test/other"`, `import g "fmt"`, "import f \"fmt\"\nimport \"os\""},
	{`const verb = "get"`, `const verb = inner`, `var verb = ""`, `const verb = ""`, ""},
	{`const inner = "put"`, `const inner = "list"`, "", `func inner() {}`},
	{`const enabled = false`, `var enabled = false`, `const enabled = true`},
	{`func url() string { return f.Sprintf("/%s", tail()) }`, `func url() string { return "/" + inner }`},
	{`func tail() string { return "x" }`, `func tail() string { return inner }`, "",
		"var last = \"x\"\nfunc tail() string { (paths{}).note(); return last }"},
	{`func (paths) note() {}`, `func (paths) note() { var _ []rbacv1.PolicyRule; last = "y" }`},
	{`func (paths) of() string { return "/of" }`, `func (paths) of() string { return "/" + tail() }`},
	{`func more() []rbacv1.PolicyRule { return nil }`, `func more() []rbacv1.PolicyRule { return nil }`,
		`func more() []rbacv1.PolicyRule { return []rbacv1.PolicyRule{{Verbs: []string{"get"}, NonResourceURLs: []string{"/more"}}} }`},
	{"", `const unused = 1`, "", "", "", "func ("},
}

func TestReusedResultsEqualFreshOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	cache := memo.New(nil)
	var parts []string
	for _, forms := range helperParts {
		parts = append(parts, forms[0])
	}
	for range 1000 {
		i := random.IntN(len(parts))
		parts[i] = helperParts[i][random.IntN(len(helperParts[i]))]
		archive := userOfHelpers + strings.Join(parts, "\n")
		release := channeltest.Release(channeltest.Tree(archive))
		release.Cache = cache
		if diff := cmp.Diff(readArchive(t, archive), channeltest.Read(t, Channel, release)); diff != "" {
			t.Fatalf("(-fresh +reused):\n%s\n%s", diff, archive)
		}
	}
}

func TestAnEditBesideWhatIsUsedEvaluatesNothing(t *testing.T) {
	cache := memo.New(nil)
	var results resultCache
	for _, other := range []string{"", "const unused = 1\n", "func unused() {}\n", "import \"os\"\n",
		"func unused() { _ = Role{Name: verb} }\n"} {
		release := channeltest.Release(channeltest.Tree(userOfHelpers + "package kiln\n" + other + `const verb = "get"`))
		release.Cache = cache
		text, _ := release.Tree.ReadFile("a.go")
		results.in(newRepository(release), blob{"a.go", tree.HashOf(text)})
	}
	if len(results.all) != 1 {
		t.Errorf("the file was evaluated %d times", len(results.all))
	}
}
