package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// givenTo writes a ClusterRoleBinding of a role to a subject, which is written as YAML.
func givenTo(name, role, subject string) string {
	return fmt.Sprintf(`---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %s}
subjects: [%s]
`, name, role, subject)
}

const (
	signedIn = `{kind: Group, name: "system:authenticated"}`
	rbacYAML = "-- deploy/rbac.yaml --\n"
)

// bakery has the members mill and oven, each with the releases v1.0.0, v2.0.0 and so on.
type bakery struct {
	*workspace
	mill, oven *repo
}

func newBakery(t *testing.T, mill, oven []string, releases ...string) bakery {
	t.Helper()
	w := newWorkspace(t)
	b := bakery{w, w.repo("mill"), w.repo("oven")}
	for r, texts := range map[*repo][]string{b.mill: mill, b.oven: oven} {
		for i, files := range texts {
			r.release(fmt.Sprintf("v%d.0.0", i+1), files)
		}
	}
	b.pin("", releases...)
	return b
}

// pin gives the platform the releases v1.0.0, v2.0.0 and so on. ovenKeys are more keys of that member.
func (b bakery) pin(ovenKeys string, releases ...string) {
	text := ovenKeys + "  - name: bakery\n    releases:\n"
	for i, pins := range releases {
		text += fmt.Sprintf("      v%d.0.0: {%s}\n", i+1, pins)
	}
	b.configure(text)
}

const (
	bothAtOne      = "mill: v1.0.0, oven: v1.0.0"
	ovenAtTwo      = "mill: v1.0.0, oven: v2.0.0"
	inBakery       = " WHERE component = 'bakery' "
	changedMembers = `SELECT DISTINCT member FROM (SELECT component, member FROM changes UNION SELECT component, member FROM access_changes
		UNION SELECT component, member FROM install_changes UNION SELECT component, member FROM role_changes
		UNION SELECT component, member FROM binding_changes UNION SELECT component, member FROM changed_installs)` + inBakery
)

func TestNoOtherComponentShipsAMissingRole(t *testing.T) {
	const binding = `---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: "it names ClusterRole x", namespace: ops}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: batch-user}
subjects: [{kind: User, name: ann}]
`
	baker := rbacYAML + clusterRole("baker", "get pods")
	b := newBakery(t, []string{rbacYAML + clusterRole("batch-user", "create jobs batch")}, []string{baker, baker + binding},
		bothAtOne)
	b.run("sync", "bakery")
	if text := b.ok("diff", "oven"); !strings.Contains(text, "dangling-role") || strings.Contains(text, "shipped by") {
		t.Errorf("the diff is:\n%s", text)
	}
	if text := b.ok("report", "dangling-bindings"); !strings.Contains(text, "batch-user") || strings.Contains(text, "mill") {
		t.Errorf("the report is:\n%s", text)
	}
}

func TestABindingReachesAnotherMembersRole(t *testing.T) {
	jobs := clusterRole("batch-user", "create jobs batch")
	b := newBakery(t, []string{rbacYAML + jobs + givenTo("own", "batch-user", signedIn)},
		[]string{rbacYAML + clusterRole("baker", "get pods"), "-- extra/b.yaml --\n" + givenTo("all", "batch-user", signedIn) +
			rbacYAML + clusterRole("baker", "get pods")}, bothAtOne, ovenAtTwo, bothAtOne)
	contains(t, b.run("sync", "bakery").stderr, "mill: 1 release", "bakery: 3 releases, 3 read")

	b.expect(`SELECT tag, member, severity, is_new, path FROM findings`+inBakery+`AND rule = 'workloads-write-batch' AND tag = 'v2.0.0' ORDER BY 2`,
		"v2.0.0|mill|critical|0|mill/deploy/rbac.yaml", "v2.0.0|oven|critical|1|oven/extra/b.yaml")
	// That mill binds the same role to the same group hides neither change.
	b.expect(`SELECT tag, change, member, binding FROM binding_changes`+inBakery+`ORDER BY 1`, "v2.0.0|added|oven|all", "v3.0.0|removed|oven|all")
	b.expect(changedMembers, "oven")
	b.expect(`SELECT DISTINCT component, member FROM findings WHERE rule = 'dangling-role'`, "oven|-")
	b.expect(`SELECT member, pin, change, previous_pin FROM pins WHERE tag = 'v2.0.0' ORDER BY 1`, "mill|v1.0.0|-|v1.0.0", "oven|v2.0.0|moved|v1.0.0")

	for _, args := range [][]string{{"diff", "bakery@v2.0.0"}, {"diff", "bakery@v2.0.0", "--install", "oven/*"}} {
		_, sections, _ := strings.Cut(b.ok(args...), "\n\n")
		if !strings.HasPrefix(sections, "MEMBERS\n  ~ Member oven: moved from v1.0.0 to v2.0.0\n\n") {
			t.Errorf("%v starts with:\n%s", args, sections)
		}
	}
	contains(t, b.ok("diff", "oven"), "shipped by: mill\n")
	contains(t, b.ok("diff", "oven", "--install", "extra"), "shipped by: mill\n")
	if got := b.reported("shipped_by", "dangling-bindings"); !slices.Equal(got, []string{"mill"}) {
		t.Errorf("the role is shipped by %v", got)
	}
	b.ok("page", "bakery")
	b.ok("site", "--out", b.dir+"/site")
	contains(t, b.exits(exitUsage, "check", "--component", "bakery", b.mill.dir).stderr, "is a platform", "mill, oven")
}

func TestAChangeOfAccessNamesTheMemberThatMoved(t *testing.T) {
	const whole = `---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: whole}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: "yes"}}]}
`
	part := strings.Replace(clusterRole("part", "list secrets"), "name: part", "name: part\n  labels: {part: \"yes\"}", 1)
	b := newBakery(t, []string{rbacYAML + whole + boundTo("whole", "miller") + givenTo("lent", "lent", "{kind: User, name: ann}")},
		[]string{rbacYAML + clusterRole("baker", "get pods"),
			rbacYAML + clusterRole("baker", "get pods") + clusterRole("lent", "get nodes") + part},
		bothAtOne, ovenAtTwo, "mill: v1.0.0")
	b.ok("sync")
	b.expect(`SELECT tag, change, subject, resource, member, path FROM access_changes`+inBakery+`ORDER BY 1, 3`,
		"v2.0.0|added|ann|nodes|oven|oven/deploy/rbac.yaml", "v2.0.0|added|miller|secrets|oven|oven/deploy/rbac.yaml",
		"v3.0.0|removed|ann|nodes|oven|oven/deploy/rbac.yaml", "v3.0.0|removed|miller|secrets|oven|oven/deploy/rbac.yaml")
	b.expect(changedMembers, "oven")
	b.expect(`SELECT DISTINCT member FROM access`+inBakery, "mill")
	b.expect(`SELECT member, pin, change FROM pins WHERE tag = 'v3.0.0' ORDER BY 1`, "mill|v1.0.0|-", "oven|-|removed")
}

func TestMembersAreNotTakenForEachOther(t *testing.T) {
	operator := func(rule string) string {
		return rbacYAML + strings.ReplaceAll(strings.ReplaceAll(clusterRole("manager", rule)+boundTo("manager", "manager"),
			"ClusterRole", "Role"), ", namespace: ops", "")
	}
	admin := "-- more/rbac.yaml --\n" + strings.ReplaceAll(boundTo("cluster-admin", "root"), "ops", "system")
	b := newBakery(t, []string{operator("create pods")}, []string{operator("get pods") + admin, operator("get,create pods") + admin},
		bothAtOne, "oven: v1.0.0", "mill: v1.0.0")
	b.ok("sync")
	b.expect(`SELECT role_id, member FROM roles`+inBakery+`AND tag = 'v1.0.0' ORDER BY 1`, "mill/Role/manager|mill", "oven/Role/manager|oven")
	b.expect(`SELECT subject_namespace, in_namespace, verb FROM access`+inBakery+`AND tag = 'v1.0.0' AND subject = 'manager' ORDER BY 1`,
		"{{namespace of mill}}|{{namespace of mill}}|create", "{{namespace of oven}}|{{namespace of oven}}|get")
	b.expect(`SELECT route FROM paths` + inBakery + `AND tag = 'v1.0.0' AND member = 'mill' AND route LIKE '%root%'`)
	b.expect(`SELECT change, member FROM role_changes`+inBakery+`AND tag = 'v3.0.0' ORDER BY 1`, "added|mill", "removed|oven")
	b.expect(`SELECT present_source FROM drift`)
	contains(t, b.ok("who-can", "create", "pods", "--component", "bakery", "--namespace", "any"), "manager")
}

func TestAPathAndAnAccountCrossMembers(t *testing.T) {
	const local = `---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: runner, namespace: ops}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: runner}
subjects: [{kind: User, name: ann}]
`
	b := newBakery(t, []string{rbacYAML + boundTo("cluster-admin", "root")},
		[]string{rbacYAML + clusterRole("runner", "create pods") + local +
			givenTo("more", "view", "{kind: ServiceAccount, name: root, namespace: ops}")}, bothAtOne)
	b.ok("sync")
	b.expect(`SELECT member, hops, route LIKE '%ops/root%' FROM paths`+inBakery+`AND subject = 'ann' AND reaches = 'cluster-admin'`, "oven|1|1")
	b.expect(`SELECT member FROM paths`+inBakery+`AND subject = 'root' AND reaches = 'cluster-admin'`, "mill")
	b.expect(`SELECT component FROM findings WHERE rule = 'dangling-subject'`, "oven")
}

func TestPinsOfEveryKindAreReadAgainOnlyWhenTheyChange(t *testing.T) {
	b := newBakery(t, []string{rbacYAML + clusterRole("miller", "get pods")},
		[]string{rbacYAML + clusterRole("baker", "get pods"), rbacYAML + clusterRole("baker", "get nodes")})
	b.oven.commit("Read secrets", rbacYAML+clusterRole("baker", "get secrets")+"-- lite/rbac.yaml --\n"+clusterRole("lite", "get events"))
	commit := b.oven.git("rev-parse", "--short=9", "HEAD")
	const onlyFirst = "    tags: ^v1\n    web_url: https://forge.example/oven\n    forge: github\n"
	releases := []string{bothAtOne, ovenAtTwo, "oven: " + commit, "oven: {at: " + commit + ", installs: [lite]}"}
	syncs := func(want string) {
		t.Helper()
		contains(t, b.exits(0, "sync").stderr, "bakery: 4 releases, "+want)
	}
	b.pin(onlyFirst, releases...)
	syncs("4 read")
	b.expect(`SELECT tag, resource FROM permissions`+inBakery+`AND member = 'oven' ORDER BY 1, 2`,
		"v1.0.0|pods", "v2.0.0|nodes", "v3.0.0|events", "v3.0.0|secrets", "v4.0.0|events")
	b.expect(`SELECT count(*) FROM releases WHERE component = 'oven'`, "1")
	syncs("0 read")
	contains(t, b.ok("diff", "bakery@v3.0.0", "--format", "markdown"), "https://forge.example/oven/blob/"+commit)
	contains(t, b.ok("blame", "bakery", "get", "secrets", "--format", "markdown"), "Read secrets", "forge.example/oven/commit/"+commit)

	b.ok("run")
	b.oven.release("v2.0.0", rbacYAML+clusterRole("baker", "get services"))
	contains(t, b.ok("run"), "bakery", "the member oven was moved from v2.0.0 at ", "services",
		"(oven/deploy/rbac.yaml:7 at "+b.oven.git("rev-parse", "--short=9", "v2.0.0^{commit}"))
	syncs("0 read")
	b.pin(onlyFirst+"    exclude: [none]\n", releases...)
	syncs("3 read")

	fresh := *b.workspace
	fresh.db += ".fresh"
	fresh.ok("sync")
	for _, view := range []string{"releases", "pins", "changes", "findings", "installs"} {
		query := "SELECT * FROM " + view + inBakery + "ORDER BY 2, 3, 4, 5, 6, 7, 8"
		b.expect(query, fresh.rows(query)...)
	}
}

func TestABadPinFailsItsPlatformAlone(t *testing.T) {
	role := rbacYAML + clusterRole("baker", "get pods")
	b := newBakery(t, []string{role}, []string{role, role}, bothAtOne)
	b.ok("sync")
	for pins, want := range map[string]string{
		"oven: v2.0.1":                        `v2.0.0: oven has no tag, version or commit "v2.0.1"; the nearest tags are v2.0.0, v1.0.0`,
		"oven: 1234567":                       `commit "1234567"`,
		"oven: {at: v2.0.0, installs: [dep]}": `oven at v2.0.0: no install matches "dep"; it has: deploy`,
	} {
		b.pin("", bothAtOne, pins)
		contains(t, b.exits(exitPartial, "sync").stderr, want)
		b.expect(`SELECT component, tag FROM components WHERE failing`, "bakery|v1.0.0")
	}
	for pins, want := range map[string]string{
		"ovn: v1.0.0":                    `:9: unknown component "ovn"; did you mean "oven"?`,
		"bakery: v1.0.0":                 ":9: bakery is a platform",
		"oven: ":                         ":9: the pin of oven needs",
		"oven: {tag: v1}":                `:9: unknown key "tag"`,
		"":                               ":9: the release v1.0.0 pins no member",
		"oven: v1}\n      next: {a: b":   `:10: the release "next" must be named by a version`,
		"oven: v1}\n    auth: {proxy: a": ":10: auth cannot go with releases",
	} {
		b.pin("", pins)
		contains(t, b.exits(exitUsage, "sync").stderr, want)
	}
}

func TestReportsOfWhatMembersShare(t *testing.T) {
	const definition = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: sacks.mill.example}
spec: {group: mill.example, scope: Namespaced, names: {plural: sacks, kind: Sack}}
`
	b := newBakery(t,
		[]string{rbacYAML + definition + clusterRole("alike", "get pods") + clusterRole("reader", "get sacks mill.example") + boundTo("reader", "miller")},
		[]string{rbacYAML + clusterRole("alike", "get pods") + clusterRole("reader", "get,delete sacks mill.example") + boundTo("reader", "baker")},
		bothAtOne)
	b.ok("sync")
	for _, c := range []struct{ report, columns, want string }{
		{"member-clashes", "name member other_member only_here", "reader|oven|mill|delete sacks.mill.example"},
		{"cross-member", "member subject resource verbs defined_by", "oven|baker|sacks|delete,get|mill"},
	} {
		query := strings.TrimSuffix(strings.TrimSpace(b.ok("report", c.report, "--sql")), ";")
		b.expect("SELECT "+strings.ReplaceAll(c.columns, " ", ", ")+" FROM ("+query+")", c.want)
	}
}

func TestDiffTakesACommitOrABranch(t *testing.T) {
	w := synced(t, rbacYAML+clusterRole("app", "get pods"))
	r := w.repos[0]
	r.git("checkout", "-q", "-b", "next")
	r.commit("Nodes", rbacYAML+clusterRole("app", "get pods,nodes"))
	commit := r.git("rev-parse", "HEAD")
	r.commit("Secrets", rbacYAML+clusterRole("app", "get pods,nodes,secrets"))
	for args, want := range map[string]string{
		"app v1.0.0 next":          "app v1.0.0 → next: 1 new finding, 2 permissions added",
		"app@next":                 "2 permissions added",
		"app next":                 "2 permissions removed",
		"app v1.0.0 " + commit[:8]: "1 permission added",
		"app next~1 next":          "+ get  secrets",
		"app next~2 v1.0.0":        "no change",
	} {
		contains(t, w.ok(append([]string{"diff"}, strings.Fields(args)...)...), want)
	}
	contains(t, w.exits(exitUsage, "diff", "app", "v1.0.0", "nxt").stderr, `"nxt"`, "v1.0.0")
	w.expect(`SELECT tag FROM releases`, "v1.0.0")
}

func TestDiffStepsBackFromAReleaseWhoseCommitStartsWithThatDigit(t *testing.T) {
	t.Parallel()
	w := synced(t, rbacYAML+clusterRole("app", "get pods"))
	r := w.repos[0]
	r.commit("Nodes", rbacYAML+clusterRole("app", "get pods,nodes"))
	for subject := "Nodes"; !strings.HasPrefix(r.git("rev-parse", "HEAD"), "1"); subject += "." {
		r.git("commit", "-q", "--amend", "-m", subject)
	}
	r.git("tag", "v1.1.0")
	w.ok("sync")
	for from, want := range map[string]string{
		"v1.1.0~1": "1 permission added",
		"v1.1.0~":  "1 permission added",
		"v1.1.0~" + r.git("rev-parse", "HEAD")[:4]: "no change",
	} {
		contains(t, w.ok("diff", "app", from, "v1.1.0"), want)
	}
}

func TestAPinMayBeAChartVersion(t *testing.T) {
	w, server := newWorkspace(t), serveSifter(t)
	pin := func(version string) {
		w.configure("  - {name: sifter, repo: '" + server.URL + "/stable/index.yaml', tags: '^1\\.0'}\n" +
			"  - {name: bakery, releases: {1.9: {sifter: 1.0.0}, 1.10: {sifter: " + version + "}}}\n")
	}
	pin("1.2.0")
	w.ok("sync")
	w.expect(`SELECT DISTINCT tag, previous, resource FROM changes`+inBakery+`AND change = 'added'`, "1.10|1.9|secrets")
	contains(t, w.exits(0, "sync").stderr, "bakery: 2 releases, 0 read")
	pin("1.2.1")
	contains(t, w.exits(exitPartial, "sync").stderr, "the nearest tags are 1.2.0")
}
