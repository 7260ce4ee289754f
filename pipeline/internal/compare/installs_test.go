package compare

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	f "github.com/rbacledger/rbacledger/pipeline/internal/testkit/fixture"
	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/manual"
)

type sources = []rbac.Source

// granting returns a source that binds a role with these rules to ops/bot.
func granting(channel, path string, rules ...string) rbac.Source {
	return f.Source(channel, path, f.Role("r", rules...), f.Account("ops/bot", "r"))
}

// spelled has a line for each permission of each change, with a question mark for an uncertain one.
func spelled(changes []AccessChange) (lines []string) {
	for _, c := range changes {
		for _, g := range c.Set.Grants() {
			sign, doubt := map[bool]string{true: "+", false: "-"}[c.Added], map[bool]string{false: "?"}[c.Doubt == ""]
			lines = append(lines, fmt.Sprintf("%s: %s%s%s", strings.Join(c.Installs, ","), sign, g, doubt))
		}
	}
	slices.Sort(lines)
	return lines
}

func TestInstallRules(t *testing.T) {
	ten := f.Rules(1, 10)
	for name, c := range map[string]struct {
		earlier, later sources
		want           string
	}{
		"edited":          {sources{granting("helm", "a", ten...)}, sources{granting("helm", "a")}, "same-name"},
		"the next bundle": {sources{granting("olm", "v1.0.0/csv.yaml")}, sources{granting("olm", "v1.1.0-rc.1/csv.yaml")}, "same-but-version"},
		"one of two now":  {sources{granting("manifest", "a/1.yaml")}, sources{granting("manifest", "a/1.yaml"), granting("manifest", "a/2.yaml")}, "same-file"},
		"now an overlay":  {sources{granting("manifest", "a/1.yaml")}, sources{granting("kustomize", "a")}, "same-folder"},
		"moved":           {sources{granting("kustomize", "a/x", ten...)}, sources{granting("kustomize", "b/x", ten[:5]...)}, "moved"},
		"only a namesake": {sources{granting("kustomize", "a/x", ten...)}, sources{granting("kustomize", "b/x", ten[:4]...)}, newInstallRule},
		"a renamed chart": {sources{granting("helm", "a", ten...)}, sources{granting("helm", "b", ten[:8]...)}, "renamed"},
		"another overlay": {sources{granting("kustomize", "a", ten...)}, sources{granting("kustomize", "b", ten...)}, newInstallRule},
		"another channel": {sources{granting("helm", "a", ten...)}, sources{granting("olm", "b", ten...)}, newInstallRule},
	} {
		earlier := stored(c.earlier...)
		result := since(earlier, c.later...)
		if got := result.InstallReasons[0].Rule; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
		if kept := result.InstallIDs[0] == earlier.InstallIDs[0]; kept == (c.want == newInstallRule) {
			t.Errorf("%s: the id is %s", name, result.InstallIDs[0])
		}
	}
}

func TestEachInstallIsHeldAgainstItself(t *testing.T) {
	wide := granting("helm", "wide", "get pods", "get nodes")
	unread := func(channel, path string) rbac.Source { return f.Source(channel, path, f.Gap(path)) }
	addOn := func(rules ...string) rbac.Source {
		return f.File("b/1.yaml", f.Role("s", rules...), f.Bind("s", "ops/bot"))
	}
	built := func(root string, rules ...string) rbac.Source {
		return f.Source("kustomize", root, f.Role("r", rules...), f.Account("ops/bot", "r"), f.BuiltFrom("base/all.yaml", ""))
	}
	submodule := unread("manifest", "vendored")
	submodule.Gaps[0].Submodule = true
	guessed := granting("go", "a/a.go", "get pods", "get nodes")
	guessed.Roles[0].Rules[1].Doubt = "a branch"
	for name, c := range map[string]struct {
		earlier, later sources
		want           []string
	}{
		"beside a wider one": {sources{wide, granting("kustomize", "a", "get pods")}, sources{wide, granting("kustomize", "a", "get nodes")},
			[]string{"a: +get nodes", "a: -get pods"}},
		"an overlay loses its role": {sources{wide, granting("kustomize", "a", "get pods")},
			sources{wide, f.Source("kustomize", "a", f.Account("ops/bot", "r"))}, []string{"a: -get pods"}},
		"told once": {sources{granting("helm", "a"), granting("helm", "b")},
			sources{granting("helm", "a", "get pods", "get jobs"), granting("helm", "b", "get pods")}, []string{"a,b: +get pods", "a: +get jobs"}},
		"a new one against all": {sources{wide}, sources{wide, granting("kustomize", "a", "get pods", "get jobs")}, []string{"a: +get jobs"}},
		"a move between folders": {sources{granting("manifest", "a/1.yaml", "get pods"), addOn()},
			sources{granting("manifest", "a/1.yaml"), addOn("get pods")}, nil},
		"a swap between alternatives": {sources{granting("manifest", "a/1.yaml", "get pods"), granting("manifest", "b/1.yaml")},
			sources{granting("manifest", "a/1.yaml"), granting("manifest", "b/1.yaml", "get pods")}, []string{"a: -get pods", "b: +get pods"}},
		"a base gets its first overlay": {sources{wide, built("base")}, sources{wide, built("ha", "get pods")}, []string{"ha: +get pods"}},
		"unread itself":                 {sources{granting("helm", "a", "get pods")}, sources{unread("helm", "a")}, []string{"a: -get pods?"}},
		"another's gap": {sources{granting("helm", "a", "get pods")}, sources{f.Source("helm", "a", f.Account("ops/bot")), unread("helm", "b")},
			[]string{"a: -get pods"}},
		"gone, perhaps into a gap": {sources{granting("helm", "a", "get pods")}, sources{unread("manifest", "b.yaml")}, []string{"a: -get pods?"}},
		"not into a submodule":     {sources{granting("helm", "a", "get pods")}, sources{submodule}, []string{"a: -get pods"}},
		"a guess":                  {sources{granting("go", "a/a.go")}, sources{guessed}, []string{"a: +get nodes?", "a: +get pods"}},
	} {
		if diff := cmp.Diff(c.want, spelled(since(stored(c.earlier...), c.later...).Access)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestAFindingIsNewInTheInstallThatGainedIt(t *testing.T) {
	wide := granting("helm", "wide", "list secrets")
	got := since(stored(wide, granting("kustomize", "a")), wide, granting("kustomize", "a", "list secrets")).NewFindings
	if len(got) != 1 || !slices.Equal(got[0].Installs, []string{"a"}) || got[0].Doubt != "" {
		t.Errorf("got %v", got)
	}
	got = since(stored(f.Source("helm", "wide", f.Gap("x"))), wide).NewFindings
	if len(got) != 1 || got[0].Doubt == "" {
		t.Errorf("after a gap, got %v", got)
	}
}

func TestAReclassifiedFileIsNoGrantAndNoRemoval(t *testing.T) {
	file := func(class rbac.Class, content string) rbac.Source {
		source := granting("manifest", "examples/a.yaml", "list secrets")
		source.Class, source.Content = class, content
		return source
	}
	for _, classes := range [][2]rbac.Class{{rbac.Example, rbac.Shipped}, {rbac.Shipped, rbac.Example}} {
		r := since(stored(file(classes[0], "x")), file(classes[1], "x"))
		told := len(r.Changes) + len(r.Installs) + len(r.Roles) + len(r.Bindings) + len(r.Access) + len(r.NewFindings)
		if told > 0 || len(r.Reclassifications) != 1 || r.Reclassifications[0].Previous != classes[0] {
			t.Errorf("%v: %+v", classes, r)
		}
		edited := file(classes[1], "y")
		edited.Roles = granting("manifest", "examples/a.yaml", "list secrets", "get pods").Roles
		r = since(stored(file(classes[0], "x")), edited)
		want := map[rbac.Class][]string{rbac.Shipped: {"examples: +get pods"}}[classes[1]]
		told = len(r.Installs) + len(r.Roles) + len(r.Bindings) + len(r.NewFindings)
		if !slices.Equal(spelled(r.Access), want) || told > 0 || !r.Reclassifications[0].Edited {
			t.Errorf("%v, with one more rule: %v, %+v", classes, spelled(r.Access), r)
		}
	}
}

func TestBindingAnUnlistedRoleIsAGrant(t *testing.T) {
	role := func(class rbac.Class) rbac.Source {
		source := f.File("a/role.yaml", f.Role("r", "list secrets"))
		source.Class, source.Content = class, "x"
		return source
	}
	r := since(stored(role(rbac.Unlisted)), role(rbac.Shipped), f.File("a/binding.yaml", f.Account("ops/bot", "r")))
	if got := spelled(r.Access); !slices.Equal(got, []string{"a: +list secrets"}) || len(r.NewFindings) != 1 {
		t.Errorf("got %v and %v", got, r.NewFindings)
	}
}

func TestACopyThatComesOrGoesRenamesNoRole(t *testing.T) {
	chart, original := granting("helm", "chart", "get pods"), f.File("a.yaml", f.Role("viewer", "get pods"))
	for _, r := range []*Result{since(stored(chart), original, chart), since(stored(original, chart), chart)} {
		if len(r.Roles) > 0 {
			t.Errorf("got %v", r.Roles)
		}
	}
}

func TestANamesakeDoesNotMoveAnAccountWhoseNamespaceWasAGuess(t *testing.T) {
	code := func(more ...f.Part) rbac.Source {
		parts := []f.Part{f.Role("r", "list secrets"), f.Account(rbac.UnknownNamespace+"/bot", "r"), f.Role("s", "get pods"), f.Bind("s", "ops/bot")}
		return f.Source("go", "a/a.go", append(parts, more...)...)
	}
	got := spelled(since(stored(code()), code(f.Bind("s", "legacy/bot"))).Access)
	if diff := cmp.Diff([]string{"a: +get pods"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// Whatever stands beside a chart or an overlay in either release, its changes are those that it has alone, and narrowing
// both releases to it gives them too.
func TestOtherInstallsNeverMakeOrHideAChange(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	generate := func(channel, path string) rbac.Source {
		account := pick("ops", "ops", "infra") + "/" + pick("bot", "bot", "x-bot")
		parts := []f.Part{f.Account(account)}
		for i := range 1 + random.IntN(2) {
			name := fmt.Sprint("role", i)
			parts = append(parts, f.Bind(name, account),
				f.Role(name, pick("get", "*")+" "+pick("pods", "secrets"), "list "+pick("nodes", "jobs", "secrets")))
		}
		return f.Source(channel, path, parts...)
	}
	others := func() (all sources) {
		for i := range random.IntN(3) {
			all = append(all, generate(pick("helm", "kustomize", "manifest"), fmt.Sprint("other", i, "/x")))
		}
		return all
	}
	ofMine := func(r *Result) []string {
		return spelled(slices.DeleteFunc(r.InstallAccess, func(c AccessChange) bool { return c.Installs[0] != "mine" }))
	}
	for range 300 {
		channel := pick("helm", "kustomize")
		was, now := generate(channel, "mine"), generate(channel, "mine")
		want := ofMine(since(stored(was), now))
		earlier, later := stored(append(others(), was)...), Side{Release: rater.Rate(f.Inventory(append(others(), now)...))}
		whole := Releases(earlier, later)
		if diff := cmp.Diff(want, ofMine(whole)); diff != "" {
			t.Fatalf("beside others (-want +got):\n%s", diff)
		}
		later.IDs = whole.IDs
		for _, s := range []*Side{&earlier, &later} {
			mine := slices.Index(s.InstallIDs, "mine")
			s.Narrow(rater, func(number int) bool { return number == mine })
		}
		if diff := cmp.Diff(want, spelled(Releases(earlier, later).InstallAccess)); diff != "" {
			t.Fatalf("narrowed (-want +got):\n%s", diff)
		}
	}
}

func TestManualListsTheInstallRules(t *testing.T) {
	var names []string
	for _, rule := range installRules {
		names = append(names, rule.name)
	}
	manual.Lists(t, "Which install was which in the earlier release", append(names, newInstallRule), halfAlike, muchAlike)
}
