package compare

import (
	"slices"
	"testing"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis"
	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/risk"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	f "github.com/rbacledger/rbacledger/pipeline/internal/testkit/fixture"
	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/manual"
)

var rater = analysis.NewRater(risk.Defaults())

// stored returns a release with the ids of a baseline.
func stored(sources ...rbac.Source) Side {
	s := Side{Release: rater.Rate(f.Inventory(sources...))}
	s.IDs = Baseline(s).IDs
	return s
}

func since(earlier Side, sources ...rbac.Source) *Result {
	return Releases(earlier, Side{Release: rater.Rate(f.Inventory(sources...))})
}

func TestRoleRules(t *testing.T) {
	ten := f.Rules(1, 10)
	earlier := stored(f.File("a.yaml", f.Role("reader", ten...), f.Bind("reader", "ops/app")))
	for name, c := range map[string]struct {
		later rbac.Source
		want  string
	}{
		"edited":             {f.File("a.yaml", f.Role("reader")), "same-source a.yaml"},
		"moved":              {f.Source("helm", "chart", f.Role("reader")), "same-name reader"},
		"of another kind":    {f.File("a.yaml", f.Role("ops/reader")), "same-name reader"},
		"over 70%":           {f.File("b.yaml", f.Role("x", f.Rules(1, 14)...)), "renamed-alike 71% like reader"},
		"at 70%":             {f.File("b.yaml", f.Role("x", f.Rules(1, 7)...)), "new-role "},
		"equal, other kind":  {f.File("b.yaml", f.Role("ops/x", ten...)), "new-role "},
		"half, and the file": {f.File("a.yaml", f.Role("x", f.Rules(1, 5)...)), "renamed-with-clue 50% like reader, same file"},
		"half, and the name": {f.File("b.yaml", f.Role("my-reader", f.Rules(1, 5)...)), "renamed-with-clue 50% like reader, same name's ending"},
		"under half":         {f.File("a.yaml", f.Role("my-reader", f.Rules(1, 21)...)), "new-role "},
		"only clues": {f.File("a.yaml", f.Role("my-reader"), f.Bind("my-reader", "ops/app")),
			"renamed-by-clues 0% like reader, same file, same subject, same name's ending"},
	} {
		result := since(earlier, c.later)
		why := result.RoleReasons[0]
		if got := why.Rule + " " + why.Evidence; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		if kept := result.RoleIDs[0] == earlier.RoleIDs[0]; kept == (why.Rule == newRoleRule) {
			t.Errorf("%s: the id is %s", name, result.RoleIDs[0])
		}
	}
}

func TestLikenessOfNamedAndEmptyRolesNeedsAClue(t *testing.T) {
	for _, rules := range [][2][]string{{{"get secrets old"}, {"get secrets new"}}, {nil, nil}} {
		earlier := stored(f.File("a.yaml", f.Role("old", rules[0]...)))
		for file, want := range map[string]string{"a.yaml": "renamed-with-clue", "b.yaml": newRoleRule} {
			if got := since(earlier, f.File(file, f.Role("new", rules[1]...))).RoleReasons[0]; got.Rule != want {
				t.Errorf("%v in %s: %v", rules, file, got)
			}
		}
	}
}

func TestTheBestOfSeveralRenamesWins(t *testing.T) {
	earlier := stored(f.File("a.yaml", f.Role("old", f.Rules(1, 100)...)))
	for withClue, want := range map[int]string{91: "clue", 89: "plain"} {
		later := Side{Release: rater.Rate(f.Inventory(f.File("a.yaml", f.Role("clue", f.Rules(1, withClue)...)), f.File("b.yaml", f.Role("plain", f.Rules(1, 100)...))))}
		if got := later.Roles[slices.Index(Releases(earlier, later).RoleIDs, "ClusterRole/old")].Name; got != want {
			t.Errorf("at %d%% with a clue, the id goes to %s", withClue, got)
		}
	}
}

func TestStoredIDsComeFirst(t *testing.T) {
	earlier, later := stored(f.File("a.yaml", f.Role("old", "get pods"))), stored(f.File("b.yaml", f.Role("new", "get nodes")))
	later.RoleIDs = earlier.RoleIDs
	if got := Releases(earlier, later).RoleReasons[0]; got.Rule != "same-id" {
		t.Error(got)
	}
}

func TestSubjectRules(t *testing.T) {
	all := f.File("roles.yaml", f.Role("a", "get pods"), f.Role("b", "get nodes"), f.Role("c", "get secrets"))
	file := func(parts ...f.Part) []rbac.Source { return []rbac.Source{all, f.File("app.yaml", parts...)} }
	prefixed := []rbac.Source{all, f.Source("kustomize", "base", f.Account("ops/bot"), f.BuiltFrom("app.yaml", "x-"))}
	for name, c := range map[string]struct {
		earlier, later []rbac.Source
		subject        string
		want           string
	}{
		"unchanged":               {file(f.Account("ops/bot")), file(f.Account("ops/bot", "a")), "ops/bot", "same-account"},
		"written as installed":    {prefixed, file(f.Account("ops/x-bot")), "ops/x-bot", "installed-alike"},
		"moved":                   {file(f.Account("ops/bot", "a")), file(f.Bind("a", "infra/bot")), "infra/bot", "moved"},
		"a stranger's namesake":   {file(f.Bind("a", "ops/bot")), file(f.Bind("a", "infra/bot")), "infra/bot", ""},
		"another default account": {file(f.Account("ops/default", "a")), file(f.Bind("a", "infra/default")), "infra/default", ""},
		"renamed":                 {file(f.Account("ops/bot", "a", "b")), file(f.Account("ops/robot", "a")), "ops/robot", "renamed"},
		"renamed to a stranger":   {file(f.Account("ops/bot", "a")), file(f.Bind("a", "ops/robot")), "ops/robot", ""},
		"renamed to default":      {file(f.Account("ops/bot", "a")), file(f.Account("ops/default", "a")), "ops/default", ""},
		"half of the roles":       {file(f.Account("ops/bot", "a", "b")), file(f.Account("ops/robot", "a", "c")), "ops/robot", ""},
		"half, and the workload": {file(f.Account("ops/bot", "a", "b"), f.Deployment("app", "ops/bot")),
			file(f.Account("ops/robot", "a", "c"), f.Deployment("app", "ops/robot")), "ops/robot", "renamed"},
		"a new chart's copy": {file(f.Account("ops/bot", "a")),
			append(file(f.Account("ops/bot", "a")), f.Source("helm", "chart", f.Account("ops/x-bot", "a"))), "ops/x-bot", "channel-copy"},
		"a user's placeholder": {file(f.Bind("a", "${OLD}")), file(f.Bind("a", "${NEW}")), "${NEW}", "renamed-placeholder"},
		"another user":         {file(f.Bind("a", "old")), file(f.Bind("a", "new")), "new", ""},
	} {
		subject := f.AccountRef(c.subject)
		if subject.Namespace == "" {
			subject.Kind = rbac.KindUser
		}
		result := since(stored(c.earlier...), c.later...)
		if got := result.SubjectReasons[subject]; got.Rule != c.want {
			t.Errorf("%s: got %v, want %q", name, got, c.want)
		}
		gainsA := slices.ContainsFunc(result.Access, func(c AccessChange) bool { return c.Added && c.Binding.Role.Name == "a" })
		if gainsA != (c.want == "" || name == "unchanged") {
			t.Errorf("%s: gaining the role is %v", name, gainsA)
		}
	}
}

func TestManualListsTheRules(t *testing.T) {
	var names []string
	for _, round := range roleRounds {
		for _, rule := range round.rules {
			names = append(names, rule.name)
		}
	}
	manual.Lists(t, "Which role was which in the earlier release", append(names, newRoleRule),
		muchAlike, halfAlike, unnamedWeight, cluesPerLikeness, sameKindWeight)
	names = nil
	for _, rule := range accountRules {
		names = append(names, rule.name)
	}
	manual.Lists(t, "Which subject was which in the earlier release", append(names, mergedAlikeRule, channelCopyRule, placeholderRule), renamedShare)
}
