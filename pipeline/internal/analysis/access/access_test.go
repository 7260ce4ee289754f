package access

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/pipeline/internal/analysis/roles"
	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	f "github.com/rbacledger/rbacledger/pipeline/internal/testkit/fixture"
	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/manual"
)

func resolve(sources ...rbac.Source) *Access { return Resolve(roles.Build(f.Inventory(sources...))) }

func TestAccountRules(t *testing.T) {
	overlay := func(name, prefix string, parts ...f.Part) rbac.Source {
		return f.Source("kustomize", name, append(parts, f.BuiltFrom("a.yaml", prefix))...)
	}
	chart := func(parts ...f.Part) rbac.Source {
		return f.Source("helm", "chart", append(parts, f.Prefix("app-"))...)
	}
	for name, c := range map[string]struct {
		first, second rbac.Source
		want          []string
	}{
		"an overlay's prefix": {f.File("a.yaml", f.Account("ops/bot")), overlay("base", "x-", f.Account("ops/bot")),
			[]string{"ops/bot: own-account same-namespace"}},
		"a chart's namespace": {f.File("a.yaml", f.Account("ops/bot", "view")), chart(f.Account("other/bot")),
			[]string{"ops/bot: own-account installed-name"}},
		"a chart's prefix": {f.File("a.yaml", f.Account("ops/bot", "view")), chart(f.Account("other/app-bot")),
			[]string{"ops/bot: own-account authored-name"}},
		"two chosen namespaces": {f.File("a.yaml", f.Account("east/bot")), f.File("b.yaml", f.Account("west/bot")),
			[]string{"east/bot: own-account", "west/bot: own-account"}},
		"two accounts of one chart": {f.File("a.yaml"), chart(f.Account("east/bot"), f.Account("west/bot")),
			[]string{"east/bot: own-account", "west/bot: own-account"}},
		"somebody's default account": {f.File("a.yaml", f.Bind("view", "ops/default")), chart(f.Bind("view", "{{namespace}}/default")),
			[]string{"ops/default: own-account", "{{namespace}}/default: own-account"}},
		"two operators under two prefixes": {overlay("a", "a-", f.Account("ops/bot"), f.Operator("a")), overlay("b", "b-", f.Account("ops/bot"), f.Operator("b")),
			[]string{"ops/a-bot: own-account", "ops/b-bot: own-account"}},
	} {
		var got []string
		for _, a := range resolve(c.first, c.second).Accounts {
			text := a.Namespace + "/" + a.Name + ":"
			for _, why := range a.Reasons {
				text += " " + why.Rule
			}
			got = append(got, text)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestInstallsComeInTheirUsualOrder(t *testing.T) {
	whole := []f.Part{f.Role("r"), f.Bind("r", "ops/bot")}
	built := f.File("built.yaml", whole...)
	built.Built = true
	var got []string
	for _, install := range resolve(
		f.Source("olm", "csv", whole...), f.File("bundle.yaml", append(whole, f.Generated, f.Deployment("app", "ops/bot"))...),
		f.Source("helm", "chart", whole...),
		built, f.File("loose.yaml", whole...), f.Source("go", "main.go", whole...), f.Source("markers", "run", f.Role("r")),
		f.Source("kustomize", "config/a", whole...), f.Source("kustomize", "config/default", whole...),
	).Installs {
		var names []string
		for _, source := range install.Sources {
			names = append(names, source.Name)
		}
		got = append(got, strings.Join(names, "+"))
	}
	if diff := cmp.Diff([]string{"config/default", "config/a", "loose.yaml", "main.go", "chart", "bundle.yaml", "csv"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func held(a *Access) (lines []string) {
	for _, h := range a.Holdings {
		for _, g := range h.Set.Grants() {
			lines = append(lines, g.String())
		}
	}
	return lines
}

func TestARoleBindingGrantsOnlyWhatANamespaceHas(t *testing.T) {
	source := f.File("a.yaml", f.Role("r", "get pods", "get nodes", "get namespaces", "list namespaces", "update namespaces other"), f.Bind("r", "ops/bot"))
	source.Bindings[0].Kind, source.Bindings[0].Namespace = rbac.KindRoleBinding, "ops"
	if diff := cmp.Diff([]string{"get namespaces", "get pods"}, held(resolve(source))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAggregationOverwritesOwnRules(t *testing.T) {
	for label, want := range map[string]string{"part": "get pods", "other": "get nodes"} {
		source := f.File("a.yaml", f.Role("whole", "get nodes"), f.Role("part", "get pods"), f.Bind("whole", "ops/bot"))
		source.Roles[0].Selectors = []string{`{"matchLabels":{"part":"true"}}`}
		source.Roles[1].Labels = map[string]string{label: "true"}
		if diff := cmp.Diff([]string{want}, held(resolve(source))); diff != "" {
			t.Errorf("with the label %s (-want +got):\n%s", label, diff)
		}
	}
}

func TestOnlyExactObjectsAreRejected(t *testing.T) {
	for channel, want := range map[string]int{"manifest": 1, "helm": 1, "go": 0, "olm": 0} {
		if got := resolve(f.Source(channel, "a", f.Role("r", "get pods"), f.Bind("r", "ops/not a name"))).Rejected; len(got) != want {
			t.Errorf("%s: %v", channel, got)
		}
	}
}

func TestManualListsTheRules(t *testing.T) {
	var names []string
	for _, rule := range identityRules {
		names = append(names, rule.name)
	}
	manual.Lists(t, "Which accounts of a release are one", append(names, ownAccountRule))
}
