package risk

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
)

func apply(t *testing.T, rules []Rule, text string) ([]Rule, error) {
	t.Helper()
	var o Override
	if err := yaml.Unmarshal([]byte("{"+text+"}"), &o); err != nil {
		t.Fatal(err)
	}
	return Apply(rules, o)
}

func TestApply(t *testing.T) {
	const added = "id: own, severity: high, api_groups: [example.com], resources: [vaults, '*/keys'], verbs: ['*']"
	for _, c := range []struct {
		override, id, held string
		want               Severity
	}{
		{"id: secrets-list, severity: medium", "secrets-list", "list secrets @app", Low},
		{"id: secrets-list, scope: any", "secrets-list", "list secrets @app", Critical},
		{"id: secrets-list, verbs: [watch]", "secrets-list", "list secrets", ""},
		{"id: secrets-list, disabled: true", "secrets-list", "list secrets", ""},
		{"id: secrets-get, severity: info", "secrets-get", "get secrets named tls", Info},
		{"id: bindings-write, disabled: true", "combo-bind", "bind roles.RBAC; create rolebindings.RBAC", Critical},
		{added, "own", "get vaults.example.com", High},
		{added, "own", "get safes.example.com/keys @app", Medium},
		{added, "own", "get vaults; get safes.example.com", ""},
		{added + ", resource_names: [root]", "own", "get vaults.example.com named other", ""},
		{"id: own, severity: low, urls: [/debug/*], verbs: [get]", "own", "get /debug/pprof", Low},
		{"id: own, severity: low, urls: [/debug/pprof], verbs: [get]", "own", "* /de*", Low},
		{"id: own, severity: low, urls: [/debug/*], verbs: [get]", "own", "get /debug; * *.*", ""},
	} {
		before := Defaults()
		rules, err := apply(t, before, c.override)
		if err != nil {
			t.Fatal(err)
		}
		var got Severity
		for _, hit := range hitsOf(NewBook(rules), c.id, c.held) {
			got = hit.Severity
		}
		if got != c.want {
			t.Errorf("with %s, %q is %q, want %q", c.override, c.held, got, c.want)
		}
		if diff := cmp.Diff(Defaults(), before); diff != "" {
			t.Errorf("%s changed its argument: %s", c.override, diff)
		}
	}
}

func TestDisabledRuleIsUnknownToTheBook(t *testing.T) {
	rules, err := apply(t, Defaults(), "id: drift, disabled: true")
	if err != nil {
		t.Fatal(err)
	}
	_, hasDrift := NewBook(rules).Rule("drift")
	if _, hasOther := NewBook(rules).Rule("dangling-role"); hasDrift || !hasOther {
		t.Errorf("drift: %t, dangling-role: %t", hasDrift, hasOther)
	}
}

func TestApplyExplainsErrors(t *testing.T) {
	for override, want := range map[string]string{
		"severity: low":                                        "needs an id",
		"id: secret-list, severity: low":                       `did you mean "secrets-list"`,
		"id: drift, severity: severe":                          `unknown severity "severe"`,
		"id: drift, verbs: [get]":                              "not about permissions",
		"id: combo-csr, verbs: [get]":                          "combination",
		"id: scale, scope: global":                             `unknown scope "global"`,
		"id: scale, api_groups: [core]":                        "core group",
		"id: scale, urls: [/a]":                                "cannot be mixed",
		"id: scale, verbs: ['get,list']":                       "one lower-case word",
		"id: scale, resource_names: ['*']":                     "leave resource_names out",
		"id: My Rule, verbs: [get]":                            "lower-case letters",
		"id: own, verbs: [get]":                                "needs a severity",
		"id: own, severity: low, urls: [/a]":                   "needs verbs",
		"id: own, severity: low, verbs: [get]":                 "needs resources or urls",
		"id: wildcard-urls, urls: [metrics]":                   "must start with /",
		"id: own, severity: low, verbs: [get], resources: [a]": "needs api_groups",
	} {
		if _, err := apply(t, Defaults(), override); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", override, err, want)
		}
	}
}
