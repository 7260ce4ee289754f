package class

import (
	"strings"
	"testing"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/release"
	"github.com/rbacledger/rbacledger/pipeline/internal/testkit/manual"
)

func TestDecideNamesTheRule(t *testing.T) {
	own, _ := release.ParseVersion("v1.2.3")
	rules := Rules{Version: own, Include: []string{"hack/deploy"}, Exclude: []string{"**/old.yaml"},
		Fragments: []string{"hack/deploy/patch.yaml", "test/patch.yaml"}}
	for path, want := range map[string]string{
		"hack/deploy/old.yaml":     "excluded exclude **/old.yaml",
		"hack/deploy/patch.yaml":   "shipped include hack/deploy",
		"test/patch.yaml":          "patch fragment test/patch.yaml",
		"docs/a_test.go":           "test go-test _test.go",
		"deploy/role-sample.yaml":  "example file-word role-sample.yaml",
		"deploy/E2E-setup/docs/a":  "test folder-word e2e-setup",
		"hack/test/role.yaml":      "tooling folder-name hack",
		".github/role.yaml":        "tooling dot-folder .github",
		"install/v1.1.0/test/role": "historical other-version v1.1.0",
		"pkg/sample.go":            "shipped default ",
		"deploy/.role.yaml":        "shipped default ",
	} {
		class, why := rules.Decide(path)
		if got := string(class) + " " + why.Rule + " " + why.Evidence; got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestUnreleasedWorkShipsTheVersionItLeadsTo(t *testing.T) {
	own, _ := release.ParseVersion("v1.2.3")
	for path, want := range map[string]rbac.Class{"v1.2.4/a.yaml": rbac.Shipped, "v2.0.0/a.yaml": rbac.Shipped, "v1.2.5/a.yaml": rbac.Historical} {
		if got := (Rules{Version: own, Unreleased: true}).Of(path); got != want {
			t.Errorf("on a branch, %s is %s", path, got)
		}
		if got := (Rules{Version: own}).Of(path); got != rbac.Historical {
			t.Errorf("in the release, %s is %s", path, got)
		}
	}
}

func TestLastPatch(t *testing.T) {
	own, _ := release.ParseVersion("v1.2.3")
	paths := []string{"v1.1.9/a.yaml", "v1.2.0/a.yaml", "olm/app.v1.2.1.csv.yaml", "v1.2.4/a.yaml"}
	if last, found := (Rules{Version: own}).LastPatch(paths); !found || strings.Join(last.Numbers, ".") != "1.2.1" {
		t.Errorf("got %v, %v", last, found)
	}
	if last, found := (Rules{Version: own}).LastPatch(paths[:1]); found {
		t.Errorf("another series gave %v", last)
	}
}

func TestManualListsTheRules(t *testing.T) {
	var names []string
	for _, rule := range pathRules {
		names = append(names, rule.name)
	}
	for _, rule := range segmentRules {
		names = append(names, rule.name)
	}
	manual.Lists(t, "The class of a path", append(names, OtherVersionRule, unlistedRule, DefaultRule))
}
