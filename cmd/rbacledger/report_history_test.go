package main

import (
	"os"
	"strings"
	"testing"
)

const reportedChart = `-- chart/Chart.yaml --
{apiVersion: v2, name: app, version: 1.0.0}
-- chart/values.yaml --
extra: false
-- chart/templates/extra.yaml --
{{- if .Values.extra }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: extra}
{{- end }}
-- chart/templates/viewer.yaml --
`

const reportedWorkload = `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: operator, namespace: ops}
spec: {template: {spec: {serviceAccountName: bot}}}
`

// reportedHistory gives every report something to say. The component "empty" has no release and "gone" fails.
func reportedHistory(t *testing.T) *workspace {
	w := newWorkspace(t)
	app := w.repo("app")
	release := func(tag, manager string, rules []string, more string) {
		app.release(tag, "-- manager.yaml --\n"+clusterRole(manager, rules...)+"-- install.yaml --\n"+boundTo(manager, "bot")+reportedWorkload+more)
	}
	viewer := func(rules ...string) string {
		return "-- viewer.yaml --\n" + clusterRole("viewer", rules...) + reportedChart + clusterRole("viewer", "get nodes")
	}
	named := "-- lease.yaml --\n" + clusterRole("lease", "get configmaps")

	release("v1.0.0", "manager", []string{"get,list pods", "get secrets"}, viewer("get nodes")+named+"  resourceNames: [lock]\n")
	release("v1.1.0", "manager", []string{"get,list pods", "get * batch"}, viewer("get nodes")+named+"  resourceNames: [lock]\n")
	release("v1.2.0", "manager", []string{"get,list pods", "get * batch", "get secrets"}, viewer("get,list nodes")+named+"  resourceNames: [lock]\n")
	release("v2.0.0-rc.1", "manager", []string{"get,list pods", "get * batch", "get secrets"}, viewer("get,list nodes")+named)
	release("v2.0.0", "boss", []string{"get,list pods", "get * batch", "get,list secrets", "get pods", "get deployments", "get jobs batch", "impersonate users"},
		boundTo("absent", "guest")+viewer("get,list nodes")+named+
			"-- broken.yaml --\napiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nrules: [\n"+
			"-- test/e2e/role.yaml --\n"+clusterRole("fixture", "get pods")+
			"-- main.go --\npackage main\n\n// +kubebuilder:rbac:groups=core,resources=nodes,verbs=get;list\n\nfunc main() {}\n")
	app.git("tag", "stable")
	app.git("tag", "v0.9.0", "v1.0.0")
	w.repo("empty").commit("Start", "")
	gone := w.repo("gone")
	gone.release("v0.1.0", "-- role.yaml --\n"+clusterRole("root", "* * *")+boundTo("root", "admin"))
	w.configure(`accept:
  - {rule: secrets-list, component: app, subject: bot, reason: It syncs secrets.}
  - {rule: secrets-get, reason: For now., expires: "2020-01-01"}
  - {rule: bind, component: app, reason: Planned.}
`)
	w.run("sync")
	app.git("tag", "-d", "v0.9.0")
	must(t, os.Rename(gone.dir, gone.dir+".away"))
	contains(t, w.exits(exitPartial, "sync").stderr, "1 deleted")
	return w
}

// reportedRows holds, for each command line, some of its columns and then all its rows.
var reportedRows = strings.Split(strings.TrimSpace(`
overview
component|tag|roles|wide_roles|added|removed|gaps
app|v2.0.0|3|1|4|0|1
empty|-|-|-|-|-|-
gone|v0.1.0|1|1|0|0|0

trend --component app
tag|previous|permissions|permissions_delta|wide_roles_delta
v1.0.0|-|5|-|-
v1.1.0|v1.0.0|5|0|1
v1.2.0|v1.1.0|7|2|0
v2.0.0|v1.2.0|11|4|0

trend --component app --prereleases
tag|previous
v1.0.0|-
v1.1.0|v1.0.0
v1.2.0|v1.1.0
v2.0.0-rc.1|v1.2.0
v2.0.0|v1.2.0

roles --component app
role|width|resources|path
boss|wide|6|manager.yaml
lease|narrow|1|lease.yaml
viewer|narrow|1|viewer.yaml

roles --tag v1.0.0 --role manager
component|role|width
app|manager|narrow

wide-roles
component|role|wide_since|resources_then
app|boss|v1.1.0|2
gone|root|v0.1.0|1

duplicates
role|api_group|resource|reason
boss|batch|jobs|covered
boss||pods|repeated

wildcards
role|api_group|resource|verbs
boss|batch|*|get
root|*|*|*

bindings --component app
subject|role|in_namespace|binding
bot|boss|-|boss-bot
guest|absent|-|absent-guest

markers
path|line|api_groups|resources|verbs
main.go|3|core|nodes|get,list

changes --component app --role boss
change|api_group|resource|verbs
added||deployments|get
added||secrets|list
added||users|impersonate

changes --component app --history --role manager
tag|change|resource|verbs
v1.1.0|added|*|get
v1.1.0|removed|secrets|get
v1.2.0|added|secrets|get

permission-history --component app --role manager --resource secrets
role|api_group|resource|verbs|first_tag|last_tag|releases|in_latest|returned
boss||secrets|get|v1.0.0|v2.0.0|3|1|1
boss||secrets|list|v2.0.0|v2.0.0|1|1|0
boss|batch|*|get|v1.1.0|v2.0.0|3|1|0

permission-history --component app --resource jobs.batch --verb get
api_group|resource|first_tag
batch|*|v1.1.0
batch|jobs|v2.0.0

permission-history --component app --role lease
resource_name|first_tag|last_tag|in_latest
-|v2.0.0|v2.0.0|1
lock|v1.0.0|v1.2.0|0

gaps
component|path|is_new
app|broken.yaml|1

ignored-tags
component|tag
app|stable

drift --role viewer
present_in|absent_in|resource|verbs|since
manifest|helm|nodes|list|v1.2.0
markers|helm|nodes|list|v2.0.0

sources --component app
source|class|roles|counted_roles|gaps
lease.yaml|shipped|1|1|0
manager.yaml|shipped|1|1|0
viewer.yaml|shipped|1|1|0
broken.yaml|shipped|0|0|1
chart|shipped|1|0|0
install.yaml|shipped|0|0|0
markers:viewer|shipped|1|0|0
test/e2e/role.yaml|test|1|0|0

source-notes
source|kind|path
chart|hidden|chart/templates/extra.yaml

findings --component app
severity|rule|is_new|accepted
critical|impersonate-user-group|1|0
critical|secrets-list|1|1
high|secrets-get|0|0
medium|wildcard-resources-in-group|0|0
low|dangling-role|1|0
low|wrong-api-group|1|0
low|drift|0|0

findings --component gone
rule
wildcard-all

new-findings --component app --tag v1.2.0
rule|subject
secrets-get|bot
drift|-

acceptances
state|rule|findings
expired|secrets-get|2
unused|bind|0
used|secrets-list|1

workloads
workload|subject|roles
operator|bot|boss

gains
subject|since|api_group|resource|verbs
bot|v1.2.0||deployments|get
bot|v1.2.0||secrets|list
bot|v1.2.0||users|impersonate

gains --component app --since v1.0.0
subject|since|api_group|resource|verbs
bot|v1.0.0||deployments|get
bot|v1.0.0||secrets|list
bot|v1.0.0||users|impersonate
bot|v1.0.0|batch|*|get
bot|v1.0.0|batch|jobs|get

gains --component app --since v2.0.0 --tag v1.0.0
subject

secret-readers
component|subject|verbs|since
app|bot|get,list|v1.2.0
gone|admin|*|v0.1.0

secret-readers --tag v1.0.0
component|subject|verbs|since
app|bot|get|v1.0.0

escalation --component app
subject|severity|is_new|rules
bot|critical|1|impersonate-user-group

wiring-changes
change|role|detail
bound|absent|ServiceAccount ops/guest cluster-wide
renamed|boss|was ClusterRole manager
unrestricted|lease|configmaps

redundant
role|reason|line
boss|covered|22
boss|repeated|16
boss|wrong-api-group|19

dangling-bindings
rule|path
dangling-role|install.yaml

status
component|tag|releases|failing
empty|-|0|1
gone|v0.1.0|1|1
app|v2.0.0|5|0

moved-tags
component|tag|event|revision
app|v0.9.0|deleted|-
`), "\n\n")
