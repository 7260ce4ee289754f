package gocode

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/channeltest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/tree"
)

const header = `package kiln

import (
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

`

// Each fixture starts with the summary that its files must give.
func TestFixtures(t *testing.T) {
	for name, archive := range fixtures(t) {
		t.Run(name, func(t *testing.T) {
			want := strings.Split(strings.TrimSpace(string(txtar.Parse([]byte(archive)).Comment)), "\n")
			for _, text := range []string{archive, strings.ReplaceAll(archive, "package ", "\n\n// Shifted.\npackage "), strings.ReplaceAll(archive, "{\n", "{\r\n")} {
				if diff := cmp.Diff(want, summary(readArchive(t, text))); diff != "" {
					t.Fatalf("(-want +got):\n%s", diff)
				}
			}
		})
	}
}

func TestPlacesAndComments(t *testing.T) {
	result := readArchive(t, "-- a.go --\n"+header+`var role = rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: "a"}, Rules: []rbacv1.PolicyRule{
	// Above.
	{Verbs: []string{"get"}, NonResourceURLs: []string{"/a"}}, // Beside.
	{
		// Inside.
		Verbs: []string{"get"}, NonResourceURLs: []string{"/b"},
	},
}}

const text = `+"`\napiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: b}\nrules:\n- {verbs: [get], nonResourceURLs: [/c]}\n`\n")
	var got []string
	for _, role := range result.Sources[0].Roles {
		for _, rule := range role.Rules {
			got = append(got, fmt.Sprintf("%v %v %s", role.At, rule.At, rule.Comment))
		}
	}
	want := []string{"{a.go 19} {a.go 22} ", "{a.go 8} {a.go 10} Above. Beside.", "{a.go 8} {a.go 11} Inside."}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// countingStore counts the files that are opened.
type countingStore struct {
	tree.Store
	opened *int
}

func (s countingStore) Blob(hash tree.Hash) ([]byte, error) {
	*s.opened++
	return s.Store.Blob(hash)
}

func TestReleasesShareWorkUntilSomethingReadChanges(t *testing.T) {
	cache := memo.New(nil)
	release := func(more string) (string, int) {
		opened := 0
		r := channeltest.Release(channeltest.Tree("-- a.go --\n" + header +
			`var role = rbacv1.Role{Rules: []rbacv1.PolicyRule{{Verbs: []string{verb}, NonResourceURLs: []string{"/"}}}}` + "\n" + more))
		r.Cache, r.Tree.Store = cache, countingStore{r.Tree.Store, &opened}
		return summary(channeltest.Read(t, Channel, r))[0], opened
	}
	const get = "-- b.go --\npackage kiln\nconst verb = \"get\"\n"
	for _, step := range []struct{ files, verb string }{{"", "{{verb}}"}, {get, "get"}, {strings.Replace(get, "get", "put", 1), "put"}} {
		if got, _ := release(step.files); !strings.HasSuffix(got, step.verb+" /") {
			t.Errorf("got %q, want the verb %s", got, step.verb)
		}
	}
	if got, opened := release(get + "-- README --\n"); opened > 0 || !strings.HasSuffix(got, "get /") {
		t.Errorf("got %q after opening %d files", got, opened)
	}
}

func TestLimitsAreGaps(t *testing.T) {
	const rule = "\nvar role = rbacv1.Role{Rules: []rbacv1.PolicyRule{{Verbs: x, APIGroups: x, Resources: x}}}\n"
	doubling := func(first, next string) string {
		return "func rules() []string {\nx := " + first + "\n" + strings.Repeat("x = "+next+"\n", 80) + "return []string{x}\n}\nvar x = rules()" + rule
	}
	calls := ""
	for i := range maxCallDepth {
		calls += fmt.Sprintf("func role%d() {%s}\n", i, strings.Repeat(fmt.Sprintf("role%d();", i+1), 50))
	}
	product := "var x = []string{"
	for i := range 50 {
		product += fmt.Sprintf("\"%d\",", i)
	}
	var fields strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&fields, "F%d: 1,", i)
	}
	for name, code := range map[string]string{
		"fields":  "var wideRole = T{" + fields.String() + "}" + rule,
		"text":    doubling(`"a"`, "x + x"),
		"list":    strings.Replace(doubling(`[]string{"a"}`, "append(x, x...)"), "[]string{x}", "x", 1),
		"nesting": "var x = []string{" + strings.Repeat("(", 5000) + `"a"` + strings.Repeat(")", 5000) + "}" + rule,
		"product": product + "}" + rule,
		"objects": strings.Repeat(`var _ = rbacv1.PolicyRule{Verbs: []string{"get"}}`+"\n", maxObjects+1),
		"calls":   calls + rule,
		"syntax":  "func (" + rule,
		"size":    "//" + strings.Repeat("x", maxFileSize) + rule,
	} {
		if got := summary(readArchive(t, "-- a.go --\n"+header+code)); !strings.HasPrefix(got[len(got)-1], "a.go: gap") {
			t.Errorf("%s gives %.200q", name, got)
		}
	}
}

func FuzzLiterals(f *testing.F) {
	for _, archive := range fixtures(f) {
		for _, file := range txtar.Parse([]byte(archive)).Files {
			f.Add(file.Data)
		}
	}
	f.Fuzz(func(t *testing.T, code []byte) {
		var b tree.Builder
		b.Add("a.go", tree.File, code)
		result := channeltest.Read(t, Channel, channeltest.Release(b.Tree()))
		if diff := cmp.Diff(result, channeltest.Read(t, Channel, channeltest.Release(b.Tree()))); diff != "" {
			t.Errorf("two readings differ:\n%s", diff)
		}
		for _, source := range result.Sources {
			for _, role := range source.Roles {
				if role.Name == "" || role.At.Path != "a.go" || role.Partial && len(source.Gaps) == 0 ||
					slices.ContainsFunc(role.Rules, func(r rbac.Rule) bool { return r.CheckSize() != nil }) {
					t.Errorf("bad role %+v", role)
				}
			}
		}
	})
}

func fixtures(t testing.TB) map[string]string {
	t.Helper()
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatal("no fixtures: ", err)
	}
	all := map[string]string{}
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		all[filepath.Base(name)] = string(text)
	}
	return all
}

func readArchive(t *testing.T, archive string) channel.Result {
	t.Helper()
	return channeltest.Read(t, Channel, channeltest.Release(channeltest.Tree(archive)))
}

func summary(result channel.Result) []string {
	var lines []string
	for _, source := range result.Sources {
		own := channeltest.Permissions(source.Roles)
		for _, role := range source.Roles {
			if role.Class != "" {
				own = append(own, fmt.Sprint(role.Ref, " is ", role.Class))
			}
			for _, rule := range role.Rules {
				if rule.Doubt != "" {
					own = append(own, fmt.Sprint(role.Ref, " doubts ", rule.Verbs, slices.Concat(rule.Resources, rule.URLs), ": ", rule.Doubt))
				}
			}
			if role.Partial || len(role.Labels)+len(role.Selectors) > 0 {
				own = append(own, fmt.Sprint(role.Ref, " partial=", role.Partial, " ", role.Labels, " ", role.Selectors))
			}
		}
		for _, binding := range source.Bindings {
			own = append(own, fmt.Sprint(binding.Ref, " gives ", binding.Role, " to ", binding.Subjects))
		}
		for _, account := range source.Accounts {
			own = append(own, account.String()+map[bool]string{true: " without a token"}[account.NoToken])
		}
		for _, workload := range source.Workloads {
			marks := strings.TrimSpace(string(workload.Token) + map[bool]string{true: " privileged"}[workload.Privileged])
			own = append(own, strings.TrimSpace(fmt.Sprint(workload.Ref, " runs as ", workload.Account, " ", marks)))
		}
		for _, gap := range source.Gaps {
			own = append(own, "gap: "+gap.Reason)
		}
		for _, line := range own {
			lines = append(lines, source.Name+": "+line)
		}
	}
	return lines
}
