package verifydoc

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/schema/permission"
)

func TestComparesByMeaning(t *testing.T) {
	for _, c := range []struct{ row, grants, want string }{
		{"| | deployments | | get |", "get deployments.apps", ""},
		{"| core | deployments | | get |", "get deployments.apps", "3 documented but not granted: get deployments; 3 granted but not documented: get deployments.apps"},
		{"| | pods | | * |", "get pods", "3 documented but not granted: * pods"},
		{"| | pods | | get |", "* pods", "3 granted but not documented: * pods"},
		{"| | pods | | * |", "* pods; get pods", ""},
		{"| apps | */scale | | get |", "get *.apps/scale; get deployments.apps/scale", ""},
		{"| | pods/* | | get |", "get pods/*; get pods/log", "3 granted but not documented: get pods/log"},
		{"| | * | | get |", "get *.apps; get secrets", "3 granted but not documented: get secrets"},
		{"| | /api/* | | get |", "get /api/*; get /api/v1; get /apis", "3 granted but not documented: get /apis"},
		{"| | secrets | {{clustername}} | get |", "get secrets=${CLUSTER}", ""},
		{"| | secrets | <release>-tls | get |", "get secrets=demo-tls", ""},
		{"| | secrets | {{x}} | get |", "get secrets={{x}}; get secrets={{x}}-admin", "3 restricted differently: get secrets (page: {{x}}; release: {{x}}, {{x}}-admin)"},
		{"| | secrets | {{x}} | get |", "get secrets=admin", "3 restricted differently: get secrets (page: {{x}}; release: admin)"},
		{"| | secrets | tls | get |", "get secrets", "3 restricted differently: get secrets (page: tls; release: any name)"},
		{"| | secrets | | get |", "get secrets=tls", "3 restricted differently: get secrets (page: any name; release: tls)"},
		{"| | secrets | | get | ops |", "get secrets@", "3 restricted differently: get secrets (page: any name in ops; release: any name cluster-wide)"},
		{"| | secrets | | get | ops |", "get secrets@{{namespace}}", ""},
	} {
		page := "| Group | Resource | Resource Names | Verbs | Namespace |\n|-|-|-|-|-|\n" + c.row
		if got := differences(page, Options{}, testHolder("ClusterRole r", strings.Split(c.grants, "; ")...)); got != c.want {
			t.Errorf("%s against %s:\n got %s\nwant %s", c.row, c.grants, got, c.want)
		}
	}
}

func TestMapsSections(t *testing.T) {
	holders := []*holder{
		testHolder("ClusterRole app-operator", "get pods", "get nodes"),
		testHolder("Role leader-election-role", "get leases"),
		testHolder("ClusterRole app-agent", "* *.*"),
		testHolder("ClusterRole metrics", "get /metrics"),
		testHolder("User app:agent:{{name}}", "get works", "get jobs", "list services"),
		testHolder("ServiceAccount app-operator", "get pods", "get nodes", "get leases"),
	}
	const operator, agent = "# app-operator\n- pods, nodes: get\n", "# app-agent\n- works, jobs: get\n"
	for name, c := range map[string]struct {
		page    string
		options Options
		want    string
	}{
		"a role":                   {operator, Options{}, ""},
		"the subject of that name": {operator + "- leases: get\n", Options{}, ""},
		"in words":                 {"1. Leader election permissions #\n- leases: get, list\n", Options{}, "2 documented but not granted: list leases"},
		"a topic is no role":       {"# app-operator\n## Metrics of pods\n- pods, nodes: get\n", Options{}, ""},
		"a caption":                {"app-operator\n\nResources\n- pods: get\n\nNon-resource URLs\n- nodes: get\n", Options{}, ""},
		"a column":                 {"Role\tResources\tVerbs\nleader-election-role\tleases\tget\ngone\tpods\tget\n", Options{}, "3 documented but not granted: get pods (the release has no such role or subject)"},
		"a namesake and a lookalike": {agent, Options{},
			"2 granted but not documented: * *.*; 2 granted but not documented: list services (held by User app:agent:{{name}})"},
		"the rest":             {operator + agent + "# Other\n- leases: get\n", Options{Section: "other"}, "6 granted but not documented: get /metrics"},
		"one section":          {operator + agent, Options{Section: "APP-OPERATOR"}, ""},
		"a part of a section":  {"# app-operator\n## Pods\n- pods: get, list\n## Jobs\n- jobs: get\n", Options{Section: "Pods"}, "3 documented but not granted: list pods"},
		"a role picks a part":  {operator + agent, Options{Roles: []string{"app-operator"}}, ""},
		"several roles":        {"- pods, nodes, leases: get\n", Options{Roles: []string{"app-operator", "leader-election-role"}}, ""},
		"a role and a section": {operator + agent, Options{Roles: []string{"metrics"}, Section: "app-agent"}, "4 documented but not granted: get works; 4 documented but not granted: get jobs; 4 granted but not documented: get /metrics"},
		"no part for a role":   {operator + agent, Options{Roles: []string{"metrics"}}, ErrAmbiguous.Error()},
		"an unknown section":   {operator, Options{Section: "app-operater"}, `unknown section "app-operater"; did you mean "app-operator"?`},
		"an empty section":     {operator + "# Notes\n", Options{Section: "Notes"}, `section "Notes": ` + errNoPermissions.Error()},
		"all roles": {operator, Options{AllRoles: true},
			"0 granted but not documented: get leases; 0 granted but not documented: * *.*; 0 granted but not documented: get /metrics"},
	} {
		if diff := cmp.Diff(c.want, differences(c.page, c.options, holders...)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func differences(page string, o Options, holders ...*holder) string {
	doc, err := parse(strings.NewReader(page))
	if err != nil {
		return err.Error()
	}
	o.Component = "app"
	result, err := check(doc, holders, o)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, d := range result.Differences {
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%d %s: %s %s (%s)", d.Line, d.Kind, d.Verbs, d.Resource, d.Detail), " ()"))
	}
	return strings.Join(lines, "; ")
}

// testHolder takes "KIND NAME", and grants as "VERB RESOURCE[=NAME][@NAMESPACE]".
func testHolder(title string, grants ...string) *holder {
	kind, name, _ := strings.Cut(title, " ")
	h := &holder{Kind: kind, Name: name, keys: []string{nameKey(name)}}
	for _, spelled := range grants {
		row := &grantRow{Kind: kind, Name: name, Role: name}
		row.Verb, spelled, _ = strings.Cut(spelled, " ")
		spelled, row.InNamespace.String, row.InNamespace.Valid = strings.Cut(spelled, "@")
		spelled, row.ResourceName.String, row.ResourceName.Valid = strings.Cut(spelled, "=")
		if strings.HasPrefix(spelled, "/") {
			row.URL = sql.NullString{String: spelled, Valid: true}
		} else {
			r, _ := permission.Parse(spelled)
			row.APIGroup, row.Resource = r.Group, r.Resource
		}
		h.grants = append(h.grants, grant{row.permission(), row})
	}
	return h
}
