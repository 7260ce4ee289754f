package compare

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	f "github.com/rbacledger/rbacledger/pipeline/internal/testkit/fixture"
)

// told spells the changes of roles, with a question mark for an uncertain one.
func told(result *Result) (lines []string) {
	for _, c := range result.Changes {
		for _, g := range c.Set.Grants() {
			line := map[bool]string{true: "+", false: "-"}[c.Added] + g.String()
			if c.Doubt != "" {
				line += "?"
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func TestChangesGoByMeaning(t *testing.T) {
	file := func(rules ...string) rbac.Source { return f.File("a.yaml", f.Role("r", rules...)) }
	chart := func(rules ...string) rbac.Source { return f.Source("helm", "chart", f.Role("r", rules...)) }
	type release = []rbac.Source
	for name, c := range map[string]struct {
		earlier, later release
		want           []string
	}{
		"widened":                {release{file("get pods")}, release{file("* pods")}, []string{"+* pods"}},
		"narrowed":               {release{file("get secrets")}, release{file("get secrets tls")}, []string{"-get secrets"}},
		"a renamed placeholder":  {release{file("get secrets ${A}")}, release{file("get secrets ${B}")}, nil},
		"a placeholder's suffix": {release{file("get secrets ${A}")}, release{file("get secrets ${A}", "get secrets ${A}-ca")}, []string{"+get secrets named ${A}-ca"}},
		"only a chart gains":     {release{file("get pods"), chart()}, release{file("get pods"), chart("get pods")}, []string{"+get pods"}},
		"both gain, told once":   {release{file(), chart()}, release{file("get pods"), chart("get pods")}, []string{"+get pods"}},
		"a file becomes unread":  {release{file("get pods")}, release{f.File("a.yaml", f.Gap("x"))}, []string{"-get pods?"}},
		"beside the same gap":    {release{file("get pods"), f.File("b.yaml", f.Gap("x"))}, release{f.File("b.yaml", f.Gap("x"))}, []string{"-get pods"}},
	} {
		if diff := cmp.Diff(c.want, told(since(stored(c.earlier...), c.later...))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestOnlyAFurtherReachIsANewFinding(t *testing.T) {
	bound := func(rules ...string) rbac.Source {
		return f.File("a.yaml", f.Role("r", rules...), f.Account("ops/bot", "r"))
	}
	if got := since(stored(bound("list secrets")), bound("list secrets", "watch secrets")).NewFindings; got != nil {
		t.Errorf("another verb brings %v", got)
	}
	if got := since(stored(bound("get secrets tls")), bound("get secrets")).NewFindings; len(got) != 1 {
		t.Errorf("dropping the name brings %v", got)
	}
}

func TestARenamedCopyNeitherComesNorGoes(t *testing.T) {
	file := f.File("a.yaml", f.Role("auth", "create reviews"), f.Account("ops/manager", "auth"))
	chart := func(role, rule string) rbac.Source {
		return f.Source("helm", "chart", f.Role(role, rule), f.Account("ops/bot", role))
	}
	apart, joined := chart("proxy", "create reviews"), chart("auth", "create reviews")
	for name, result := range map[string]*Result{
		"it joins":  since(stored(file, apart), file, joined),
		"it leaves": since(stored(file, joined), file, apart),
	} {
		if len(result.Changes)+len(result.Roles)+len(result.Bindings) > 0 {
			t.Errorf("%s: got %v, %v and %v", name, result.Changes, result.Roles, result.Bindings)
		}
	}
	replaced := since(stored(file, chart("proxy", "get nodes")), file, joined)
	if len(replaced.Roles) != 1 || replaced.Roles[0].Change != "removed" {
		t.Errorf("a role that is unlike the copy: got %v", replaced.Roles)
	}
}

func TestARenamedOriginalKeepsItsIDFromItsCopy(t *testing.T) {
	file := func(role string) rbac.Source {
		return f.File(role+".yaml", f.Role(role, "create reviews"), f.Account("ops/manager", role))
	}
	chart := f.Source("helm", "chart", f.Role("mill-proxy", "create reviews"), f.Account("ops/bot", "mill-proxy"))
	var got []string
	for _, c := range since(stored(file("proxy"), chart), file("auth"), chart).Roles {
		got = append(got, fmt.Sprint(c.Role.Name, " ", c.Change, " ", c.RoleID))
	}
	if want := "[auth renamed ClusterRole/proxy]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

// However roles are named, split and merged, an account gains exactly what it holds now and nothing covered before.
func TestAccessGainsAreWhatWasNotCovered(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	generate := func() (rbac.Source, *rbac.Set) {
		parts := []f.Part{f.Account("ops/bot")}
		for i := range 1 + random.IntN(3) {
			name := fmt.Sprint(pick("a", "b"), i)
			var rules []string
			for range 1 + random.IntN(4) {
				rules = append(rules, pick("get", "list", "*")+" "+pick("pods", "pods/log", "secrets", "*/log")+pick("", "", " tls"))
			}
			parts = append(parts, f.Role(name, rules...), f.Bind(name, "ops/bot"))
		}
		source := f.File(pick("a.yaml", "b.yaml"), parts...)
		var all *rbac.Set
		for _, role := range source.Roles {
			all = rbac.Union(all, rbac.Expand(role.Rules))
		}
		return source, all
	}
	for range 300 {
		earlier, before := generate()
		later, after := generate()
		var gained *rbac.Set
		for _, c := range since(stored(earlier), later).Access {
			if c.Added {
				gained = rbac.Union(gained, c.Set)
			}
		}
		if want := after.Beyond(before); !gained.Equal(want) {
			t.Fatalf("from %v to %v: gained %v, want %v", before.Grants(), after.Grants(), gained.Grants(), want.Grants())
		}
	}
}

// Ten times the subjects should cost about ten times as much.
func BenchmarkManySubjects(b *testing.B) {
	for _, subjects := range []int{400, 4000} {
		release := func(rule string) rbac.Source {
			source := f.File("a.yaml", f.Role("r", "get pods", rule), f.Bind("r", "ops/bot"))
			for i := range subjects {
				source.Bindings[0].Subjects = append(source.Bindings[0].Subjects, f.AccountRef(fmt.Sprint("ops/bot", i)))
			}
			return source
		}
		earlier, later := release("get nodes"), release("get secrets")
		b.Run(fmt.Sprint(subjects), func(b *testing.B) {
			for b.Loop() {
				since(stored(earlier), later)
			}
		})
	}
}
