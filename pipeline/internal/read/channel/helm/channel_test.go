package helm

import (
	"context"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/channeltest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/sandbox"
)

func TestUmbrella(t *testing.T) {
	result := readArchive(t, fixture(t, "umbrella"))
	equal(t, summary(result),
		"chart#tests: hook-test chart/templates/hooks.yaml:4",
		"chart: from-file chart/files/bundle.yaml:14",
		"chart: hook-pre-install chart/templates/hooks.yaml:4",
		"chart: umbrella-first chart/charts/worker/templates/role.yaml:2",
		"chart: umbrella-main chart/templates/rbac.yaml:13",
		"chart: umbrella-second chart/charts/worker/templates/role.yaml:2")
	equal(t, result.Owned, "chart", "chart/charts/metrics", "chart/charts/worker")
	s := source(t, result, "chart")
	equal(t, []rbac.Class{s.Class, source(t, result, "chart#tests").Class}, rbac.Shipped, rbac.Test)
	equal(t, []string{s.Prefix, s.Path}, "umbrella-", "chart")
	equal(t, s.ClusterScoped, rbac.GroupResource{Group: "example.com", Resource: "widgets"}, rbac.GroupResource{Group: "example.com", Resource: "gadgets"})
	equal(t, notes(s, rbac.Hidden), "chart/templates/rbac.yaml:3", "chart/charts/metrics:0")
	equal(t, []string{s.Bindings[0].String(), s.Bindings[0].Subjects[0].String()},
		"RoleBinding/{{namespace}}/main-{{namespace}}", "ServiceAccount/{{namespace}}/main")
	var places []rbac.Location
	for _, role := range s.Roles[:3] {
		for _, rule := range role.Rules {
			places = append(places, rule.At)
		}
	}
	equal(t, places, rbac.Location{Path: "chart/files/bundle.yaml", Line: 18}, rbac.Location{Path: "chart/templates/hooks.yaml", Line: 9},
		rbac.Location{Path: "chart/templates/rbac.yaml", Line: 18}, rbac.Location{Path: "chart/templates/_helpers.tpl", Line: 6},
		rbac.Location{Path: "chart/values.yaml", Line: 5})
}

func TestProfiles(t *testing.T) {
	result := readArchive(t, fixture(t, "umbrella"),
		channel.Profile{Name: "all", Chart: "umbrella", Namespace: "apps", Values: "metrics: {enabled: true}"},
		channel.Profile{Name: "other", Chart: "elsewhere", Values: "batch: true"},
		channel.Profile{Name: "broken", Chart: "chart", Values: "["})
	s := source(t, result, "chart@all")
	equal(t, []string{s.Profile, s.Bindings[0].String()}, "all", "RoleBinding/apps/main-apps")
	equal(t, []int{len(s.Roles), len(source(t, result, "chart@broken").Gaps), len(result.Sources)}, 6, 1, 5)
	equal(t, notes(source(t, result, "chart"), rbac.Hidden), "chart/templates/rbac.yaml:3")
}

func TestCapabilities(t *testing.T) {
	result := readArchive(t, fixture(t, "capabilities"), channel.Profile{Name: "openshift", APIVersions: []string{"route.openshift.io/v1"}})
	equal(t, grants(source(t, result, "chart").Roles), "ClusterRole/beacon: get deployments.apps", "ClusterRole/beacon: get pods")
	equal(t, notes(source(t, result, "chart"), rbac.Assumed), "chart/templates/role.yaml:1")
	equal(t, grants(source(t, result, "chart@openshift").Roles), "ClusterRole/beacon: create routes.route.openshift.io",
		"ClusterRole/beacon: get deployments.apps", "ClusterRole/beacon: get pods")
}

func TestRender(t *testing.T) {
	release := channeltest.Release(channeltest.Tree(appChart + "-- app/templates/r.yaml --\n" + role("{{ .Release.Name }}-{{ .Values.a }}{{ .Values.b }}")))
	objects, err := Render(t.Context(), release, "app", Install{Release: "lantern", Values: []string{"{a: 1, b: 1}", "b: 2"}})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, grants(objects.Roles), "ClusterRole/lantern-12: get pods")
	if objects, err = Render(t.Context(), release, "absent", Install{}); err != nil || len(objects.Gaps) != 1 {
		t.Errorf("an absent chart gave %+v, %v", objects, err)
	}
}

func TestPackagedCharts(t *testing.T) {
	sub := pack(t, "-- sub/Chart.yaml --\n{name: sub, version: 1.0.0}\n-- sub/templates/r.yaml --\n"+role("sub"))
	app := pack(t, appChart+"-- app/templates/r.yaml --\n"+role("app"), txtar.File{Name: "app/charts/sub-1.0.0.tgz", Data: sub})
	result := readFiles(t, map[string][]byte{
		"dist/app-new.tgz":   app,
		"dist/app-old.tgz":   pack(t, "-- app/Chart.yaml --\n{name: app, version: 0.9.0}\n-- app/templates/r.yaml --\n"+role("old")),
		"dist/no-chart.tgz":  pack(t, "-- bin/tool --\n"),
		"top/Chart.yaml":     []byte("{name: top, version: 1.0.0}"),
		"top/charts/sub.tgz": sub,
	})
	equal(t, summary(result), "dist/app: app dist/app-new.tgz/templates/r.yaml:2",
		"dist/app: sub dist/app-new.tgz/charts/sub-1.0.0.tgz/templates/r.yaml:2", "top: sub top/charts/sub.tgz/templates/r.yaml:2")
	name, version, err := Identify(app)
	if name != "app" || version != "1.0.0" || err != nil {
		t.Errorf("Identify = %q, %q, %v", name, version, err)
	}
}

// A limit on output that no render can meet shows whether the sandbox was called.
func readWithoutRendering(t *testing.T, release *channel.Release) channel.Result {
	t.Helper()
	result, err := channel.Read(sandbox.WithLimits(t.Context(), sandbox.Limits{Output: 1}), []channel.Reader{Channel}, release)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestMovedChartIsNotRenderedAgain(t *testing.T) {
	archive := appChart + "-- app/templates/r.yaml --\n" + role("r")
	first := channeltest.Release(channeltest.Tree(archive))
	channeltest.Read(t, Channel, first)
	moved := channeltest.Release(channeltest.Tree(strings.ReplaceAll(archive, "-- app/", "-- deploy/app/")))
	moved.Cache = memo.New(first.Cache.TakeFresh())
	equal(t, summary(readWithoutRendering(t, moved)), "deploy/app: r deploy/app/templates/r.yaml:2")
}

func TestChartsThatAreNotRendered(t *testing.T) {
	definition := "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n  group: g\n  names: {plural: things}\n  scope: Cluster\n" +
		"  versions:\n  - schema:\n      openAPIV3Schema:\n" + strings.Repeat("        # serviceAccountName\n", 1000)
	result := readWithoutRendering(t, channeltest.Release(channeltest.Tree(appChart+"-- app/templates/crd.yaml --\n"+definition+
		"-- test/c/Chart.yaml --\nname: c\n-- test/c/templates/r.yaml --\n"+role("r"))))
	equal(t, summary(result))
	equal(t, result.Owned, "app", "test/c")
	equal(t, source(t, result, "app").ClusterScoped, rbac.GroupResource{Group: "g", Resource: "things"})
}

func TestCancellationIsNoGap(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	release := channeltest.Release(channeltest.Tree(appChart + "-- app/templates/r.yaml --\n" + role("r")))
	if _, err := Render(ctx, release, "app", Install{}); err == nil || len(release.Cache.TakeFresh()) > 0 {
		t.Errorf("a cancelled render gave the error %v, or was remembered", err)
	}
}
