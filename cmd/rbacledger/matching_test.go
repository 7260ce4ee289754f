package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/rbacledger/rbacledger/reports"
	"github.com/rbacledger/rbacledger/schema/permission"
	"github.com/rbacledger/rbacledger/schema/placeholder"
)

func TestGainsSinceGoByMeaning(t *testing.T) {
	install := func(account, namespace string, rules ...string) string {
		bound := strings.NewReplacer("bot", account, "ops", namespace).Replace(boundTo("manager", "bot") + reportedWorkload)
		return "-- all.yaml --\n" + bound + clusterRole("manager", rules...)
	}
	w := synced(t,
		install("bot", "ops", "* pods", "get */scale apps", "get jobs *", "get secrets")+"  resourceNames: [a]\n- {nonResourceURLs: [/logs/*], verbs: [get]}\n",
		install("bot", "infra", "get nodes"),
		install("robot", "ops", "delete pods", "get pods/log", "get deployments,deployments/scale apps", "get jobs batch", "get secrets")+
			"- {nonResourceURLs: [/logs/a, /metrics], verbs: [get]}\n")
	for line, want := range map[string][]string{
		"--tag v2.0.0": {"bot|nodes|-"},
		"--tag v3.0.0": {"robot|-|/metrics", "robot|pods/log|-", "robot|secrets|-", "robot|deployments|-"},
	} {
		if got := w.reported("subject|resource|url", strings.Fields("gains --component app --since v1.0.0 "+line)...); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", line, got, want)
		}
	}
}

// gainsAgree holds report gains --since against diff.
func (w *workspace) gainsAgree(from, to string) (gains []string) {
	w.t.Helper()
	var changes reports.Changes
	must(w.t, json.Unmarshal([]byte(w.ok("diff", "app", from, to, "--format", "json")), &changes))
	var want []string
	for _, s := range changes.Subjects {
		for _, a := range s.Access {
			for _, verb := range a.Verbs {
				if a.Change == "added" {
					want = append(want, strings.Join([]string{s.Name, cmp.Or(a.Resource, "-"), cmp.Or(a.ResourceName, "-"), cmp.Or(a.URL, "-"), verb}, "|"))
				}
			}
		}
	}
	for _, row := range w.reported("subject|resource|resource_name|url|verbs", "gains", "--component", "app", "--since", from, "--tag", to) {
		cut := strings.LastIndex(row, "|") + 1
		for verb := range strings.SplitSeq(row[cut:], ",") {
			gains = append(gains, row[:cut]+verb)
		}
	}
	slices.Sort(want)
	slices.Sort(gains)
	if diff := gocmp.Diff(want, gains); diff != "" {
		w.t.Errorf("from %s to %s (-diff +gains):\n%s", from, to, diff)
	}
	return gains
}

// sqlAgrees holds the query that --sql prints against the command, and so against the comparison in Go.
func (w *workspace) sqlAgrees(from, to string) {
	w.t.Helper()
	args := []string{"report", "gains", "--component", "app", "--since", from, "--tag", to, "--format", "csv"}
	want, got := w.ok(args...), w.ok("query", w.ok(append(args, "--sql")...), "--format", "csv")
	if diff := gocmp.Diff(want, got); diff != "" {
		w.t.Errorf("from %s to %s (-command +SQL):\n%s", from, to, diff)
	}
}

func TestGainsSinceAreThoseOfDiff(t *testing.T) {
	t.Parallel()
	named := func(name string) string {
		return roleFile + boundTo("manager", "bot") + clusterRole("manager", "get secrets") + "  resourceNames: ['" + name + "']\n"
	}
	w := synced(t, named("${SECRET}"), named("${SECRET}"), named("${SECRET_NAME}"), named("$(OTHER)-ca"))
	if got := w.gainsAgree("v1.0.0", "v3.0.0"); got != nil {
		t.Errorf("renaming a placeholder gains %v", got)
	}
	if got := w.gainsAgree("v1.0.0", "v4.0.0"); len(got) != 1 {
		t.Errorf("another name gains %v", got)
	}
	for _, to := range []string{"v1.0.0", "v2.0.0", "v3.0.0", "v4.0.0"} {
		w.sqlAgrees("v1.0.0", to)
	}

	// Only a comparison of each install with itself sees this gain, which a wider install beside it had already.
	wide := roleFile + clusterRole("manager", "get pods", "list secrets") + boundTo("manager", "bot")
	chart := func(rules ...string) string {
		return chartOf(clusterRole("manager", rules...) + boundTo("manager", "bot"))
	}
	w = synced(t, wide+chart("get pods"), wide+chart("get pods"), wide+chart("get pods", "list secrets"))
	w.sqlAgrees("v2.0.0", "v3.0.0")
	if got := w.gainsAgree("v1.0.0", "v3.0.0"); !slices.Equal(got, []string{"bot|secrets|-|-|list"}) {
		t.Errorf("the chart gains %v", got)
	}
	contains(t, w.exits(0, "report", "gains", "--component", "app", "--since", "v1.0.0", "--sql").stderr, "only estimates")
	w.configure("publish: {reports: [{name: gains, file: gains.csv, component: app, flags: {since: v1.0.0}}]}\n")
	w.ok("run")
	contains(t, readFile(t, filepath.Join(w.dir, "gains.csv")), ",secrets,")
}

// overlappingRules returns rules whose wildcards, names and placeholders often cover one another.
func overlappingRules(random *rand.Rand) (text string) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 1 + random.IntN(5) {
		verb := pick("get", "get", "list", "*")
		if random.IntN(4) == 0 {
			text += fmt.Sprintf("- {nonResourceURLs: [%q], verbs: [%q]}\n", pick("/logs", "/logs/a", "/logs/*", "/log*", "*"), verb)
			continue
		}
		text += fmt.Sprintf("- {apiGroups: [%q], resources: [%q], verbs: [%q], resourceNames: [%s]}\n",
			pick("", "", "apps", "*"), pick("secrets", "secrets", "pods/log", "deployments/scale", "*/scale", "pods/*", "*"), verb,
			pick("", "", "", "tls", `"*"`, `"${A}"`, `"{{b}}"`, `"<c>"`, `"$D-ca"`, `"$(E)-ca"`))
	}
	return text
}

func TestGainsSQLMatchesAsGoDoes(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	var releases []string
	for range 7 {
		renamed := strings.NewReplacer("bot", []string{"bot", "robot"}[random.IntN(2)], "ops", []string{"ops", "infra"}[random.IntN(2)])
		account := renamed.Replace(boundTo("manager", "bot") + reportedWorkload)
		releases = append(releases, roleFile+account+clusterRole("manager")+overlappingRules(random))
	}
	w := synced(t, releases...)
	for from := range releases {
		for to := range releases {
			w.sqlAgrees(fmt.Sprintf("v%d.0.0", from+1), fmt.Sprintf("v%d.0.0", to+1))
		}
	}
}

func TestWildcardsSQLListsWhatGoTakesForOne(t *testing.T) {
	t.Parallel()
	resources := []string{"*", "*/scale", "*/*", "pods/*", "pods"}
	files := roleFile
	for i, resource := range resources {
		files += "---\n" + clusterRole(fmt.Sprint("r", i)) + "- {apiGroups: [''], resources: ['" + resource + "'], verbs: [get]}\n"
	}
	listed := synced(t, files).ok("report", "wildcards", "--format", "csv")
	for i, resource := range resources {
		if want := (permission.Resource{Resource: resource}).IsWildcard(); strings.Contains(listed, fmt.Sprint(",r", i, ",")) != want {
			t.Errorf("%s: want %t in\n%s", resource, want, listed)
		}
	}
}

func TestWhoCanSQLMatchesAsGoDoes(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 6))
	files := roleFile
	for i := range 60 {
		name := fmt.Sprint("r", i)
		files += boundTo(name, name) + clusterRole(name) + overlappingRules(random)
	}
	w := synced(t, files)
	held := map[string][]permission.Permission{}
	for _, row := range w.rows("SELECT subject, api_group, resource, resource_name, url, verb FROM access") {
		c := strings.Split(row, "|")
		held[c[0]] = append(held[c[0]], permission.Permission{
			Group: c[1], Resource: c[2], Name: c[3], Named: c[3] != "-", URL: c[4], NonResource: c[4] != "-", Verb: c[5]})
	}
	// holders takes a placeholder for any name, as the report does.
	holders := func(asked ...permission.Permission) (subjects []string) {
		for subject, permissions := range held {
			if slices.ContainsFunc(permissions, func(p permission.Permission) bool {
				if asked[0].Named && placeholder.In(p.Name) {
					p.Named = false
				}
				return slices.ContainsFunc(asked, p.Covers)
			}) {
				subjects = append(subjects, subject)
			}
		}
		return slices.Sorted(slices.Values(subjects))
	}
	agree := func(want []string, args ...string) {
		got := slices.DeleteFunc(w.reported("subject", args...), func(subject string) bool { return held[subject] == nil })
		if diff := gocmp.Diff(want, slices.Compact(slices.Sorted(slices.Values(got)))); diff != "" || len(want) == 0 {
			t.Errorf("%v (-Go +SQL):\n%s", args, diff)
		}
	}
	for _, verb := range []string{"get", "list", "delete"} {
		for _, url := range []string{"/logs", "/logs/a", "/login", "/other"} {
			agree(holders(permission.Permission{Verb: verb, URL: url, NonResource: true}), "who-can", "--verb", verb, "--resource", url)
		}
		for _, spelled := range []string{"secrets.", "pods./log", "pods./exec", "deployments.apps/scale", "deployments.apps", "things.a.example/scale"} {
			for _, name := range []string{"tls", "other"} {
				r, _ := permission.Parse(spelled)
				asked := permission.Permission{Verb: verb, Group: r.Group, Resource: r.Resource, Name: name, Named: true}
				agree(holders(asked), "who-can", "--verb", verb, "--resource", spelled, "--name", name)
			}
		}
	}
	secrets := func(verb string) permission.Permission { return permission.Permission{Verb: verb, Resource: "secrets"} }
	agree(holders(secrets("get"), secrets("list"), secrets("watch")), "secret-readers")
}
