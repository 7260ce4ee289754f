package kustomize

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rbacledger/rbacledger/pipeline/internal/rbac"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/channeltest"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/channel/helm"
	"github.com/rbacledger/rbacledger/pipeline/internal/read/memo"
)

func TestRoots(t *testing.T) {
	result := readArchive(t, fixture(t, "operator")+`
-- config/crd/kustomization.yaml --
resources: [../manager]
-- test/e2e/kustomization.yaml --
resources: [../../config/narrow]
patches: [{path: debug.yaml}, {path: ../../config/rbac/account.yaml}]
-- test/e2e/debug.yaml --
`)
	var roots []string
	for _, s := range result.Sources {
		roots = append(roots, fmt.Sprintf("%s %s %s*%s", s.Name, s.Class, s.Prefix, s.Suffix))
	}
	equal(t, roots, "config/default shipped kiln-*", "config/narrow shipped kiln-*", "config/wide shipped kiln-*-wide")
	equal(t, result.Built, "config/manager/manager.yaml", "config/rbac/account.yaml", "config/rbac/binding.yaml", "config/rbac/role.yaml")
	equal(t, result.Fragments, "config/default/image.yaml", "config/secrets/secrets.json", "config/wide/election.yaml",
		"config/wide/verbs.yaml", "test/e2e/debug.yaml")
}

func TestObjectsPointAtTheirAuthors(t *testing.T) {
	result := readArchive(t, fixture(t, "operator"))
	equal(t, places(sourceNamed(t, result, "config/wide")),
		"ClusterRole/kiln-manager-wide was ClusterRole/manager config/rbac/role.yaml:2",
		"  [nodes] [list] config/wide/kustomization.yaml:9 Reads the nodes' labels.",
		"  [pods] [get] config/rbac/role.yaml:8 Watches the workloads.",
		"  [deployments] [list patch] config/wide/verbs.yaml:2",
		"  [secrets] [get] config/secrets/secrets.json:2",
		"Role/kiln/kiln-election-wide was Role/system/election config/rbac/role.yaml:16",
		"  [configmaps] [update] config/wide/election.yaml:6 Older clusters elect by ConfigMap.",
		"ClusterRoleBinding/kiln-manager-wide was ClusterRoleBinding/manager config/rbac/binding.yaml:2",
		"ServiceAccount/kiln/kiln-controller-wide was ServiceAccount/system/controller config/rbac/account.yaml:2",
		"Deployment/kiln/kiln-controller-wide was Deployment/system/controller config/manager/manager.yaml:6",
		"CronJob/kiln/kiln-sweep-wide was CronJob/system/sweep config/manager/manager.yaml:18")
	narrow := sourceNamed(t, result, "config/narrow")
	equal(t, places(rbac.Source{Objects: rbac.Objects{Roles: narrow.Roles}}),
		"ClusterRole/reader was ClusterRole/manager config/rbac/role.yaml:2",
		"  [pods] [get] config/rbac/role.yaml:8 Watches the workloads.",
		"  [deployments] [list] config/rbac/role.yaml:11")
}

func TestChartsKeepTheirPlaces(t *testing.T) {
	source := sourceNamed(t, readArchive(t, fixture(t, "chart")), "deploy")
	rendered, err := helm.Render(t.Context(), channeltest.Release(channeltest.Tree(fixture(t, "chart"))), "deploy/charts/lantern", helm.Install{})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, places(source)[:3],
		"ClusterRole/north-lantern was ClusterRole/lantern deploy/charts/lantern/templates/all.yaml:2",
		fmt.Sprint("  [configmaps] [watch] deploy/charts/lantern/templates/all.yaml:", rendered.Roles[0].Rules[0].At.Line),
		"  [nodes] [get] deploy/kustomization.yaml:11")
}

func TestUntidyCharts(t *testing.T) {
	const role = "apiVersion: rbac.authorization.k8s.io/%s\nkind: Role\nmetadata:\n  name: %s\n%s\n"
	const rules = "rules:\n- {apiGroups: [''], resources: [pods], verbs: [get]}"
	file := func(name, text string) string { return "-- app/charts/c/" + name + " --\n" + text }
	source := sourceNamed(t, readArchive(t, start+"namePrefix: x-\nhelmCharts: [{includeCRDs: true, name: c}]\n"+
		file("Chart.yaml", "{name: c, version: 1.0.0}\n")+
		file("crds/a.yaml", "# first\n---\n"+fmt.Sprintf(role, "v1", "beside", rules))+
		file("templates/b.yaml", fmt.Sprintf(role, "v1beta1", "old", "  namespace: {{ .Release.Namespace }}\n"+rules))+
		file("templates/c.yaml", fmt.Sprintf(role, "v1", "hook", "  annotations: {helm.sh/hook: test}\n"+rules))+
		file("templates/d.yaml", fmt.Sprintf(role, "v1", "refused", "rules: text"))+
		file("templates/e.yaml", "kind: Service\nspec: [\n")), "app")
	equal(t, places(source),
		"Role/{{namespace}}/x-beside was Role/{{namespace}}/beside app/charts/c/crds/a.yaml:4",
		"  [pods] [get] app/charts/c/crds/a.yaml:8",
		"Role/{{namespace}}/x-old was Role/{{namespace}}/old app/charts/c/templates/b.yaml:2",
		"  [pods] [get] app/charts/c/templates/b.yaml:7")
	if len(source.Gaps) != 1 || source.Gaps[0].At.Path != "app/charts/c/templates/d.yaml" || len(source.Problems) > 0 {
		t.Errorf("gaps = %q, problems = %v", gapsOf(source), source.Problems)
	}
}

func TestKnownAnswers(t *testing.T) {
	for name, want := range map[string][]string{
		"helmcharts":      {"ClusterRole/lantern: list secrets", "ClusterRole/wick: get pods"},
		"merge-key-order": {"ClusterRole/twin: delete secrets", "ClusterRole/twin: get pods", "ClusterRole/twin: get secrets"},
		"builtin-role-wrong-namespace": {
			"ClusterRoleBinding/meter-delegate gives ClusterRole/system:auth-delegator to [ServiceAccount/gauge/meter]",
			"RoleBinding/gauge/meter-auth gives Role/extension-apiserver-authentication-reader to [ServiceAccount/gauge/meter]",
			"ServiceAccount/gauge/meter"},
	} {
		t.Run(name, func(t *testing.T) {
			source := readArchive(t, fixture(t, name)).Sources[0]
			equal(t, summary(source.Objects), want...)
			equal(t, gapsOf(source))
		})
	}
}

func TestBuildsOnlyWhatChanged(t *testing.T) {
	original := fixture(t, "operator")
	first := channeltest.Release(channeltest.Tree(original))
	want := channeltest.Read(t, Channel, first)
	stored := first.Cache.TakeFresh()
	for _, c := range []struct {
		name, from, to string
		builds         int
	}{
		{"nothing", "", "", 0},
		{"an image", "controller:v", "controller:v9", 0},
		{"a comment", "# Watches", "#\n# Follows", 0},
		{"a service", "name: metrics", "name: health", 0},
		{"a rule, which only the root that patches rules builds", "[leases]", "[leases, leasecandidates]", 1},
		{"a subject", "name: default,", "name: other,", 3},
	} {
		t.Run(c.name, func(t *testing.T) {
			text := strings.ReplaceAll(original, c.from, c.to)
			release := channeltest.Release(channeltest.Tree(text))
			release.Cache = memo.New(stored)
			got := channeltest.Read(t, Channel, release)
			if diff := cmp.Diff(readArchive(t, text), got, cmpopts.EquateEmpty()); diff != "" || len(got.Sources) != len(want.Sources) {
				t.Errorf("stored builds change the answer:\n%s", diff)
			}
			// The walk stores an empty or tiny value for each file.
			builds := 0
			for _, value := range release.Cache.TakeFresh() {
				if len(value) > 50 {
					builds++
				}
			}
			if builds != c.builds {
				t.Errorf("%d builds, want %d", builds, c.builds)
			}
		})
	}
}

func fixture(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/program/" + name + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func readArchive(t *testing.T, archive string) channel.Result {
	t.Helper()
	return channeltest.Read(t, Channel, channeltest.Release(channeltest.Tree(archive)))
}

func sourceNamed(t *testing.T, result channel.Result, name string) rbac.Source {
	t.Helper()
	i := slices.IndexFunc(result.Sources, func(s rbac.Source) bool { return s.Name == name })
	if i < 0 {
		t.Fatalf("no source %s in %+v", name, result.Sources)
	}
	return result.Sources[i]
}

func places(source rbac.Source) []string {
	var lines []string
	for i, o := range source.All() {
		lines = append(lines, fmt.Sprintf("%s was %s %s:%d", o.Ref, o.Authored, o.At.Path, o.At.Line))
		if i < len(source.Roles) {
			for _, r := range source.Roles[i].Rules {
				lines = append(lines, "  "+strings.TrimSpace(fmt.Sprintf("%v %v %s:%d %s", r.Resources, r.Verbs, r.At.Path, r.At.Line, r.Comment)))
			}
		}
	}
	return lines
}

func gapsOf(source rbac.Source) []string {
	var lines []string
	for _, g := range source.Gaps {
		lines = append(lines, fmt.Sprintf("%s:%d %s", g.At.Path, g.At.Line, g.Reason))
	}
	return lines
}

func equal(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
