package main

import (
	"fmt"
	"testing"
)

func chartIn(dir, name string, rules ...string) string {
	return fmt.Sprintf("-- %[1]sChart.yaml --\n{apiVersion: v2, name: %[2]s, version: 1.0.0}\n-- %[1]stemplates/role.yaml --\n%[3]s",
		dir, name, clusterRole(name, rules...))
}

func TestChartInTheConfigSelectsItsTags(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	r := w.repo("app")
	mill := chartIn("charts/mill/", "mill", "get pods")
	r.release("mill-1.0.0", mill)
	r.release("demo-1.0.0", mill+chartIn("charts/demo/", "demo", "get pods"))
	r.release("demo-1.1.0", mill+chartIn("charts/demo/", "demo", "get,list pods"))
	const query = "SELECT tag, role FROM roles ORDER BY 1, 2"

	w.configure("    chart: demo\n    branches: [main]\n")
	w.ok("sync")
	w.expect(query, "demo-1.0.0|demo", "demo-1.1.0|demo", "main|demo")
	w.expect("SELECT tag, verb FROM changes", "demo-1.1.0|list")
	w.expect("SELECT DISTINCT source, note FROM source_notes",
		"charts/demo|the tag releases this chart and not the rest of the tree (configured: the config names it under chart:)")

	w.configure("    chart: demo\n    tags: '1.0.0'\n    include: [charts/mill]\n")
	w.ok("sync")
	w.expect(query, "demo-1.0.0|demo", "demo-1.0.0|mill")
	w.expect("SELECT tag FROM gaps WHERE reason LIKE '%no chart named \"demo\"%'", "mill-1.0.0")

	w.configure("    chart: mil\n")
	failed := w.run("sync")
	contains(t, failed.stdout+failed.stderr, "chart: in the config", `"mil"`, "mill")
}

func TestMainReleasesKeepTheirManifests(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	r := w.repo("app")
	files := chartIn("chart/", "mill", "get pods") + "-- deploy/rbac.yaml --\n" + clusterRole("loose", "get secrets")
	r.release("mill-2.0.0", files)
	r.release("mill-chart-1.0.0", files)
	r.release("mill-chart-1.0.1", files)
	w.ok("sync")
	w.expect("SELECT tag, role FROM roles ORDER BY 1, 2",
		"mill-2.0.0|loose", "mill-2.0.0|mill", "mill-chart-1.0.0|mill", "mill-chart-1.0.1|mill")
	w.expect("SELECT class FROM sources WHERE tag = 'mill-chart-1.0.0' AND path = 'deploy/rbac.yaml'", "unreleased")
}

func TestAChartAtTheRootOwnsOnlyItsOwn(t *testing.T) {
	t.Parallel()
	w := synced(t, chartIn("", "mill", "get pods")+
		"-- templates/more.yaml --\n{{ tpl (.Files.Get \"extra/role.yaml\") . }}\n"+
		"-- extra/role.yaml --\n"+clusterRole("x-{{ .Release.Name }}", "get nodes")+
		"-- deploy/rbac.yaml --\n"+clusterRole("loose", "get secrets"))
	w.expect("SELECT channel, role FROM declarations ORDER BY 1, 2", "helm|mill", "helm|x-mill", "manifest|loose")
}

func TestANewManifestReleasesNoOtherChart(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	r := w.repo("app")
	charts := chartIn("charts/mill/", "mill", "get pods") + chartIn("charts/oven/", "oven", "list secrets")
	r.release("mill-1.0.0", charts)
	r.release("mill-1.1.0", charts+"-- deploy/rbac.yaml --\n"+clusterRole("loose", "get nodes"))
	w.ok("sync")
	w.expect("SELECT tag, role FROM roles ORDER BY 1, 2", "mill-1.0.0|mill", "mill-1.1.0|loose", "mill-1.1.0|mill")
	w.expect("SELECT DISTINCT note FROM source_notes",
		"the tag releases this chart and not the other charts (names-chart: its prefix is the chart's name)")
}
